"""What stands beside a list and belongs to it. The counts and controls of other things on the page say nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.content.pagers import SLIDER, in_pager
from pagemodel.crawl.lists._shown import Shown, kind_of
from pagemodel.page.document import UNREAD, text_of
from pagemodel.page.nodes import ancestors, children, children_backwards, is_read, words

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_APART_TAGS = UNREAD | {"aside", "dialog", "head", "select", "svg", "thead"}
_APART_ROLES = ("banner", "contentinfo", "complementary", "dialog", "menu", "listbox", "tablist")
_APART_WORDS = SLIDER | {"sidebar", "cart", "basket", "minicart", "facet", "facets", "breadcrumb", "breadcrumbs"}
SECTIONS = ("main", "section", "article", "table")
_ROW_TAGS = ("li", "tr", "article")
_ROW_LENGTH = 12  # characters, from which like siblings are items and not page numbers or buttons
_MOST_SEARCHED = 300  # elements of one neighbour


def is_apart(node: LexborNode) -> bool:
    """Whether its tag, role or name says that it is about something else."""
    if node.tag in _APART_TAGS or node.attrs.get("role") in _APART_ROLES:
        return True
    if node.tag in ("header", "footer") and not any(outer.tag in SECTIONS for outer in ancestors(node)):
        return True
    return not _APART_WORDS.isdisjoint(words(node)) or opens_an_aside(node)


def parts_of(block: LexborNode) -> Iterator[LexborNode]:
    """The block and the elements in it, but for those that are apart."""
    stack = [block]
    while stack:
        if not is_apart(node := stack.pop()):
            yield node
            stack += reversed(children(node))


def _has_heading(block: LexborNode, levels: tuple[str, ...] = HEADINGS) -> bool:
    if block.css_first(", ".join(levels)) is None:
        return False
    return any(part.tag in levels for part in islice(parts_of(block), _MOST_SEARCHED))


def _has_list(block: LexborNode) -> bool:
    for part in islice(parts_of(block), _MOST_SEARCHED):
        rows = _like_rows(part)
        if not rows:
            continue
        is_substantial = all(len(text_of(row)) >= _ROW_LENGTH or row.css_first("img") for row in rows[:5])
        if is_substantial or (rows[0].tag in _ROW_TAGS and _has_heading(block, HEADINGS[1:])):
            return True
    return False


def _like_rows(holder: LexborNode) -> list[LexborNode]:
    """Its children of the commonest kind, if they are enough for a list and are no pager."""
    inner = children(holder)
    if len(inner) < 2:
        return []
    [(kind, _)] = Counter(map(kind_of, inner)).most_common(1)
    rows = [row for row in inner if kind_of(row) == kind]
    is_enough = len(rows) > 2 or (len(rows) == 2 and rows[0].tag in _ROW_TAGS)
    if not is_enough or in_pager(inner[0]):
        return []
    return rows


class _Side(NamedTuple):
    """What stands on one side of a list, at one level of the page."""

    blocks: list[LexborNode]  # that are this list's, the nearest first
    is_shared: bool  # whether another list or section lies beyond them


def blocks_beside(shown: Shown) -> list[LexborNode]:
    """The blocks that belong to a list, the nearest first. The search ends at the level where another list stands."""
    if shown.holder is None or not shown.rows or shown.document.kind != "html":
        return []
    blocks: list[LexborNode] = []
    for level, earlier, later in _levels(shown.holder, shown):
        before = _before(earlier)
        after = _after(later)
        blocks += [*after.blocks, *before.blocks]
        if before.is_shared or after.is_shared or _is_outermost(level):
            break
    return blocks


class _Level(NamedTuple):
    """An element around a list, and its children on either side of that."""

    node: LexborNode
    earlier: list[LexborNode]
    later: list[LexborNode]


def _levels(holder: LexborNode, shown: Shown) -> Iterator[_Level]:
    around = {node.mem_id for inner in shown.holders for node in (inner, *ancestors(inner))}

    def is_beside(node: LexborNode) -> bool:
        return node.mem_id not in around and node.mem_id not in shown.row_ids

    for level in (holder, *ancestors(holder)):
        if level.mem_id in around:
            earlier = list(takewhile(is_beside, filter(is_read, level.iter())))
            later = list(takewhile(is_beside, children_backwards(level)))
            yield _Level(level, earlier, later[::-1])


def _is_outermost(level: LexborNode) -> bool:
    """Whether nothing outside it can be about a list in it."""
    return level.tag == "body" or (level.tag != "main" and is_apart(level))


def _before(neighbours: list[LexborNode]) -> _Side:
    blocks: list[LexborNode] = []
    for node in reversed(neighbours):
        if _has_list(node):
            # What stands between two lists is the upper one's, up to the lower one's heading.
            heading = next((place for place, block in enumerate(blocks) if _has_heading(block)), -1)
            return _Side(blocks[: heading + 1], is_shared=True)
        blocks.append(node)
    return _Side(blocks, is_shared=False)


def _after(neighbours: list[LexborNode]) -> _Side:
    blocks: list[LexborNode] = []
    for node in neighbours:
        is_pager = in_pager(node) and len(text_of(node)) < 200
        if _has_list(node) or (_has_heading(node) and not is_pager):
            return _Side(blocks, is_shared=True)
        blocks.append(node)
    return _Side(blocks, is_shared=False)
