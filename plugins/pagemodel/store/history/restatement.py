"""Rewrites the changes and the current record of some keys, as if every run had been published in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.store.bulk import copy_rows
from pagemodel.store.history.timeline import NEVER, Calendar, Sighting, timeline
from pagemodel.store.tables import runs

_BATCH = 2000

# In UTC: Python compares two times of one zone by the clock, which repeats an hour each autumn.
_SET_UP = """
    SET LOCAL timezone = 'UTC';
    CREATE TEMPORARY TABLE restated (
        number serial, key text, run text, as_of timestamptz, before jsonb, after jsonb, restated_by text
    ) ON COMMIT DROP
"""
_SIGHTINGS = "SELECT key, input, since, until FROM pagemodel.sightings WHERE model = :model AND key = ANY(:keys)"
_CALENDARS = """
    SELECT input, array_agg(as_of ORDER BY as_of), array_agg(as_of) FILTER (WHERE releases),
        array_agg(as_of) FILTER (WHERE unsteady)
    FROM pagemodel.run_inputs WHERE model = :model AND input = ANY(:inputs) GROUP BY input
"""
_VALUES = """
    SELECT key, id, as_of, place, CAST(data AS text) AS text,
        CASE WHEN data IS NOT NULL THEN dense_rank() OVER (PARTITION BY key ORDER BY data) END AS value
    FROM (
        SELECT key, id, as_of, NULL AS place, after AS data FROM pagemodel.changes
        WHERE model = :model AND key = ANY(:keys)
        UNION ALL SELECT key, NULL, NULL, place, data FROM incoming WHERE :found AND key = ANY(:keys)
    ) known
    ORDER BY as_of
"""
_RECORDS = """
    INSERT INTO pagemodel.records AS old (model, key, data, first_seen, last_seen, place)
    SELECT :model, key, CAST(data AS jsonb), first_seen, last_seen, place
    FROM unnest(
        CAST(:keys AS text[]), CAST(:data AS text[]), CAST(:first_seen AS timestamptz[]),
        CAST(:last_seen AS timestamptz[]), CAST(:place AS bigint[])
    ) AS new (key, data, first_seen, last_seen, place)
    ON CONFLICT (model, key) DO UPDATE
    SET data = excluded.data, first_seen = excluded.first_seen, last_seen = excluded.last_seen,
        place = coalesce(excluded.place, old.place)
    WHERE (old.data, old.first_seen, old.last_seen, old.place) IS DISTINCT FROM
        (excluded.data, excluded.first_seen, excluded.last_seen, coalesce(excluded.place, old.place))
"""
_CHANGES = """
    INSERT INTO pagemodel.changes (model, key, run, as_of, change, before, after, fields, restated_by)
    SELECT :model, key, run, as_of,
        CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END,
        before, after, pagemodel.changed_fields(before, after), restated_by
    FROM restated ORDER BY number
"""


class _Record(NamedTuple):
    keys: str
    data: str
    first_seen: datetime
    last_seen: datetime
    place: int | None


@dataclass
class _Edits:
    outdated: list[int] = field(default_factory=list)
    changes: list[tuple[Any, ...]] = field(default_factory=list)
    records: list[_Record] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)


def restate(connection: sa.Connection, run: sa.Row[Any], keys: Sequence[str], *, found: bool) -> None:
    """The run's sightings are written already. With `found`, some of the keys may be in the table `incoming`."""
    if not keys:
        return
    connection.execute(sa.text(_SET_UP))
    restater = _Restater(connection, run, found)
    keys = sorted(keys)
    for start in range(0, len(keys), _BATCH):
        restater.restate(keys[start : start + _BATCH])
    connection.execute(sa.text(_CHANGES), {"model": run.model})


