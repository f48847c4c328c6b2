"""The gate of a run over an archive. It rules out the same pages, but looks up no address and waits for no turn."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagemodel.crawl.manners.gate import SiteGate
from pagemodel.model import Model
from pagemodel.model.proxy import Proxy
from pagemodel.model.templates import Lookup
from pagemodel.page.interface import Purpose


class ArchiveGate(SiteGate):
    """A gate that applies only the allowed hosts and robots.txt, since no request leaves the machine."""

    def _read_proxies(self, model: Model, lookup: Lookup) -> list[Proxy]:
        return []

    async def admit(self, url: str, purpose: Purpose, page: str | None = None) -> dict[str, str]:
        if purpose == "page":
            self.check_known(url)
            if self._robots:
                await self._robots.check(url)
        return {}

    @asynccontextmanager
    async def turn(self, url: str, *, opens: bool = False, spaced: bool = True) -> AsyncIterator[None]:
        if opens:
            await self.admit(url, "page")
        yield

    @asynccontextmanager
    async def alone(self, url: str) -> AsyncIterator[None]:
        yield
