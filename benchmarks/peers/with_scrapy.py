"""Scrapy, and scrapy-playwright. Usage: with_scrapy.py KIND URL CONCURRENCY OUTPUT"""

import sys

import scrapy
from clicking import APPS, click_through
from fields import BROWSER, NAMES, READ, record
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

kind, url, concurrency, output = sys.argv[1:]


class Static(scrapy.Spider):
    name = "static"

    def meta(self, selector):
        return {}

    async def start(self):
        yield scrapy.Request(url, meta=self.meta("a.item"))

    def parse(self, response):
        yield from response.follow_all(css="a.next", meta=self.meta("a.item"))
        for link in response.css("a.item"):
            yield response.follow(link, self.item, meta=self.meta(".stock"))

    def item(self, response):
        yield record({name: response.css(f".{name}::text").get() for name in NAMES})


class Script(Static):
    def meta(self, selector):
        from scrapy_playwright.page import PageMethod

        return {"playwright": True, "playwright_page_methods": [PageMethod("wait_for_selector", selector)]}


class App(scrapy.Spider):
    name = "app"

    async def start(self):
        for share in range(int(concurrency)):
            meta = {"playwright": True, "playwright_include_page": True}
            yield scrapy.Request(url, meta=meta, cb_kwargs={"share": share}, dont_filter=True)

    async def parse(self, response, share):
        page = response.meta["playwright_page"]
        async for texts in click_through(page, kind, share, int(concurrency), READ):
            yield record(texts)
        await page.close()


class Docs(CrawlSpider):
    name, start_urls, allowed_domains = "docs", (url,), ("127.0.0.1",)
    rules = (
        Rule(LinkExtractor(allow=r"\.html(#.*)?$", process_value=lambda u: u.partition("#")[0]), "item", follow=True),
    )

    def item(self, response):
        yield {"url": response.url, "title": " ".join(response.css("title::text").get().split())}


settings = {
    "CONCURRENT_REQUESTS": int(concurrency),
    "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "WARNING",
    "TELNETCONSOLE_ENABLED": False,
    "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
}
if kind in ("script", *APPS):
    settings |= {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": BROWSER},
        "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.resource_type in ("image", "font", "media"),
    }
process = CrawlerProcess(settings)
process.crawl({"static": Static, "script": Script, "app": App, "button": App, "docs": Docs}[kind])
process.start()
