"""Describes each block by numbers. Most hold with or without style sheets, and none is a word of the page."""

import re
from collections import Counter
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks._clustering import Block
from pagemodel.content.blocks._layout import Box, Part
from pagemodel.content.blocks._outline import Outline

# Stored labels and classifiers hold features. Raise this when one is added, moved or given another meaning.
VERSION = 1
COUNT = 71

Table = NDArray[np.float64]

# What the tags, roles, ids and classes around a block call it.
_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"\bnav|menu|breadcrumb|\btoc\b|pagina|pager|toolbar|skip",
        r"footer|contentinfo|copyright|legal|disclaim",
        r"aside|sidebar|side bar|complementary|\brail\b",
        r"\bheader\b|masthead|\bbanner\b|topbar",
        r"\bads?\b|advert|sponsor|promo|newsletter|subscri|signup|\bcta\b|share|social",
        r"cookie|consent|modal|dialog|popup|drawer|\bcart\b|login|\bfixed\b",
        r"related|recommend|popular|trending|recent|latest|similar|upsell|\b(more|also|next|prev)\b",
        r"comment|\brepl(y|ies)|respond|review|testimonial",
        r"\bform\b|filter|facet|\bsort|search",
        r"author|byline|\bbio\b|\bmeta\b|\btags?\b|caption|\bdate\b|signature",
        r"\b(content|body|entry|prose|rich|rte|text|description|markdown|message|faq|accordion)",
    )
]
_ASIDES = 0b11110111  # the hints that speak against the text under them
_LITTLE_PROSE = 2_000  # letters; a shorter page is no more likely to be all content
_WORD_STARTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]")
_STOPS = re.compile(r"[.!?…](?:\s|$)|[。！？]")
_SMALL_PRINT = re.compile(
    r"©|cookie|privacy|rights reserved|subscri|newsletter|sign (up|in)|log ?in|advertis|sponsored|affiliate|follow us",
    re.IGNORECASE,
)
_PRICE = re.compile(r"[$€£¥] ?\d|\d ?[$€£]")
_LONG_WORD = re.compile(r"\w{4,}")
_ONWARD = re.compile(r"related|also|more |recent|popular|latest|comment|reply|share|author|similar|recommend", re.I)


def _prose(box: Box) -> float:
    """The letters that read like running text."""
    return max(0, box.letters - box.linked - box.pressable - 30)


def _hints_of(part: Part) -> int:
    names = _WORD_STARTS.sub(" ", f"{part.tag} {part.role} {part.names} {'fixed' * part.fixed}").lower()
    return sum(1 << n for n, hint in enumerate(_HINTS) if hint.search(names))


class _Page:
    """What the blocks of one page are measured against."""

    def __init__(self, outline: Outline) -> None:
        self.outline, parts, boxes = outline, outline.layout.parts, outline.layout.boxes
        self.letters = outline.summed(box.letters for box in boxes)
        self.linked = outline.summed(box.linked for box in boxes)
        self.hints = self._inherited_hints(outline.summed(map(_prose, boxes)))
        weights = [(_prose(box) + 1) * (0.1 if self.hints[box.holder] & _ASIDES else 1) for box in boxes]
        self.prose, self.before = outline.summed(weights), np.cumsum([0, *weights]) / sum(weights)
        self.within = {tag: self._within(tag) for tag in ("main", "article", "li", "table")}
        self.controls = [part.controls for part in parts]
        for n in range(len(parts) - 1, 0, -1):
            self.controls[parts[n].parent] += self.controls[n]
        self.repeats = Counter(box.text for box in boxes)
        self.has_main = any(self.within["main"][box.holder] for box in boxes)

        def quantile(values: list[float], share: float) -> float:
            return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))

        self.font = quantile([box.font for box in boxes], 0.5)
        self.column = quantile([box.left for box in boxes], 0.15), quantile([box.right for box in boxes], 0.85)
        self.height = max(1, *(box.bottom for box in boxes))
        self.title_words = set(_LONG_WORD.findall(outline.layout.title.lower()))
        running = (box.text for box, weight in zip(boxes, weights, strict=True) if weight > 20)
        self.vocabulary = Counter(_LONG_WORD.findall(" ".join(running).lower()))
        headlines = [n for n, box in enumerate(boxes) if outline.level[box.holder] == 1]
        self.headline = max(headlines, key=lambda n: self.like_title(boxes[n].text), default=None)
        self.core = max(n for n in range(len(parts)) if self.prose[n] > 0.5 * self.prose[0])
        # Text on the same path of tags is usually of one kind.
        paths: dict[tuple[int, str], int] = {}
        self.path = [0] * len(parts)
        for n, part in enumerate(parts[1:], 1):
            self.path[n] = paths.setdefault((self.path[part.parent], part.tag), len(paths) + 1)
        self.on_path = np.bincount([self.path[box.holder] for box in boxes], weights) / sum(weights)

    def _inherited_hints(self, prose: list[float]) -> list[int]:
        parts, hints = self.outline.layout.parts, [0] * len(prose)
        for n, part in enumerate(parts[1:], 1):
            # `with-sidebar` on a wrapper of the whole page says nothing about what is in it.
            is_wrapper = prose[n] > 0.6 * prose[0] and self.letters[n] > 0.25 * self.letters[0]
            if self.letters[n] and not is_wrapper:
                hints[n] = hints[part.parent] | _hints_of(part)
        return hints

    def _within(self, tag: str) -> list[bool]:
        found = [False] * len(self.letters)
        for n, part in enumerate(self.outline.layout.parts[1:], 1):
            found[n] = found[part.parent] or tag in (part.tag, part.role)
        return found

    def like_title(self, text: str) -> float:
        words = set(_LONG_WORD.findall(text.lower()))
        return len(words & self.title_words) / (len(words) + 1)

    def around(self, part: int, letters: float) -> int:
        """The innermost element with that many letters."""
        while part and self.letters[part] < letters:
            part = self.outline.layout.parts[part].parent
        return part


