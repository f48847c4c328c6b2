"""Chooses the segments that make up a page's main text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._features import describe
from pagemodel.content.articles._second_opinion import second_opinion
from pagemodel.content.articles._segments import Outline, Segment
from pagemodel.content.articles._trees import Trees, shipped_trees


def body_of(outline: Outline, declared: Declared, trees: Trees | None) -> list[int]:
    if not outline.segments:
        return []
    rows = describe(outline, declared, second_opinion(declared.document))
    return choose(outline.segments, (trees or shipped_trees()).chances(rows))


def choose(segments: list[Segment], chances: NDArray[Any]) -> list[int]:
    """The likeliest segments, as many as give the best expected F1. A doubtful page so still has its best text."""
    sizes = np.array([len(segment.words) for segment in segments]) + 0.01
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((sizes * chances)[order])
    taken = np.cumsum(sizes[order])
    count = int(np.argmax(right / (taken + right[-1]))) + 1
    return sorted(order[:count].tolist())
