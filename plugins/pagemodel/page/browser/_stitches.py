"""Keeps the rows and cells of a list's windows, and puts them all into one snapshot."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.browser._windows import DrawnRow, Window
from pagemodel.page.document import Document, Element

_MOST_DRIFT = 10  # rows, from one window to the next
_LONGEST_TEXT = 300


class Spot(NamedTuple):
    """Where a row or a cell was drawn, as windows.js needs it to draw that again."""

    top: float
    left: float
    holder: int
    row_index: int | None
    x: float
    y: float
    said: str  # the row's text as the page compares it, unless only some of its cells are drawn
    cell: int | None = None


class _Copy(NamedTuple):
    """An element apart from its snapshot, which may then be freed."""

    tag: str
    attributes: dict[str, str | None]
    hidden: bool
    handle: int | None
    inner: Document | None
    children: "list[_Copy | str] | None"  # none for the element that holds a row's cells


class _Part(NamedTuple):
    """A row or a cell, as it was last drawn."""

    copy: _Copy
    spot: Spot
    window: int  # its handles hold only in that window's snapshot


@dataclass(eq=False)
class _Row:
    """One row of the whole list, gathered from all the windows that drew it."""

    y: float
    height: float
    said: str
    whole: _Part
    cells: dict[int, _Part] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)  # all that it has said, with whichever columns


def squeezed_text(element: Element) -> str:
    """The text by which the page knows an element again."""
    text = ""
    for node in element.node.traverse(include_text=True):
        if node.is_text_node:
            text += "".join((node.text_content or "").split())
        if len(text) >= _LONGEST_TEXT:
            break
    return text[:_LONGEST_TEXT]


def _top(row: _Row) -> float:
    return row.y


def elements_by_handle(document: Document, frame: str | None) -> dict[int, Element]:
    found: dict[int, Element] = {}
    documents = [document]
    for current in documents:
        documents += current.inner.values()
        if current.frame == frame:
            nodes = (node for node in current.root.node.traverse() if node.mem_id in current.handles)
            found.update((current.handles[node.mem_id], Element(current, node)) for node in nodes)
    return found


def _copy(document: Document, node: LexborNode, cell_holder: int | None = None) -> _Copy:
    children: list[_Copy | str] | None = None
    if node.mem_id != cell_holder:
        children = []
        for child in node.iter(include_text=True):
            if child.is_element_node:
                children.append(_copy(document, child, cell_holder))
            else:
                children.append(child.text_content or "")
    return _Copy(
        tag=node.tag or "",
        attributes=node.attributes,
        hidden=node.mem_id in (document.hidden or ()),
        handle=document.handles.get(node.mem_id),
        inner=document.inner.get(node.mem_id),
        children=children,
    )


def _appended(parent: Element, copy: _Copy, *, is_drawn: bool) -> Element:
    """A new last child that is like the copy, but still empty."""
    document = parent.document
    node = document.tree.create_node(copy.tag)
    parent.node.insert_child(node, move=True)
    for name, value in copy.attributes.items():
        node.attrs[name] = value or ""
    if copy.hidden and document.hidden is not None:
        document.hidden.add(node.mem_id)
    if is_drawn and copy.handle is not None:
        document.handles[node.mem_id] = copy.handle
    if copy.inner:
        document.inner[node.mem_id] = copy.inner
        if not is_drawn:
            copy.inner.handles.clear()
    return Element(document, node)


class Stitches:
    """The rows that a list has drawn so far, in one frame of a page."""

    def __init__(self, frame: str | None) -> None:
        self._frame = frame
        self._rows: defaultdict[int, list[_Row]] = defaultdict(list)  # by holder, from the top down
        self._indexed: dict[tuple[int, int | None], _Row] = {}  # by holder and the page's own index
        self._windows = 0
        self._drift = 0.0  # of the last window: what to add to a row's place to have it where it was first seen

    @property
    def row_count(self) -> int:
        return len(self._rows[0])

    @property
    def column_count(self) -> int:
        return max((len(row.cells) for rows in self._rows.values() for row in rows), default=0)

    def largest_gap(self, start: float, end: float) -> float:
        """The longest stretch of that room in which no row was drawn."""
        largest = 0.0
        reached = start
        for row in self._rows[0]:
            largest = max(largest, row.y - reached)
            reached = max(reached, row.y + row.height)
        return max(largest, (end - reached) / 2)  # a list may well end in some padding

    def knows(self, document: Document, window: Window) -> bool:
        """Whether this window shows the rows that were seen in their places."""
        if not window.rows:
            return False
        elements = elements_by_handle(document, self._frame)
        self._align(window, elements)
        for number, holder in enumerate(window.holders):
            for drawn in holder.rows:
                said = elements[drawn.handle].text
                known = self._same_row(number, drawn, said, set())
                if known is None or known.said != said:
                    return False
        return True

    def add(self, document: Document, window: Window, *, new_rows: bool = True) -> None:
        """Keep a window's rows. Each replaces what was drawn in its place before, which may have been a placeholder."""
        self._windows += 1
        elements = elements_by_handle(document, self._frame)
        self._align(window, elements)
        for number, holder in enumerate(window.holders):
            taken: set[_Row] = set()
            for drawn in holder.rows:
                element = elements[drawn.handle]
                known = self._same_row(number, drawn, element.text, taken)
                if not (known or new_rows):
                    continue
                cells = {column: elements[handle] for column, handle in drawn.cells.items()}
                spot = Spot(
                    top=window.down.at,
                    left=window.left,
                    holder=number,
                    row_index=drawn.row_index,
                    x=drawn.x,
                    y=drawn.y,
                    said="" if cells else squeezed_text(element),
                )
                taken.add(self._keep(known, element, cells, spot, drawn))

    def _align(self, window: Window, elements: dict[int, Element]) -> None:
        """Find the drift by what the rows say. A list that guesses heights draws a row now here, now there."""
        texts = [elements[drawn.handle].text for drawn in window.rows]
        drifts = {self._drift, 0.0}
        for drawn, text in zip(window.rows, texts, strict=True):
            near = self._within(_MOST_DRIFT * drawn.height, drawn.y + self._drift)
            drifts.update(row.y - drawn.y for row in near if text in row.texts)

        def fits(drift: float) -> bool:
            verdicts = []
            for drawn, text in zip(window.rows, texts, strict=True):
                if there := self._within(drawn.height / 2, drawn.y + drift):
                    verdicts.append(any(text in row.texts for row in there))
            return bool(verdicts) and all(verdicts)

        nearest_first = sorted(drifts, key=lambda drift: abs(drift - self._drift))
        self._drift = next(filter(fits, nearest_first), self._drift)

    def _within(self, distance: float, y: float, holder: int = 0) -> list[_Row]:
        """The rows that are nearer to `y` than that."""
        rows = self._rows[holder]
        start = bisect_right(rows, y - distance, key=_top)
        end = bisect_left(rows, y + distance, key=_top)
        return rows[start:end]

    def _without_drift(self, drawn: DrawnRow) -> float:
        if drawn.is_heading:
            return drawn.y
        return drawn.y + self._drift

    def _keep(self, row: _Row | None, element: Element, cells: dict[int, Element], spot: Spot, drawn: DrawnRow) -> _Row:
        cell_holder = next((cell.node.parent.mem_id for cell in cells.values() if cell.node.parent), None)
        whole = _Part(_copy(element.document, element.node, cell_holder), spot, self._windows)
        if row is None:
            row = _Row(y=self._without_drift(drawn), height=drawn.height, said=element.text, whole=whole)
            insort(self._rows[spot.holder], row, key=_top)
        row.whole = whole
        row.said = element.text
        row.texts.add(row.said)
        for column, cell in cells.items():
            row.cells[column] = _Part(_copy(cell.document, cell.node), spot._replace(cell=column), self._windows)
        if spot.row_index is not None:
            self._indexed[spot.holder, spot.row_index] = row
        return row

    def _same_row(self, holder: int, drawn: DrawnRow, said: str, taken: set[_Row]) -> _Row | None:
        """The known row that this one is: by its exact place, its index, its text, or its rough place."""
        y = self._without_drift(drawn)
        near = self._overlapping(holder, drawn, taken)
        if near and abs(near[0].y - y) < 2:
            return near[0]
        # An index alone proves nothing: it may number a pool of elements.
        indexed = self._indexed.get((holder, drawn.row_index))
        if indexed and indexed not in taken and indexed.said == said:
            return indexed
        alike = (row for row in near if row.said == said)
        in_place = (row for row in near if abs(row.y - y) < min(drawn.height, row.height) / 2)
        return next(chain(alike, in_place), None)

    def _overlapping(self, holder: int, drawn: DrawnRow, taken: set[_Row]) -> list[_Row]:
        """The known rows that lie where this one is drawn and are not taken, the nearest first."""
        y = self._without_drift(drawn)
        near = self._within(drawn.height - 1, y, holder)
        free = [row for row in near if row not in taken and abs(row.whole.spot.x - drawn.x) <= drawn.width / 2]
        return sorted(free, key=lambda row: abs(row.y - y))

    def put_into(self, document: Document, window: Window) -> set[int]:
        """Put all rows into the snapshot of the last window added. Gives the holders, by mem_id."""
        elements = elements_by_handle(document, self._frame)
        holders = [elements[holder.handle] for holder in window.holders]
        for number, holder in enumerate(holders):
            for child in list(holder.node.iter(include_text=True)):
                child.decompose()
            for row in sorted(self._rows[number], key=lambda row: (round(row.y), row.whole.spot.x)):
                self._put(holder, row.whole, [row.cells[column] for column in sorted(row.cells)])
        return {holder.node.mem_id for holder in holders}

    def _put(self, parent: Element, part: _Part, cells: list[_Part]) -> None:
        node = self._build(parent, part.copy, cells, is_drawn=part.window == self._windows)
        parent.document.cache["spot", node.mem_id] = part.spot

    def _build(self, parent: Element, copy: _Copy, cells: list[_Part], *, is_drawn: bool) -> LexborNode:
        element = _appended(parent, copy, is_drawn=is_drawn)
        if copy.children is None:
            for cell in cells:
                self._put(element, cell, [])
            return element.node
        for child in copy.children:
            if isinstance(child, str):
                element.node.insert_child(child)
            else:
                self._build(element, child, cells, is_drawn=is_drawn)
        return element.node


def whereabouts(element: Element) -> tuple[Spot, list[int]] | None:
    """For an element of a stitched row: where its row or cell was drawn, and the way down from there."""
    path: list[int] = []
    node = element.node
    while (spot := element.document.cache.get(("spot", node.mem_id))) is None:
        if node.parent is None or not node.parent.is_element_node:
            return None
        siblings = [sibling.mem_id for sibling in node.parent.iter() if sibling.is_element_node]
        path.insert(0, siblings.index(node.mem_id))
        node = node.parent
    return spot, path
