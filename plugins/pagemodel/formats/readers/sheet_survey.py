"""What calamine does not tell about a sheet: its size before loading, broken cells, and leading zeros."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

# A scan, because building the tree of a large sheet takes many times longer than reading its values.
_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,7})["']""")
_STYLE = re.compile(rb"""\bs=["'](\d{1,7})["']""")
_TYPE = re.compile(rb"""\bt=["'](\w+)["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)")


@dataclass
class Survey:
    """Cells are (row, column), counted from zero."""

    rows: int = 0
    columns: int = 0
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    zero_padded: dict[tuple[int, int], int] = field(default_factory=dict)
    """The number of digits that a format such as `00000` shows."""


class Surveyor:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        targets = {link.get("Id"): link.get("Target", "") for link in self._part("xl/_rels/workbook.xml.rels")}
        self._sheets = {
            sheet.get("name"): targets[value]
            for sheet in self._part("xl/workbook.xml").iterfind(".//{*}sheet")
            for name, value in sheet.items()
            if name.endswith("}id")
        }
        self._padding = self._read_padding() if "xl/styles.xml" in archive.namelist() else {}

    def survey(self, sheet: str) -> Survey:
        target = self._sheets[sheet]
        survey = Survey()
        for cell in _CELL.finditer(self._archive.read(target[1:] if target.startswith("/") else f"xl/{target}")):
            attributes, content = cell.groups()
            if not content or not (reference := _REFERENCE.search(attributes)):
                continue
            row, column = int(reference[2]) - 1, _column_number(reference[1])
            survey.rows, survey.columns = max(survey.rows, row + 1), max(survey.columns, column + 1)
            kind = match[1] if (match := _TYPE.search(attributes)) else b"n"
            value = _VALUE.search(content)
            if kind == b"e":
                error = value[1].decode(errors="replace") if value else "an error"
                survey.faults[row, column] = f"cell {reference[0][3:-1].decode()} shows {error}; correct or clear it"
            elif kind != b"str" and not value and _FORMULA.search(content):
                survey.faults[row, column] = "a formula has no saved result; open the workbook and save it again"
            elif kind == b"n" and value and (style := _STYLE.search(attributes)) and int(style[1]) in self._padding:
                survey.zero_padded[row, column] = self._padding[int(style[1])]
        return survey

    def _read_padding(self) -> dict[int, int]:
        styles = self._part("xl/styles.xml")
        codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
        formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {number: len(code) for number, code in enumerate(formats) if set(code) == {"0"}}

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(name))


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
