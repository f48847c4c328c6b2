"""What the local Airflow makes of the models folder."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pagemodel.model.shared_files import SHARED
from pagemodel.stack._api import AirflowApi

_POLL_SECONDS = 0.5
# Airflow misses a change made during a parse, so each is announced again after that many polls.
_REMINDER_POLLS = 8
_LONGEST_PARSE = timedelta(seconds=10)


def model_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix in (".yaml", ".yml", ".json"))


def are_parsed(api: AirflowApi, folder: Path, *, since: datetime) -> bool:
    """Whether every model has become a DAG or an import error since then."""
    dag_ids = {file: f"pagemodel.{file.stem}" for file in model_files(folder)}
    parsed = api.parsed(set(dag_ids.values()), since=since)
    missing = [file for file, dag_id in dag_ids.items() if dag_id not in parsed]
    for error in api.import_errors():
        raised = datetime.fromisoformat(error["timestamp"])
        if raised < since:
            continue
        if datetime.now(UTC) - raised > _LONGEST_PARSE:
            return True  # the error is not about one model, and waiting brings no more DAGs
        missing = [file for file in missing if file.name not in error["stack_trace"]]
    return not missing


@contextmanager
def watching(folder: Path, on_change: Callable[[], object]) -> Iterator[None]:
    """Call `on_change`, from another thread, when a model or a shared file is added, edited or deleted."""
    is_over = threading.Event()

    def watch(known: object) -> None:
        quiet_polls = _REMINDER_POLLS
        while not is_over.wait(_POLL_SECONDS):
            current = _versions(folder)
            quiet_polls += 1
            if current != known:
                known = current
                quiet_polls = 0
            if quiet_polls in (0, _REMINDER_POLLS):
                on_change()

    watcher = threading.Thread(target=watch, args=[_versions(folder)], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def _versions(folder: Path) -> dict[Path, tuple[int, int]]:
    versions = {}
    for file in (*model_files(folder), *(folder / SHARED).rglob("[!.]*")):
        with suppress(OSError):  # an editor may be replacing it
            status = file.stat()
            versions[file] = status.st_mtime_ns, status.st_size
    return versions
