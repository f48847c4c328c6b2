"""Chooses the segments that make up a page's main text."""

from typing import NamedTuple

import numpy as np

from pagemodel.content.articles._addresses import address_of_story
from pagemodel.content.articles._classifier import Classifier, shipped_classifier, typical_row
from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._features import describe
from pagemodel.content.articles._kinds import holds_article
from pagemodel.content.articles._measures import Column, Page
from pagemodel.content.articles._roles import numbers_of
from pagemodel.content.articles._second_opinion import second_opinion
from pagemodel.content.articles._segments import Outline, runs_of
from pagemodel.content.articles._signs import Signs
from pagemodel.content.articles._titles import title_of

_SHORTEST_COPY = 8  # words; shorter lines recur in any text
_LOOSEST_HIDDEN_COPY = 0.4  # the share of its runs of words that may be its own
_HIDDEN = numbers_of("hidden")
_STANDING_OF_HIDDEN = 0.1
_FAINTEST_CHANCE = 0.05
_SAY_OF_PLACE = 0.3  # against a segment's own chance: those in the same kind of place mostly go together


class Body(NamedTuple):
    """A page's main text, and what follows from where it stands."""

    title: str | None
    segments: list[int]
    is_article: bool = False
    is_a_story: bool = False  # and no other page that passes, whose links may be its text


def body_of(outline: Outline, declared: Declared, classifier: Classifier | None) -> Body:
    if not outline.segments:
        return Body(title=title_of(declared, outline, body_start=0), segments=[])
    classifier = classifier or shipped_classifier()
    page = measure(outline, declared)
    rows = describe(page, declared)
    chances = classifier.chances(rows)
    chosen = choose(page, chances)
    title = title_of(declared, outline, body_start=chosen[0])
    signs = Signs(page, declared, chosen, title)
    log_odds = classifier.log_odds_of_article(signs.numbers(), typical_row(rows, chances))
    return Body(title, chosen, is_article=holds_article(signs, title, log_odds), is_a_story=signs.is_a_story)


def measure(outline: Outline, declared: Declared) -> Page:
    url = address_of_story(declared.document, None)
    return Page(outline, declared, url or "", second_opinion(declared.document))


def choose(page: Page, chances: Column) -> list[int]:
    """The likeliest segments, as many as give the best expected F1. A doubtful page so still has its best text."""
    of_place = page.among_alike(chances, np.sqrt(page.size))
    chances = _without_copies(page, (1 - _SAY_OF_PLACE) * chances + _SAY_OF_PLACE * of_place)
    order = np.argsort(-chances, kind="stable")
    sizes = page.words[order] + 0.01
    right = np.cumsum(sizes * chances[order])
    count = int(np.argmax(right / (np.cumsum(sizes) + right[-1]))) + 1
    return sorted(order[:count].tolist())


def _without_copies(page: Page, chances: Column) -> Column:
    """A passage that stands in two kinds of place, as a pull quote does, counts only where more of the text is.

    There it may be part of a longer one. A passage that recurs in the same kind of place, as a refrain does, stays.
    What shows must match word for word, since one word may be the news. A hidden copy for machines need not.
    """
    paths = page.paths[page.box]
    standing = chances * np.bincount(paths, page.size * chances)[paths]
    is_hidden = page.is_in(_HIDDEN)
    standing[is_hidden] *= _STANDING_OF_HIDDEN
    is_code = np.array([segment.tag == "pre" for segment in page.segments])
    may_be_copies = np.flatnonzero((page.words >= _SHORTEST_COPY) & (chances > _FAINTEST_CHANCE) & ~is_code)
    place_of_run: dict[tuple[str, ...], int] = {}
    chances = chances.copy()
    for number in sorted(may_be_copies, key=lambda number: -standing[number]):
        path = int(paths[number])
        places = [place_of_run.setdefault(run, path) for run in runs_of(page.segments[number].words)]
        own_share = places.count(path) / len(places)
        if own_share <= _LOOSEST_HIDDEN_COPY * is_hidden[number]:
            chances[number] = 0
    return chances
