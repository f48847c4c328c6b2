"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pagemodel.formats.outputs import OutputFormat, Record
from pagemodel.formats.writers._json import to_text
from pagemodel.formats.writers._spool import Spool

_FORMULA = re.compile(r"[\t\r]|\s*[=+@＝＋＠－]|\s*-(?![\d.,]*\Z)")


def write_csv(records: Iterable[Record], path: Path, columns: Sequence[str]) -> None:
    spool = Spool(records, path, columns)
    # Without a byte-order mark, Excel reads the file in a legacy encoding and garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        if spool.columns:
            writer = csv.writer(file)
            writer.writerow(map(_cell, spool.columns))
            writer.writerows([_cell(record.get(name)) for name in spool.columns] for record in spool)


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = to_text(value)
    if isinstance(value, str) and _FORMULA.match(text):
        return "'" + text
    return text


CSV = OutputFormat(write_csv, media_type="text/csv")
