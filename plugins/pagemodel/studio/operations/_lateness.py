"""When a run was due that has not begun, and when one has been going on for too long."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from croniter import CroniterError, croniter

from pagemodel.model import Model
from pagemodel.studio.host import Scheduled

GRACE = timedelta(minutes=30)  # for a busy scheduler, or a restart
_FEWEST_USUAL_RUNS = 3
_TIMES_THE_USUAL = 3


def missed_start(model: Model, dag: Scheduled, last_start: datetime | None, now: datetime) -> datetime | None:
    """When the run was due that Airflow owes the model, if that is longer ago than the grace."""
    due = dag.asked_at
    # Only if Airflow owes one by its own account: a schedule that is new, or starts later, has missed nothing.
    if dag.next_run and dag.next_run <= now:
        # Each parse moves `next_run` on to the latest time that was missed, so it alone may never look old.
        following = last_start and _following(model, last_start)
        due = min(dag.next_run, following or dag.next_run)
    if due and now - due > GRACE:
        return due
    return None


def is_overlong(elapsed: timedelta, usual: Sequence[timedelta]) -> bool:
    """A crawl that is always slower than its schedule is not late: Airflow just runs it less often."""
    if len(usual) < _FEWEST_USUAL_RUNS:
        return False
    usual_seconds = median(length.total_seconds() for length in usual)
    return elapsed > timedelta(seconds=_TIMES_THE_USUAL * usual_seconds) + GRACE


def _following(model: Model, moment: datetime) -> datetime | None:
    """The schedule's first time after that moment."""
    match model.schedule:
        case float(seconds):
            return moment + timedelta(seconds=seconds)
        case "@continuous":
            return moment
        case str(cron):
            try:
                following: datetime = croniter(cron, moment.astimezone(ZoneInfo(model.timezone))).get_next(datetime)
            except CroniterError:  # a preset that only Airflow knows, whose times are far apart
                return None
            return following
    return None
