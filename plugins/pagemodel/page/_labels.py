"""The `label` locator: the value that stands beside a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import BLOCKS, UNREAD, Element, Item, Value, clean, elements_after, text_of
from pagemodel.page.labelled_controls import controls_of
from pagemodel.page.text import joined, runs_of

_CELLS = ("td", "th")
_COLONS = (":", "：")
_NEVER_LABELS = UNREAD | {"title", "option", "textarea"}
_MENU_ENTRIES = ("a", "button", "li")
_LABELLED_LINE = re.compile(r"[^\W\d][^:：]{0,40}[:：](\s|$)")


class _Line(NamedTuple):
    """A value that is a part of a line, and the nodes of that line."""

    text: str
    parts: list[LexborNode]


Found = list[LexborNode | _Line]


def _bare(text: str) -> str:
    return text.rstrip(":： ").casefold()


def beside_label(scope: Element, label: str, *, controls: bool = True) -> list[Item]:
    """The values that stand beside a label.

    A cell, a term or a colon marks a label. Only where there is none do the same words alone count as one.
    Without `controls`, form controls and components are markup like any other.
    """
    search = _Search(scope, label, controls=controls)
    for node in scope.node.traverse(include_text=True):
        if not node.is_text_node or not (text := text_of(node)):
            continue
        if node.parent and node.parent.tag not in _NEVER_LABELS:
            search.read(node, text)
    return search.marked or search.unmarked


class _Search:
    """The search for one label, and the values that it has found."""

    def __init__(self, scope: Element, label: str, *, controls: bool) -> None:
        label = clean(label).rstrip(":： ")
        self._scope = scope
        self._wanted = label.casefold()
        self._line = re.compile(rf"{re.escape(label)} ?[:：] ?(?P<value>.+)", re.IGNORECASE)
        self._reads_controls = controls
        self.marked: list[Item] = []
        self.unmarked: list[Item] = []

    def read(self, node: LexborNode, text: str) -> None:
        """Take the values of a text node that holds the label, or begins it."""
        if self._wanted in text.casefold() and (values := _in_lines(node, self._line)):
            self.marked += self._items(values)
            return
        start = _bare(text)
        if start and self._wanted.startswith(start) and (holder := _holder(node, self._wanted, self._scope.node)):
            self._read_beside(holder)

    def _read_beside(self, label: LexborNode) -> None:
        if label.tag in _CELLS:
            self.marked += self._items(_cell_beside(label))
        elif label.tag == "dt":
            self.marked += self._items(_definitions(label))
        elif _has_colon(label):
            self.marked += self._controls_of(label) or self._items(_value_after(label))
        elif not _is_menu_entry(label):
            elements: Found = [value for value in _value_after(label) if not isinstance(value, _Line)]
            self.unmarked += self._controls_of(label) or self._items(elements)

    def _controls_of(self, label: LexborNode) -> list[Item]:
        if not self._reads_controls:
            return []
        return controls_of(label, self._scope.document)

    def _items(self, found: Found) -> list[Item]:
        return [self._item(value) for value in found]

    def _item(self, value: LexborNode | _Line) -> Item:
        document = self._scope.document
        if not isinstance(value, _Line):
            return Element(document, value)
        parts = [Element(document, node) for node in value.parts]
        text = value.text
        if self._reads_controls and document.has_components and any(node.is_element_node for node in value.parts):
            text = self._without_label(joined(runs_of(parts)))
        return Value(text, from_json=False, parts=parts)

    def _without_label(self, shown: str) -> str:
        if labelled := self._line.search(shown):
            return labelled["value"]
        return shown.lstrip(":： ")


def _in_lines(node: LexborNode, line: re.Pattern[str]) -> Found:
    """The values of the `Label: value` lines in one text."""
    *earlier, last = _lines_of(node)
    found: Found = [_Line(match["value"], []) for text in earlier if (match := line.fullmatch(clean(text)))]
    if line.fullmatch(clean(last)):
        rest = _rest(node)
        if match := line.fullmatch(clean(last + rest.text)):
            found.append(_Line(match["value"], [node, *rest.parts]))
    return found


def _lines_of(node: LexborNode) -> list[str]:
    # A line break in the source ends a value only in <pre>, or before the next label.
    keeps_breaks = node.parent is not None and node.parent.tag in ("pre", "code")
    lines: list[str] = []
    for piece in (node.text_content or "").splitlines(keepends=True):
        if not lines or keeps_breaks or _LABELLED_LINE.match(piece.lstrip()):
            lines.append("")
        lines[-1] += piece
    return lines


def _holder(node: LexborNode, wanted: str, scope: LexborNode) -> LexborNode | None:
    """The outermost node that says the label and nothing else."""
    holder = None
    if _bare(text_of(node)) == wanted:
        holder = node
    while node.tag not in (*_CELLS, "dt") and node.parent is not None and node.parent.mem_id != scope.mem_id:
        node = node.parent
        text = _bare(text_of(node))
        if not wanted.startswith(text):
            break
        if text == wanted:
            holder = node
    return holder


def _has_colon(label: LexborNode) -> bool:
    following = label.next
    while following is not None and not following.is_element_node and not text_of(following):
        following = following.next
    return text_of(label).endswith(_COLONS) or (following is not None and text_of(following).startswith(_COLONS))


def _is_menu_entry(label: LexborNode) -> bool:
    return label.is_element_node and any(node.tag in _MENU_ENTRIES for node in label.traverse())


def _shown_after(node: LexborNode) -> Iterator[LexborNode]:
    return (following for following in elements_after(node) if following.tag not in UNREAD)


def _definitions(term: LexborNode) -> Found:
    definitions: Found = []
    for sibling in _shown_after(term):
        if sibling.tag == "dd":
            definitions.append(sibling)
        elif definitions:
            break
    return definitions


def _value_after(label: LexborNode) -> Found:
    """The rest of the label's line, or else what comes next, unless that has a label of its own."""
    rest = _rest(label)
    if text := clean(rest.text).lstrip(":： "):
        return [_element_or_line(text, rest.parts)]
    following = next((node for node in _shown_after(label) if text_of(node) not in _COLONS), None)
    if following is None:
        return []
    if following.tag == "br":
        return _line_below(following)
    if _LABELLED_LINE.match(text_of(following)):
        return []
    return [following]


