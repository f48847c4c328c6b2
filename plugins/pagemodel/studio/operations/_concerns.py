"""Why a model needs somebody, and what they should do next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from pydantic import BaseModel, Field

from pagemodel.model import Model
from pagemodel.store.kinds import RunStatus
from pagemodel.studio.host import Scheduled
from pagemodel.studio.operations._drift import Figures, find_drifts
from pagemodel.studio.operations._lateness import GRACE, is_overlong, missed_start
from pagemodel.studio.operations._summaries import Unbegun

Row = sa.Row[*tuple[Any, ...]]


class Trouble(StrEnum):
    """The kinds of concern, the gravest first."""

    BROKEN = "broken"
    FAILED = "failed"
    HELD = "held"
    UNDELIVERED = "undelivered"
    LATE = "late"
    DRIFTING = "drifting"


class Action(BaseModel):
    """The next thing to do about a concern."""

    label: str
    page: str = Field(description="Its path under the studio, or else in Airflow")
    in_airflow: bool = False


class Concern(BaseModel):
    """One reason for which a model needs somebody."""

    kind: Trouble
    reason: str
    detail: str | None = Field(None, description="The run's or the file's own words")
    since: datetime | None = None
    action: Action | None = Field(None, description="Null if the user lacks the right to it")


def broken(name: str, problem: str, *, may_edit: bool) -> Concern:
    concern = Concern(kind=Trouble.BROKEN, reason="It cannot run until its model is mended.", detail=problem)
    if may_edit:
        concern.action = Action(label="Mend it", page=f"/editor?model={quote(name)}")
    return concern


def unparsed(saved_at: datetime, now: datetime) -> Iterator[Concern]:
    if now - saved_at > GRACE:
        reason = "Airflow has not picked it up. Ask its administrator whether the DAG processor is running."
        yield Concern(kind=Trouble.LATE, reason=reason, since=saved_at)


@dataclass(frozen=True, kw_only=True)
class Checkup:
    """All that is known of a model with a DAG. A paused one is not expected to run, or to run well."""

    model: Model
    dag: Scheduled
    dag_page: str
    runs: Sequence[Row]  # the recent ones, the newest first
    unbegun: Unbegun | None
    busy_since: datetime | None  # when its latest DAG run was queued, started or cleared, unless that has ended
    owed: Row | None  # its oldest delivery that has failed
    may_inspect: bool
    now: datetime

    def concerns(self) -> list[Concern]:
        """The gravest first."""
        if self.dag.paused:
            return [*self._waiting_for_acceptance(), *self._undelivered()]
        return [*self._bad_ending(), *self._undelivered(), *self._late(), *self._drifting()]

    def _to_run(self, label: str, run: str, screen: str = "") -> Action | None:
        if not self.may_inspect:
            return None
        return Action(label=label, page=f"/runs/{quote(run)}{screen}")

    def _bad_ending(self) -> Iterator[Concern]:
        if self.unbegun and self.unbegun.state == "failed":
            page = f"/dags/{quote(self.unbegun.dag_id)}/runs/{quote(self.unbegun.dag_run_id, safe='')}"
            reason = "Its last run failed before it began to crawl."
            action = Action(label="See why", page=page)
            yield Concern(kind=Trouble.FAILED, reason=reason, since=self.unbegun.since, action=action)
        elif bad_runs := self._bad_runs():
            yield self._of_bad_run(bad_runs[0], since=bad_runs[-1].started_at)

    def _waiting_for_acceptance(self) -> Iterator[Concern]:
        """Even behind a failed run, which the pause itself may have made."""
        if held := [run for run in self._bad_runs() if run.status == RunStatus.HELD and not run.pruned_at]:
            yield self._of_bad_run(held[0], since=held[-1].started_at)

    def _bad_runs(self) -> list[Row]:
        """Those since the last good one. A trial with a limit or given inputs makes good only other trials."""
        ended = [run for run in self.runs if run.status != RunStatus.RUNNING]
        for comparable in (ended, [run for run in ended if run.whole]):
            if bad_runs := list(takewhile(lambda run: run.status != RunStatus.SUCCESS, comparable)):
                return bad_runs
        return []

    def _of_bad_run(self, run: Row, since: datetime) -> Concern:
        kind = Trouble(run.status)
        if run.failed and kind is Trouble.FAILED:
            return self._of_failures(run, since)
        action = self._to_run("Open the run", run.id)
        if kind is Trouble.FAILED:
            reason = "Its last run did not get through."
        elif run.records and run.pruned_at:
            reason = "Its records looked wrong, and are now too old to accept. Run it again."
        elif run.records:
            reason = "Its records look wrong, so they wait for you to accept them."
            action = self._to_run("Review the run", run.id)
        else:
            reason = "It found no records, so nothing was stored. The site may have changed."
        return Concern(kind=kind, reason=reason, detail=run.message, since=since, action=action)

    def _of_failures(self, run: Row, since: datetime) -> Concern:
        pages = "1 page or item" if run.failed == 1 else f"{run.failed:,} pages or items"
        reason = f"{pages} could not be read, so its records are incomplete."
        concern = Concern(kind=Trouble.FAILED, reason=reason, since=since, action=self._to_run("Open the run", run.id))
        if run.cause and self.may_inspect:
            concern.detail = run.cause if run.failed == 1 else f"One of them: {run.cause}"
            concern.action = self._to_run("See what failed", run.id, "/failures")
        return concern

    def _undelivered(self) -> Iterator[Concern]:
        if owed := self.owed:
            reason = f"Its records have not reached the {owed.kind} {owed.destination}. That is tried again."
            action = self._to_run("See why", owed.run)
            yield Concern(kind=Trouble.UNDELIVERED, reason=reason, since=owed.published_at, action=action)

    def _late(self) -> Iterator[Concern]:
        in_airflow = Action(label="Look in Airflow", page=self.dag_page, in_airflow=True)
        if self.busy_since is None:
            if due := missed_start(self.model, self.dag, self._last_start(), self.now):
                reason = "A run is due, and Airflow has not started it. Its scheduler may be down."
                yield Concern(kind=Trouble.LATE, reason=reason, since=due, action=in_airflow)
        elif self.unbegun:
            if self.now - self.busy_since > GRACE and not self._running():
                reason = "A run is waiting to begin. Airflow may have no free worker."
                yield Concern(kind=Trouble.LATE, reason=reason, since=self.busy_since, action=in_airflow)
        elif is_overlong(self.now - self.busy_since, self._usual_lengths()):
            reason = "A run is taking over three times as long as usual."
            action = self._to_run("Open the run", self.runs[0].id)
            yield Concern(kind=Trouble.LATE, reason=reason, since=self.busy_since, action=action)

    def _running(self) -> bool:
        return any(run.status == RunStatus.RUNNING and run.dag_run_id for run in self.runs)

    def _last_start(self) -> datetime | None:
        if self.unbegun:
            return self.unbegun.since
        return self.runs[0].started_at if self.runs else None

    def _good_runs(self) -> list[Row]:
        return [run for run in self.runs if run.status == RunStatus.SUCCESS and run.whole]

    def _usual_lengths(self) -> list[timedelta]:
        """From start to end, with the waits for a free worker."""
        return [run.finished_at - run.started_at for run in self._good_runs() if not run.accepted_at]

    def _drifting(self) -> Iterator[Concern]:
        if self._bad_runs():
            return
        for drift in find_drifts(self._comparable_figures(), counts_vary=not self.model.removes_missing):
            yield Concern(
                kind=Trouble.DRIFTING,
                reason=drift.words,
                detail=drift.quote if self.may_inspect else None,
                since=drift.first.started_at,
                action=self._to_run("See the run where it began", drift.first.run),
            )

    def _comparable_figures(self) -> list[Figures]:
        """Of the good runs since the model was edited or a run was accepted, for either says what is normal now."""
        good_runs = self._good_runs()
        figures = []
        for run in takewhile(lambda run: run.edition == good_runs[0].edition, good_runs):
            figures.append(
                Figures(
                    run=run.id,
                    started_at=run.started_at,
                    records=run.records,
                    fill=run.fill or {},
                    warnings=run.warnings or [],
                )
            )
            if run.accepted_at:
                break
        return figures
