"""The count that a site states for a list: in words beside it, by ARIA, in its JSON or in its headers."""

from enum import IntEnum
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.crawl.lists import _count_words
from pagemodel.crawl.lists._shown import Shown
from pagemodel.crawl.lists._vicinity import blocks_beside
from pagemodel.page.nodes import ancestors
from pagemodel.page.outlines import pages_in_headers, stated_pages, stated_total, total_in_headers


class Source(IntEnum):
    """Where a count stands. The lower, the surer it is to be this list's."""

    MODEL = 0
    RANGE = 1
    ARIA = 2
    DATA = 3
    WORDS = 4
    PAGES = 5  # it counts pages, not items


class Count(NamedTuple):
    """A total that the site states."""

    total: int
    source: Source
    quote: str  # how the site put it


class Progress(NamedTuple):
    """How far the walk is, by which a count is known to be its own."""

    page: int
    before: int  # items on the earlier pages
    so_far: tuple[int, ...]  # items with this page, by each way to count them
    here: tuple[int, ...]  # items on this page, likewise


def stated_count(shown: Shown, progress: Progress, in_answers: int | None = None) -> Count | None:
    """The surest count of this list. `in_answers` is the total in the data that its items were drawn from."""
    counts = [*_in_words(shown, progress), by_aria(shown), _in_data(shown, in_answers), _pages_in_data(shown)]
    plausible = [count for count in counts if count and _can_be(count, progress)]
    # Of two that are equally sure, the lower raises no false alarm.
    return min(plausible, key=lambda count: (count.source, count.total), default=None)


def _can_be(count: Count, progress: Progress) -> bool:
    return count.source is Source.PAGES or count.total >= min(progress.here)


def _in_words(shown: Shown, progress: Progress) -> list[Count | None]:
    lines = (line for block in blocks_beside(shown) for line in _count_words.lines_in(shown.document, block))
    return [_in_line(line, progress) for line in lines]


def _in_line(line: _count_words.Line, progress: Progress) -> Count | None:
    quote = f"“{' '.join(line.text.split())}”"
    span = _count_words.range_in(line)
    if span and _is_own_range(span, progress):
        return Count(span.total, Source.RANGE, quote)
    part = _count_words.so_far_in(line)
    if part and _is_own_part(part, progress):
        if part.of_pages:
            return Count(part.total, Source.PAGES, quote)
        if not span:
            return Count(part.total, Source.RANGE, quote)
    if not _count_words.has_range(line) and (total := _count_words.total_in(line)) is not None:
        return Count(total, Source.WORDS, quote)
    return None


def _is_own_range(span: _count_words.Range, progress: Progress) -> bool:
    goes_on = progress.page > 1 and span.first == progress.before + 1
    fits = span.last - span.first + 1 in (*progress.here, *progress.so_far)
    return goes_on or (fits and span.is_worded)


def _is_own_part(part: _count_words.SoFar, progress: Progress) -> bool:
    if part.reached > part.total:
        return False
    if part.of_pages:
        return part.reached == progress.page
    return part.reached > 1 and part.reached in (*progress.so_far, *progress.here)


def by_aria(shown: Shown) -> Count | None:
    if not shown.rows:
        return None
    if (size := _number(shown.rows[0], "aria-setsize")) is not None:
        return Count(size, Source.ARIA, f"aria-setsize={size}")
    grid = next((node for node in ancestors(shown.rows[0]) if "aria-rowcount" in node.attrs), None)
    if grid is None or grid.attrs.get("role") == "treegrid" or (size := _number(grid, "aria-rowcount")) is None:
        return None
    # It counts the rows of headings and totals too.
    others = _rows_in([grid]) - _rows_in(shown.rows)
    return Count(size - len(others), Source.ARIA, f"aria-rowcount={size}")


def _rows_in(nodes: list[LexborNode]) -> set[str | int]:
    return {_name_of(row) for node in nodes for row in node.css("tr, [role=row]")}


def _name_of(row: LexborNode) -> str | int:
    """A row with pinned columns is several elements with one index."""
    return row.attrs.get("aria-rowindex") or row.mem_id


def _number(node: LexborNode, attribute: str) -> int | None:
    text = (node.attrs.get(attribute) or "").strip()
    if text.isascii() and text.isdecimal():
        return int(text)
    return None


def _in_data(shown: Shown, in_answers: int | None) -> Count | None:
    document = shown.document
    if (total := total_in_headers(document.headers)) is not None:
        return Count(total, Source.DATA, "in a header")
    if document.data is not None and shown.kind:
        total = stated_total(document.data.value, shown.kind.path, len(shown.keys))
        where = "in its JSON"
    else:
        total = in_answers
        where = "in the data that the page fetched"
    if total is None:
        return None
    return Count(total, Source.DATA, where)


def _pages_in_data(shown: Shown) -> Count | None:
    document = shown.document
    if document.data is None or shown.kind is None:
        return None
    if pages := pages_in_headers(document.headers):
        return Count(pages, Source.PAGES, "in a header")
    if pages := stated_pages(document.data.value, shown.kind.path):
        return Count(pages, Source.PAGES, "in its JSON")
    return None
