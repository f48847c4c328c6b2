"""Hands each input's watermark from run to run. Only a run that has read all of an input moves it.

`runs.watermarks` holds what the run was `told` at its start. Once it is published it also holds what it has `reached`,
and the `basis` for which that is true.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from enum import IntEnum, auto
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.outcome import NoteKind
from pagemodel.crawl.plan import ARCHIVE, Input, Plan, key_of_input
from pagemodel.crawl.watermarks import Watermark, Watermarks, as_moment, from_json
from pagemodel.model import Model
from pagemodel.model.usage import reads_watermarks, watermark_fields
from pagemodel.store.database import reconnecting
from pagemodel.store.judging.coverage import Coverage, Shortfall
from pagemodel.store.tables import notes, runs, staged

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")

# A run has rows in `run_inputs` once it is published.
_LAST_RUNS = """
    SELECT last.run, array_agg(wanted.input) AS inputs
    FROM unnest(CAST(:inputs AS text[])) wanted (input), LATERAL (
        SELECT run FROM pagemodel.run_inputs earlier JOIN pagemodel.runs ON id = run
        WHERE earlier.model = :model AND earlier.input = wanted.input AND earlier.as_of <= :as_of AND engine <> :archive
        ORDER BY earlier.as_of DESC LIMIT 1
    ) last GROUP BY last.run
"""


class _Kind(IntEnum):
    """What a value is compared as. Where a field has several kinds, the later one wins."""

    TEXT = auto()
    NUMBER = auto()
    TIME = auto()


@reconnecting
def read_watermarks(engine: sa.Engine, plan: Plan, inputs: Sequence[Input], as_of: datetime | None) -> Watermarks:
    """For a run that is about to start: what the last run of each input before it has reached."""
    if not reads_watermarks(plan.model) or plan.engine == ARCHIVE:
        return {}
    asked = {
        "model": plan.model.name,
        "inputs": list(set(map(key_of_input, inputs))),
        "as_of": as_of or plan.started,
        "archive": ARCHIVE,
    }
    basis = _basis(plan.model)
    told: dict[str, Watermark] = {}
    with engine.connect() as connection:
        for last in connection.execute(sa.text(_LAST_RUNS), asked).all():
            column = connection.scalar(sa.select(runs.c.watermarks).where(runs.c.id == last.run))
            if column and column.get("basis") == basis:
                reached = from_json(column["reached"])
                told |= {name: reached[name] for name in last.inputs if name in reached}
    return told


def _basis(model: Model) -> str:
    """A digest of what decides which records an input has. After a change to that, all of them are read again."""
    steps = [(step.command, step.model_dump(exclude_unset=True, serialize_as_any=True)) for step in model.steps]
    return digest(json.dumps(steps, default=str), model.key)


def move_watermarks(connection: sa.Connection, plan: Plan, run: sa.Row[Any], coverage: Coverage) -> list[str]:
    """Note what a run that is being published has reached. Gives remarks for its message."""
    if not reads_watermarks(plan.model) or plan.engine == ARCHIVE:
        return []
    complete = _complete_inputs(connection, plan, coverage)
    since = min(run.as_of, run.started_at).astimezone(UTC).isoformat()
    highest = _highest_values(connection, plan, complete, run.started_at)
    # Where nothing was found, asking from the same point again costs nothing, and the answer may have been a mishap.
    moved = {name: Watermark(since, highest[name]) for name in complete if coverage.records[name]}
    reached = {**plan.watermarks, **moved}
    column = {"told": dict(plan.watermarks), "reached": reached, "basis": _basis(plan.model)}
    connection.execute(runs.update().where(runs.c.id == run.id).values(watermarks=column))
    if behind := len(coverage.records) - len(complete):
        inputs = "1 input" if behind == 1 else f"{behind:,} inputs"
        return [f"the watermark of {inputs} stays where it was, as the run may have missed records"]
    return []


def _complete_inputs(connection: sa.Connection, plan: Plan, coverage: Coverage) -> set[str]:
    if coverage.partial is Shortfall.LIMIT_REACHED:
        return set()
    cut = connection.scalars(sa.select(notes.c.input).where(notes.c.run == plan.run, notes.c.kind == NoteKind.CUT))
    return set(coverage.records).difference(coverage.broken, coverage.hidden, coverage.unsteady, cut)


def _highest_values(
    connection: sa.Connection, plan: Plan, inputs: Collection[str], started: datetime
) -> defaultdict[str, dict[str, Any]]:
    """By input and field, the highest value in this run's records and in what it was told."""
    highest = defaultdict[str, dict[str, Any]](dict)
    highest.update((name, dict(mark.highest)) for name, mark in plan.watermarks.items())
    fields = watermark_fields(plan.model.steps)
    if not fields:
        return highest
    timezone = plan.model.timezone
    rows = sa.select(staged.c.input, staged.c.data).where(staged.c.run == plan.run)
    for name, data in connection.execute(rows.execution_options(yield_per=5000)):
        if name not in inputs:
            continue
        record = json.loads(data)
        for field in fields:
            rank = _rank(record.get(field), timezone)
            # While the run was under way, a record may have changed on a page that it had read already.
            if rank is None or (rank[0] is _Kind.TIME and rank[1] > started):
                continue
            best = _rank(highest[name].get(field), timezone)
            if best is None or rank > best:
                highest[name][field] = record[field]
    return highest


def _rank(value: object, timezone: str) -> tuple[_Kind, Any] | None:
    """What a value sorts by. None for one that has no order."""
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value == "":
        return None
    if moment := as_moment(value, timezone):
        return _Kind.TIME, moment
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return _Kind.NUMBER, Decimal(value)
    return _Kind.TEXT, value
