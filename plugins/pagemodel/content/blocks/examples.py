"""Labelled blocks to learn from, and the rule that labels a page's blocks by its main text."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks.clusters import split
from pagemodel.content.blocks.features import Table, features_of
from pagemodel.content.blocks.layout import Layout
from pagemodel.content.blocks.outline import Outline

_RUN = 4
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@dataclass
class Examples:
    """The labelled blocks of one page."""

    site: str
    features: Table
    words: NDArray[np.int_]
    content_words: NDArray[np.int_]

    @property
    def labels(self) -> NDArray[np.bool_]:
        """A block of mixed text is content if at least half of its words are."""
        return (self.content_words > 0) & (2 * self.content_words >= self.words)


def _content_words(layout: Layout, by_box: list[list[str]], main_text: str) -> list[int]:
    """A word is content if it is in a run of four that the main text has, or its box is a whole line of that text."""
    wanted, stream = words_of(main_text), [word for words in by_box for word in words]
    runs = {tuple(wanted[n : n + _RUN]) for n in range(len(wanted) - _RUN + 1)}
    lines = {tuple(words_of(line)) for line in main_text.splitlines()}
    marked = np.zeros(len(stream), bool)
    for n in range(len(stream)):
        if tuple(stream[n : n + _RUN]) in runs:
            marked[n : n + _RUN] = True
    unlinked = Counter(tuple(words) for box, words in zip(layout.boxes, by_box, strict=True) if not box.linked)
    counts, start = [], 0
    for box, words in zip(layout.boxes, by_box, strict=True):
        found = len(words) if tuple(words) in lines else int(marked[start : start + len(words)].sum())
        # A link that repeats a heading, as in a table of contents, is not that heading.
        counts.append(0 if box.linked and unlinked[tuple(words)] else found)
        start += len(words)
    return counts


def labelled_by_text(site: str, layout: Layout, main_text: str) -> Examples:
    outline = Outline(layout)
    blocks, by_box = split(outline), [words_of(box.text) for box in layout.boxes]
    content = _content_words(layout, by_box, main_text)
    return Examples(
        site,
        features_of(outline, blocks),
        np.array([sum(len(by_box[n]) for n in block.members) for block in blocks], int),
        np.array([sum(content[n] for n in block.members) for block in blocks], int),
    )
