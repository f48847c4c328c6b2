"""Writes records to a file, in the format that its suffix names."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.formats.writers.csv import write_csv
from pagemodel.formats.writers.json import Record, write_json, write_json_lines
from pagemodel.formats.writers.parquet import write_parquet
from pagemodel.formats.writers.xlsx import write_xlsx

__all__ = ["check_output", "write_records"]

# A writer's path is in a folder of its own, which it may use for scratch files.
_WRITERS: dict[str, Callable[[Iterable[Record], Path, Sequence[str]], int]] = {
    ".jsonl": write_json_lines,
    ".json": write_json,
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".parquet": write_parquet,
}


def check_output(path: Path) -> None:
    """Raises `UsageError` if records could not be written to `path`, so that no crawl is made in vain."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise UsageError(f"{path}: the suffix chooses the format; use one of {', '.join(_WRITERS)}")
    if suffix == ".parquet":
        require_extra("parquet", f"{path}: writing Parquet")
    target = _target(path)
    _scratch_folder(target).cleanup()
    try:
        taken = target.exists() and not (target.is_file() and os.access(target, os.W_OK))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; choose another name") from None
    if taken:
        raise UsageError(f"{path} exists and is not a file that can be written; choose another name")


def write_records(records: Iterable[Record], path: Path, *, columns: Sequence[str] = ()) -> int:
    """Writes the records in one pass and returns their number. After any error, `path` is as it was.

    In a table, `columns` come first, and every other field follows in the order in which it first appears.
    """
    check_output(path)
    target = _target(path)
    with _scratch_folder(target) as folder:
        draft = Path(folder, "draft")
        try:
            count = _WRITERS[path.suffix.lower()](records, draft, columns)
        except UsageError as error:
            raise UsageError(f"{path} was not written: {error}") from error
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    return count


def _target(path: Path) -> Path:
    """A link stays a link: the file that it points to is replaced."""
    return Path(os.path.realpath(path))


def _scratch_folder(target: Path) -> tempfile.TemporaryDirectory[str]:
    # Beside the target, since a rename is atomic only within one file system, and /tmp may be held in memory.
    try:
        return tempfile.TemporaryDirectory(prefix=".pagemodel-", dir=target.parent)
    except OSError as error:
        raise UsageError(
            f"cannot write {target.name} in {target.parent}: {error.strerror}; create that folder, or choose another"
        ) from None
