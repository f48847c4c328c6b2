"""`table`: a branch per data row, with a field per column."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import Pick
from pagemodel.crawl.branches.choices import Choice, TableRow
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import Listing, label_of, listing, resolve
from pagemodel.crawl.commands._elements import put_scope
from pagemodel.crawl.commands._file_rows import FileRows, rows_of_file, shows_empty
from pagemodel.crawl.commands._items import listed, not_met_yet
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.fields.branch_values import computed, fallback, typed
from pagemodel.crawl.fields.cells import column_names, read_cell
from pagemodel.crawl.fields.cleaning import Lacking
from pagemodel.crawl.fields.conversion import ABSENT, Raw, is_numeric
from pagemodel.crawl.fields.reader import attribute_of, warn
from pagemodel.formats.readers import heading_key
from pagemodel.masking import shortened
from pagemodel.model import steps
from pagemodel.model.fields import Column
from pagemodel.model.locators import Selector
from pagemodel.model.templates import as_text
from pagemodel.page.document import Element, Value, clean
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.locators import itself
from pagemodel.page.tables import Grid, read_table

_ROWS = Selector("css", "tr")
_ERROR_IN_CELL = re.compile(r"#\w+/0!|Err:\d+")  # those of a spreadsheet that hold a number
_SORT_SIGNS = " :▲▼△▽↑↓↕⇅⬆⬇▴▾"


class _Found(NamedTuple):
    """The table among a locator's matches."""

    position: int  # of the match that is, or holds, the table
    holder: Element
    grid: Grid


def _grid(holder: Element) -> Grid | None:
    """Of this table, or of the first one in it. Where that has only headings, its data is in the next."""
    cache = holder.document.cache
    key = ("grid", holder.node.mem_id)
    if key not in cache:
        grids = (read_table(Element(holder.document, node)) for node in holder.node.css("table"))
        first = next(grids, None)
        cache[key] = first
        if first and not first.rows:
            cache[key] = _continuation(first, next(grids, None)) or first
    grid: Grid | None = cache[key]
    return grid


def _continuation(head: Grid, following: Grid | None) -> Grid | None:
    if following and following.rows and list(head.headings)[: len(following.headings)] == list(following.headings):
        return following
    return None


def _find(matches: Listing) -> _Found | None:
    holders = [item for item in matches.items[:2] if isinstance(item, Element)]
    if not holders or (first := _grid(holders[0])) is None:
        return None
    if not first.rows and holders[1:] and (grid := _continuation(first, _grid(holders[1]))):
        return _Found(1, holders[1], grid)
    return _Found(0, holders[0], first)


def _rows(matches: Listing) -> list[Element]:
    if (found := _find(matches)) is None:
        return []
    return [Element(found.holder.document, row.node) for row in found.grid.rows.values()]


class Table(Command[steps.Table]):
    """Makes a branch per data row. Entering one reads its cells."""

    async def run(self, step: steps.Table, cursor: Cursor) -> Children:
        if file := await rows_of_file(step, cursor):
            return await _branches_of_file(step, file, cursor)
        rows_in = lru_cache(maxsize=1)(_rows)  # it is asked several times
        rows = await listed(step, cursor, rows_in, "data rows", items_in=rows_in)
        matches = await cursor.matches(step)
        if not rows or (found := _find(matches)) is None:
            return []
        _warn_of_omissions(found, matches, cursor)
        selector = step.selector(cursor.lookup)
        mark_of_table = matches.marks[found.position] if found.position else None
        table = Pick(selector, mark_of_table, str(selector))
        all_rows = listing(await cursor.document(), found.holder, _ROWS)
        places = {row.node.mem_id: place for place, row in enumerate(all_rows.items) if isinstance(row, Element)}
        all_keys = all_rows.marks.keys
        keys = [all_keys[places[row.node.mem_id]] for row in rows]
        children = []
        for number, position in enumerate(await not_met_yet(cursor, rows, keys)):
            row = rows[position]
            mark = all_rows.marks[places[row.node.mem_id]]
            label = label_of(row)
            child = cursor.child((mark.content, mark.rank), number, label, enter=TableRow(number))
            put_scope(child, (*cursor.place(step.within), table, Pick(_ROWS, mark, label)), row, step.name)
            children.append(child)
        return children

    async def enter(self, step: steps.Table, cursor: Cursor, choice: Choice) -> None:
        """Each row reads its own cells, so that a bad one fails no other."""
        row = await cursor.scope()
        if isinstance(row, Value):
            values = _values_in_file(step, row.value, cursor)
        else:
            assert isinstance(row, Element)
            values = await _values_in_page(step, row, cursor)
        cursor.set(values, fields=True)
        cursor.note_read(values)


async def _branches_of_file(step: steps.Table, file: FileRows, cursor: Cursor) -> Children:
    """Each has its row as the current value."""
    if step.columns and not await shows_empty(step, cursor):
        for column in step.columns.values():
            _heading_in_file(column, tuple(file.headings), cursor)  # a text that is no such table may have no rows
    await listed(step, cursor, lambda _: file.rows, "data rows", items_in=lambda _: file.rows)
    for text in file.warnings:
        warn(text, cursor)
    marks = Listing(list(file.rows)).marks
    children = []
    for number, position in enumerate(await not_met_yet(cursor, file.rows, marks.keys)):
        row = file.rows[position]
        mark = marks[position]
        label = label_of(Value(" ".join(map(as_text, row.value.values()))))
        child = cursor.child((mark.content, mark.rank), number, label, enter=TableRow(number))
        put_scope(child, (Pick(itself(row), None, label),), row, step.name)
        children.append(child)
    return children


