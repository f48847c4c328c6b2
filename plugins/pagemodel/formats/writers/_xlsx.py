"""Excel workbooks, in which every value keeps its type or else is text."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.formats.outputs import OutputFormat, Record
from pagemodel.formats.writers._json import to_text
from pagemodel.formats.writers._spool import Spool

MOST_RECORDS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
# Excel shows, and saves again, only 15 digits of a number.
_FIRST_INEXACT_INTEGER = 10**15
_REPAIR = "write .csv, .jsonl or .parquet instead"


class _ExactFloat(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).upper()


def write_xlsx(records: Iterable[Record], path: Path, columns: Sequence[str]) -> None:
    from xlsxwriter import Workbook

    spool = Spool(_within_limits(records), path, columns)
    if len(spool.columns) > MOST_COLUMNS:
        raise UsageError(f"a sheet holds {MOST_COLUMNS:,} columns, not {len(spool.columns):,}; {_REPAIR}")
    with Workbook(str(path), {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("records")
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        for column, name in enumerate(spool.columns):
            _write_cell(sheet, 0, column, name)
        for row, record in enumerate(spool, 1):
            for column, name in enumerate(spool.columns):
                if (value := record.get(name)) is not None:
                    _write_cell(sheet, row, column, value)


def _within_limits(records: Iterable[Record]) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        if number > MOST_RECORDS:
            raise UsageError(f"a sheet holds {MOST_RECORDS:,} records and there are more; {_REPAIR}")
        for name, value in record.items():
            if _is_too_long(name) or (not isinstance(value, float | None) and _is_too_long(to_text(value))):
                raise UsageError(
                    f"the field {name[:80]} of record {number:,} is longer than the {LONGEST_CELL:,} characters "
                    f"that a cell holds; {_REPAIR}"
                )
        yield record


def _is_too_long(text: str) -> bool:
    # Excel counts UTF-16 units, so an emoji is two.
    return len(text) > LONGEST_CELL // 2 and len(text.encode("utf-16-le")) // 2 > LONGEST_CELL


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float):
        sheet.write_number(row, column, _ExactFloat(value))
    elif isinstance(value, int) and abs(value) < _FIRST_INEXACT_INTEGER:
        sheet.write_number(row, column, value)
    elif (text := to_text(value)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own rich-text markup, and would not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


XLSX = OutputFormat(write_xlsx, media_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
