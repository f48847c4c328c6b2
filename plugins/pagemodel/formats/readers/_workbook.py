"""Excel workbooks: chooses the sheet and reads its cells as text."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from pagemodel.errors import UsageError
from pagemodel.formats.readers._sheet_survey import Survey, Surveyor
from pagemodel.formats.readers._table import (
    MEGABYTE,
    Row,
    Table,
    check_size,
    find_header,
    heading_key,
    make_table,
    require_clear_header,
)

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

LARGEST_UNPACKED = 128 * MEGABYTE


class NumberText(str):
    """The text of a cell that holds a number. Its point is a decimal mark in any locale."""


def read_workbook(
    content: bytes, path: Path, wanted: Sequence[str], sheet: str | None, *, shows_errors: bool = False
) -> Table:
    """With `shows_errors`, an error such as `#N/A` is its cell's text, and no fault."""
    with _unpacked(content, path) as archive:
        tables = _read_sheets(content, Surveyor(archive, shows_errors=shows_errors), path, wanted, sheet)
    return _fitting_table(tables, wanted, path)


def sheet_names(content: bytes, path: Path) -> list[str]:
    """Those of a workbook's visible sheets, the largest first."""
    from python_calamine import CalamineWorkbook

    with _unpacked(content, path) as archive, CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        surveyor = Surveyor(archive, shows_errors=False)
        surveys = {name: surveyor.survey(name) for name in _sheet_names(workbook, None, path)}
    return sorted(surveys, key=lambda name: surveys[name].rows * surveys[name].columns, reverse=True)


@contextmanager
def _unpacked(content: bytes, path: Path) -> Iterator[zipfile.ZipFile]:
    """A workbook's parts. What goes wrong while they are read becomes a `UsageError`."""
    from python_calamine import CalamineError

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise UsageError(
                    f"{path} unpacks to more than {LARGEST_UNPACKED // MEGABYTE} MB; save the sheet alone, or as CSV"
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, CalamineError, ParseError, KeyError) as error:
        raise UsageError(
            f"{path} cannot be read as a workbook ({error}); save it again as .xlsx, without a password"
        ) from None


def _fitting_table(tables: dict[str, Table], wanted: Sequence[str], path: Path) -> Table:
    """That of the one sheet with the wanted columns, or of the only sheet."""
    if not tables:
        return Table(headings=[], rows=[])
    keys = set(map(heading_key, wanted))
    fitting = [name for name, table in tables.items() if keys <= set(map(heading_key, table.headings))]
    candidates = fitting or list(tables)
    if len(candidates) == 1:
        return tables[candidates[0]]
    found = "; ".join(f'"{name}" has {", ".join(tables[name].headings[:10])}' for name in candidates)
    if fitting:
        raise UsageError(f"{path}: several sheets could be meant ({found}); name one with `sheet`")
    raise UsageError(f"{path}: no sheet has the columns {', '.join(wanted)} ({found}); name one with `sheet`")


def _read_sheets(
    content: bytes, surveyor: Surveyor, path: Path, wanted: Sequence[str], sheet: str | None
) -> dict[str, Table]:
    from python_calamine import CalamineWorkbook

    tables = {}
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        for name in _sheet_names(workbook, sheet, path):
            where = f'{path}, sheet "{name}"'
            survey = surveyor.survey(name)
            # Calamine allocates the whole rectangle, so one stray cell far away could exhaust memory.
            check_size(survey.rows, survey.columns, where)
            if rows := _rows(workbook.get_sheet_by_name(name), survey):
                tables[name] = _table(rows, survey, wanted, where)
    return tables


def _sheet_names(workbook: "CalamineWorkbook", sheet: str | None, path: Path) -> list[str]:
    """Those spelled like `sheet`, or without it all that are visible."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        return [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]
    names = [entry.name for entry in sheets if heading_key(entry.name) == heading_key(sheet)]
    if not names:
        found = ", ".join(f'"{entry.name}"' for entry in sheets)
        raise UsageError(f'{path}: no sheet "{sheet}"; set `sheet` to one of {found}')
    return names


def _rows(sheet: "CalamineSheet", survey: Survey) -> list[Row]:
    grid = [[_text(value) for value in values] for values in sheet.to_python(skip_empty_area=False)]
    for (row, column), digits in survey.zero_padded.items():
        if grid[row][column].isdecimal():
            grid[row][column] = grid[row][column].zfill(digits)
    for (row, column), error in survey.errors.items():
        grid[row][column] = error
    _fill_merged_cells(grid, sheet)
    return [Row(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]


def _fill_merged_cells(grid: list[list[str]], sheet: "CalamineSheet") -> None:
    """A value merged down over several rows belongs to each."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells) and any(cells):
                cells[left] = grid[top][left]


def _table(rows: list[Row], survey: Survey, wanted: Sequence[str], where: str) -> Table:
    header = find_header(rows, wanted)
    require_clear_header(rows, header, wanted, where)
    table, places = make_table(rows, header, f"{where}, row {rows[header].line}")
    for (row, column), fault in survey.faults.items():
        if row >= rows[header].line and column in places:
            table.faults.setdefault(places.index(column), f"{where}, row {row + 1}: {fault}")
    return table


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return NumberText(_number_text(value))
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).strip()


def _number_text(number: float) -> str:
    digits = repr(number)
    if not number.is_integer():
        digits = f"{number:.15g}"  # as Excel shows it, which hides the binary noise of 0.1 + 0.2
    return format(Decimal(digits).normalize(), "f")
