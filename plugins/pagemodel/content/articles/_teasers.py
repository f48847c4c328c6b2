"""Drops the teasers of other pages from an article: related posts, the previous and the next one, a card in its midst.

A teaser is a link to another page of the site with at most an excerpt under it. So is an entry of a round-up, which is
the article itself, and a reply under its author's name. Hence it takes a further sign, and a surer one within the story
than after it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from pagemodel.content.articles._furniture import end_of_story, is_a_pointer
from pagemodel.content.articles._links import Target
from pagemodel.content.articles._roles import numbers_of, roles_of, spelled_out
from pagemodel.content.articles._segments import HEADINGS, Box, Outline, Segment

_BESIDE_THE_STORY = re.compile(
    r"\b(?:aside|nav|navigation|pagination|pager|prev|previous|next|teasers?|related\w*|recommend\w*|similar"
    r"|popular|trending)\b"
)
_CARD = re.compile(r"\b(?:article|cards?|tiles?|posts?|story|stories|excerpt)\b")
[_BODY] = numbers_of("body")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)\W*$")
_SHORTEST_LINE = 4  # words of a headline or a sentence
_SHORTEST_PARAGRAPH = 12  # words
_LONGEST_LEAD_IN = 80  # characters before the first link: a date, a section, "You may also like"
_LONGEST_EXCERPT = 600


class _Card(NamedTuple):
    """An element in the shape of one teaser or a row of them."""

    box: Box
    link: Segment  # its first to another page

    @property
    def segments(self) -> range:
        return range(self.box.start, self.box.end)

    def is_named(self, names: re.Pattern[str]) -> bool:
        return bool(names.search(f"{self.box.tag} {spelled_out(self.box.names)}"))


def without_teasers(outline: Outline, body: list[int], headline: int | None) -> list[int]:
    opening = _opening(outline, body, headline)
    if opening is None:
        return body
    own = {headline, opening, _start_of_named_body(outline, headline or 0)}
    cards = [card for card in _cards(outline) if own.isdisjoint(card.segments)]
    end = end_of_story(outline, _outside(cards, body))
    teasers = [card for card in cards if _is_surely_a_teaser(outline, card)]
    teasers += [card for card in cards if card.box.start >= end and _is_likely_a_teaser(outline, card)]
    return _outside(teasers, body)


def _opening(outline: Outline, body: list[int], headline: int | None) -> int | None:
    """The story's first line of its own."""
    for number in body:
        segment = outline.segments[number]
        is_under_headline = headline is None or number > headline
        if is_under_headline and segment.share_in("link") < 0.5 and len(segment.words) >= _SHORTEST_LINE:
            return number
    return None


def _start_of_named_body(outline: Outline, headline: int) -> int | None:
    """Under a standfirst, a brief that starts with its author's link looks like a teaser but for that name."""
    under_headline = (box for box in outline.boxes if headline < box.start < box.end)
    return next((box.start for box in under_headline if _BODY in roles_of(box.tag, box.names)), None)


def _outside(cards: list[_Card], body: list[int]) -> list[int]:
    inside = {number for card in cards for number in card.segments}
    return [number for number in body if number not in inside]


def _cards(outline: Outline) -> Iterator[_Card]:
    """The elements that start with a link to another page, and have no more than an excerpt after each such link."""
    segments = outline.segments
    links = [number for number, segment in enumerate(segments) if _leads_away(segment)]
    beyond_excerpts = list(_beyond_excerpts(segments))
    size_before = [0, *accumulate(len(segment.text) for segment in segments)]
    for box in outline.boxes:
        link = _first_between(links, box.start, box.end)
        if link is None or box.end - box.start < 2:
            continue
        starts_with_link = size_before[link] - size_before[box.start] <= _LONGEST_LEAD_IN
        if starts_with_link and _first_between(beyond_excerpts, link, box.end) is None:
            yield _Card(box, segments[link])


def _leads_away(segment: Segment) -> bool:
    is_a_title = segment.tag in HEADINGS or len(segment.words) >= _SHORTEST_LINE
    return is_a_title and segment.share_in(Target.ON_SITE) > 0.9


def _beyond_excerpts(segments: list[Segment]) -> Iterator[int]:
    """The numbers of those that are too far from the last link to be its excerpt, which is one short paragraph."""
    size = 0
    paragraphs = 0
    for number, segment in enumerate(segments):
        size += len(segment.text)
        paragraphs += len(segment.words) >= _SHORTEST_PARAGRAPH
        if _leads_away(segment):
            size = 0
            paragraphs = 0
        if size > _LONGEST_EXCERPT or paragraphs > 1:
            yield number


def _first_between(numbers: list[int], start: int, end: int) -> int | None:
    place = bisect_left(numbers, start)
    if place < len(numbers) and numbers[place] < end:
        return numbers[place]
    return None


def _is_surely_a_teaser(outline: Outline, card: _Card) -> bool:
    """Whether it is all one link, is named as standing beside the story, or is headed "Related stories"."""
    return card.box.tag == "a" or card.is_named(_BESIDE_THE_STORY) or is_a_pointer(outline.segments[card.box.start])


def _is_likely_a_teaser(outline: Outline, card: _Card) -> bool:
    """Whether its link is a headline, not a name or a date, and it is named as a card or breaks off."""
    if sum(map(str.isalpha, card.link.words)) < _SHORTEST_LINE:
        return False
    last = outline.segments[card.box.end - 1]
    return card.is_named(_CARD) or is_a_pointer(last) or bool(_CUT_SHORT.search(last.text))
