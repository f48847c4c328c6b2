"""A plain script of aiohttp and selectolax. Usage: with_aiohttp.py KIND URL CONCURRENCY OUTPUT"""

import asyncio
import json
import sys
from pathlib import Path
from urllib.parse import urljoin

import aiohttp
from fields import NAMES, record
from frontier import crawl
from selectolax.lexbor import LexborHTMLParser

kind, url, concurrency, output = sys.argv[1:]
records = []


def read_shop(address, page):
    if "/item/" in address:
        # One search for all ten fields, since each search walks the page.
        fields = page.css_first("main").css(", ".join(f".{name}" for name in NAMES))
        records.append(record({field.attrs["class"]: field.text() for field in fields}))
        return []
    return [urljoin(address, link.attrs["href"]) for link in page.css("a.next") + page.css("a.item")]


def read_docs(address, page):
    records.append({"url": address, "title": " ".join(page.css_first("title").text().split())})
    targets = {link.attrs["href"].partition("#")[0] for link in page.css("a[href*='.html']")}
    links = (urljoin(address, target) for target in targets if target.endswith(".html"))
    return [link for link in links if link.startswith(url.removesuffix("index.html"))]


async def main():
    read = {"static": read_shop, "docs": read_docs}[kind]
    async with aiohttp.ClientSession() as session:

        async def visit(address):
            async with session.get(address) as response:
                body = await response.read()
            if not response.ok:
                return []
            return read(address, LexborHTMLParser(body))

        await crawl(url, [visit] * int(concurrency))


asyncio.run(main())
Path(output).write_text("".join(json.dumps(item) + "\n" for item in records))
