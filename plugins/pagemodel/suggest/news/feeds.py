"""Finds a site's feeds and sitemaps, and says how a robot reads each without going through the archive."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from protego import Protego

from pagemodel.crawl.commands.links import link_of
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.urls import absolute, address_of, is_web
from pagemodel.selectors.matches import elements
from pagemodel.suggest.news.visitor import Visitor

_ENTRIES = "item > link:not([href]), entry > link:not([rel]), entry > link[rel=alternate]"
_FEED_PATHS = ("/feed", "/rss", "/rss.xml", "/atom.xml", "/feed.xml", "/index.xml")
_SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/news-sitemap.xml")
_NOT_STORIES = re.compile(r"(?i)comment|kommentar|categor|(?<![a-z])tags?(?![a-z])|author|users|taxonom|image|video")
_MOST_FEEDS, _MOST_SITEMAPS = 2, 7
_FIRST_STORIES = 100  # that the first run takes from a dated sitemap
_MOST_UNDATED = 300  # entries of a sitemap that is read whole
_WINDOW_DAYS = 30
_DAY = 'translate(substring(normalize-space(lastmod), 1, 10), "-", "")'


@dataclass
class Source:
    kind: str  # feed, news sitemap or sitemap
    url: str
    links: list[str]  # the newest first, where it says which those are
    locators: list[dict[str, Any]] = field(default_factory=list)  # a `follow` each; none if no robot should read it


def _links(document: Document, css: str) -> list[str]:
    found = (link_of(element, document.base) for element in elements(document.root, Selector("css", css)))
    return [url for url in found if url and is_web(url)]


async def find_feeds(visitor: Visitor, home: Document) -> list[Source]:
    declared = _links(home, "link[rel~=alternate][type*=rss], link[rel~=alternate][type*=atom]")
    linked = [url for url in _links(home, "a[href]") if re.search(r"(?i)[/.=](rss|atom|feeds?)\d?\b", url)]
    named = [url for url in dict.fromkeys([*declared, *linked[:2]]) if not re.search(r"(?i)comment", url)]
    feeds: list[Source] = []
    for url in [*named[:4], *(address_of(home.url).origin + path for path in _FEED_PATHS)]:
        if len(feeds) == _MOST_FEEDS or (feeds and url not in named) or visitor.has_used(0.25):
            break
        document = await visitor.look(url)
        links = _links(document, _ENTRIES) if document and document.kind == "xml" else []
        if document and links and not any(links[:3] == feed.links[:3] for feed in feeds):
            feeds.append(Source("feed", document.url, links, [{"css": _ENTRIES}]))
    return feeds


async def find_sitemaps(visitor: Visitor, home: Document, today: date) -> list[Source]:
    origin = address_of(home.url).origin
    robots = await visitor.look(f"{origin}/robots.txt")
    stated = (absolute(url, origin) for url in Protego.parse(robots.markup if robots else "").sitemaps)
    named = sorted((url for url in stated if url and _may_list_stories(url)), key=lambda url: not _is_for_news(url))
    reader, sources = _Sitemaps(visitor, today), list[Source]()
    for url in [*named[:3], *(origin + path for path in _SITEMAP_PATHS)]:
        if sources and url not in named:
            break
        sources += await reader.read(url)
    return sources


def _may_list_stories(url: str) -> bool:
    return is_web(url) and not _NOT_STORIES.search(address_of(url).path)


def _is_for_news(url: str) -> bool:
    return "news" in address_of(url).path.lower()


def _dated(document: Document, tag: str) -> list[tuple[str, str]]:
    """Each entry's day, or "", and its URL: the newest first, and among equals the last."""
    entries = []
    for node in document.tree.css(tag):
        place, changed = node.css_first("loc"), node.css_first("lastmod")
        day = re.match(r"\d{4}-\d\d-\d\d", changed.text(strip=True)) if changed else None
        if place and (url := link_of(Element(document, place), document.base)) and is_web(url):
            entries.append((day[0] if day else "", url))
    return sorted(entries, key=lambda entry: entry[0])[::-1]


class _Sitemaps:
    def __init__(self, visitor: Visitor, today: date) -> None:
        self._visitor, self._today, self._opened = visitor, today, set[str]()

    async def _open(self, url: str) -> Document | None:
        if url in self._opened or len(self._opened) >= _MOST_SITEMAPS or self._visitor.has_used(0.4):
            return None
        self._opened.add(url)
        document = await self._visitor.look(url)
        return document if document and document.kind == "xml" else None

    async def read(self, url: str) -> list[Source]:
        if (document := await self._open(url)) is None:
            return []
        if not (parts := [part for part in _dated(document, "sitemapindex > sitemap") if _may_list_stories(part[1])]):
            return self._list(document)
        sources = []
        # The newest part of each series, such as posts-1.xml, posts-2.xml.
        series: dict[str, list[tuple[str, str]]] = {}
        for part in sorted(parts, key=lambda part: (not _is_for_news(part[1]), "page" in address_of(part[1]).path)):
            series.setdefault(re.sub(r"[-_]?\d+", "", part[1]), []).append(part)
        for members in list(series.values())[:3]:
            for source in await self.read(members[0][1]):
                if source.kind == "sitemap" and len(source.locators) == 1:
                    self._go_by_index(source, document.url, members)
                sources.append(source)
        return sources

    def _go_by_index(self, source: Source, index: str, parts: list[tuple[str, str]]) -> None:
        """The next part's name is not known yet, so the robot has to look it up."""
        stem = re.match(r"(?i)[a-z_-]*?(?=[-_]?\d|[^a-z_-]|$)", parts[0][1].rpartition("/")[2])
        named = f'contains(loc, "/{stem[0] if stem else ""}")'
        recent = re.search(r"\[(.+)\]", source.locators[0].get("xpath", ""))
        if recent and all(day for day, _ in parts):
            source.url, condition = index, f"{named} and {recent[1]}"
        elif len(parts) <= (5 if recent else 1):
            source.url, condition = index, named
        else:
            source.locators = []
            return
        source.locators.insert(0, {"xpath": f"//sitemap[{condition}]/loc"})

    def _list(self, document: Document) -> list[Source]:
        if not (entries := _dated(document, "urlset > url")):
            return []
        links, everything = [url for _, url in entries], [{"css": "url > loc"}]
        if document.tree.css_first("url > news") and len(links) <= 1000:  # the most that the format allows
            return [Source("news sitemap", document.url, links[:_FIRST_STORIES], everything)]
        days = [day for day, _ in entries if day]
        since = days[:_FIRST_STORIES][-1] if 2 * len(days) > len(entries) else None
        # Some sites stamp every entry with the day of the request.
        if since is None or sum(day >= since for day in days) > 10 * _FIRST_STORIES:
            return [Source("sitemap", document.url, links[:_FIRST_STORIES], everything * (len(links) <= _MOST_UNDATED))]
        recent = f"{_DAY} >= {since.replace('-', '')}"
        if days[0] >= str(self._today - timedelta(days=_WINDOW_DAYS)):
            recent += f" and {_DAY} >= ${{run.date-{_WINDOW_DAYS}:%Y%m%d}}"
        return [Source("sitemap", document.url, links[:_FIRST_STORIES], [{"xpath": f"//url[{recent}]/loc"}])]
