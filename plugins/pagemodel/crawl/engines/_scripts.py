"""What `auto` knows of the scripts on one kind of page, and of the pages on which a browser has run them."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Iterable

from pagemodel.crawl.context import Context
from pagemodel.crawl.engines._cues import Cue, CueReader
from pagemodel.crawl.engines._vocabulary import Vocabulary
from pagemodel.crawl.engines.likeness import inline_code
from pagemodel.page.document import Conduct
from pagemodel.page.errors import PageError
from pagemodel.page.http.client import Client
from pagemodel.page.interface import View
from pagemodel.page.urls import is_web, site_of

_MOST_SCRIPTS = 60  # that are read for one kind of page
_MOST_SURPRISES = 6  # after which a subject is taken to vary freely, as the text of a headline does
_TOKEN = re.compile(r"[^\W_]+")


class Sources:
    """The texts of a site's scripts, each fetched once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._client: Client | None = None  # of its own, since scripts do not belong in an archive
        self._texts: dict[str, str | None] = {}

    async def read(self, url: str, page: View) -> str | None:
        """Gives a script's text, or None if it cannot be had."""
        if url not in self._texts:
            self._client = self._client or Client(self._context.gate)
            timeout = self._context.model.timeout
            try:
                answer = await self._client.fetch(url, page.state, timeout, page.url, purpose="resource", any_file=True)
            except PageError:
                self._texts[url] = None
            else:
                is_known = answer.status < 400 or answer.status in (404, 410)
                self._texts[url] = answer.body.decode(errors="replace") if is_known else None
        return self._texts[url]

    async def close(self) -> None:
        if self._client:
            await self._client.close()


class Scripts:
    """The scripts of one kind of page."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._learning = asyncio.Lock()
        self._linked: dict[str, str | None] = {}  # by URL without its query
        self._reader: CueReader | None = None
        self._unlearned: list[tuple[Collection[View], list[Conduct]]] = []  # confirmed, and not yet learned from
        self._known: set[Cue] = set()  # the cues of any confirmed page
        self._common: set[Cue] | None = None  # and of all of them
        self._surprises: Counter[str] = Counter()  # by subject: the confirmed pages on which it looked new
        self._asked: set[str] = set()  # the words in the first page's requests for data

    def doubts_about(self, pages: Collection[View]) -> set[str]:
        """The subjects of the cues that these pages newly have or lack. The scripts may act otherwise on them."""
        if self._common is None:
            return {"all"}
        subjects = self._surprising(self._cues(pages))
        return {subject for subject in subjects if self._surprises[subject] < _MOST_SURPRISES}

    async def confirm(self, pages: Collection[View], conducts: Iterable[Conduct]) -> None:
        """Learns from pages on which a browser gave the results that HTTP gave."""
        self._unlearned.append((pages, list(conducts)))
        if self._reader is None and len(self._unlearned) == 1:
            return  # it may be the only page of its kind, whose scripts are not worth reading
        while self._unlearned:
            await self._learn_from(*self._unlearned.pop(0))

    async def _learn_from(self, pages: Collection[View], conducts: Iterable[Conduct]) -> None:
        page = next(iter(pages))
        loaded = {url.partition("?")[0]: url for conduct in conducts for url in conduct.scripts if is_web(url)}
        async with self._learning:
            new = sorted(loaded.keys() - self._linked.keys())[: _MOST_SCRIPTS - len(self._linked)]
            texts = await asyncio.gather(*(self._sources.read(loaded[name], page) for name in new))
            self._linked.update(zip(new, texts, strict=True))
            if new or self._reader is None:
                self._learn_names(pages)
        cues = self._cues(pages)
        self._surprises.update(self._surprising(cues))
        self._known |= cues
        if self._common is None:
            self._common = cues
        else:
            self._common &= cues

    def ask_about_each_page(self, pages: Collection[View], conducts: Iterable[Conduct]) -> bool:
        """Whether they read data of the page's own from the site, which HTTP never sees."""
        sites = {site_of(page.url) for page in pages}
        urls = [url for conduct in conducts for url in conduct.data if is_web(url) and site_of(url) in sites]
        words = set(_TOKEN.findall(" ".join(urls)))
        self._asked = self._asked or words
        new = words - self._asked
        return bool(new) and any(new & set(_TOKEN.findall(f"{page.url} {page.document.markup}")) for page in pages)

    def _learn_names(self, pages: Collection[View]) -> None:
        linked = [text for text in self._linked.values() if text]
        inline = [code for page in pages for code in inline_code(page.document)]
        is_partial = None in self._linked.values() or len(self._linked) == _MOST_SCRIPTS
        self._reader = CueReader(Vocabulary(linked, inline, is_partial=is_partial))

    def _cues(self, pages: Collection[View]) -> set[Cue]:
        assert self._reader is not None
        return {cue for page in pages for cue in self._reader.cues(page.document)}

    def _surprising(self, cues: set[Cue]) -> set[str]:
        new = cues - self._known
        lacking = (self._common or set()) - cues
        return {cue.subject for cue in new | lacking}
