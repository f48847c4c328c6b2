"""A list as a model names it, which can be found again on its later pages, and the steps that read it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import children
from pagemodel.page.tables import Grid, read_table
from pagemodel.selectors.matches import elements
from pagemodel.selectors.peers import peers
from pagemodel.selectors.tree import closest, element_ids, spread
from pagemodel.suggest._columns import grid_fields, table_fields
from pagemodel.suggest._field_names import unused
from pagemodel.suggest._grids import grid_columns, is_aria_row
from pagemodel.suggest._lookalikes import lookalikes, with_stripes
from pagemodel.suggest._records import item_fields, link_field
from pagemodel.suggest.clicks import Selection, exactly, written
from pagemodel.suggest.fields import Spec
from pagemodel.suggest.findings import Step


@dataclass(frozen=True)
class TableList:
    """The data rows of a table with headings."""

    selector: Selector  # of the table

    def items_in(self, page: Document) -> list[Element]:
        return [Element(row.document, row.node) for table in self._tables([page]) for row in table.rows.values()]

    def steps(self, pages: Sequence[Document]) -> list[Step]:
        columns, parts = table_fields(self._tables(pages))
        steps: list[Step] = [{"table": {"css": self.selector.text, "columns": columns}}]
        if further := parts | _row_link(all_items(self, pages), taken=columns | parts):
            steps.append({"extract": further})
        return steps

    def _tables(self, pages: Sequence[Document]) -> list[Grid]:
        return [read_table(table) for page in pages for table in elements(page.root, self.selector)[:1]]


@dataclass(frozen=True)
class ItemList:
    """The elements that a selector matches."""

    selector: Selector

    def items_in(self, page: Document) -> list[Element]:
        return elements(page.root, self.selector)

    def steps(self, pages: Sequence[Document]) -> list[Step]:
        items = all_items(self, pages)
        if fields := grid_fields(items, grid_columns(items)):
            fields |= _row_link(items, taken=fields)
        return [{"each": written(self.selector)}, {"extract": fields or item_fields(items)}]

    def fitted_to(self, pages: Sequence[Document]) -> "ItemList":
        """The same list under a selector that holds on all these pages, if one of them shows a better."""
        misread = [page for page in pages if not self._fits(page)]
        others = (ItemList(exactly(page, _like_items(self.items_in(page))).selector) for page in misread)
        return next((other for other in others if all(map(other._fits, pages))), self)

    def _fits(self, page: Document) -> bool:
        items = self.items_in(page)
        return not items or element_ids(items) == element_ids(_like_items(items))

    def left_out(self, page: Document) -> Iterator[Element]:
        if items := self.items_in(page):
            yield from left_out_beside(items)

    def odd_items(self, page: Document) -> Iterator[Element]:
        """What matches, and is not like the other items."""
        if items := self.items_in(page):
            usual = element_ids(_like_items(items))
            yield from (item for item in items if item.node.mem_id not in usual)


PageList = TableList | ItemList


def list_of(document: Document, items: Selection) -> PageList:
    """A table, if the items are just the rows of one with headings."""
    first = items.elements[0]
    node = closest(first.node, "table")
    if first.tag != "tr" or node is None:
        return ItemList(items.selector)
    table = Element(first.document, node)
    grid = read_table(table)
    if _are_its_rows(items.elements, grid) and _has_headings(node, grid) and table_fields([grid]).columns:
        return TableList(exactly(document, [table]).selector)
    return ItemList(items.selector)


def _are_its_rows(items: list[Element], grid: Grid) -> bool:
    """Rows that are built otherwise count too, if they fill every column as the items do."""
    own = {row.node.mem_id for row in items if row.visible}
    others = (row for row in grid.rows.values() if row.node.mem_id not in own)
    width = len(children(items[0].node))
    return own <= grid.rows.keys() and all(len(children(row.node)) == width for row in others)


def _has_headings(table: LexborNode, grid: Grid) -> bool:
    """Its own, or those of a table before it. Without either, its first row would have been taken for them."""
    if table.css_first("th, thead"):
        return True
    return all(row.mem_id in grid.rows for row in table.css("tr") if text_of(row))


def _row_link(rows: list[Element], taken: Collection[str]) -> dict[str, Spec]:
    return {unused(name, taken): spec for name, spec in link_field(rows).items()}


def all_items(listed: PageList, pages: Sequence[Document]) -> list[Element]:
    """Each once, though a growing list shows the items of its earlier batches again."""
    found: list[Element] = []
    for page in pages:
        known = set(map(_content, found))
        found += [item for item in listed.items_in(page) if _content(item) not in known]
    return found


def _content(item: Element) -> tuple[str | None, ...]:
    return item.text, *(link.attrs.get("href") for link in item.node.css("a"))


def left_out_beside(items: list[Element]) -> list[Element]:
    """What is shown among the items and is built like them, but is not one of them."""
    own = element_ids(items)
    document = items[0].document
    beside = (Element(document, node) for node in lookalikes(document, items[0].node))
    alike = {other.node.mem_id: other for other in (*_like_items(items), *beside)}
    return [other for key, other in alike.items() if key not in own and other.visible and other.text]


def _like_items(items: list[Element]) -> list[Element]:
    """The list that most of these belong to, by the page's structure alone."""
    document = items[0].document
    first = items[0].node
    if is_aria_row(first) and first.parent:
        nodes = [row for row in children(first.parent) if is_aria_row(row)]
    else:
        nodes = max((peers(document.root, item.node) for item in spread(items, 3)), key=len)
        nodes = with_stripes(document, nodes)
    return [Element(document, node) for node in nodes]
