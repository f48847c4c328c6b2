"""The records of the page that a walk has ended on."""

from dataclasses import dataclass, field

from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import Failure, Note, Outcome, Record
from pagemodel.model import steps
from pagemodel.studio.editor._walker import Stop, Walk, Walker


@dataclass
class Harvest:
    """What some steps have given."""

    records: list[Record] = field(default_factory=list)
    failures: dict[tuple[int, ...], Failure] = field(default_factory=dict)  # by the order of their branch
    notes: list[Note] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.records += [record for record in outcome.records if record.data]
        self.records.sort(key=lambda record: (record.order, record.number))
        self.failures |= {entry.branch.order: entry.failure for entry in outcome.children if entry.failure}
        self.notes += outcome.notes


def with_one_yield(sequence: list[steps.Step]) -> list[steps.Step]:
    """A preview shows each record as it is at the place shown, and none that was emitted on the way."""
    last: steps.Step = steps.Yield()
    if sequence and sequence[-1].emits:
        last = sequence[-1]
    return [*(step for step in sequence if not step.emits), last]


def without_waiting(step: steps.Step) -> steps.Step:
    """For a step whose page has had its time."""
    return step.model_copy(update={"timeout": 0.001})


async def read_page(walker: Walker, walk: Walk) -> Harvest:
    """Of every item on the page. A field that the previewed item lacks is still read on the others."""
    start, reading = walk.last_reading()
    if walk.next_leg and walk.failed_field:
        reading.append(without_waiting(walk.next_leg.step))
    return await read_from(walker, start, reading, until=walk.last)


async def read_from(walker: Walker, start: Stop, reading: list[steps.Step], *, until: Stop) -> Harvest:
    """Runs steps that only read. The snapshot is that of `until`, which may have gathered rows since the start."""
    cursor = walker.cursor_at(start)
    cursor.view = until.view
    cursor.page = start.list_page()
    cursor.branch.node = walker.stage.context.program.add(*with_one_yield(reading)).id
    harvest = Harvest()
    try:
        await walker.stage.advance(cursor)
    except BranchFailed as failed:
        harvest.failures[start.branch.order] = failed.failure
    else:
        harvest.add(cursor.outcome)
    return harvest
