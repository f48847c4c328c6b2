"""Tells an article from a section, tag, index, error, login or consent page.

A skipped article is lost while a kept index is only noise, so a page is an article unless something speaks against it.
"""

import re
from typing import NamedTuple

from pagemodel.content.articles._declared import Declared, types_of
from pagemodel.content.articles._segments import Outline, Segment

_NOTICE = re.compile(
    r"(?:oops\W+|sorry\W+)?(?:(?:error\W+)?[45]\d\d\b(?:\W+\w*\W*(?:error|not found|forbidden|unavailable).*)?|error"
    r"|(?:(?:the|this|that) )?(?:page|article|story|content)? ?(?:not|can.?t be|cannot be|could not be) found"
    r"|nothing found|access denied|just a moment|attention required|are you a (?:robot|human)|something went wrong"
    r"|(?:please )?(?:log|sign) ?(?:in|up)(?: to (?:continue|your account|read).*)?|register|subscribe(?: now)?"
    r"|before you continue.*|we (?:value|care about) your privacy|your privacy(?: choices)?|we use cookies"
    r"|cookies?(?: consent| settings| policy)?|privacy (?:policy|settings)|terms (?:of (?:use|service)|and conditions)"
    r"|about us|contact(?: us)?|search results.*|seite nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página no encontrada|stránka nenalezena|страница не найдена)\W*",
    re.IGNORECASE,
)
_INDEX_TYPE = re.compile(r"CollectionPage|SearchResultsPage|ProfilePage|ItemList|OfferCatalog")
_INDEX_URL = re.compile(
    r"/(?:tags?|topics?|category|categories|section|authors?)/[^/]+/?$|/page/\d+/?$|//[^/]+/$", re.I
)
_HEADINGS = ("h2", "h3", "h4", "h5")
_SHORTEST_TEXT = 40
_LONG_PASSAGE = 1000
_MANY_TEASERS = 5


class _Flow(NamedTuple):
    """How a page's main text runs on."""

    size: int
    longest_passage: int
    teasers: int

    @property
    def is_broken_up(self) -> bool:
        return self.longest_passage < 0.6 * self.size

    @property
    def is_like_a_list(self) -> bool:
        return self.is_broken_up and self.teasers >= _MANY_TEASERS


def _is_link(segment: Segment) -> bool:
    return segment.styled.get("link", 0) > 0.7 * len(segment.text)


def _longest_passage(outline: Outline, body: list[int]) -> int:
    """The most text with no link on a line of its own in between. Teasers have one each."""
    chosen = set(body)
    longest = 0
    passage = 0
    for number, segment in enumerate(outline.segments):
        if _is_link(segment):
            passage = 0
        elif number in chosen:
            passage += len(segment.text)
            longest = max(longest, passage)
    return longest


def _is_teaser(segment: Segment) -> bool:
    return _is_link(segment) and (segment.tag in _HEADINGS or len(segment.words) > 3)


def _flow_of(outline: Outline, body: list[int]) -> _Flow:
    # A short item is followed by links to others too, so only those within its text count.
    within = outline.segments[max(0, body[0] - 1) : body[-1] + 1]
    return _Flow(
        size=sum(len(outline.segments[number].text) for number in body),
        longest_passage=_longest_passage(outline, body),
        teasers=sum(map(_is_teaser, within)),
    )


def holds_article(declared: Declared, outline: Outline, body: list[int], title: str | None, url: str | None) -> bool:
    if title and _NOTICE.fullmatch(title):
        return False
    flow = _flow_of(outline, body)
    if _is_index_by_url(flow, url):
        return False
    if declared.stories or any(declared.meta("article:published_time")):
        return True
    if flow.is_like_a_list and any(_INDEX_TYPE.search(types_of(thing)) for thing in declared.things):
        return False
    return _reads_as_article(flow, is_called_one="article" in declared.meta("og:type"))


def _is_index_by_url(flow: _Flow, url: str | None) -> bool:
    return flow.is_like_a_list and flow.longest_passage < _LONG_PASSAGE and bool(_INDEX_URL.search(url or ""))


def _reads_as_article(flow: _Flow, *, is_called_one: bool) -> bool:
    passage = flow.longest_passage
    if is_called_one and (passage > _LONG_PASSAGE / 2 or (passage > 200 and flow.teasers < 3)):
        return True
    return passage > _LONG_PASSAGE or (passage >= _SHORTEST_TEXT and not flow.is_broken_up)
