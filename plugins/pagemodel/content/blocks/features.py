"""Describes each block by numbers. Most hold with or without style sheets, and none is a word of the page."""

import re
from collections import Counter
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks._position import standing_of
from pagemodel.content.blocks._survey import ASIDES, HINTS, LONG_WORD, PRICE, Survey, prose_of
from pagemodel.content.blocks.clusters import Block
from pagemodel.content.blocks.layout import Box
from pagemodel.content.blocks.outline import Outline

# Stored labels and classifiers hold features. Raise this when one is added, moved or given another meaning.
VERSION = 1
COUNT = 86

Table = NDArray[np.float64]

_LITTLE_PROSE = 2_000  # letters; a shorter page is no more likely to be all content
# The columns of `_text_features` that later features are made of.
_LOG_LETTERS = 0
_LINK_SHARE = 1
_LOG_PROSE = 2
# Ranks below those of the six levels of headings.
_OTHER_TITLE = 7
_NO_TITLE = 8
_STOPS = re.compile(r"[.!?…](?:\s|$)|[。！？]")
_SMALL_PRINT = re.compile(
    r"©|cookie|privacy|rights reserved|subscri|newsletter|sign (up|in)|log ?in|advertis|sponsored|affiliate|follow us",
    re.IGNORECASE,
)
_ONWARD = re.compile(r"related|also|more |recent|popular|latest|comment|reply|share|author|similar|recommend", re.I)


def _text_features(page: Survey, block: Block, boxes: list[Box]) -> list[float]:
    letters = sum(box.letters for box in boxes)
    text = f"{block.title or ''}\n{block.text}"
    return [
        log(letters),
        sum(box.linked for box in boxes) / letters,
        log1p(sum(map(prose_of, boxes))),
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
        bool(PRICE.search(text)),
        *_vocabulary_features(page, text),
    ]


def _vocabulary_features(page: Survey, text: str) -> list[float]:
    """The share of a block's words that the page's title has, and that its other prose has."""
    words = LONG_WORD.findall(text.lower()) or [""]
    return [
        sum(word in page.title_words for word in words) / len(words),
        sum(page.vocabulary[word] > count for word, count in Counter(words).items()) / len(set(words)),
    ]


def _layout_features(page: Survey, block: Block, boxes: list[Box]) -> list[float]:
    x, y, width, _ = block.rect
    left, right = page.column
    return [
        log(max(boxes, key=lambda box: box.letters).font / page.font),
        min(1, max(0, y / page.height)),
        max(0, min(x + width, right) - max(x, left)) == 0,  # beside the main column
    ]


def _markup_features(page: Survey, holder: int) -> list[float]:
    """What the elements around the block's longest text are, and are called."""
    return [
        *(page.hints[holder] >> n & 1 for n in range(len(HINTS))),
        *(within[holder] for within in page.within.values()),
        page.has_main and not page.within["main"][holder],
        page.outline.layout.parts[holder].tag == "p",
    ]


def _title_features(outline: Outline, block: Block) -> list[float]:
    title = next((outline.layout.boxes[n] for n in block.members if outline.is_title[n]), None)
    if title is None:
        return [False, False, 0]
    return [True, outline.level[title.holder] == 1, title.linked / title.letters]


def _surrounding_features(page: Survey, holder: int, letters: int) -> list[float]:
    """What else is near the block, and how far it is from the element that holds most of the prose."""
    outline = page.outline
    region = outline.region[holder]
    near = page.around(holder, 2 * letters + 50)
    far = page.around(holder, max(4 * letters, page.letters[0] / 8))
    with_core = outline.common(holder, page.core)
    return [
        log(outline.twins[region]) if outline.is_card[region] else 0,
        min(2, 100 * page.controls[near] / page.letters[near]),
        *(page.linked[part] / page.letters[part] for part in (near, far)),
        *((page.prose[part] / page.prose[0]) ** 0.5 for part in (near, far)),
        with_core == page.core,
        log1p(outline.depth[page.core] - outline.depth[with_core]),
        log1p(outline.depth[holder] - outline.depth[with_core]),
        page.on_path[page.path[holder]] ** 0.5,
    ]


