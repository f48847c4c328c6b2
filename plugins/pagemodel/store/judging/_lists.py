"""What a run's notes say of its lists: why they ended, and which had fewer items than the site stated."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import NoteKind
from pagemodel.store.tables import notes

_MOST_EXACT_ENDINGS = 10
_MOST_ENDINGS = 50
_ALL_STATED = re.compile(r"\b([\d,]+) of \1( pages)? stated")


class ShortList(NamedTuple):
    """A list with fewer items than its `total`."""

    input: str
    message: str


class Endings(NamedTuple):
    """The reasons for which a run's lists ended."""

    counts: dict[str, int]  # of lists
    kinds: dict[str, str]  # a `ListEnd`; notes of the first format have none


def list_endings(connection: sa.Connection, run: str) -> Endings:
    """Of many reasons, those that differ only in their counts go together."""
    query = (
        sa.select(notes.c.text, sa.func.count(), sa.func.max(sa.cast(notes.c.data, sa.Text)))
        .where(notes.c.run == run, notes.c.kind == NoteKind.LIST)
        .group_by(notes.c.text)
        .order_by(notes.c.text)
    )
    counted = connection.execute(query).all()
    endings: Counter[str] = Counter()
    kinds = {}
    for ending, count, kind in counted:
        if len(counted) > _MOST_EXACT_ENDINGS:
            ending = _ALL_STATED.sub(r"all\2 stated", ending)
        endings[ending] += count
        if kind:
            kinds[ending] = json.loads(kind)
    counts = dict(endings)
    if len(endings) > _MOST_ENDINGS:
        counts = dict(endings.most_common(_MOST_ENDINGS))
    return Endings(counts, {ending: kind for ending, kind in kinds.items() if ending in counts})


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
