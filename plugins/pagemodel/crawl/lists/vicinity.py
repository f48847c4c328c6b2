"""What stands beside a list and belongs to it. The counts and controls of other things on the page say nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.content.pagers import SLIDER, in_pager
from pagemodel.crawl.lists.shown import Shown, kind_of
from pagemodel.page.document import UNREAD, text_of
from pagemodel.page.nodes import ancestors, children, words

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_APART_TAGS = UNREAD | {"aside", "dialog", "head", "select", "svg", "thead"}
_APART_ROLES = ("banner", "contentinfo", "complementary", "dialog", "menu", "listbox", "tablist")
_APART_WORDS = SLIDER | {"sidebar", "cart", "basket", "minicart", "facet", "facets", "breadcrumb", "breadcrumbs"}
SECTIONS = ("main", "section", "article", "table")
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
        inner = children(part)
        if len(inner) < 2:
            continue
        kind, count = Counter(map(kind_of, inner)).most_common(1)[0]
        rows = [row for row in inner if kind_of(row) == kind]
        is_marked = rows[0].tag in ("li", "tr", "article")
        if count < (2 if is_marked else 3) or in_pager(inner[0]):
            continue
        is_substantial = all(len(text_of(row)) >= _ROW_LENGTH or row.css_first("img") for row in rows[:5])
        if is_substantial or (is_marked and _has_heading(block, HEADINGS[1:])):
            return True
    return False


def blocks_beside(shown: Shown) -> list[LexborNode]:
    """The nearest first. The search ends at the level where another list stands."""
    if shown.holder is None or not shown.rows or shown.document.kind != "html":
        return []
    own = {node.mem_id for row in shown.rows for node in (row, *ancestors(row))}
    blocks: list[LexborNode] = []
    for level in (shown.holder, *ancestors(shown.holder)):
        neighbours = children(level)
        places = [place for place, node in enumerate(neighbours) if node.mem_id in own]
        if not places:
            continue
        before, is_shared = _before(neighbours[: places[0]])
        after, is_followed = _after(neighbours[places[-1] + 1 :])
        blocks += [*after, *before]
        if is_shared or is_followed or level.tag == "body" or (level.tag != "main" and is_apart(level)):
            break
    return blocks


def _before(neighbours: list[LexborNode]) -> tuple[list[LexborNode], bool]:
    """Those that are this list's, and whether another list stands before them."""
    blocks: list[LexborNode] = []
    for node in reversed(neighbours):
        if _has_list(node):
            # What stands between two lists is the upper one's, up to the lower one's heading.
            heading = next((place for place, block in enumerate(blocks) if _has_heading(block)), -1)
            return blocks[: heading + 1], True
        blocks.append(node)
    return blocks, False


def _after(neighbours: list[LexborNode]) -> tuple[list[LexborNode], bool]:
    """Those that are this list's, and whether another list or section follows them."""
    blocks: list[LexborNode] = []
    for node in neighbours:
        is_pager = in_pager(node) and len(text_of(node)) < 200
        if _has_list(node) or (_has_heading(node) and not is_pager):
            return blocks, True
        blocks.append(node)
    return blocks, False
