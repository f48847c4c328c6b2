"""Describes each segment by how it stands to the page's first paragraph.

A text goes on in the kind of place where it began. Comments, teasers and legal notes stand in other kinds.
"""

from collections.abc import Iterator

import numpy as np

from pagemodel.content.articles._measures import Column, Page
from pagemodel.content.articles._roles import numbers_of

_NO_OPENING = numbers_of("navigation", "consent", "dialog", "caption", "byline")
_COMMENTS = numbers_of("comments")
_SHORTEST_PARAGRAPH = 100  # characters


def opening_columns(page: Page) -> Iterator[Column | float]:
    opening = _first_paragraph(page)
    yield from (page.place - opening, page.amount(page.prose, opening, page.place))
    for paths in (page.paths[page.box], page.paths[page.parents[page.box]]):
        yield paths == paths[opening]
    yield from _with_opening(page, opening)

    steps = _steps_off_path(page, opening)
    is_elsewhere = steps > 1
    yield from (steps, page.total(page.prose * ~is_elsewhere) / (page.total(page.prose) + 1))
    # Where the first paragraph is a comment too, the page is a thread.
    is_comment = page.is_in(_COMMENTS)
    is_a_thread = is_comment[opening]
    yield from (is_a_thread, is_comment & is_elsewhere & ~is_a_thread)
    yield np.cumsum(is_comment & is_elsewhere & (page.place > opening)) > 0


def _first_paragraph(page: Page) -> int:
    """The first under the headline that trafilatura takes too, or else the first of any, or else the headline."""
    is_paragraph = (page.size > _SHORTEST_PARAGRAPH) & (page.linked < 0.3) & ~page.is_in(_NO_OPENING)
    is_paragraph &= page.place > page.headline
    if not is_paragraph.any():
        return page.headline
    return int(np.argmax(is_paragraph * (1 + (page.chosen > 0.5))))


def _with_opening(page: Page, opening: int) -> Iterator[Column]:
    """The smallest element that holds both the segment and the first paragraph."""
    holder = page.holders_with(opening)
    start = page.start[holder]
    end = page.end[holder]
    _, levels_up = np.unique(end - start, return_inverse=True)
    yield from (levels_up, start > page.headline)
    yield from (page.part(share, start, end) for share in (1.0, page.prose, page.chosen))


def _steps_off_path(page: Page, opening: int) -> Column:
    """How many of the elements around each segment are of another kind than those around the first paragraph."""
    paths = page.paths.tolist()
    on_path = set()
    number = int(page.box[opening])
    while number:
        on_path.add(paths[number])
        number = page.boxes[number].parent
    steps = [0] * len(paths)
    for number, box in enumerate(page.boxes[1:], 1):
        if paths[number] not in on_path:
            steps[number] = steps[box.parent] + 1
    of_segments: Column = np.array(steps)[page.box]
    return of_segments
