"""Reads inputs that a person has typed, pasted or uploaded, and keeps them in the models folder."""

import csv
import hashlib
import io
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, Field

from pagemodel.crawl.plan import MAX_INPUTS
from pagemodel.errors import UsageError
from pagemodel.formats import input_files
from pagemodel.formats.readers import MEGABYTE, Table, UnclearHeader, looks_like_a_value, read_delimited, sheet_names
from pagemodel.studio.operations.folder import Folder

LARGEST_UPLOAD = 10 * MEGABYTE
MOST_IN_A_MODEL = 200  # values; a longer list is kept as a file

_PASTED = "The pasted text"
_ONLY_COLUMN = "value"
_LONGEST_STEM = 40
_ROWS_COMPARED = 20
_NUMBER = re.compile(r"-?\d[\d\s.,]*")
_ODD_SPACE = re.compile("[\xa0\u200b\u202f\ufeff]")


class Reading(BaseModel):
    """How to read what was sent."""

    file: str | None = Field(None, max_length=255, description="The name of an upload; none for typed or pasted text")
    sheet: str | None = Field(None, description="Of a workbook; the largest unless given")
    column: str | None = Field(None, description="Any heading, where the row of the headings is in doubt")
    has_headings: bool | None = Field(None, description="Whether the first row names the columns; guessed unless given")


@dataclass
class Sheet:
    """Inputs as rows of text."""

    headings: list[str]  # none for a plain list of values
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # on what may not be as the person meant it

    @property
    def has_one_column(self) -> bool:
        return len(self.headings) <= 1


def sheets_in(content: bytes, reading: Reading) -> list[str]:
    """The names of a workbook's visible sheets, the largest first. Anything else has none."""
    if reading.file and Path(reading.file).suffix.lower() in input_files.WORKBOOKS:
        return sheet_names(content, Path(reading.file))
    return []


def read_sheet(content: bytes, reading: Reading, sheets: Sequence[str] | None = None) -> Sheet:
    """Raises `UsageError` with the place and the repair. `sheets` are the workbook's, if they are known."""
    if sheets is None:
        sheets = sheets_in(content, reading)
    wanted = [reading.column] if reading.column else []
    if reading.file:
        sheet_name = reading.sheet or next(iter(sheets), None)
        table = _uploaded_table(content, reading.file, wanted, sheet_name)
    else:
        table = _pasted_table(input_files.decode(content, Path(_PASTED)), wanted)
    table.require_readable(range(len(table.headings)))
    sheet = _sheet_of(table, reading)
    if not sheet.rows:
        raise UsageError(f"{reading.file or _PASTED} has no values below its headings, or none at all.")
    if len(sheet.rows) > MAX_INPUTS:
        raise UsageError(f"A run takes {MAX_INPUTS:,} inputs at most, and these are {len(sheet.rows):,}. Split them.")
    if len(sheets) > 1 and not reading.sheet:
        sheet.notes.append(f"Of the workbook's {len(sheets)} sheets, the largest is read: “{sheets[0]}”.")
    if len(sheet.headings) == 1 and reading.has_headings is None and not reading.column:
        sheet.notes.append(f"“{sheet.headings[0]}” is taken as a heading, and not as an input.")
    sheet.notes += _doubts(table, sheet)
    return sheet


def _uploaded_table(content: bytes, name: str, wanted: list[str], sheet: str | None) -> Table:
    """Read as a run would read it. Messages call it by the name that the person knows."""
    with tempfile.TemporaryDirectory(prefix="pagemodel-") as scratch:
        suffix = re.sub(r"[^\w.]", "", Path(name).suffix)[:_LONGEST_STEM]
        file = Path(scratch, f"upload{suffix}")
        file.write_bytes(content)
        try:
            table = input_files.read_table(file, wanted, sheet)
        except UsageError as error:
            raise UsageError(_for_the_dialog(error).replace(str(file), name)) from None
    table.where = table.where.replace(str(file), name)
    table.faults = {place: fault.replace(str(file), name) for place, fault in table.faults.items()}
    return table


def _pasted_table(text: str, wanted: list[str]) -> Table:
    """A spreadsheet puts tabs between cells. Without any, a line is one value, whatever signs it holds."""
    if "\t" in text:
        try:
            return read_delimited(text, Path(_PASTED), wanted, delimiter="\t")
        except UsageError as error:
            raise UsageError(_for_the_dialog(error)) from None
    return Table.of_values(line.strip() for line in re.split("[\r\n]", text))


