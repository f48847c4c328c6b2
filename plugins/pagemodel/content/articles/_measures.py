"""A page's segments and elements as arrays, from which the text is chosen and the page's kind is told."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._roles import ROLES, numbers_of, roles_of
from pagemodel.content.articles._segments import HEADINGS, STYLES, Outline, shares_found_in, words_of

Column = NDArray[Any]

_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»)]*$")
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:€|Kč|zł|USD|EUR)")
_DATE = re.compile(r"(?<!\d)20\d\d(?!\d)|\bago\b|\d:\d\d")
_DIGITS = re.compile(r"\d+")
_PATH = re.compile(r"//[^/]*([^?#]*)")
_SIDE_ROLES = numbers_of(
    "navigation", "footer", "aside", "comments", "related", "consent", "dialog", "overlay", "hidden", "review", "advert"
)
_FEWEST_CARDS = 3


class Deck(NamedTuple):
    """Cards: elements of one kind in the same kind of place, such as teasers, products, comments or sections."""

    start: Column
    end: Column
    images: Column


class Page:
    """An array has a value for each segment, unless it says otherwise. The outline must have one at least."""

    def __init__(self, outline: Outline, declared: Declared, url: str, opinion: str) -> None:
        self.url = url
        self.boxes = outline.boxes
        self.segments = segments = outline.segments
        self.place = np.arange(len(segments))
        self.size = np.array([len(segment.text) for segment in segments], float) + 1
        self.words = np.array([len(segment.words) for segment in segments])
        self.styled = {
            style: np.array([segment.styled.get(style, 0) for segment in segments]) / self.size for style in STYLES
        }
        self.linked = self.styled["link"]
        self.chosen = np.array(shares_found_in(opinion, segments))
        self.ended = np.array([bool(_SENTENCE_END.search(segment.text[-5:])) for segment in segments], float)
        self.prose = (1 - self.linked) * (self.size > 60) * (0.3 + 0.7 * self.ended)
        self.is_heading = np.array([segment.tag in HEADINGS for segment in segments])
        self.is_price = np.array([bool(_PRICE.search(segment.text[:100])) for segment in segments])
        self.is_date = np.array([len(segment.text) < 80 and bool(_DATE.search(segment.text)) for segment in segments])
        self.box = np.array([segment.box for segment in segments])
        # For each element, its parent and the range of its segments.
        self.parents = np.array([box.parent for box in self.boxes])
        self.start, self.end = np.array([(box.start, max(box.start, box.end)) for box in self.boxes]).T

        title = set(words_of(" ".join(declared.titles[:1]).lower()))
        wordings = (set(segment.words) for segment in segments)
        self.like_title = np.array([len(words & title) / (len(words | title) + 1) for words in wordings])
        self.headline = int(np.argmax(self.like_title + [0.5 * (segment.tag == "h1") for segment in segments]))
        self.nearest, self.apart = self._roles()
        self.is_aside = self.is_in(_SIDE_ROLES)
        self.own_prose = self.prose * ~self.is_aside

    def is_in(self, roles: list[int]) -> Column:
        """Whether a segment is in an element of such a role, apart from the headline."""
        return np.asarray(self.apart[:, roles].any(axis=1))

    def total(self, share: Column | float) -> float:
        return float((self.size * share).sum())

    def amount(self, share: Column | float, start: Column | int, end: Column | int) -> Column:
        """The characters of that kind in each range of segments."""
        running = np.concatenate(([0], np.cumsum(self.size * share)))
        amount: Column = running.take(end, mode="clip") - running.take(start, mode="clip")
        return amount

    def part(self, share: Column | float, start: Column | int, end: Column | int) -> Column:
        """Each range's part of all such characters on the page."""
        return self.amount(share, start, end) / (self.total(share) + 1)

    def mix(self, start: Column, end: Column) -> Iterator[Column]:
        """How much of each range is links, trafilatura's choice, and prose."""
        size = self.amount(1, start, end) + 1
        return (self.amount(share, start, end) / size for share in (self.linked, self.chosen, self.prose))

    def in_holder_of(self, share: Column, most: float) -> Column:
        """Whether a segment is in the smallest element that holds that much of such characters."""
        holds_most = self.part(share, self.start, self.end) >= most
        holder = int(np.argmin(np.where(holds_most, self.end - self.start, len(self.size) + 1)))
        inside: Column = (self.start[holder] <= self.place) & (self.place < self.end[holder])
        return inside

    def holders_with(self, other: int) -> Column:
        """For each segment, the smallest element that holds both it and the other one."""
        holders = np.zeros(len(self.size), int)
        for number in np.flatnonzero((self.start <= other) & (other < self.end)):
            holders[self.start[number] : self.end[number]] = number
        return holders

    def among_alike(self, values: Column, weights: Column) -> Column:
        """The mean over the segments in the same kind of place."""
        paths = self.paths[self.box]
        means: Column = np.bincount(paths, weights * values)[paths] / np.bincount(paths, weights)[paths]
        return means

    def _roles(self) -> tuple[Column, Column]:
        """For each role, 1 more than the part of the prose in an element of that role around the segment, or 0.

        First of the nearest such element, then of the widest that does not hold the headline. The second tells the
        comments from a wrapper that is named `has-comments`.
        """
        prose = 1 + self.part(self.prose, self.start, self.end)
        nearest = np.zeros((len(self.size), len(ROLES)))
        apart = np.zeros_like(nearest)
        for number, box in enumerate(self.boxes):
            if box.end <= box.start:
                continue
            for role in roles_of(box.tag, box.names):
                nearest[box.start : box.end, role] = prose[number]
                if not (box.start <= self.headline < box.end or apart[box.start, role]):
                    apart[box.start : box.end, role] = prose[number]
        return nearest, apart

    @cached_property
    def paths(self) -> Column:
        """For each element, a number that it shares with those of its kind in the same kind of place."""
        numbers: dict[tuple[int, str, str], int] = {}
        paths = [0] * len(self.boxes)
        for number, box in enumerate(self.boxes[1:], 1):
            if box.end > box.start:
                kind = _DIGITS.sub("", box.names.partition(" ")[0])
                paths[number] = numbers.setdefault((paths[box.parent], box.tag, kind), len(numbers) + 1)
        return np.array(paths)

    @cached_property
    def decks(self) -> list[Deck]:
        """A deck comes before those inside its cards."""
        alike = defaultdict(list)
        for box, path in zip(self.boxes, self.paths.tolist(), strict=True):
            if box.end - box.start > 1:
                alike[path].append((box.start, box.end, box.images))
        return [Deck(*np.array(cards).T) for cards in alike.values() if len(cards) >= _FEWEST_CARDS]

    @property
    def path(self) -> str:
        match = _PATH.search(self.url)
        return match[1].lower() if match else ""

    @property
    def is_home(self) -> bool:
        return self.path == "/" and "?" not in self.url  # `/?p=12` is a post

    @property
    def words_in_slug(self) -> int:
        return len(re.findall("[a-z]{2,}", self.path.rstrip("/").rpartition("/")[2]))
