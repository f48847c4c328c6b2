"""Finds a site's feeds."""

import re

from pagemodel.crawl.links.targets import link_of
from pagemodel.page.document import Document
from pagemodel.page.urls import address_of, is_web
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import css_selector
from pagemodel.suggest.news._sources import Source, SourceKind
from pagemodel.suggest.news.visitor import Visitor

_DECLARATIONS = "link[rel~=alternate][type*=rss], link[rel~=alternate][type*=atom]"
_ENTRIES = "item > link:not([href]), entry > link:not([rel]), entry > link[rel=alternate]"
_FEED_URL = re.compile(r"(?i)[/.=](rss|atom|feeds?)\d?\b")
_USUAL_PATHS = ("/feed", "/rss", "/rss.xml", "/atom.xml", "/feed.xml", "/index.xml")
_MOST_FEEDS = 2
_MOST_TRIED = 4  # of those that the site names
_BUDGET = 0.25  # the share of the visitor's after which no more are opened


async def find_feeds(visitor: Visitor, home: Document) -> list[Source]:
    """Those that the page names, or else the first at a usual path."""
    named = _named_feeds(home)
    guessed = [address_of(home.url).origin + path for path in _USUAL_PATHS]
    feeds: list[Source] = []
    for url in [*named[:_MOST_TRIED], *guessed]:
        if len(feeds) == _MOST_FEEDS or (feeds and url not in named) or visitor.has_used(_BUDGET):
            break
        feed = await _read(visitor, url)
        if feed and not _is_a_copy(feed, feeds):
            feeds.append(feed)
    return feeds


def _named_feeds(home: Document) -> list[str]:
    declared = _links(home, _DECLARATIONS)
    linked = list(filter(_FEED_URL.search, _links(home, "a[href]")))
    return [url for url in dict.fromkeys([*declared, *linked[:2]]) if "comment" not in url.lower()]


async def _read(visitor: Visitor, url: str) -> Source | None:
    document = await visitor.look(url)
    if document is None or document.kind != "xml" or not (links := _links(document, _ENTRIES)):
        return None
    return Source(kind=SourceKind.FEED, url=document.url, links=links, locators=[{"css": _ENTRIES}])


def _is_a_copy(feed: Source, others: list[Source]) -> bool:
    """Many sites give the same stories as RSS and as Atom."""
    return any(feed.links[:3] == other.links[:3] for other in others)


def _links(document: Document, css: str) -> list[str]:
    found = (link_of(element, document.base) for element in elements(document.root, css_selector(css)))
    return [url for url in found if url and is_web(url)]
