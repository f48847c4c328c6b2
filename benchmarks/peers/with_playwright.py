"""Playwright tuned by hand, with pagemodel's browser flags. Usage: with_playwright.py script URL CONCURRENCY OUTPUT"""

import asyncio
import json
import os
import sys
from functools import partial
from pathlib import Path

from fields import BROWSER, READ, record
from frontier import crawl
from playwright.async_api import async_playwright

_, url, concurrency, output = sys.argv[1:]
LINKS = "() => ['a.next', 'a.item'].flatMap((css) => [...document.querySelectorAll(css)].map((a) => a.href))"
records = []


def once_there(css, read):
    """Gives a script that waits and reads in one call. Playwright's own waiting polls, and costs calls of its own."""
    return f"""() => new Promise((resolve) => {{
        const look = () => document.querySelector('{css}') && resolve(({read})());
        new MutationObserver(look).observe(document, {{ childList: true, subtree: true }});
        look();
    }})"""


async def visit(page, address):
    await page.goto(address, wait_until="commit")
    if "/item/" in address:
        records.append(record(await page.evaluate(once_there(".stock", READ))))
        return []
    return await page.evaluate(once_there("a.item", LINKS))


async def main():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=BROWSER, args=json.loads(os.environ["BENCH_FLAGS"]))
        context = await browser.new_context()
        await crawl(url, [partial(visit, await context.new_page()) for _ in range(int(concurrency))])
        await browser.close()


asyncio.run(main())
Path(output).write_text("".join(json.dumps(item) + "\n" for item in records))
