"""Opens a bounded number of a site's pages, with the manners of a crawl."""

import json
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.interpreter import play
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.plan import Plan
from pagemodel.crawl.secrets import host_matches
from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.page.browser.session import NoBrowser
from pagemodel.page.document import Document
from pagemodel.page.errors import BadStatus, PageError, Unavailable
from pagemodel.page.http.page import HttpPage
from pagemodel.page.urls import address_of

MOST_PAGES = 70
SECONDS = 48
RATE = "2/s"
_THIS_MACHINE = ("localhost", "*.localhost", "127.0.0.1")


async def _nothing_is_seen(_: Sequence[str]) -> set[str]:
    return set()


class Visitor:
    def __init__(self, url: str, surroundings: Surroundings) -> None:
        # A site may redirect to another name, or keep its feed elsewhere. Only a local one may lead to this machine.
        site = {"allowed_hosts": ["*", *(_THIS_MACHINE if host_matches(url, _THIS_MACHINE) else ())], "rate": RATE}
        model, now = parse_model(json.dumps({"site": site, "steps": [{"goto": url}]}), "news.json"), datetime.now(UTC)
        plan = Plan("news", model, "browser", now.date(), now, (address_of(url).origin,))
        self._context = Context(plan, surroundings, _nothing_is_seen)
        self._engines = Engines(self._context, 1, set())
        self._http = Tab(HttpPage(self._context.gate.client), self._context, play)
        self._browser: Tab | None = None
        self._known: dict[str, Document | None] = {}
        self._began = time.monotonic()
        self.pages = 0
        self.unavailable: list[str] = []

    async def close(self) -> None:
        await self._engines.close()
        await self._context.close()

    def has_used(self, share: float) -> bool:
        """Of its pages or of its time."""
        return self.pages >= share * MOST_PAGES or time.monotonic() - self._began >= share * SECONDS

    async def open(self, url: str, is_whole: Callable[[Document], bool] = lambda _: True) -> Document:
        """In the browser where the page has scripts, and is not whole without them. Raises `PageError`."""
        document = await self._load(self._http, url)
        scripted = document.kind == "html" and document.tree.css_first("script:not([type*=json])") is not None
        if scripted and not is_whole(document):
            try:
                self._browser = self._browser or await self._engines.idle_browser()
            except NoBrowser as error:
                raise UsageError(f"{error}. Check PAGEMODEL_WEBDRIVER_URL.") from None
            self._browser.tries = self._context.model.retries  # an advert that fails to load is no reason to give up
            document = await self._load(self._browser, document.url)
        return document

    async def look(self, url: str, is_whole: Callable[[Document], bool] = lambda _: True) -> Document | None:
        """None if it cannot or may not be opened, or the budget is spent."""
        if url not in self._known and not self.has_used(1):
            try:
                self._known[url] = await self.open(url, is_whole)
            except PageError as error:
                self._known[url] = None
                self.unavailable += [url] * _may_pass(error)
        return self._known.get(url)

    async def _load(self, tab: Tab, url: str, tries: int = 2) -> Document:
        self.pages += 1
        try:
            await tab.load(Route(url), self._context.model.timeout)
        except PageError as error:
            if tries == 1 or not _may_pass(error) or self.has_used(1):
                raise
            return await self._load(tab, url, tries - 1)
        return tab.view.document


def _may_pass(error: PageError) -> bool:
    return isinstance(error, Unavailable) or (
        isinstance(error, BadStatus) and (error.status >= 500 or error.status == 429)
    )
