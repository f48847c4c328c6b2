"""An element's text as a person sees it: through shadow roots and slots, and in a cell only what is displayed."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.controls import is_field, shown_by
from pagemodel.page.document import BLOCKS, UNREAD, Document, Element, clean, hides_itself

_NEVER_DISPLAYED = ("title", "desc", "datalist", "rp")
_MOST_HOLDERS = 12  # keeps the cost of deep markup linear
_ICON_NAME = re.compile(r"[a-z0-9]+([_-][a-z0-9]+)*")
_ICON_FONT = re.compile(r"\bmaterial-(icons|symbols)")


class Run(NamedTuple):
    """A piece of text, and the markup that it stands in."""

    text: str
    holders: tuple[Element, ...] = ()  # the outermost first


_EDGE = Run(" ")


def joined(runs: Iterable[Run]) -> str:
    return clean("".join(run.text for run in runs))


def shown_text(element: Element) -> str:
    """A field's `text`. Styles play no part in it, so it is the same in every engine."""
    if not element.document.has_components:
        return element.text
    return joined(runs_in(element))


def cell_text(cell: Element) -> str:
    if is_bare(cell):
        return cell.text
    return joined(runs_in_cell(cell))


def heading_text(cell: Element) -> str:
    """What a heading's cell displays. The names of its icons count only where there is no other text."""
    runs = runs_in_cell(cell)
    return joined(run for run in runs if not _names_an_icon(run)) or joined(runs)


def _names_an_icon(run: Run) -> bool:
    """Whether it is a word that a font draws as a picture, as `arrow_upward` is."""
    return bool(_ICON_NAME.fullmatch(run.text.strip())) and any(_is_icon(holder.node) for holder in run.holders)


def _is_icon(node: LexborNode) -> bool:
    classes = _attribute(node, "class").lower()
    is_decoration = node.tag == "i" or _attribute(node, "aria-hidden") == "true"
    return bool(_ICON_FONT.search(classes)) or (is_decoration and "icon" in classes)


def is_bare(element: Element) -> bool:
    """Whether it holds nothing but text."""
    return not element.document.has_components and next(element.node.iter(), None) is None


def runs_in(element: Element) -> list[Run]:
    return runs_of(children_of(element))


def runs_in_cell(cell: Element) -> list[Run]:
    """The runs that a cell displays. Text for screen readers counts only where there is no other."""
    runs = runs_of(children_of(cell), within_cell=cell)
    in_sight = [run for run in runs if not any(holder.live.out_of_sight for holder in run.holders)]
    if joined(in_sight):
        return in_sight
    return runs


def runs_of(parts: Iterable[Element], within_cell: Element | None = None) -> list[Run]:
    """The runs of these elements and text nodes. Within a cell, only of those that are displayed."""
    runs = []
    stack: list[tuple[Element | None, tuple[Element, ...]]] = [(part, ()) for part in parts]  # None ends a block
    stack.reverse()
    while stack:
        part, holders = stack.pop()
        if part is None:
            runs.append(_EDGE)
        elif part.node.is_text_node:
            runs.append(Run(part.node.text_content or "", holders))
        elif not _is_read(part, within_cell):
            continue
        elif within_cell and is_field(part):
            runs.append(Run(f" {shown_by(part)} ", holders))
        else:
            if part.node.tag in BLOCKS:
                runs.append(_EDGE)
                stack.append((None, ()))
            children = _read_children(part, within_cell)
            inside = (*holders[-_MOST_HOLDERS:], part)
            stack += [(child, inside) for child in reversed(children)]
    return runs


def children_of(element: Element) -> list[Element]:
    """The elements and text nodes that are shown inside it."""
    document = element.document
    node = element.node
    shadow = document.inner.get(node.mem_id)
    if shadow and shadow.host:
        return _own_children(shadow, shadow.root.node)
    if node.tag == "slot" and document.host and (assigned := _assigned(element, document.host)):
        return assigned
    return _own_children(document, node)


def descendants_of(element: Element) -> Iterator[Element]:
    """The element, then the elements and text nodes that are shown inside it."""
    stack = [element]
    while stack:
        yield (part := stack.pop())
        if part.node.tag not in UNREAD:
            stack += reversed(children_of(part))


def _own_children(document: Document, node: LexborNode) -> list[Element]:
    children = node.iter(include_text=True)
    return [Element(document, child) for child in children if child.is_element_node or child.is_text_node]


def _assigned(slot: Element, host: Element) -> list[Element]:
    """The host's children that this slot shows. Of two slots with one name, the first takes them."""
    name = _attribute(slot.node, "name")
    first = next(other for other in slot.document.tree.css("slot") if _attribute(other, "name") == name)
    if first.mem_id != slot.node.mem_id:
        return []
    return [child for child in _own_children(host.document, host.node) if _attribute(child.node, "slot") == name]


def _attribute(node: LexborNode, name: str) -> str:
    if not node.is_element_node:
        return ""
    return node.attrs.get(name) or ""


def _is_read(element: Element, within_cell: Element | None) -> bool:
    if element.node.tag in UNREAD:
        return False
    if within_cell is None:
        return True
    if element.node.tag in _NEVER_DISPLAYED:
        return False
    if element.document.hidden is None:
        return not hides_itself(element.node)
    if within_cell.visible:
        return element.visible
    # In a cell that is hidden as a whole, as on a closed tab, what counts is how it would be displayed.
    return not (element.live.undisplayed or hides_itself(element.node))


def _read_children(element: Element, within_cell: Element | None) -> list[Element]:
    children = children_of(element)
    if within_cell and element.node.tag == "details" and "open" not in element.node.attrs:
        return [child for child in children if child.node.tag == "summary"]
    return children
