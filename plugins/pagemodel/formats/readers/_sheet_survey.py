"""What calamine does not tell about a sheet: its size before loading, broken cells, and leading zeros."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

# A scan, because building the tree of a large sheet takes many times longer than reading its values.
_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
_REFERENCE = re.compile(rb"""\br=["'](?P<name>(?P<column>[A-Z]{1,3})(?P<row>\d{1,7}))["']""")
_STYLE = re.compile(rb"""\bs=["'](\d{1,7})["']""")
_TYPE = re.compile(rb"""\bt=["'](\w+)["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)")


@dataclass
class Survey:
    """The size of a sheet and its unusual cells. Cells are (row, column), counted from zero."""

    rows: int = 0
    columns: int = 0
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)
    """Those that are to be read as text."""
    zero_padded: dict[tuple[int, int], int] = field(default_factory=dict)
    """The number of digits that a format such as `00000` shows."""


class Surveyor:
    """Surveys the sheets of one workbook."""

    def __init__(self, archive: ZipFile, *, shows_errors: bool) -> None:
        self._archive = archive
        self._shows_errors = shows_errors
        targets = {link.get("Id"): link.get("Target", "") for link in self._part("xl/_rels/workbook.xml.rels")}
        self._sheets = {
            sheet.get("name"): targets[value]
            for sheet in self._part("xl/workbook.xml").iterfind(".//{*}sheet")
            for name, value in sheet.items()
            if name.endswith("}id")
        }
        self._padding = self._read_padding()

    def survey(self, sheet: str) -> Survey:
        survey = Survey()
        for cell in _CELL.finditer(self._markup_of(sheet)):
            attributes, content = cell.groups()
            reference = _REFERENCE.search(attributes)
            if not content or not reference:
                continue
            row = int(reference["row"]) - 1
            column = _column_number(reference["column"])
            survey.rows = max(survey.rows, row + 1)
            survey.columns = max(survey.columns, column + 1)
            kind = _type_of(attributes)
            if kind == b"e" and self._shows_errors and (error := _VALUE.search(content)):
                survey.errors[row, column] = error[1].decode(errors="replace")
            elif fault := _fault_of(reference["name"], kind, content):
                survey.faults[row, column] = fault
            elif kind == b"n" and (digits := self._padding_of(attributes)) and _VALUE.search(content):
                survey.zero_padded[row, column] = digits
        return survey

    def _markup_of(self, sheet: str) -> bytes:
        target = self._sheets[sheet]
        if target.startswith("/"):
            return self._archive.read(target.removeprefix("/"))
        return self._archive.read(f"xl/{target}")

    def _padding_of(self, attributes: bytes) -> int | None:
        if style := _STYLE.search(attributes):
            return self._padding.get(int(style[1]))
        return None

    def _read_padding(self) -> dict[int, int]:
        """The number of digits that each zero-padded style shows."""
        if "xl/styles.xml" not in self._archive.namelist():
            return {}
        styles = self._part("xl/styles.xml")
        codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
        formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {number: len(code) for number, code in enumerate(formats) if set(code) == {"0"}}

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(name))


def _type_of(attributes: bytes) -> bytes:
    if stated := _TYPE.search(attributes):
        return stated[1]
    return b"n"


def _fault_of(name: bytes, kind: bytes, content: bytes) -> str | None:
    if kind == b"e":
        error = "an error"
        if value := _VALUE.search(content):
            error = value[1].decode(errors="replace")
        return f"cell {name.decode()} shows {error}; correct or clear it"
    if kind != b"str" and not _VALUE.search(content) and _FORMULA.search(content):
        return "a formula has no saved result; open the workbook and save it again"
    return None


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