def _headline_features(page: Survey, block: Block, holder: int) -> list[float]:
    """On which side of the headline the block is, and the page's share in the element that holds both."""
    if page.headline is None:
        return [0, 1]
    side = 1 if block.members[-1] >= page.headline else -1
    with_headline = page.outline.common(holder, page.outline.layout.boxes[page.headline].holder)
    return [side, page.letters[with_headline] / page.letters[0]]


def _own_features(page: Survey, block: Block) -> list[float]:
    boxes = [page.outline.layout.boxes[n] for n in block.members]
    holder = max(boxes, key=lambda box: box.letters).holder
    return [
        *_text_features(page, block, boxes),
        *_layout_features(page, block, boxes),
        *_markup_features(page, holder),
        *_title_features(page.outline, block),
        *_surrounding_features(page, holder, sum(box.letters for box in boxes)),
        page.before[block.members[0]],
        *_headline_features(page, block, holder),
        log(max(page.prose[0], _LITTLE_PROSE)),
        page.linked[0] / page.letters[0],
    ]


def _title_rank(outline: Outline, box: int) -> int:
    if not outline.is_title[box]:
        return _NO_TITLE
    return outline.level[outline.layout.boxes[box].holder] or _OTHER_TITLE


def _under_onward_title(outline: Outline, blocks: list[Block]) -> list[bool]:
    """Whether the block stands under a title such as "Related stories"."""
    found = []
    open_rank = 0
    end = 0
    for block in blocks:
        start = block.members[0]
        region = outline.region[outline.layout.boxes[start].holder]
        rank = _title_rank(outline, start)
        if start >= end or (rank <= open_rank and not outline.is_small_card(region)):
            open_rank = 0
        if block.title and len(block.title) < 40 and _ONWARD.search(block.title):
            section = max(0, outline.layout.parts[block.part].parent)
            open_rank = rank
            end = outline.first[section] + int(outline.count[section])
        found.append(open_rank > 0)
    return found


def _kin_features(page: Survey, own: Table, holders: list[int]) -> Table:
    """Of all the blocks that begin on the same path of tags, such as the cards of a list."""
    paths = [page.path[holder] for holder in holders]
    alike = np.bincount(paths)[paths]
    means = [np.bincount(paths, own[:, column])[paths] / alike for column in (_LINK_SHARE, _LOG_PROSE)]
    share = np.bincount(paths, np.exp(own[:, _LOG_LETTERS]))[paths] / page.letters[0]
    return np.column_stack([np.log(alike), *means, share**0.5])


def _neighbour_features(page: Survey, own: Table, holders: list[int]) -> Table:
    """Of the three blocks before and after: their share of links, their prose, and whether they are asides."""
    asides = [bool(page.hints[holder] & ASIDES) for holder in holders]
    described = np.column_stack([own[:, _LINK_SHARE], own[:, _LOG_PROSE], asides])
    padded = np.pad(described, ((3, 3), (0, 0)), mode="edge")
    before = [padded[n : n + len(own)] for n in (0, 1, 2)]
    after = [padded[n : n + len(own)] for n in (4, 5, 6)]
    return np.hstack([before[-1], after[0], np.mean(before, 0), np.mean(after, 0)])


def features_of(outline: Outline, blocks: list[Block]) -> Table:
    """A row per block."""
    if not blocks:
        return np.zeros((0, COUNT))
    page = Survey(outline)
    rows = [_own_features(page, block) for block in blocks]
    own = np.column_stack([np.array(rows, dtype=float), _under_onward_title(outline, blocks)])
    holders = [outline.layout.boxes[block.members[0]].holder for block in blocks]
    kin = _kin_features(page, own, holders)
    neighbours = _neighbour_features(page, own, holders)
    return np.hstack([own, kin, neighbours, standing_of(page, blocks)])
