"""The `label` locator: the value that stands beside a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import BLOCKS, UNREAD, Document, Element, Item, Value, clean, elements_after, text_of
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
    """A cell, a term or a colon marks a label. Only where there is none do the same words alone count as one.

    Without `controls`, form controls and components are markup like any other.
    """
    label = clean(label).rstrip(":： ")
    wanted, line = label.casefold(), re.compile(rf"{re.escape(label)} ?[:：] ?(.+)", re.IGNORECASE)
    document = scope.document
    marked: list[Item] = []
    unmarked: list[Item] = []

    def items(found: Found) -> list[Item]:
        return [_item(value, document, line, as_shown=controls) for value in found]

    for node in scope.node.traverse(include_text=True):
        if not node.is_text_node or not (text := text_of(node)) or not node.parent or node.parent.tag in _NEVER_LABELS:
            continue
        if wanted in text.casefold() and (values := _in_lines(node, line)):
            marked += items(values)
        elif _bare(text) and wanted.startswith(_bare(text)) and (holder := _holder(node, wanted, scope.node)):
            if holder.tag in _CELLS:
                marked += items(_cell_beside(holder))
            elif holder.tag == "dt":
                marked += items(_definitions(holder))
            elif _has_colon(holder):
                marked += (controls and controls_of(holder, document)) or items(_value_after(holder))
            elif not _is_menu_entry(holder):
                elements: Found = [value for value in _value_after(holder) if not isinstance(value, _Line)]
                unmarked += (controls and controls_of(holder, document)) or items(elements)
    return marked or unmarked


def _item(value: LexborNode | _Line, document: Document, line: re.Pattern[str], *, as_shown: bool) -> Item:
    if not isinstance(value, _Line):
        return Element(document, value)
    parts = [Element(document, node) for node in value.parts]
    if not (as_shown and any(part.node.is_element_node for part in parts) and document.has_components):
        return Value(value.text, from_json=False, parts=parts)
    shown = joined(runs_of(parts))
    with_label = line.search(shown)
    return Value(with_label[1] if with_label else shown.lstrip(":： "), from_json=False, parts=parts)


def _in_lines(node: LexborNode, line: re.Pattern[str]) -> Found:
    """The values of the `Label: value` lines in one text."""
    # A line break in the source ends a value only in <pre>, or before the next label.
    keeps_breaks = node.parent is not None and node.parent.tag in ("pre", "code")
    lines: list[str] = []
    for piece in (node.text_content or "").splitlines(keepends=True):
        if not lines or keeps_breaks or _LABELLED_LINE.match(piece.lstrip()):
            lines.append("")
        lines[-1] += piece
    found: Found = [_Line(match[1], []) for text in lines[:-1] if (match := line.fullmatch(clean(text)))]
    if line.fullmatch(clean(lines[-1])):
        rest, parts = _rest(node)
        found += [_Line(match[1], [node, *parts]) for match in [line.fullmatch(clean(lines[-1] + rest))] if match]
    return found


def _holder(node: LexborNode, wanted: str, scope: LexborNode) -> LexborNode | None:
    """The outermost node that says the label and nothing else."""
    holder = node if _bare(text_of(node)) == wanted else None
    while node.tag not in (*_CELLS, "dt") and node.parent is not None and node.parent.mem_id != scope.mem_id:
        node = node.parent
        text = _bare(text_of(node))
        if not wanted.startswith(text):
            break
        holder = node if text == wanted else holder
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
    rest, parts = _rest(label)
    if rest := clean(rest).lstrip(":： "):
        return [next((part for part in parts if part.is_element_node and text_of(part) == rest), _Line(rest, parts))]
    following = next((node for node in _shown_after(label) if text_of(node) not in _COLONS), None)
    if following is not None and following.tag == "br":
        below, parts = _rest(following)
        return [] if _LABELLED_LINE.match(below := clean(below)) or not below else [_Line(below, parts)]
    return [] if following is None or _LABELLED_LINE.match(text_of(following)) else [following]


def _rest(label: LexborNode) -> tuple[str, list[LexborNode]]:
    """What follows on the same line, up to the next label."""
    text, parts, node = "", [], label.next
    while node is not None and node.tag not in BLOCKS:
        if node.is_element_node and _bare(text_of(node)) and _has_colon(node):
            break
        if node.is_text_node or (node.is_element_node and node.tag not in UNREAD):
            text += text_of(node, trimmed=False)
            parts.append(node)
        node = node.next
    return text, parts


def _cells(row: LexborNode | None) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in _CELLS] if row is not None else []


def _row_below(row: LexborNode) -> LexborNode | None:
    below = next(_shown_after(row), None)
    if below is None and row.parent is not None and (body := next(_shown_after(row.parent), None)):
        return body.css_first("tr")
    return below


def _cell_beside(label: LexborNode) -> Found:
    row = label.parent
    assert row is not None
    cells = _cells(row)
    in_head = row.parent is not None and row.parent.tag == "thead"
    column = [cell.mem_id for cell in cells].index(label.mem_id)
    headings_only = all(cell.tag == "th" or (n < column and not text_of(cell)) for n, cell in enumerate(cells))
    if in_head or headings_only:
        under = _cells(_row_below(row))
        if len(under) == len(cells) and under[column].tag == "td":
            return [under[column]]
        if in_head or len(cells) > 2:
            return []
    beside = next((cell for cell in cells[column + 1 :] if text_of(cell) not in _COLONS), None)
    is_next_label = beside is not None and beside.tag == "th" and not headings_only
    return [] if beside is None or is_next_label else [beside]
