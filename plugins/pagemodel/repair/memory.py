"""What saved runs remember of a model, laid against the model as it is now."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import Sample
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.repair._pages import Pages
from pagemodel.repair.slots import Path, Slot, slots_of
from pagemodel.store.ledger.runs import find_run, plan_of, whole_text_of
from pagemodel.store.ledger.samples import read_samples
from pagemodel.store.ledger.staged_records import run_records
from pagemodel.store.tables import records, runs, samples

_MOST_RECORDS = 2000


class Remembered(NamedTuple):
    """A locator of a good run, with the pages on which it worked."""

    slot: Slot  # as the good run's model had it
    pages: Pages


@dataclass
class Memory:
    """What the saved runs of a model tell a repair."""

    good_run: str
    last_run: str
    saved: list[Sample]  # the last run's pages, if it ran this very model and is not the good run
    records: list[dict[str, Any]]  # the first of the good run
    slots: dict[Path, Remembered] = field(default_factory=dict)

    @property
    def urls(self) -> set[str]:
        return {sample.url for remembered in self.slots.values() for sample in remembered.pages.samples}


def last_run(connection: sa.Connection, name: str) -> sa.Row[Any]:
    query = sa.select(runs).where(runs.c.model == name, runs.c.status != "running")
    if (run := connection.execute(query.order_by(runs.c.started_at.desc()).limit(1)).first()) is None:
        raise UsageError(f"the model {name} has no saved run; `pagemodel runs` lists the models that have")
    return run


def recall(connection: sa.Connection, model: Model, good: str | None = None) -> Memory:
    last = last_run(connection, model.name)
    good_runs = _good_runs(connection, model.name, last, good)
    newest = good_runs[0]
    memory = Memory(good_run=newest.id, last_run=last.id, saved=[], records=_records(connection, newest))
    if whole_text_of(last) == model.whole_text and last.id != newest.id:
        memory.saved = read_samples(connection, last.id)
    for run in good_runs:
        pages = Pages(read_samples(connection, run.id))
        sampled = {sample.step for sample in pages.samples}
        for now, then in _counterparts(model, plan_of(run).model):
            if then.node in sampled:
                memory.slots.setdefault(now.path, Remembered(then, pages))
    if not memory.slots:
        raise UsageError(f"{model.file} has no locator in common with the run {memory.good_run}; is it the right file?")
    return memory


def _good_runs(connection: sa.Connection, name: str, last: sa.Row[Any], chosen: str | None) -> list[sa.Row[Any]]:
    """The newest first. Older ones fill in the steps that it did not reach."""
    query = sa.select(runs).where(runs.c.model == name, sa.exists().where(samples.c.run == runs.c.id))
    good = list(connection.execute(query.where(runs.c.status == "success").order_by(runs.c.started_at.desc())))
    if not good:
        raise UsageError(
            f"no good run of {name} has kept its pages, so there is nothing to compare with. "
            "Correct the selectors by hand; the next good saved run is remembered."
        )
    if chosen is None:
        # A run can pass every check and still have read the wrong thing, so the last is what is examined.
        return [run for run in good if run.id != last.id] or good
    ids = [run.id for run in good]
    if (wanted := find_run(connection, chosen).id) not in ids:
        raise UsageError(f"the run {wanted} is no good run of {name} with pages; use one of: {', '.join(ids)}")
    return good[ids.index(wanted) :]


def _records(connection: sa.Connection, run: sa.Row[Any]) -> list[dict[str, Any]]:
    if not run.pruned_at:
        return list(islice(run_records(connection.engine, plan_of(run)), _MOST_RECORDS))
    current = sa.select(records.c.data).where(records.c.model == run.model).order_by(records.c.place)
    return list(connection.scalars(current.limit(_MOST_RECORDS)))


def _counterparts(now: Model, then: Model) -> list[tuple[Slot, Slot]]:
    """The same locators in two versions of a model, between which steps and fields may have come and gone."""
    ours = _in_order(now)
    theirs = _in_order(then)
    # Equal selectors first, so that a `click` added before another is not taken for it.
    pairs = _aligned(ours, theirs, lambda slot: (_purpose(slot), slot.selector))
    ours = [slot for slot in ours if slot not in pairs]
    theirs = [slot for slot in theirs if slot not in pairs.values()]
    return [*pairs.items(), *_aligned(ours, theirs, _purpose).items()]


def _in_order(model: Model) -> list[Slot]:
    """Its slots, with those of one step by name, since the order of fields means nothing."""
    by_step = groupby(slots_of(model), lambda slot: slot.node)
    return [slot for _, slots in by_step for slot in sorted(slots, key=lambda slot: slot.name)]


def _purpose(slot: Slot) -> Hashable:
    return slot.step.command, slot.name, slot.role


def _aligned(ours: list[Slot], theirs: list[Slot], key: Callable[[Slot], Hashable]) -> dict[Slot, Slot]:
    matcher = SequenceMatcher(None, list(map(key, ours)), list(map(key, theirs)), autojunk=False)
    blocks = matcher.get_matching_blocks()
    return {ours[block.a + n]: theirs[block.b + n] for block in blocks for n in range(block.size)}
