"""Crawlee's Playwright crawler. Usage: with_crawlee.py KIND URL CONCURRENCY OUTPUT"""

import asyncio
import json
import sys
from datetime import timedelta
from pathlib import Path

from clicking import APPS, click_through
from crawlee import ConcurrencySettings, Request
from crawlee.crawlers import PlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient
from fields import BROWSER, READ, record

kind, url, concurrency, output = sys.argv[1:]


async def main():
    pages = int(concurrency)
    crawler = PlaywrightCrawler(
        concurrency_settings=ConcurrencySettings(pages, pages, desired_concurrency=pages),
        browser_launch_options={"executable_path": BROWSER, "chromium_sandbox": False},
        storage_client=MemoryStorageClient(),
        request_handler_timeout=timedelta(minutes=10),
        configure_logging=False,
    )

    @crawler.pre_navigation_hook
    async def without_pictures(context):
        await context.block_requests()

    @crawler.router.default_handler
    async def listing(context):
        await context.page.wait_for_selector("a.item")
        await context.enqueue_links(selector="a.next")
        await context.enqueue_links(selector="a.item", label="item")

    @crawler.router.handler("item")
    async def item(context):
        await context.page.wait_for_selector(".stock")
        await context.push_data(record(await context.page.evaluate(READ)))

    @crawler.router.handler("app")
    async def app(context):
        async for texts in click_through(context.page, kind, int(context.request.unique_key), pages, READ):
            await context.push_data(record(texts))

    await crawler.run(
        [Request.from_url(url, label="app", unique_key=str(n)) for n in range(pages)] if kind in APPS else [url]
    )
    return (await crawler.get_data()).items


Path(output).write_text("".join(json.dumps(item) + "\n" for item in asyncio.run(main())))
