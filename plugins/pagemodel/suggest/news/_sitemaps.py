"""Finds a site's sitemaps, and says how a robot reads each without going through the archive."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from protego import Protego
from selectolax.lexbor import LexborNode

from pagemodel.crawl.links.targets import link_of
from pagemodel.page.document import Document, Element
from pagemodel.page.urls import absolute, address_of, is_web
from pagemodel.suggest.news._sources import Source, SourceKind
from pagemodel.suggest.news.visitor import Visitor

_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/news-sitemap.xml")
_NOT_STORIES = re.compile(r"(?i)comment|kommentar|categor|(?<![a-z])tags?(?![a-z])|author|users|taxonom|image|video")
_STEM = re.compile(r"(?i)[a-z_-]*?(?=[-_]?\d|[^a-z_-]|$)")  # `posts` of posts-2.xml
_DAY = 'translate(substring(normalize-space(lastmod), 1, 10), "-", "")'
_EVERY_ENTRY = "url > loc"

_BUDGET = 0.4  # the share of the visitor's after which no more are opened
_MOST_OPENED = 7
_MOST_NAMED = 3  # of those in robots.txt
_MOST_SERIES = 3  # of one index
_MOST_DATED_PARTS = 5  # of a series that is read whole
_FIRST_STORIES = 100  # that the first run takes from a dated sitemap
_MOST_UNDATED = 300  # entries of a sitemap that is read whole
_MOST_NEWS = 1000  # entries that the format of a news sitemap allows
_WINDOW_DAYS = 30


class _Entry(NamedTuple):
    """A page in a sitemap, or a sitemap in an index."""

    day: str  # of its last change, or blank
    url: str


async def find_sitemaps(visitor: Visitor, home: Document, today: date) -> list[Source]:
    """Those that robots.txt names, or else the first at a usual path."""
    origin = address_of(home.url).origin
    named = await _named_sitemaps(visitor, origin)
    guessed = [origin + path for path in _USUAL_PATHS]
    reader = _Reader(visitor, today)
    sources: list[Source] = []
    for url in [*named[:_MOST_NAMED], *guessed]:
        if sources and url not in named:
            break
        sources += await reader.read(url)
    return sources


async def _named_sitemaps(visitor: Visitor, origin: str) -> list[str]:
    robots = await visitor.look(f"{origin}/robots.txt")
    if robots is None:
        return []
    stated = (absolute(url, origin) for url in Protego.parse(robots.markup).sitemaps)
    return sorted((url for url in stated if url and _may_list_stories(url)), key=lambda url: not _is_for_news(url))


def _may_list_stories(url: str) -> bool:
    return is_web(url) and not _NOT_STORIES.search(address_of(url).path)


def _is_for_news(url: str) -> bool:
    return "news" in address_of(url).path.lower()


class _Reader:
    """Opens a few sitemaps and their indexes, each once."""

    def __init__(self, visitor: Visitor, today: date) -> None:
        self._visitor = visitor
        self._today = today
        self._opened: set[str] = set()

    async def read(self, url: str) -> list[Source]:
        document = await self._open(url)
        if document is None:
            return []
        if parts := [part for part in _entries(document, "sitemapindex > sitemap") if _may_list_stories(part.url)]:
            return await self._read_index(document.url, parts)
        if entries := _entries(document, "urlset > url"):
            return [self._source(document, entries)]
        return []

    async def _open(self, url: str) -> Document | None:
        if url in self._opened or len(self._opened) >= _MOST_OPENED or self._visitor.has_used(_BUDGET):
            return None
        self._opened.add(url)
        document = await self._visitor.look(url)
        if document is None or document.kind != "xml":
            return None
        return document

    async def _read_index(self, index: str, parts: list[_Entry]) -> list[Source]:
        """The newest part of each series."""
        sources = []
        for series in _series(parts)[:_MOST_SERIES]:
            for source in await self.read(series[0].url):
                if source.kind is SourceKind.SITEMAP and len(source.locators) == 1:
                    _go_by_index(source, index, series)
                sources.append(source)
        return sources

    def _source(self, document: Document, entries: list[_Entry]) -> Source:
        links = [entry.url for entry in entries[:_FIRST_STORIES]]
        source = Source(kind=SourceKind.SITEMAP, url=document.url, links=links)
        if document.tree.css_first("url > news") and len(entries) <= _MOST_NEWS:
            source.kind = SourceKind.NEWS_SITEMAP
            source.locators = [{"css": _EVERY_ENTRY}]
        elif recent := self._recency(entries):
            source.locators = [{"xpath": f"//url[{recent}]/loc"}]
        elif len(entries) <= _MOST_UNDATED:
            source.locators = [{"css": _EVERY_ENTRY}]
        return source

    def _recency(self, entries: list[_Entry]) -> str | None:
        """An XPath condition for the recent entries, if their dates tell which those are."""
        days = [entry.day for entry in entries if entry.day]
        if len(days) <= len(entries) / 2:
            return None
        since = days[:_FIRST_STORIES][-1]
        # Some sites stamp every entry with the day of the request.
        if sum(day >= since for day in days) > 10 * _FIRST_STORIES:
            return None
        condition = f"{_DAY} >= {since.replace('-', '')}"
        if days[0] >= str(self._today - timedelta(days=_WINDOW_DAYS)):
            condition += f" and {_DAY} >= ${{run.date-{_WINDOW_DAYS}:%Y%m%d}}"
        return condition


def _entries(document: Document, css: str) -> list[_Entry]:
    """The newest first, and among equals the last."""
    entries = []
    for node in document.tree.css(css):
        place = node.css_first("loc")
        if place and (url := link_of(Element(document, place), document.base)) and is_web(url):
            entries.append(_Entry(_day_of(node), url))
    return sorted(entries, key=lambda entry: entry.day)[::-1]


def _day_of(entry: LexborNode) -> str:
    changed = entry.css_first("lastmod")
    if changed and (day := re.match(r"\d{4}-\d\d-\d\d", changed.text(strip=True))):
        return day[0]
    return ""


def _series(parts: list[_Entry]) -> list[list[_Entry]]:
    """The parts that differ only by a number, such as posts-1.xml and posts-2.xml. News come first, and pages last."""
    series: dict[str, list[_Entry]] = {}
    for part in sorted(parts, key=lambda part: (not _is_for_news(part.url), "page" in address_of(part.url).path)):
        series.setdefault(re.sub(r"[-_]?\d+", "", part.url), []).append(part)
    return list(series.values())


def _go_by_index(source: Source, index: str, series: list[_Entry]) -> None:
    """Has the robot look the series up in the index, since the next part's name is not known yet."""
    stem = _STEM.match(series[0].url.rpartition("/")[2])
    assert stem is not None
    condition = f'contains(loc, "/{stem[0]}")'
    recent = re.search(r"\[(.+)\]", source.locators[0].get("xpath", ""))
    most_parts = _MOST_DATED_PARTS if recent else 1
    if recent and all(part.day for part in series):
        condition += f" and {recent[1]}"
    elif len(series) > most_parts:
        source.locators = []
        return
    source.url = index
    source.locators.insert(0, {"xpath": f"//sitemap[{condition}]/loc"})
