"""What a run's notes say of its lists: how much was read, why they ended, and which were shorter than stated."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, cast

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import Extent, NoteKind
from pagemodel.store.tables import notes

_MOST_EXACT_ENDINGS = 10
_MOST_ENDINGS = 50
_ALL_STATED = re.compile(r"\b([\d,]+) of \1( pages)? stated")


class ShortList(NamedTuple):
    """A list with fewer items than its `total`."""

    input: str
    message: str


class Extents(Extent):
    """The sum of a step's lists that ended alike."""

    line: str
    lists: int


def list_endings(connection: sa.Connection, run: str) -> dict[str, int]:
    """The number of lists that ended for each reason. Of many, those that differ only in their counts go together."""
    query = (
        sa.select(notes.c.text, sa.func.count())
        .where(notes.c.run == run, notes.c.kind == NoteKind.LIST)
        .group_by(notes.c.text)
        .order_by(notes.c.text)
    )
    counted = connection.execute(query).all()
    endings: Counter[str] = Counter()
    for ending, count in counted:
        if len(counted) > _MOST_EXACT_ENDINGS:
            ending = _ALL_STATED.sub(r"all\2 stated", ending)
        endings[ending] += count
    if len(endings) > _MOST_ENDINGS:
        return dict(endings.most_common(_MOST_ENDINGS))
    return dict(endings)


def list_extents(connection: sa.Connection, run: str) -> list[Extents]:
    words = [notes.c.data[name].as_string().label(name) for name in ("end", "sign")]
    numbers = [notes.c.data[name].as_integer().label(name) for name in ("pages", "items")]
    noted = sa.select(notes.c.text.label("line"), *words, *numbers)
    each = noted.where(notes.c.run == run, notes.c.kind == NoteKind.EXTENT).subquery()
    alike = each.c["line", "end", "sign"]
    sums = [sa.func.sum(each.c[name]).label(name) for name in ("pages", "items")]
    query = sa.select(*alike, *sums, sa.func.count().label("lists")).group_by(*alike).order_by(*alike)
    return [cast(Extents, row._asdict()) for row in connection.execute(query)]


def short_lists(connection: sa.Connection, run: str) -> Iterator[ShortList]:
    kinds = (NoteKind.TOTAL, NoteKind.ITEMS, NoteKind.CUT)  # the text of each is the id of its list
    query = sa.select(notes).where(notes.c.run == run, notes.c.kind.in_(kinds)).order_by(notes.c.text)
    for _, notes_of_list in groupby(connection.execute(query), lambda note: note.text):
        if short_list := _as_short_list(notes_of_list):
            yield short_list


def _as_short_list(notes_of_list: Iterable[sa.Row[Any]]) -> ShortList | None:
    """None for a list that is whole, has no `total`, or was cut short on purpose."""
    items: set[str] = set()
    total = None
    for note in notes_of_list:
        match note.kind:
            case NoteKind.CUT:
                return None
            case NoteKind.ITEMS:
                items.update(note.data)
            case NoteKind.TOTAL:
                total = note
    if total is None:
        return None
    stated, line, labels = total.data
    if len(items) >= stated:
        return None
    message = f"line {line}: the site states a total of {stated:,} items, but the list had {len(items):,}"
    if labels:
        message += f" ({' › '.join(labels)})"
    return ShortList(total.input, message)
