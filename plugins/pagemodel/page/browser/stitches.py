"""Keeps the rows and cells of a list's windows, and puts them all into one snapshot."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.browser.snapshots import Report
from pagemodel.page.document import Document, Element

_MOST_DRIFT = 10  # rows, from one window to the next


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
    copy: _Copy
    spot: Spot
    window: int  # its handles hold only in that window's snapshot


@dataclass(eq=False)
class _Row:
    y: float
    height: float
    said: str
    whole: _Part
    cells: dict[int, _Part] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)  # all that it has said, with whichever columns


def squeezed_text(element: Element) -> str:
    """By which the page knows an element again."""
    return "".join(element.node.text().split())[:300]


def _height(row: _Row) -> float:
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
        children = [
            _copy(document, child, cell_holder) if child.is_element_node else child.text_content or ""
            for child in node.iter(include_text=True)
        ]
    hidden = node.mem_id in (document.hidden or ())
    handle = document.handles.get(node.mem_id)
    return _Copy(node.tag or "", node.attributes, hidden, handle, document.inner.get(node.mem_id), children)


class Stitches:
    """The rows that a list has drawn so far, in one frame of a page."""

    def __init__(self, frame: str | None) -> None:
        self._frame = frame
        self._rows: defaultdict[int, list[_Row]] = defaultdict(list)  # by holder, from the top down
        self._indexed: dict[tuple[int, int], _Row] = {}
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
        largest, reached = 0.0, start
        for row in self._rows[0]:
            largest = max(largest, row.y - reached)
            reached = max(reached, row.y + row.height)
        return max(largest, (end - reached) / 2)  # a list may well end in some padding

    def knows(self, document: Document, window: Report) -> bool:
        """Whether this window shows the rows that were seen in their places."""
        if not window["holders"][0]["rows"]:
            return False
        elements = elements_by_handle(document, self._frame)
        self._align(window, elements)
        for number, holder in enumerate(window["holders"]):
            for place in holder["rows"]:
                said = elements[place["handle"]].text
                known = self._same_row(number, place, said, set())
                if known is None or known.said != said:
                    return False
        return True

    def add(self, document: Document, window: Report, *, new_rows: bool = True) -> None:
        """What is drawn later replaces what was drawn in the same place before, which may have been a placeholder."""
        self._windows += 1
        elements = elements_by_handle(document, self._frame)
        self._align(window, elements)
        top = window["down"]["at"]
        left = window["across"]["at"] if window["across"] else 0
        for number, holder in enumerate(window["holders"]):
            taken: set[_Row] = set()
            for place in holder["rows"]:
                element = elements[place["handle"]]
                known = self._same_row(number, place, element.text, taken)
                if known or new_rows:
                    cells = {key: elements[handle] for key, handle in place["cells"]}
                    said = "" if cells else squeezed_text(element)
                    spot = Spot(top, left, number, place["index"], place["x"], place["y"], said)
                    taken.add(self._keep(known, element, cells, spot, place))

    def _align(self, window: Report, elements: dict[int, Element]) -> None:
        """A list that guesses heights draws a row now here, now there. What the rows say tells by how much."""
        places = window["holders"][0]["rows"]
        texts = [elements[place["handle"]].text for place in places]
        drifts = {self._drift, 0.0}
        for place, text in zip(places, texts, strict=True):
            reach = _MOST_DRIFT * place["height"]
            near = self._between(0, place["y"] + self._drift - reach, place["y"] + self._drift + reach)
            drifts.update(row.y - place["y"] for row in near if text in row.texts)

        def fits(drift: float) -> bool:
            verdicts = []
            for place, text in zip(places, texts, strict=True):
                half = place["height"] / 2
                if there := self._between(0, place["y"] + drift - half, place["y"] + drift + half):
                    verdicts.append(any(text in row.texts for row in there))
            return bool(verdicts) and all(verdicts)

        nearest_first = sorted(drifts, key=lambda drift: abs(drift - self._drift))
        self._drift = next(filter(fits, nearest_first), self._drift)

    def _between(self, holder: int, top: float, bottom: float) -> list[_Row]:
        rows = self._rows[holder]
        return rows[bisect_right(rows, top, key=_height) : bisect_left(rows, bottom, key=_height)]

    def _height_of(self, place: Report) -> float:
        return float(place["y"] + (0 if place["isHeading"] else self._drift))

    def _keep(self, row: _Row | None, element: Element, cells: dict[int, Element], spot: Spot, place: Report) -> _Row:
        cell_holder = next((cell.node.parent.mem_id for cell in cells.values() if cell.node.parent), None)
        whole = _Part(_copy(element.document, element.node, cell_holder), spot, self._windows)
        if row is None:
            row = _Row(self._height_of(place), place["height"], element.text, whole)
            insort(self._rows[spot.holder], row, key=_height)
        row.whole = whole
        row.said = element.text
        row.texts.add(row.said)
        for key, cell in cells.items():
            row.cells[key] = _Part(_copy(cell.document, cell.node), spot._replace(cell=key), self._windows)
        if spot.row_index is not None:
            self._indexed[spot.holder, spot.row_index] = row
        return row

    def _same_row(self, holder: int, place: dict[str, Any], said: str, taken: set[_Row]) -> _Row | None:
        # An index alone proves nothing: it may number a pool of elements.
        indexed = self._indexed.get((holder, place["index"]))
        y = self._height_of(place)
        height = place["height"]
        near = self._between(holder, y - height + 1, y + height - 1)
        near = [row for row in near if row not in taken and abs(row.whole.spot.x - place["x"]) <= place["width"] / 2]
        near.sort(key=lambda row: abs(row.y - y))
        if near and abs(near[0].y - y) < 2:
            return near[0]
        if indexed and indexed not in taken and indexed.said == said:
            return indexed
        alike = (row for row in near if row.said == said)
        in_place = (row for row in near if abs(row.y - y) < min(height, row.height) / 2)
        return next(alike, None) or next(in_place, None)

    def put_into(self, document: Document, window: Report) -> set[int]:
        """The snapshot must be that of the last window added. Gives the holders, by mem_id."""
        elements = elements_by_handle(document, self._frame)
        for number, described in enumerate(window["holders"]):
            holder = elements[described["handle"]]
            for child in list(holder.node.iter(include_text=True)):
                child.decompose()
            for row in sorted(self._rows[number], key=lambda row: (round(row.y), row.whole.spot.x)):
                self._put(holder, row.whole, [row.cells[key] for key in sorted(row.cells)])
        return {elements[described["handle"]].node.mem_id for described in window["holders"]}

    def _put(self, parent: Element, part: _Part, cells: list[_Part]) -> None:
        node = self._build(parent, part.copy, cells, is_drawn=part.window == self._windows)
        parent.document.cache["spot", node.mem_id] = part.spot

    def _build(self, parent: Element, copy: _Copy, cells: list[_Part], *, is_drawn: bool) -> LexborNode:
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
        element = Element(document, node)
        for child in copy.children or ():
            if isinstance(child, str):
                node.insert_child(child)
            else:
                self._build(element, child, cells, is_drawn=is_drawn)
        if copy.children is None:
            for cell in cells:
                self._put(element, cell, [])
        return node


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
