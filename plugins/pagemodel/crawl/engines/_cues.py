"""The cues of a page: the elements and data that its scripts look for, and how each looks.

A script that all pages share can only treat two of them apart if their cues differ.
"""

import re
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pagemodel.crawl.engines._vocabulary import DATUM, NUMBER, Vocabulary, stem_of
from pagemodel.page.document import Document

_LONGEST_VALUE = 200
_SWITCHES = frozenset(("", "true", "false", "null", "yes", "no", "on", "off"))
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_MOMENT = re.compile(r"20\d\d-\d\d-\d\d|1\d{9}(?=(?:\d{3})?$)")
_DATA_ATTRIBUTE = re.compile(r"data-[\w-]+")


class Cue(NamedTuple):
    """One thing that a script can tell of a page."""

    subject: str  # such as "the text of .price"
    looks: str


class CueReader:
    """Finds the cues that pages give to one set of scripts."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._looks = lru_cache(maxsize=8192)(self._judge_value)

    def cues(self, document: Document) -> set[Cue]:
        if self not in document.cache:
            document.cache[self] = {
                *self._in_elements(document),
                *self._in_attributes(document),
                *self._in_data(document),
                *self._in_address(document),
            }
        cues: set[Cue] = document.cache[self]
        return cues

    def _sought(self, document: Document) -> dict[str, str]:
        """The selectors of what the scripts look for and the page has, each with the name that the scripts use."""
        vocabulary = self._vocabulary
        names = document.markup_names
        sought = {name: name for name in vocabulary.tags if name in names.tags}
        sought |= {f'[class~="{name}"]': name for name in vocabulary.classes if name in names.classes}
        sought |= {f'[id="{name}"]': name for name in vocabulary.ids if name in names.ids}
        return sought | self._sought_attributes(document)

    def _sought_attributes(self, document: Document) -> dict[str, str]:
        markup = document.markup_names.markup
        sought = {}
        for name, value in self._vocabulary.attributes:
            selector = f'[{name}="{value}"]' if value else f"[{name}]"
            if (value or name) in markup and document.tree.css_first(selector):
                sought[selector] = value or name
        return sought

    def _in_elements(self, document: Document) -> Iterator[Cue]:
        for selector, name in self._sought(document).items():
            yield Cue(selector, "is there")
            stem = stem_of(name)
            use = self._vocabulary.use_of(stem)
            if use.counts:
                yield Cue(f"the count of {selector}", _rank(len(document.tree.css(selector)), use.counts))
            if use.reads_text:
                for text in {node.text().strip() for node in document.tree.css(selector)}:
                    yield Cue(f"the text of {selector}", self._looks(stem, text[:_LONGEST_VALUE]))

    def _in_attributes(self, document: Document) -> Iterator[Cue]:
        present = set(_DATA_ATTRIBUTE.findall(document.markup_names.markup))
        names = [name for name in present if self._vocabulary.may_read(stem_of(name))]
        if not names:
            return
        for node in document.tree.css(", ".join(f"[{name}]" for name in names)):
            values = {name: value or "" for name, value in node.attributes.items() if name in names}
            for name, value in values.items():
                yield Cue(f"[{name}]", self._looks(stem_of(name), value[:_LONGEST_VALUE]))
            if len(values) > 1:
                yield from _between_amounts(values)

    def _in_data(self, document: Document) -> Iterator[Cue]:
        for script in document.tree.css("script:not([src])"):
            for key, value in set(DATUM.findall(script.text())):
                if self._vocabulary.may_read(stem := stem_of(key)):
                    bare = value.strip("[]\"'")
                    yield Cue(key, self._looks(stem, bare[:_LONGEST_VALUE]))

    def _in_address(self, document: Document) -> Iterator[Cue]:
        if self._vocabulary.mentions("pathname"):
            path = document.url.partition("://")[2].partition("/")[2]
            yield Cue("the address", self._looks("pathname", f"/{path}"))

    def _judge_value(self, stem: str, value: str) -> str:
        """How a value looks. All that no literal near this name tells apart look the same."""
        value = value.strip().lower()
        if value in _SWITCHES:
            return value
        if moment := _MOMENT.match(value):
            return _against_now(moment[0])
        use = self._vocabulary.use_of(stem)
        looks = [text for text in use.texts if text == value or (len(text) > 1 and text in value)]
        if value.isalpha() and self._vocabulary.mentions(value):
            looks.append(value)  # it may be the key of a table
        if number := NUMBER.search(_THOUSANDS.sub("", value)):
            looks.append(_rank(float(number[0]), use.numbers))
        return str(looks)


def _between_amounts(attributes: dict[str, str]) -> Iterator[Cue]:
    """How each number of one element compares with the next, as a price may be held against the one before."""
    amounts = [(name, float(value)) for name, value in attributes.items() if NUMBER.fullmatch(value)]
    for (first, amount), (second, other) in pairwise(amounts):
        yield Cue(f"[{first}] against [{second}]", _rank(amount, [other]))


def _against_now(moment: str) -> str:
    """Whether a date or a Unix time is past, present or to come."""
    now = time.strftime("%Y-%m-%d") if "-" in moment else str(int(time.time()))
    return f"past {moment < now} {moment == now}"


def _rank(number: float, others: Sequence[float]) -> str:
    return f"{bisect_left(others, number)} {bisect_right(others, number)}"
