"""Finds where a model's green runs have begun to differ from those before them.

Drift is a step: every run since some run lies well outside all that the runs before it did. A model whose figures swing
therefore needs a wider step, and one that has been as low before, say each Sunday, shows none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median, median_high
from typing import NamedTuple

from pagemodel.store.judging.causes import gist

_FEWEST_USUAL_RUNS = 5
_NEW_NORMAL_AFTER = timedelta(days=4)  # so that Friday's step still shows on Monday
_FEWEST_RECORDS = 10  # that a step has to be about
_FALL = 0.2  # of the usual count, or of all the records for a field's fill
_RISE = 0.5  # sites grow, so this is wider
_SWINGS = 3  # times the usual distance from the median


@dataclass(frozen=True, kw_only=True)
class Figures:
    """What one green run of the model's own inputs came to."""

    run: str
    started_at: datetime
    records: int
    fill: dict[str, float]
    warnings: list[str]

    @cached_property
    def warnings_by_gist(self) -> dict[str, str]:
        """The same warning may name another page or number in each run."""
        return {gist(warning, ""): warning for warning in self.warnings}


class Drift(NamedTuple):
    """A difference in words, and the first run that had it."""

    words: str
    first: Figures
    quote: str | None = None  # of a warning, which may hold what the run read


class _Step(NamedTuple):
    """Runs on the two sides of a possible step, the newest first."""

    lately: Sequence[Figures]
    usual: Sequence[Figures]


def find_drifts(newest_first: Sequence[Figures], *, counts_vary: bool) -> list[Drift]:
    """Where `counts_vary` by nature, as those of news do, only finding nothing at all is a drift of the count."""
    steps = list(_possible_steps(newest_first))
    count = _of_nothing if counts_vary else _of_count
    found = (next(filter(None, map(judge, steps)), None) for judge in (count, _of_fill, _of_warnings))
    return [drift for drift in found if drift]


def _possible_steps(runs: Sequence[Figures]) -> Iterator[_Step]:
    for length in range(1, len(runs) - _FEWEST_USUAL_RUNS + 1):
        # A warning takes two runs, however far apart they are.
        if length > 2 and runs[0].started_at - runs[length - 1].started_at > _NEW_NORMAL_AFTER:
            return
        yield _Step(runs[:length], runs[length:])


def _swing(values: Sequence[float]) -> float:
    middle = median(values)
    return _SWINGS * median(abs(value - middle) for value in values)


def _of_count(step: _Step) -> Drift | None:
    usual = [run.records for run in step.usual]
    lately = [run.records for run in step.lately]
    typical = median_high(usual)
    least_step = max(_FEWEST_RECORDS, _swing(usual))
    has_fallen = min(usual) - max(lately) >= max(least_step, _FALL * typical)
    has_risen = min(lately) - max(usual) >= max(least_step, _RISE * typical)
    if has_fallen or has_risen:
        return Drift(f"Its count of records is {lately[0]:,}, where about {typical:,} is usual.", step.lately[-1])
    return None


def _of_nothing(step: _Step) -> Drift | None:
    usual = [run.records for run in step.usual]
    if any(run.records for run in step.lately) or min(usual) < _FEWEST_RECORDS:
        return None
    return Drift(f"It finds no records, where about {median_high(usual):,} is usual.", step.lately[-1])


def _of_fill(step: _Step) -> Drift | None:
    fewest = min(run.records for run in step.lately)
    sentences = []
    for field in step.usual[0].fill:
        usual = [run.fill.get(field, 0) for run in step.usual]
        lately = [run.fill.get(field, 0) for run in step.lately]
        fall = min(usual) - max(lately)
        if fall <= 0:
            continue
        is_wide = fall >= max(min(_FALL, min(usual) / 2), _swing(usual))
        was_always_there = min(usual) == 1 and max(lately) == 0 and fewest > 0
        if was_always_there or (is_wide and fall * fewest >= _FEWEST_RECORDS):
            sentences.append(f"`{field}` is filled in {lately[0]:.0%} of records, where {median(usual):.0%} is usual.")
    if not sentences:
        return None
    if len(sentences) > 2:
        sentences[1:] = [f"{len(sentences) - 1} more fields are emptier than usual."]
    return Drift(" ".join(sentences), step.lately[-1])


def _of_warnings(step: _Step) -> Drift | None:
    """A warning of one run alone is often of a passing trouble."""
    if len(step.lately) < 2:
        return None
    for kind, warning in step.lately[0].warnings_by_gist.items():
        has_stayed = all(kind in run.warnings_by_gist for run in step.lately)
        if has_stayed and not any(kind in run.warnings_by_gist for run in step.usual):
            return Drift("It has a warning that it did not have before.", step.lately[-1], warning)
    return None