class _Restater:
    def __init__(self, connection: sa.Connection, run: sa.Row[Any], found: bool) -> None:
        self._connection, self._run, self._found = connection, run, found
        published = sa.select(*runs.c["as_of", "id", "own_inputs", "drops_inputs", "unsteady"])
        rows = connection.execute(published.where(runs.c.model == run.model, runs.c.published_at.is_not(None))).all()
        self._run_at = {row.as_of: row.id for row in rows}
        self._moment = next(row.as_of for row in rows if row.id == run.id)
        self._own = {row.as_of for row in rows if row.own_inputs}
        self._dropping = sorted(row.as_of for row in rows if row.drops_inputs)
        self._unsteady = {row.as_of for row in rows if row.unsteady}
        self._calendars: dict[str, Calendar] = {}

    def _execute(self, statement: str, **values: Any) -> Any:
        return self._connection.execute(sa.text(statement), {"model": self._run.model, **values})

    def restate(self, keys: list[str]) -> None:
        sightings, values, edits = defaultdict(list), defaultdict(list), _Edits()
        for key, sighting in self._sightings(keys):
            sightings[key].append(sighting)
        for row in self._execute(_VALUES, keys=keys, found=self._found):
            values[row.key].append(row)
        for key in keys:
            self._restate_key(key, sightings[key], values[key], edits)
        self._execute("DELETE FROM pagemodel.changes WHERE id = ANY(CAST(:ids AS bigint[]))", ids=edits.outdated)
        self._execute("DELETE FROM pagemodel.records WHERE model = :model AND key = ANY(:keys)", keys=edits.gone)
        copy_rows(
            self._connection, "restated", ("key", "run", "as_of", "before", "after", "restated_by"), edits.changes
        )
        if edits.records:
            self._execute(
                _RECORDS, **dict(zip(_Record._fields, map(list, zip(*edits.records, strict=True)), strict=True))
            )

    def _sightings(self, keys: list[str]) -> Iterator[tuple[str, Sighting]]:
        rows = self._execute(_SIGHTINGS, keys=keys).all()
        inputs = {row.input for row in rows}
        calendars = self._calendars = {name: self._calendars[name] for name in inputs & self._calendars.keys()}
        for name, moments, complete, unsteady in self._execute(_CALENDARS, inputs=list(inputs - calendars.keys())):
            drops = self._drops(moments)
            calendars[name] = Calendar(moments, drops, sorted([*drops, *(complete or ())]), sorted(unsteady or ()))
        return ((key, Sighting(calendars[name], since, until or NEVER)) for key, name, since, until in rows)

    def _drops(self, moments: list[datetime]) -> list[datetime]:
        """When the model let go of an input that ran at these moments."""
        # An input that was only ever given to a run has never been in the model, so it cannot leave it.
        joined = next((moment for moment in moments if moment in self._own), NEVER)
        ran = set(moments)
        since_joining = sorted(moment for moment in {*ran, *self._dropping} if moment >= joined)
        # Its records may have passed to an unsteady input, as when a row is edited, so that takes a second run too.
        return [
            moment
            for previous, moment in pairwise(since_joining)
            if moment not in ran and (moment not in self._unsteady or previous not in ran)
        ]

    def _restate_key(self, key: str, sightings: list[Sighting], rows: list[sa.Row[Any]], edits: _Edits) -> None:
        texts = {None: None} | {row.value: row.text for row in rows}
        found = rows.pop() if rows and rows[-1].id is None else None
        old = [(row.as_of, row.value) for row in rows]
        new = timeline(sightings, dict(old), self._moment, found.value if found else None)
        if new != old:
            # At least the last change is written again, so that a consumer ends with the current value.
            kept = max(0, min(len(new) - 1, len(old)))
            kept = next((n for n in range(kept) if old[n] != new[n]), kept)
            edits.outdated += [row.id for row in rows[kept:]]
            for n, (moment, value) in list(enumerate(new))[kept:]:
                is_news = moment == self._moment and n == len(new) - 1
                before = texts[new[n - 1][1]] if n else None
                edits.changes.append(
                    (key, self._run_at[moment], moment, before, texts[value], None if is_news else self._run.id)
                )
        if new and (data := texts[new[-1][1]]):
            last_seen = max(sighting.last for sighting in sightings)
            place = found.place if found and last_seen == self._moment else None
            edits.records.append(_Record(key, data, new[0][0], last_seen, place))
        else:
            edits.gone.append(key)
