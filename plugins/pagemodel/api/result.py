"""What a run gives a Python program."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from pagemodel.api.failures import Failure
from pagemodel.api.rows import Records
from pagemodel.store.judging.report import Report

_MOST_QUOTED_FAILURES = 3


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """A run that has ended. A red one has records too, so ask `ok` or call `raise_for_status` before trusting them."""

    run: str  # its id
    status: Literal["success", "failed", "held"]
    message: str  # why it has that status, and what it published
    records: Records
    report: Report  # what became of every branch, and why each list ended
    failures: list[Failure]
    problems: list[str]  # beside the crawl, such as a webhook that was not reached
    published: bool
    added: int
    changed: int
    removed: int
    archive: str | None  # its folder, for a model with `archive: true`

    @property
    def ok(self) -> bool:
        """Whether `pagemodel run` would have ended with status 0."""
        return self.status == "success" and not self.problems

    def raise_for_status(self) -> Self:
        """Raise `RunFailed` unless the run is `ok`. Gives the result, so that calls can be chained."""
        if not self.ok:
            raise RunFailed(self)
        return self

    def to_arrow(self) -> Any:
        """The records as a `pyarrow.Table`."""
        return self.records.to_arrow()

    def to_pandas(self) -> Any:
        """The records as a `pandas.DataFrame`."""
        return self.records.to_pandas()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.records)

    def __repr__(self) -> str:
        return f"<Result of run {self.run}: {self.status}, {len(self.records):,} records>"


class RunFailed(Exception):
    """A run failed, was held by a check, or could not deliver. `result` has its records and all its failures."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        result = self.result
        heading = f"run {result.run} ended as `{result.status}`"
        failures = map(str, result.failures[:_MOST_QUOTED_FAILURES])
        return "\n".join(filter(None, [heading, result.message, *result.problems, *failures]))
