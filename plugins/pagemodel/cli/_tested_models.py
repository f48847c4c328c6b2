"""What `pagemodel test` shows: a line for each model, what is wrong with it, and the counts."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from pagemodel.api import local
from pagemodel.api.fixtures.affected import affected_models
from pagemodel.api.fixtures.junit import Case, write_junit
from pagemodel.api.fixtures.recording import Recordings, Wishes
from pagemodel.api.fixtures.results import Result, Status
from pagemodel.cli._report import printable, show_warnings
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model

Test = Callable[[Model], Result]


def record_models(paths: Sequence[Path], wishes: Wishes, junit: Path | None) -> int:
    """Gives the exit status. The models share one driver."""
    with ExitStack() as stack:
        recordings = Recordings(wishes, local.surroundings(stack).webdriver)
        return run_tests(paths, recordings.record, junit)


def run_tests(paths: Sequence[Path], test: Test, junit: Path | None) -> int:
    """Gives the exit status. A model that is bad does not keep the others from being tested."""
    files = affected_models(paths)
    show_warnings()
    cases = []
    for file in files:
        started = time.monotonic()
        result = _result_of(test, file)
        cases.append(Case(file, result, seconds=time.monotonic() - started))
        _show(file, result)
    counts = Counter(case.result.status for case in cases)
    totals = [f"{counts[status]:,} {status}" for status in Status if counts[status]]
    print(", ".join(totals) or "these files are no models, and no model uses them")
    if junit:
        write_junit(cases, junit)
    return max((status.exit_status for status in counts), default=0)


def _result_of(test: Test, file: Path) -> Result:
    try:
        return test(load_model(file))
    except UsageError as error:
        return Result(Status.INVALID, "it cannot be run", str(error).splitlines())


def _show(file: Path, result: Result) -> None:
    status = result.status.upper() if result.status.exit_status else result.status
    lines = [f"{status:8} {file}: {result.summary}", *(f"  {line}" for line in result.details)]
    print(printable("\n".join(lines)), flush=True)
