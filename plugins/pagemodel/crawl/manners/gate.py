"""The gate that every request of a worker passes."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

from aiohttp.abc import AbstractResolver

from pagemodel.crawl.manners.budget import Budget, Pace
from pagemodel.crawl.manners.hosts import Hosts, Networks
from pagemodel.crawl.manners.robots import Robots
from pagemodel.crawl.secrets import Secrets
from pagemodel.model import Model
from pagemodel.model.templates import Lookup, fill_text, fill_url
from pagemodel.page.errors import Hopeless, Refused
from pagemodel.page.http.client import Client
from pagemodel.page.interface import Gate, Purpose
from pagemodel.page.urls import is_web, site_of

MAX_PAUSE_SECONDS = 900
_MAX_BACK_OFF_SECONDS = 30

_HELD_ALONE: ContextVar[str | None] = ContextVar("the site that this task has to itself", default=None)


def _retry_after(header: str | None) -> float | None:
    text = (header or "").strip()
    if re.fullmatch(r"\d{1,12}(\.\d+)?", text):
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()


def _product_token(user_agent: str) -> str:
    """The name that robots.txt knows us by."""
    match = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return match[1] if match else "pagemodel"


class SiteGate:
    def __init__(
        self,
        model: Model,
        origins: Collection[str],
        private: Networks,
        budget: Budget,
        secrets: Secrets,
        lookup: Lookup,
        client: Callable[[Gate], Client] = Client,
    ) -> None:
        site = self._site = model.site
        self._budget, self._secrets = budget, secrets
        self.user_agent = site.user_agent or f"Mozilla/5.0 (compatible; pagemodel/{version('pagemodel')})"
        self.proxy = site.proxy and fill_url(site.proxy, lookup)
        self._headers = {name: fill_text(value, lookup).strip() for name, value in site.headers.items()}
        self._hosts = Hosts(origins, site.allowed_hosts, private, proxied=bool(self.proxy))
        self.client = client(self)
        self._robots = Robots(self.client, _product_token(self.user_agent), model.timeout) if site.robots else None
        self._resume: dict[str, float] = {}
        self._rebuffs: Counter[str] = Counter()

    @property
    def resolver(self) -> AbstractResolver:
        return self._hosts.resolver

    def check_known(self, url: str) -> None:
        """Refuse a page by what is known without asking anyone."""
        if not is_web(url):
            raise Refused("not http", "only http and https URLs are opened", url)
        self._hosts.check_name(url)
        if self._robots:
            self._robots.check_known(url)

    async def admit(self, url: str, purpose: Purpose, page: str | None = None) -> dict[str, str]:
        if not is_web(url):
            raise Refused("not http", "only http and https URLs are opened", url)
        if purpose != "resource":
            self._hosts.check_name(url)
        await self._hosts.check_addresses(url, page)
        self._secrets.guard(url, url)
        if self.proxy:
            await self._hosts.check_addresses(self.proxy, named=True)
            self._secrets.guard(" ".join([url, self.proxy, *self._headers.values()]), self.proxy)
        if purpose == "page" and self._robots:
            await self._robots.check(url)
        if purpose in ("page", "robots"):
            await self._wait_out_pause(url)
        if not self._headers or not self._hosts.is_own_site(url):
            return {}
        return {name: value for name, value in self._headers.items() if self._secrets.may_send(value, url)}

    async def _wait_out_pause(self, url: str) -> None:
        while self._resume and (wait := self._resume.get(site_of(url), 0) - time.monotonic()) > 0:
            if wait > MAX_PAUSE_SECONDS:
                raise Hopeless(f"the site blocks this crawl for another {wait / 60:.0f} minutes (Retry-After)", url)
            await asyncio.sleep(wait)

    async def answered(self, url: str, status: int, retry_after: str | None) -> None:
        site = site_of(url)
        asked = _retry_after(retry_after) if status == 429 or status >= 500 else None
        if status not in (429, 503) and asked is None:
            self._rebuffs.pop(site, None)
            return
        seconds = asked if asked is not None else min(2 ** min(self._rebuffs[site], 8) / 2, _MAX_BACK_OFF_SECONDS)
        self._rebuffs[site] += 1
        self._resume[site] = max(self._resume.get(site, 0), time.monotonic() + seconds)
        await self._budget.pause(site, seconds)

    def check_peer(self, url: str, address: str) -> None:
        self._hosts.check_peer(url, address)

    @asynccontextmanager
    async def turn(self, url: str, *, opens: bool = False, spaced: bool = True) -> AsyncIterator[None]:
        """Wait for the site's leave to open this URL, or to act on it."""
        if opens:
            await self.admit(url, "page")
        if not is_web(url):
            yield
            return
        if _HELD_ALONE.get() == site_of(url):
            next_turn = time.monotonic() + self._pace(url).interval * spaced
            yield
            await asyncio.sleep(next_turn - time.monotonic())
            return
        async with self._budget.turn(site_of(url), self._pace(url), spaced=spaced):
            yield

    @asynccontextmanager
    async def alone(self, url: str) -> AsyncIterator[None]:
        """Keep every other branch off the site, for turns that must follow one another."""
        async with self._budget.turn(site_of(url), self._pace(url), spaced=True, alone=True):
            token = _HELD_ALONE.set(site_of(url))
            try:
                yield
            finally:
                _HELD_ALONE.reset(token)

    def _pace(self, url: str) -> Pace:
        interval = max(1 / self._site.rate, self._robots.delay(url) if self._robots else 0)
        return Pace(self._site.concurrency, interval)
