"""Describes where each segment stands: in which elements, cards and sections, and among which others like it."""

import re
from collections.abc import Iterator

import numpy as np

from pagemodel.content.articles._links import Target
from pagemodel.content.articles._measures import Column, Page

_LEVELS = 4
_SECTION_CUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"related|also|more (from|in|on|like|stories|news|articles|posts)|similar|recommend|popular|trending|latest"
        r"|recent|read (next|more)|keep reading|you (may|might)|explore",
        r"comment|repl(y|ies)|responses?\b|review|testimonial|customers",
        r"subscri|newsletter|sign up|contact|get (started|in touch)|ready to|follow|share|about the author",
        r"faq|questions|\?$",
        r"references|sources|further reading|resources|see also|contents|in this",
    )
]
_ENDING_CUES = 3  # the first of them, which often mean that the text is over
_CARD_COLUMNS = 12
_EVEN = 0.7  # the spread of the sizes of cards that make a list, and are no mere rows of the layout


def place_columns(page: Page) -> Iterator[Column]:
    yield from (*page.nearest.T, *page.apart.T, page.is_aside)
    yield from _around(page)
    yield from _with_headline(page)
    for share in (page.prose, page.own_prose, page.chosen):
        yield from (page.in_holder_of(share, most) for most in (0.55, 0.9))
    yield from _alike(page, page.paths[page.box])
    yield from _alike(page, page.paths[page.parents[page.box]])
    yield from _in_cards(page)
    yield from _in_section(page)


def _around(page: Page) -> Iterator[Column]:
    """The elements that hold more and more of the page."""
    count = page.end - page.start
    wider, depths = _widening(page)
    images = np.array([box.images for box in page.boxes])
    level = np.where(count[page.box] > 1, page.box, wider[page.box])
    direct = np.bincount(level, page.size * page.prose, len(page.boxes))
    core = int(np.argmax(direct))
    yield direct[level] / (direct[core] + 1)
    yield from (depths[page.box] - depths[core], page.place - page.start[core], page.place - page.end[core])
    yield images[page.box]
    for _ in range(_LEVELS):
        start = page.start[level]
        end = page.end[level]
        yield from (count[level], images[level] / count[level], (page.place - start) / count[level])
        yield from (page.part(share, start, end) for share in (page.prose, page.own_prose, page.chosen))
        yield from page.mix(start, end)
        yield (start <= page.headline) & (page.headline < end)
        level = wider[level]


def _widening(page: Page) -> tuple[Column, Column]:
    """For each element, the nearest one around it that holds more segments, and how many such there are."""
    wider = [0] * len(page.boxes)
    depth = [0] * len(page.boxes)
    counts = (page.end - page.start).tolist()
    for number, box in enumerate(page.boxes[1:], 1):
        if not counts[number]:
            continue
        if counts[box.parent] > counts[number]:
            wider[number] = box.parent
            depth[number] = depth[box.parent] + 1
        else:
            wider[number] = wider[box.parent]
            depth[number] = depth[box.parent]
    return np.array(wider), np.array(depth)


def _with_headline(page: Page) -> Iterator[Column]:
    """The smallest element that holds both the segment and the headline."""
    holder = page.holders_with(page.headline)
    yield from (page.part(share, page.start[holder], page.end[holder]) for share in (1.0, page.prose, page.own_prose))


def _alike(page: Page, paths: Column) -> Iterator[Column]:
    """Segments in the same kind of place, as in a body that is split over several containers."""
    _, group, count = np.unique(paths, return_inverse=True, return_counts=True)
    size = np.bincount(group, page.size)
    yield from (count[group], (size / count)[group], (size / size.sum())[group])
    for share in (page.linked, page.chosen, page.prose):
        amount = np.bincount(group, page.size * share)
        yield from ((amount / size)[group], (amount / (amount.max() + 1))[group])


def _in_cards(page: Page) -> Iterator[Column]:
    """The innermost card around the segment, and the outermost of an even deck."""
    on_site = page.styled[Target.ON_SITE]
    marks = (page.is_heading & (on_site > 0.7), page.is_price, page.is_date)
    shares = np.column_stack((np.ones_like(on_site), on_site, page.chosen, *marks))
    running = np.cumsum(np.vstack((np.zeros(shares.shape[1]), shares * page.size[:, None])), axis=0)
    inner = np.zeros((len(page.size), _CARD_COLUMNS))
    outer = np.zeros_like(inner)
    for deck in page.decks:
        amounts = running[deck.end] - running[deck.start]
        sizes = amounts[:, 0]
        total, linked, chosen = amounts[:, :3].sum(axis=0)
        spread = sizes.std() / sizes.mean()
        marked = (amounts[:, 3:] > 0).mean(axis=0)
        of_deck = (len(sizes), total / running[-1, 0], spread, linked / total, chosen / total, *marked)
        pictured = (deck.images > 0).mean()
        for rank, (start, end, size) in enumerate(zip(deck.start, deck.end, sizes, strict=True), 1):
            inner[start:end] = (rank, size, size / total, pictured, *of_deck)
            if spread < _EVEN and not outer[start, 0]:
                outer[start:end] = inner[start]
    yield from (*inner.T, *outer.T)


def _in_section(page: Page) -> Iterator[Column]:
    """What stands from the last heading to the next, and what that heading says."""
    section = np.cumsum(page.is_heading)
    starts = np.concatenate(([0], np.flatnonzero(page.is_heading)))
    start = starts[section]
    end = np.append(starts[1:], len(section))[section]
    yield from (page.amount(1, start, end), page.place - start, page.styled[Target.ON_SITE][start])
    yield from page.mix(start, end)
    headings = [page.segments[number].text[:80] for number in starts]
    cued = np.array([[bool(cue.search(heading)) for heading in headings] for cue in _SECTION_CUES])
    yield from cued[:, section]
    yield from np.cumsum(cued[:_ENDING_CUES] & (starts > page.headline), axis=1)[:, section]