def _for_the_dialog(error: UsageError) -> str:
    """It has a box in place of the key `column`."""
    if isinstance(error, UnclearHeader):
        return f"{error.doubt}. Fill in “A column's heading”, or {error.repair}."
    return str(error)


def _sheet_of(table: Table, reading: Reading) -> Sheet:
    lines = [table.headings, *table.rows] if table.headings else table.rows
    if not lines:
        return Sheet([], [])
    has_headings = reading.has_headings
    if has_headings is None:
        has_headings = _seems_to_have_headings(table, reading)
    if has_headings:
        return Sheet(_column_names(lines[0]), lines[1:])
    if len(lines[0]) == 1:
        return Sheet([], lines)
    return Sheet(_column_names([""] * len(lines[0])), lines)


def _seems_to_have_headings(table: Table, reading: Reading) -> bool:
    if len(table.headings) != 1:
        return bool(table.headings)
    if reading.column or not table.heading_is_assumed:
        return True
    values = [row[0] for row in table.rows]
    return bool(reading.file) and not looks_like_a_value(table.headings[0], values)


def _column_names(headings: list[str]) -> list[str]:
    """Each column under a name of its own, which `${input.NAME}` can spell."""
    spellable = [" ".join(re.sub(r"[{}]", " ", heading).split()) for heading in headings]
    return list(input_files.name_columns(spellable, {}))


def _doubts(table: Table, sheet: Sheet) -> list[str]:
    doubts = []
    if table.rows_above:
        doubts.append(f"{table.where}: the table starts here, and what stands above is left out.")
    if table.may_end_with_a_sum:
        doubts.append(f"The last row, “{sheet.rows[-1][0]}”, is an input too. Remove it if it is a sum.")
    if _starts_with_words_above_numbers(sheet):
        doubts.append("The first row has words above numbers, and is an input too. It may be units or more headings.")
    if odd := sum(bool(_ODD_SPACE.search(cell)) for row in sheet.rows for cell in row):
        doubts.append(f"Values with a no-break or invisible space, which a site may not match: {odd:,}.")
    if repeats := len(sheet.rows) - len(set(map(tuple, sheet.rows))):
        doubts.append(f"Rows that repeat an earlier one, and would be run again: {repeats:,}.")
    for place, heading in enumerate(sheet.headings):
        if empty := sum(not row[place] for row in sheet.rows):
            doubts.append(f"“{heading}” is empty in {empty:,} of {len(sheet.rows):,} rows.")
    if not table.headings and len(table.rows) > 1 and all(re.search("[,;]", row[0]) for row in table.rows):
        doubts.append("Each line is one value. For several columns, copy them from a spreadsheet or upload a CSV file.")
    return doubts


def _starts_with_words_above_numbers(sheet: Sheet) -> bool:
    first, *others = sheet.rows[:_ROWS_COMPARED]
    if not (sheet.headings and others):
        return False
    numeric = [place for place in range(len(first)) if all(_NUMBER.fullmatch(row[place]) for row in others)]
    return any(first[place] and not re.search(r"\d", first[place]) for place in numeric)


def kept_as_input(sheet: Sheet, name: str, folder: Folder) -> list[str] | dict[str, str]:
    """Gives what `input` is to say: a few values themselves, or else the file that they have been written to."""
    if sheet.has_one_column and len(sheet.rows) <= MOST_IN_A_MODEL:
        return [row[0] for row in sheet.rows]
    headings = sheet.headings or [_ONLY_COLUMN]
    source = {"file": _write(_as_csv([headings, *sheet.rows]), name, folder)}
    if sheet.has_one_column:
        source["column"] = headings[0]
    return source


def _as_csv(lines: list[list[str]]) -> bytes:
    """With every cell in quotes, so that no reader has to guess, and a run gets the rows that were previewed."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(lines)
    content = text.getvalue().encode("utf-8-sig")
    if len(content) > input_files.LARGEST_FILE:
        raise UsageError(f"As CSV these rows are over {input_files.LARGEST_FILE // MEGABYTE} MB. Remove some columns.")
    return content


def _write(content: bytes, name: str, folder: Folder) -> str:
    """Gives the file's path. It is named for its content, so that no file of a saved model is ever replaced."""
    stem = re.sub(r"[^\w-]+", "_", name)[:_LONGEST_STEM]
    digest = hashlib.sha256(content)
    while True:
        path = PurePosixPath("inputs", f"{stem}-{digest.hexdigest()[:8]}.csv")
        file = folder.path / path
        if not os.path.lexists(file):
            folder.add(file, content)
            return str(path)
        if folder.inside(file).read_bytes() == content:
            return str(path)
        digest.update(b"edited by hand since")
