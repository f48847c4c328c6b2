"""Rewrites the changes and the current record of some keys, as if every run had been published in order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.store._bulk import copy_rows
from pagemodel.store.history._timeline import NEVER, Calendar, Sighting, Step, timeline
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
    SELECT input, array_agg(as_of ORDER BY as_of) AS runs, array_agg(as_of) FILTER (WHERE releases) AS complete,
        array_agg(as_of) FILTER (WHERE unsteady) AS unsteady
    FROM pagemodel.run_inputs WHERE model = :model AND input = ANY(:inputs) GROUP BY input
"""
# A key's changes in order, and last, without an id, what the run found. Equal data have an equal `value`.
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
        CAST(:key AS text[]), CAST(:data AS text[]), CAST(:first_seen AS timestamptz[]),
        CAST(:last_seen AS timestamptz[]), CAST(:place AS bigint[])
    ) AS new (key, data, first_seen, last_seen, place)
    ON CONFLICT (model, key) DO UPDATE
    SET data = excluded.data, first_seen = excluded.first_seen, last_seen = excluded.last_seen,
        place = coalesce(excluded.place, old.place)
    WHERE (old.data, old.first_seen, old.last_seen, old.place) IS DISTINCT FROM
        (excluded.data, excluded.first_seen, excluded.last_seen, coalesce(excluded.place, old.place))
    RETURNING xmax = 0 AS is_new
"""
_DELETE_RECORDS = "DELETE FROM pagemodel.records WHERE model = :model AND key = ANY(:keys)"
_CHANGES = """
    INSERT INTO pagemodel.changes (model, key, run, as_of, change, before, after, fields, restated_by)
    SELECT :model, key, run, as_of,
        CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END,
        before, after, pagemodel.changed_fields(before, after), restated_by
    FROM restated ORDER BY number
