"""Describes each block by numbers. Most hold with or without style sheets, and none is a word of the page."""

import re
from collections import Counter
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks.clusters import Block
from pagemodel.content.blocks.layout import Box
from pagemodel.content.blocks.outline import Outline
from pagemodel.content.blocks.position import standing_of
from pagemodel.content.blocks.survey import ASIDES, HINTS, LONG_WORD, PRICE, Survey, prose_of

# Stored labels and classifiers hold features. Raise this when one is added, moved or given another meaning.
VERSION = 1
COUNT = 86

Table = NDArray[np.float64]

_LITTLE_PROSE = 2_000  # letters; a shorter page is no more likely to be all content
_STOPS = re.compile(r"[.!?…](?:\s|$)|[。！？]")
_SMALL_PRINT = re.compile(
    r"©|cookie|privacy|rights reserved|subscri|newsletter|sign (up|in)|log ?in|advertis|sponsored|affiliate|follow us",
    re.IGNORECASE,
)
_ONWARD = re.compile(r"related|also|more |recent|popular|latest|comment|reply|share|author|similar|recommend", re.I)


def _text_features(page: Survey, block: Block, boxes: list[Box]) -> list[float]:
    letters, text = sum(box.letters for box in boxes), f"{block.title or ''}\n{block.text}"
    words = LONG_WORD.findall(text.lower()) or [""]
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
        sum(word in page.title_words for word in words) / len(words),
        sum(page.vocabulary[word] > count for word, count in Counter(words).items()) / len(set(words)),
    ]


def _layout_features(page: Survey, block: Block, boxes: list[Box]) -> list[float]:
    (x, y, width, _), (left, right) = block.rect, page.column
    return [
        log(max(boxes, key=lambda box: box.letters).font / page.font),
        min(1, max(0, y / page.height)),
        max(0, min(x + width, right) - max(x, left)) == 0,  # beside the main column
    ]


def _markup_features(page: Survey, block: Block, boxes: list[Box]) -> list[float]:
    outline, holder = page.outline, max(boxes, key=lambda box: box.letters).holder
    letters, region, start = sum(box.letters for box in boxes), outline.region[holder], block.members[0]
    near, far = page.around(holder, 2 * letters + 50), page.around(holder, max(4 * letters, page.letters[0] / 8))
    with_core = outline.common(holder, page.core)
    title = next((outline.layout.boxes[n] for n in block.members if outline.is_title[n]), None)
    headline = page.headline
    with_headline = 0 if headline is None else outline.common(holder, outline.layout.boxes[headline].holder)
    return [
        *(page.hints[holder] >> n & 1 for n in range(len(HINTS))),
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
    page, rows = Survey(outline), []
    for block, onward in zip(blocks, _under_onward_title(outline, blocks), strict=True):
        boxes = [outline.layout.boxes[n] for n in block.members]
        kinds = (_text_features, _layout_features, _markup_features)
        rows.append([*(value for kind in kinds for value in kind(page, block, boxes)), onward])
    own = np.array(rows, dtype=float)
    asides = [bool(page.hints[outline.layout.boxes[block.members[0]].holder] & ASIDES) for block in blocks]
    # Of the blocks before and after: their share of links, their prose, and whether they are asides.
    padded = np.pad(np.column_stack([own[:, 1:3], asides]), ((3, 3), (0, 0)), mode="edge")
    shifted = [padded[n : n + len(own)] for n in range(7)]
    # And of all the blocks that begin on the same path of tags, such as the cards of a list.
    paths = [page.path[outline.layout.boxes[block.members[0]].holder] for block in blocks]
    alike = np.bincount(paths)[paths]
    means = [np.bincount(paths, own[:, column])[paths] / alike for column in (1, 2)]
    share = np.bincount(paths, np.exp(own[:, 0]))[paths] / page.letters[0]
    kin = np.column_stack([np.log(alike), *means, share**0.5])
    beside = [shifted[2], shifted[4], np.mean(shifted[:3], 0), np.mean(shifted[4:], 0)]
    return np.hstack([own, kin, *beside, standing_of(page, blocks)])
