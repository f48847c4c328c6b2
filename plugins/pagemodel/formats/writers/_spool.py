"""Holds records on disk for the formats that must know every column before they write a row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pagemodel.formats.outputs import Record
from pagemodel.formats.writers._json import open_json, to_json

_BATCH_BYTES = 4 * 1024 * 1024


class Spool:
    """Records in a scratch file, which can be read many times, and the names of all their fields."""

    def __init__(self, records: Iterable[Record], beside: Path, columns: Sequence[str]) -> None:
        self._path = beside.with_name("spool")
        names = dict.fromkeys(columns)
        with open_json(self._path) as file:
            for record in records:
                names.update(dict.fromkeys(record))
                file.write(to_json(record) + "\n")
        self.columns = list(names)

    def __iter__(self) -> Iterator[Record]:
        with self._path.open(encoding="utf-8") as file:
            yield from map(json.loads, file)

    def batches(self) -> Iterator[list[Record]]:
        """Bounded by size and not by count, since one record may hold a whole page."""
        with self._path.open(encoding="utf-8") as file:
            while lines := file.readlines(_BATCH_BYTES):
                yield [json.loads(line) for line in lines]