"""


class _Record(NamedTuple):
    """A row to merge into `records`."""

    key: str
    data: str
    first_seen: datetime
    last_seen: datetime
    place: int | None  # None keeps the one that it has


class _Change(NamedTuple):
    """A row of the temporary table `restated`."""

    key: str
    run: str
    as_of: datetime
    before: str | None
    after: str | None
    restated_by: str | None


@dataclass
class _Edits:
    """What is to be written for a batch of keys."""

    outdated: list[int] = field(default_factory=list)  # ids of changes
    changes: list[_Change] = field(default_factory=list)
    records: list[_Record] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # keys


@dataclass
class _Evidence:
    """All that is known of one key."""

    sightings: list[Sighting] = field(default_factory=list)
    changes: list[sa.Row[Any]] = field(default_factory=list)  # as they are stored, in order
    found: sa.Row[Any] | None = None  # by the run that is being published
    texts: dict[int | None, str | None] = field(default_factory=lambda: {None: None})  # the JSON of each value


def restate(connection: sa.Connection, run: sa.Row[Any], keys: Sequence[str], *, found: bool) -> int:
    """Rewrite the history of these keys, once the run's sightings are written. Gives the growth of `records`.

    With `found`, some of the keys may be in the table `incoming`.
    """
    if not keys:
        return 0
    connection.execute(sa.text(_SET_UP))
    restater = _Restater(connection, run, found=found)
    keys = sorted(keys)
    for start in range(0, len(keys), _BATCH):
        restater.restate(keys[start : start + _BATCH])
    connection.execute(sa.text(_CHANGES), {"model": run.model})
    return restater.growth


class _Restater:
    """Restates keys a batch at a time, against the model's published runs."""

    def __init__(self, connection: sa.Connection, run: sa.Row[Any], *, found: bool) -> None:
        self._connection = connection
        self._run = run
        self._found = found
        query = sa.select(*runs.c["as_of", "id", "own_inputs", "drops_inputs", "unsteady"])
        rows = connection.execute(query.where(runs.c.model == run.model, runs.c.published_at.is_not(None))).all()
        self._run_at = {row.as_of: row.id for row in rows}
        self._moment = next(row.as_of for row in rows if row.id == run.id)  # in UTC, unlike `run.as_of`
        self._own = {row.as_of for row in rows if row.own_inputs}
        self._dropping = {row.as_of for row in rows if row.drops_inputs}
        self._unsteady = {row.as_of for row in rows if row.unsteady}
        self._calendars: dict[str, Calendar] = {}
        self.growth = 0  # the records that it has added, less those that it has removed

    def restate(self, keys: list[str]) -> None:
        evidence = self._read_evidence(keys)
        edits = _Edits()
        for key in keys:
            self._restate_key(key, evidence[key], edits)
        self._write(edits)

    def _execute(self, statement: str, **values: Any) -> Any:
        return self._connection.execute(sa.text(statement), {"model": self._run.model, **values})

    def _read_evidence(self, keys: list[str]) -> Mapping[str, _Evidence]:
        evidence: defaultdict[str, _Evidence] = defaultdict(_Evidence)
        sightings = self._execute(_SIGHTINGS, keys=keys).all()
        self._load_calendars({row.input for row in sightings})
        for key, input_name, since, until in sightings:
            evidence[key].sightings.append(Sighting(self._calendars[input_name], since, until or NEVER))
        for row in self._execute(_VALUES, keys=keys, found=self._found):
            of_key = evidence[row.key]
            of_key.texts[row.value] = row.text
            if row.id is None:
                of_key.found = row
            else:
                of_key.changes.append(row)
        return evidence

    def _load_calendars(self, inputs: set[str]) -> None:
        """Have the calendars of these inputs and no others, as a model may have a million."""
        self._calendars = {name: calendar for name, calendar in self._calendars.items() if name in inputs}
        for row in self._execute(_CALENDARS, inputs=list(inputs - self._calendars.keys())):
            drops = self._drops(row.runs)
            self._calendars[row.input] = Calendar(
                runs=row.runs,
                drops=drops,
                releases=sorted(drops + (row.complete or [])),
                unsteady=sorted(row.unsteady or []),
            )

    def _drops(self, moments: list[datetime]) -> list[datetime]:
        """When the model let go of an input that ran at these moments."""
        # An input that was only ever given to a run has never been in the model, so it cannot leave it.
        joined = next((moment for moment in moments if moment in self._own), NEVER)
        ran = set(moments)
        since_joining = sorted(moment for moment in ran | self._dropping if moment >= joined)
        # Its records may have passed to an unsteady input, as when a row is edited, so that takes a second run too.
        return [
            moment
            for previous, moment in pairwise(since_joining)
            if moment not in ran and (moment not in self._unsteady or previous not in ran)
        ]

    def _restate_key(self, key: str, evidence: _Evidence, edits: _Edits) -> None:
        old = [Step(row.as_of, row.value) for row in evidence.changes]
        found_value = evidence.found.value if evidence.found else None
        new = timeline(evidence.sightings, dict(old), self._moment, found_value)
        if new != old:
            kept = _steps_to_keep(old, new)
            edits.outdated += [row.id for row in evidence.changes[kept:]]
            edits.changes += [self._change(key, evidence, new, index) for index in range(kept, len(new))]
        if record := self._current_record(key, evidence, new):
            edits.records.append(record)
        else:
            edits.gone.append(key)

    def _change(self, key: str, evidence: _Evidence, steps: list[Step], index: int) -> _Change:
        step = steps[index]
        before = None
        if index > 0:
            before = evidence.texts[steps[index - 1].value]
        is_news = step.moment == self._moment and index == len(steps) - 1
        return _Change(
            key=key,
            run=self._run_at[step.moment],
            as_of=step.moment,
            before=before,
            after=evidence.texts[step.value],
            restated_by=None if is_news else self._run.id,
        )

    def _current_record(self, key: str, evidence: _Evidence, steps: list[Step]) -> _Record | None:
        if not steps:
            return None
        data = evidence.texts[steps[-1].value]
        if data is None:
            return None
        last_seen = max(sighting.last for sighting in evidence.sightings)
        place = None
        if evidence.found and last_seen == self._moment:
            place = evidence.found.place
        return _Record(key=key, data=data, first_seen=steps[0].moment, last_seen=last_seen, place=place)

    def _write(self, edits: _Edits) -> None:
        self._execute("DELETE FROM pagemodel.changes WHERE id = ANY(CAST(:ids AS bigint[]))", ids=edits.outdated)
        self.growth -= self._execute(_DELETE_RECORDS, keys=edits.gone).rowcount
        copy_rows(self._connection, "restated", _Change._fields, edits.changes)
        if edits.records:
            columns = {name: [getattr(record, name) for record in edits.records] for name in _Record._fields}
            self.growth += sum(row.is_new for row in self._execute(_RECORDS, **columns))


def _steps_to_keep(old: list[Step], new: list[Step]) -> int:
    """How many steps the timelines share from the start.

    The last new one never counts: it is written again, so that a consumer ends with the current value.
    """
    kept = 0
    for old_step, new_step in zip(old, new[:-1], strict=False):
        if old_step != new_step:
            break
        kept += 1
    return kept
