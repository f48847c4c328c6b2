"""The cues of a page: the tags, classes, attributes and data that its scripts name, and how each looks.

A script that all pages share can only treat two of them apart if their cues differ.
"""

import re
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page._document import Document

_NEAR = 300  # characters around a name, in which a script is taken to say what it compares that with
_SHORT_SCRIPT = 3000  # characters, all of which are near
_MOST_MENTIONS = 20
_LONGEST_VALUE = 200
_SWITCHES = frozenset(("", "true", "false", "null", "yes", "no", "on", "off"))

_WORD = re.compile(r"[^\W\d][\w-]*")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_STRING = re.compile(r"""(?=(["'`/])([^"'`/\n]{1,40})\1)""")
_DATUM = re.compile(
    r"""["']?\b([a-zA-Z_]\w*+)["']?\s*[:=]\s*("[^"\n]*"|'[^'\n]*'|-?\d[\d.]*|true|false|null|\[\s*\])"""
)
_TAG_ASKED_FOR = re.compile(r"""(?:Selector(?:All)?|TagName|\$|jQuery|find)\(\s*["'`](?:[^"'`\n]*[ >])?(\w+)["'`]""")
_START_TAG = re.compile(r'<[a-z][^\s>]*(?: [^\s=>]+="[^"]*")*')
_ATTRIBUTE = re.compile(r' ([^\s=>]+)="([^"]*)"')
_MOMENT = re.compile(r"20\d\d-\d\d-\d\d|1\d{9}(?=(?:\d{3})?$)")


def _stem(name: str) -> str:
    """What `data-in-stock`, `inStock` and `in_stock-3` have in common."""
    return re.sub(r"[\d_-]", "", name.lower().removeprefix("data-"))


class _Literals(NamedTuple):
    """What a script may compare a value with."""

    numbers: list[float]  # sorted
    texts: list[str]


class _Tag(NamedTuple):
    """What the scripts can tell of a start tag."""

    cue: str
    names: tuple[tuple[str, str], ...]  # by which they may reach its text: each stem, and a selector


class Vocabulary:
    """The names in a page's scripts. With `is_partial`, some could not be read, and every name counts."""

    def __init__(self, linked: list[str], inline: list[str], *, is_partial: bool = False) -> None:
        self._is_partial = is_partial
        self._mentions: dict[str, list[tuple[str, int]]] = {}
        self._tags: set[str] = set()
        for code in linked:
            self._learn(code, code)
        for code in inline:
            self._learn(_DATUM.sub(lambda datum: " " * len(datum[0]), code), code)
        self._literals = lru_cache(maxsize=None)(self._literals_near)
        self._tag = lru_cache(maxsize=8192)(self._read_tag)
        self._looks = lru_cache(maxsize=8192)(self._judge_value)

    def _learn(self, code: str, with_data: str) -> None:
        self._tags.update(tag.lower() for tag in _TAG_ASKED_FOR.findall(code))
        places: dict[str, list[int]] = {}
        for word in _WORD.finditer(code):
            places.setdefault(word[0], []).append(word.start())
        for name, starts in places.items():
            mentions = self._mentions.setdefault(_stem(name), [])
            mentions += [(with_data, start) for start in starts[:_MOST_MENTIONS]]

    def cues(self, document: Document) -> set[str]:
        if not self._mentions and not self._is_partial:
            return set()
        tags = list(map(self._tag, set(_START_TAG.findall(document.tree.html or ""))))
        cues = {tag.cue for tag in tags}
        for stem, selector in {name for tag in tags for name in tag.names}:
            cues.update(self._in_elements(stem, document.tree.css(selector)))
        cues.update(self._in_data(document))
        if "location" in self._mentions:
            address = document.url.partition("://")[2].partition("/")[2]
            cues.add(f"at {self._looks('location', f'/{address}')}")
        return cues

    def _names(self, stem: str) -> bool:
        return self._is_partial or stem in self._mentions

    def _in_elements(self, stem: str, nodes: list[LexborNode]) -> Iterator[str]:
        yield f"{stem} times {self._looks(stem, str(len(nodes)))}"
        for text in {node.text().strip() for node in nodes}:
            if len(text) <= _LONGEST_VALUE:
                yield f"{stem} says {self._looks(stem, text)}"
            else:
                yield f"{stem} is as long as {self._looks(stem, str(len(text)))}"

    def _in_data(self, document: Document) -> Iterator[str]:
        for script in document.tree.css("script:not([src])"):
            for key, value in set(_DATUM.findall(script.text())):
                if self._names(stem := _stem(key)):
                    bare = value.strip("[]\"'")[:_LONGEST_VALUE]
                    yield f"{stem}: {self._looks(stem, bare)}"

    def _read_tag(self, text: str) -> _Tag:
        tag = text[1:].partition(" ")[0]
        parts = [tag] if self._names(_stem(tag)) else []
        names = [(_stem(tag), tag)] if tag in self._tags else []
        amounts = []
        for name, escaped in _ATTRIBUTE.findall(text):
            value = unescape(escaped)[:_LONGEST_VALUE]
            if name in ("class", "id"):
                for word in filter(_WORD.fullmatch, value.split()):
                    if self._names(stem := _stem(word)):
                        parts.append(f".{stem} {self._looks(stem, re.sub(r'[^0-9]', '', word))}")
                        names.append((stem, f'[{name}~="{word}"]'))
            elif self._names(stem := _stem(name)):
                parts.append(f"{stem}={self._looks(stem, value)}")
                if name.startswith("data-") and _WORD.fullmatch(name):
                    names.append((stem, f"[{name}]"))
                    amounts += [float(value)] if _NUMBER.fullmatch(value) else []
        # A price may be held against the one before.
        parts += [f"{first < second} {first == second}" for first, second in pairwise(amounts)]
        return _Tag(" ".join(parts), tuple(names))

    def _judge_value(self, stem: str, value: str) -> str:
        """All values that no literal near this name tells apart look the same."""
        value = value.strip().lower()
        if value in _SWITCHES or (_WORD.fullmatch(value) and value.isalpha() and value in self._mentions):
            return value
        if moment := _MOMENT.match(value):
            now = time.strftime("%Y-%m-%d") if "-" in moment[0] else str(int(time.time()))
            return f"past {moment[0] < now} {moment[0] == now}"
        numbers, texts = self._literals(stem)
        looks: list[object] = [text for text in texts if text == value or (len(text) > 1 and text in value)]
        if number := _NUMBER.search(_THOUSANDS.sub("", value)):
            looks += [bisect_left(numbers, float(number[0])), bisect_right(numbers, float(number[0]))]
        return str(looks)

    def _literals_near(self, stem: str) -> _Literals:
        passages = set()
        for code, start in self._mentions.get(stem, ()):
            passages.add(code if len(code) <= _SHORT_SCRIPT else code[max(0, start - _NEAR) : start + _NEAR])
        text = "\n".join(passages).lower()
        numbers = {0.0, *map(float, _NUMBER.findall(text))}
        return _Literals(sorted(numbers), sorted({string for _, string in _STRING.findall(text) if string.strip()}))
