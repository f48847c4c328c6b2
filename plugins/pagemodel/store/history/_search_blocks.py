"""The table `search_blocks`: the values of a model's records as plain text, which is far quicker to scan than JSONB.

It only names candidates, and each is then tested itself. So it may hold outdated lines, but if a model has any block,
the blocks have the last values of every record, current or removed. Unlike an index of trigrams, it needs no extension
and costs a publish little.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.store._bulk import copy_rows
from pagemodel.store.history.incoming import Publication
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.tables import changes, search_blocks

_BLOCK_CHARACTERS = 3600  # so that two fit a page
_RECORDS_PER_COPY = 2000

_LINE = "CAST(jsonb_path_query_array({data}, 'strict $.**{{last}}') AS text)"
_EVERY_RECORD = f"""
    SELECT key, {_LINE.format(data="data")} FROM pagemodel.records WHERE model = :model
    UNION ALL (
        SELECT DISTINCT ON (key) key, {_LINE.format(data="before")} FROM pagemodel.changes
        WHERE model = :model AND change = '{ChangeKind.REMOVED}' ORDER BY key, as_of DESC
    )
"""
_CHANGED_RECORDS = f"""
    SELECT key, {_LINE.format(data="coalesce(after, before)")} FROM pagemodel.changes
    WHERE id > :last_change AND id <= (SELECT max(id) FROM pagemodel.changes)  -- a range, so by the index
        AND change <> '{ChangeKind.REKEYED}'
"""
_IS_OUTGROWN = """
    SELECT count(*) FILTER (WHERE appended) >= count(*) FILTER (WHERE NOT appended)
    FROM pagemodel.search_blocks WHERE model = :model
"""
# A word may take in the punctuation between values. And 5 can turn into 5.0 with no change, so with no new line.
_UNSURE_ENDS = re.compile(r"^\[|(\.0?|^0)?[],]?$")


class _Block(NamedTuple):
    """A row of `search_blocks`."""

    model: str
    appended: bool
    keys: str
    lines: str


def fold(text: str) -> str:
    """The text with one spelling for all cases of a letter. What Postgres would fold depends on its locale."""
    return text.casefold().upper()


class BlockWriter:
    """The part of a publish that keeps the model's blocks. Make it under the lock, before any change is written."""

    def __init__(self, publication: Publication) -> None:
        self._publication = publication
        self._last_change = publication.connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0

    def catch_up(self) -> None:
        """Append what the publish has changed, or write all anew once that has doubled the blocks."""
        if self._publication.execute(_IS_OUTGROWN).scalar_one():
            forget_blocks(self._publication)
            self._write(_EVERY_RECORD, appended=False)
        else:
            self._write(_CHANGED_RECORDS, appended=True)

    def _write(self, query: str, *, appended: bool) -> None:
        publication = self._publication
        rows = publication.stream(query, last_change=self._last_change)
        while some := list(islice(rows, _RECORDS_PER_COPY)):
            blocks = (_Block(publication.run.model, appended, *block) for block in _packed(some))
            copy_rows(publication.connection, search_blocks.fullname, _Block._fields, blocks)


def _packed(rows: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The `keys` and `lines` of the blocks for these records."""
    start = 0
    size = 0
    for end, (key, line) in enumerate(rows, start=1):
        size += len(key) + len(line)
        if size >= _BLOCK_CHARACTERS or end == len(rows):
            keys, lines = zip(*rows[start:end], strict=True)
            yield json.dumps(keys, ensure_ascii=False), fold("\n".join(lines))
            start = end
            size = 0


def forget_blocks(publication: Publication) -> None:
    """Have the publish write all the model's blocks anew."""
    publication.connection.execute(search_blocks.delete().where(search_blocks.c.model == publication.run.model))


def has_blocks(connection: sa.Connection, model: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(search_blocks.c.model == model))))


def candidates(model: str, words: Sequence[str]) -> sa.Select[Any]:
    """The query for the `key` of every record that holds the words, and of few others, in order."""
    keys = sa.func.json_array_elements_text(sa.cast(search_blocks.c["keys"], sa.JSON))
    lines = sa.func.string_to_table(search_blocks.c.lines, "\n")
    needles = [fold(json.dumps(_UNSURE_ENDS.sub("", word), ensure_ascii=False)[1:-1]) for word in words]

    def holds_all(text: sa.ColumnElement[Any]) -> list[sa.ColumnElement[bool]]:
        return [sa.func.strpos(text, needle) > 0 for needle in needles]

    entries = sa.select(keys.label("key"), lines.label("line"))
    entry = entries.where(search_blocks.c.model == model, *holds_all(search_blocks.c.lines)).subquery()
    key = entry.c["key"].collate("C").label("key")
    return sa.select(key).where(*holds_all(entry.c.line)).distinct().order_by(key)
