"""The output format `.txt`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pagemodel.formats.outputs import OutputFormat, Record


def write_cards(records: Iterable[Record], path: Path, columns: Sequence[str]) -> None:
    """A line for each field, and a blank one after each record."""
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            file.writelines(f"{name}: {value}\n" for name, value in record.items())
            file.write("\n")


CARDS = OutputFormat(write_cards, media_type="text/plain")