def _values_in_file(step: steps.Table, cells: dict[str, Any], cursor: Cursor) -> dict[str, Any]:
    def read(name: str, column: Column) -> Any:
        cell = cells.get(_heading_in_file(column, tuple(cells), cursor))
        text = _text_in_file(cell)
        if cell is None:
            return fallback(column, cursor)
        if is_numeric(column.type) and not column.map and _ERROR_IN_CELL.fullmatch(text):
            return _required(ABSENT, name, column, text, cursor)
        is_number = not isinstance(cell, str) and is_numeric(column.type)
        value = typed(name, Raw(cell if is_number else text), column, Value(cell, from_json=is_number), cursor)
        return _required(value, name, column, text, cursor)

    if not step.columns:
        return {heading: _text_in_file(cell) for heading, cell in cells.items()}
    return _columns(step.columns, read, cursor)


def _text_in_file(cell: Any) -> str:
    if isinstance(cell, float):
        return format(Decimal(repr(cell)), "f")
    return as_text(cell)


def _heading_in_file(column: Column, headings: tuple[str, ...], cursor: Cursor) -> str:
    if column.heading is None:
        return ""
    if column.attr:
        raise Hopeless("the cells of a file have no attributes; leave out `attr`")
    wanted = clean(cursor.fill(column.heading))
    if wanted in headings:
        return wanted
    found = [heading for heading in headings if heading_key(heading) == heading_key(wanted)]
    return _only_heading(found, wanted, column, headings)


def _columns(columns: Mapping[str, Column], read: Callable[[str, Column], Any], cursor: Cursor) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, column in columns.items():
        try:
            if column.compute is None:
                values[name] = read(name, column)
            else:
                values[name] = computed(name, column, values, cursor)
        except Lacking as lacking:
            raise Hopeless(f"the column `{name}`: {lacking}") from None
    return values


async def _values_in_page(step: steps.Table, row: Element, cursor: Cursor) -> dict[str, Any]:
    """A row's fields, from its cells by their headings."""
    table = resolve(await cursor.document(), cursor.branch.scope[:-1])
    assert isinstance(table, Element)
    if (grid := _grid(table)) is None or row.node.mem_id not in grid.rows:
        raise PageError("the row is no longer a data row of the table")
    elements = (Element(row.document, node) if node else None for node in grid.rows[row.node.mem_id].cells)
    cells = dict(zip(grid.headings, elements, strict=True))

    def read(name: str, column: Column) -> Any:
        return _cell(name, column, cells.get(_heading(column, grid, cursor)), cursor)

    if not step.columns:
        named = zip(column_names(grid, cursor), cells.values(), strict=True)
        return {name: cell and read_cell(name, cell, cursor) for name, cell in named}
    return _columns(step.columns, read, cursor)


def _warn_of_omissions(found: _Found, matches: Listing, cursor: Cursor) -> None:
    for text in dict.fromkeys(found.grid.warnings):
        warn(text, cursor)
    for other in matches.items[found.position + 1 : found.position + 4]:
        grid = _grid(other) if isinstance(other, Element) else None
        if grid and _continuation(found.grid, grid) and grid.rows.keys() != found.grid.rows.keys():
            warn("only the first of several like tables is read; for all, use `each` and then `table: .`", cursor)
            return


def _heading(column: Column, grid: Grid, cursor: Cursor) -> str:
    assert column.heading is not None
    wanted = clean(cursor.fill(column.heading))
    if wanted in grid.headings:
        return wanted
    return _only_heading(_headings_like(wanted, grid), wanted, column, grid.headings)


def _only_heading(found: list[str], wanted: str, column: Column, headings: Iterable[str]) -> str:
    if len(found) == 1:
        return found[0]
    if column.may_be_absent and not found:
        return ""
    raise PageError(f"the table has no single column `{wanted}`; it has: {shortened(', '.join(headings), 1000)}")


def _headings_like(wanted: str, grid: Grid) -> list[str]:
    def fits(heading: str) -> bool:
        return heading.strip(_SORT_SIGNS).casefold() == wanted.strip(_SORT_SIGNS).casefold()

    if found := list(filter(fits, grid.headings)):
        return found
    # A heading under a spanning one may be given alone.
    if found := [name for name, lowest in grid.headings.items() if fits(lowest)]:
        return found
    in_markup = zip(grid.headings, grid.in_markup.items(), strict=False)
    return [name for name, (whole, lowest) in in_markup if fits(whole) or fits(lowest)]


def _cell(name: str, column: Column, cell: Element | None, cursor: Cursor) -> Any:
    value = _read(name, column, cell, cursor) if cell else ABSENT
    return _required(value, name, column, cell.text if cell else "", cursor)


def _required(value: Any, name: str, column: Column, text: str, cursor: Cursor) -> Any:
    if value is not ABSENT:
        return value
    if column.may_be_absent:
        return fallback(column, cursor)
    raise Hopeless(f"the column `{name}` has no value in “{text}”; add `optional: true` if that is fine")


def _read(name: str, column: Column, cell: Element, cursor: Cursor) -> Any:
    """An attribute is that of the first element in the cell that has it."""
    if not column.attr:
        return read_cell(name, cell, cursor, column)
    for node in cell.node.traverse():
        raw = attribute_of(Element(cell.document, node), column.attr)
        if raw is not ABSENT:
            return typed(name, Raw(raw), column, cell, cursor)
    return ABSENT