def _text_features(page: _Page, block: Block, boxes: list[Box]) -> list[float]:
    letters, text = sum(box.letters for box in boxes), f"{block.title or ''}\n{block.text}"
    words = _LONG_WORD.findall(text.lower()) or [""]
    return [
        log(letters),
        sum(box.linked for box in boxes) / letters,
        log1p(sum(map(_prose, boxes))),
        log(len(boxes)),
        log(max(box.letters for box in boxes)),
        sum(box.pressable for box in boxes) / letters,
        log1p(100 * len(_STOPS.findall(text)) / letters),
        sum(map(str.isdigit, text)) / letters,
        sum(map(str.isupper, text)) / letters,
        min(1, 60 * len(_SMALL_PRINT.findall(text)) / letters),
        sum(box.letters for box in boxes if page.repeats[box.text] > 1) / letters,
        page.like_title(block.title or boxes[0].text),
        not block.text,
        bool(_PRICE.search(text)),
        sum(word in page.title_words for word in words) / len(words),
        sum(page.vocabulary[word] > count for word, count in Counter(words).items()) / len(set(words)),
    ]


def _layout_features(page: _Page, block: Block, boxes: list[Box]) -> list[float]:
    (x, y, width, _), (left, right) = block.rect, page.column
    return [
        log(max(boxes, key=lambda box: box.letters).font / page.font),
        min(1, max(0, y / page.height)),
        max(0, min(x + width, right) - max(x, left)) == 0,  # beside the main column
    ]


def _markup_features(page: _Page, block: Block, boxes: list[Box]) -> list[float]:
    outline, holder = page.outline, max(boxes, key=lambda box: box.letters).holder
    letters, region, start = sum(box.letters for box in boxes), outline.region[holder], block.members[0]
    near, far = page.around(holder, 2 * letters + 50), page.around(holder, max(4 * letters, page.letters[0] / 8))
    with_core = outline.common(holder, page.core)
    title = next((outline.layout.boxes[n] for n in block.members if outline.is_title[n]), None)
    headline = page.headline
    with_headline = 0 if headline is None else outline.common(holder, outline.layout.boxes[headline].holder)
    return [
        *(page.hints[holder] >> n & 1 for n in range(len(_HINTS))),
        *(within[holder] for within in page.within.values()),
        page.has_main and not page.within["main"][holder],
        outline.layout.parts[holder].tag == "p",
        title is not None,
        title is not None and outline.level[title.holder] == 1,
        title.linked / title.letters if title else 0,
        log(outline.twins[region]) if outline.is_card[region] else 0,
        min(2, 100 * page.controls[near] / page.letters[near]),
        *(page.linked[part] / page.letters[part] for part in (near, far)),
        *((page.prose[part] / page.prose[0]) ** 0.5 for part in (near, far)),
        with_core == page.core,
        log1p(outline.depth[page.core] - outline.depth[with_core]),
        log1p(outline.depth[holder] - outline.depth[with_core]),
        page.on_path[page.path[holder]] ** 0.5,
        page.before[start],
        0 if headline is None else 1 if block.members[-1] >= headline else -1,
        page.letters[with_headline] / page.letters[0],
        log(max(page.prose[0], _LITTLE_PROSE)),
        page.linked[0] / page.letters[0],
    ]


def _under_onward_title(outline: Outline, blocks: list[Block]) -> list[bool]:
    """Whether the block stands under a title such as "Related stories"."""
    found, open_level, end = [], 0, 0
    for block in blocks:
        start = block.members[0]
        holder = outline.layout.boxes[start].holder
        level = (outline.level[holder] or 7) if outline.is_title[start] else 8
        if start >= end or (level <= open_level and not outline.is_small_card(outline.region[holder])):
            open_level = 0
        if block.title and len(block.title) < 40 and _ONWARD.search(block.title):
            section = max(0, outline.layout.parts[block.part].parent)
            open_level, end = level, outline.first[section] + int(outline.count[section])
        found.append(open_level > 0)
    return found


def features_of(outline: Outline, blocks: list[Block]) -> Table:
    """A row per block."""
    if not blocks:
        return np.zeros((0, COUNT))
    page, rows = _Page(outline), []
    for block, onward in zip(blocks, _under_onward_title(outline, blocks), strict=True):
        boxes = [outline.layout.boxes[n] for n in block.members]
        kinds = (_text_features, _layout_features, _markup_features)
        rows.append([*(value for kind in kinds for value in kind(page, block, boxes)), onward])
    own = np.array(rows, dtype=float)
    asides = [bool(page.hints[outline.layout.boxes[block.members[0]].holder] & _ASIDES) for block in blocks]
    # Of the blocks before and after: their share of links, their prose, and whether they are asides.
    padded = np.pad(np.column_stack([own[:, 1:3], asides]), ((3, 3), (0, 0)), mode="edge")
    shifted = [padded[n : n + len(own)] for n in range(7)]
    # And of all the blocks that begin on the same path of tags, such as the cards of a list.
    paths = [page.path[outline.layout.boxes[block.members[0]].holder] for block in blocks]
    alike = np.bincount(paths)[paths]
    means = [np.bincount(paths, own[:, column])[paths] / alike for column in (1, 2)]
    share = np.bincount(paths, np.exp(own[:, 0]))[paths] / page.letters[0]
    kin = np.column_stack([np.log(alike), *means, share**0.5])
    return np.hstack([own, kin, shifted[2], shifted[4], np.mean(shifted[:3], 0), np.mean(shifted[4:], 0)])
