"""Runs a draft's steps on the first pages of its list, with the crawl's own commands and its evidence of an end."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.choices import PageOfList
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import Entry, NoteKind, Outcome
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model import parse_model
from pagemodel.model import steps as shapes
from pagemodel.page.document import Document
from pagemodel.page.errors import SecondLook
from pagemodel.page.interface import View
from pagemodel.suggest.findings import Activity, Progress, Step

Tell = Callable[[Progress], Awaitable[None]]
Record = dict[str, Any]

_FEWEST_PAGES = 3
_MOST_PAGES = 6
_ENOUGH_RECORDS = 100
_SECONDS_OF_ONE = 120
_SECONDS_OF_ALL = 240
_ENOUGH_SECONDS = 20  # of a trial that has seen two pages
_WAIT_FOR_A_FIELD = 0.1  # seconds. That an item lacks one is what a trial is to find out


@dataclass
class Trial:
    """What some steps gave."""

    steps: list[Step]
    views: list[View] = field(default_factory=list)  # of each page or batch that had new items
    records: list[list[Record]] = field(default_factory=list)  # of each of those
    item_failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None  # of the list as a whole
    has_ended: bool = False
    is_out_of_time: bool = False

    @property
    def pages(self) -> list[Document]:
        return [view.document for view in self.views]

    @property
    def record_count(self) -> int:
        return sum(map(len, self.records))

    @property
    def has_turned(self) -> bool:
        """Whether a later page or batch had new items."""
        return len(self.views) > 1

    @property
    def is_unrolled(self) -> bool:
        """Whether the list draws only the rows in view, and was scrolled through to its end."""
        return self.has_ended and any(view.stitched for view in self.views)

    @property
    def piles_up(self) -> bool:
        """Whether the second page had the records of the first again, before its own."""
        if not self.has_turned:
            return False
        first, second = self.records[:2]
        return bool(first) and second[: len(first)] == first

    @property
    def has_seen_enough(self) -> bool:
        pages = len(self.views)
        return pages >= _MOST_PAGES or (pages >= _FEWEST_PAGES and self.record_count >= _ENOUGH_RECORDS)


class Trials:
    """Tries steps from one place in a crawl, for a limited time in all."""

    def __init__(self, start: Cursor, tell: Tell) -> None:
        self._runner = start.runner
        self._start = start.branch.copy()
        self._start.node = start.context.program.add(*_runnable([])).id  # a cursor takes its timeout from a step
        self._deadline = time.monotonic() + _SECONDS_OF_ALL
        self.tell = tell

    @property
    def seconds_left(self) -> float:
        """For the next trial."""
        return min(_SECONDS_OF_ONE, self._deadline - time.monotonic())

    async def tab_at_start(self) -> Tab:
        return await self._cursor(self._start).live()

    async def run(self, steps: list[Step]) -> Trial:
        """Raises only what says nothing about the steps, such as the loss of the browser."""
        try:
            return await self._run_once(steps)
        except LoggedOut as error:
            try:
                await self._runner.log_in_again(self._start)
            except BranchFailed:
                raise error from None
        return await self._run_once(steps)

    async def _run_once(self, steps: list[Step]) -> Trial:
        trial = Trial(steps)
        branch = self._start.copy()
        branch.node = self._runner.context.program.add(*_runnable(steps)).id
        try:
            async with asyncio.timeout(self.seconds_left):
                await self._walk(trial, branch)
        except TimeoutError:
            trial.is_out_of_time = True
        except Skipped as skipped:
            trial.failure = f"a page is skipped ({skipped.reason})"
        except BranchFailed as failed:
            if failed.error.is_ours and not isinstance(failed.error, SecondLook):
                raise failed.error from None
            trial.failure = failed.failure.cause
        return trial

    def _cursor(self, branch: Branch) -> Cursor:
        return Cursor(self._runner, branch.copy(), Outcome(Entry(branch)))

    async def _walk(self, trial: Trial, first: Branch) -> None:
        activity = _activity_of(trial.steps[0])
        pending = [first]
        enough_at = time.monotonic() + _ENOUGH_SECONDS
        while pending and not (trial.has_seen_enough or (trial.has_turned and time.monotonic() > enough_at)):
            await self.tell(Progress(activity, len(trial.views), trial.record_count))
            cursor = self._cursor(pending.pop())
            await self._runner.advance(cursor)
            _take_in(trial, cursor)
            pending = [entry.branch for entry in cursor.outcome.children if _is_next_page(entry)]
        trial.has_ended = not pending


def _runnable(steps: list[Step]) -> list[shapes.Step]:
    _, *parsed = parse_model(json.dumps({"steps": [{"goto": "${input}"}, *steps, "yield"]}), "draft.json").steps
    return list(map(_impatient, parsed))


def _impatient(step: shapes.Step) -> shapes.Step:
    if isinstance(step, shapes.Extract):
        return step.model_copy(update={"timeout": _WAIT_FOR_A_FIELD})
    return step


def _activity_of(step: Step) -> Activity:
    if "paginate" not in step:
        return Activity.READING
    if "scroll" in step["paginate"]:
        return Activity.SCROLLING
    return Activity.TURNING


def _take_in(trial: Trial, cursor: Cursor) -> None:
    outcome = cursor.outcome
    # A warning begins with its line, which the draft does not have yet.
    trial.warnings += [note.text.partition(": ")[2] for note in outcome.notes if note.kind is NoteKind.WARNING]
    failures = [entry.failure.cause for entry in outcome.children if entry.failure]
    if cursor.view and (outcome.records or failures):
        trial.views.append(cursor.view)
        trial.records.append([record.data for record in outcome.records])
        trial.item_failures += failures


def _is_next_page(entry: Entry) -> bool:
    return isinstance(entry.branch.choice, PageOfList)