def _element_or_line(text: str, parts: list[LexborNode]) -> LexborNode | _Line:
    for part in parts:
        if part.is_element_node and text_of(part) == text:
            return part
    return _Line(text, parts)


def _line_below(line_break: LexborNode) -> Found:
    below = _rest(line_break)
    text = clean(below.text)
    if not text or _LABELLED_LINE.match(text):
        return []
    return [_Line(text, below.parts)]


def _rest(label: LexborNode) -> _Line:
    """What follows on the same line, up to the next label."""
    text = ""
    parts = []
    node = label.next
    while node is not None and node.tag not in BLOCKS:
        if node.is_element_node and _bare(text_of(node)) and _has_colon(node):
            break
        if node.is_text_node or (node.is_element_node and node.tag not in UNREAD):
            text += text_of(node, trimmed=False)
            parts.append(node)
        node = node.next
    return _Line(text, parts)


def _cells(row: LexborNode | None) -> list[LexborNode]:
    if row is None:
        return []
    return [cell for cell in row.iter() if cell.tag in _CELLS]


def _row_below(row: LexborNode) -> LexborNode | None:
    below = next(_shown_after(row), None)
    if below is None and row.parent is not None and (body := next(_shown_after(row.parent), None)):
        return body.css_first("tr")
    return below


def _cell_beside(label: LexborNode) -> Found:
    """The cell below a column's heading, or the cell after any other label."""
    row = label.parent
    assert row is not None
    cells = _cells(row)
    column = [cell.mem_id for cell in cells].index(label.mem_id)
    in_head = row.parent is not None and row.parent.tag == "thead"
    headings_only = _are_headings(cells, column)
    if in_head or headings_only:
        under = _cells(_row_below(row))
        if len(under) == len(cells) and under[column].tag == "td":
            return [under[column]]
        if in_head or len(cells) > 2:
            return []
    return _first_value(cells[column + 1 :], may_be_heading=headings_only)


def _are_headings(cells: list[LexborNode], label_column: int) -> bool:
    """Whether all are headings, apart from blank cells before the label."""
    return all(cell.tag == "th" or (column < label_column and not text_of(cell)) for column, cell in enumerate(cells))


def _first_value(cells: list[LexborNode], *, may_be_heading: bool) -> Found:
    first = next((cell for cell in cells if text_of(cell) not in _COLONS), None)
    if first is None or (first.tag == "th" and not may_be_heading):
        return []
    return [first]
