"""Writes records to a file, in the format that its suffix names."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pagemodel.errors import UsageError
from pagemodel.formats.outputs import Record, format_of

__all__ = ["check_output", "write_records"]


class _CountedRecords:
    """Records that are counted as a writer takes them."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = records
        self.count = 0

    def __iter__(self) -> Iterator[Record]:
        for record in self._records:
            self.count += 1
            yield record


def check_output(path: Path) -> None:
    """Raises `UsageError` if records could not be written to `path`, so that no crawl is made in vain."""
    output = format_of(path)
    if output.check:
        output.check(path)
    target = _target(path)
    _scratch_folder(target).cleanup()
    try:
        taken = target.exists() and not (target.is_file() and os.access(target, os.W_OK))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; choose another name") from None
    if taken:
        raise UsageError(f"{path} exists and is not a file that can be written; choose another name")


def write_records(
    records: Iterable[Record], path: Path, *, columns: Sequence[str] = (), like: Record | None = None
) -> int:
    """Writes the records in one pass and returns their number. After any error, `path` is as it was.

    In a table, `columns` come first, and every other field follows in the order in which it first appears.
    Where columns have types, they are at least as wide as those of the record `like`, which is not written.
    """
    check_output(path)
    target = _target(path)
    output = format_of(path)
    counted = _CountedRecords(records)
    with _scratch_folder(target) as folder:
        draft = Path(folder, f"draft{path.suffix.lower()}")
        try:
            if like and output.write_like:
                output.write_like(iter(counted), draft, columns, like)
            else:
                output.write(iter(counted), draft, columns)
        except UsageError as error:
            raise UsageError(f"{path} was not written: {error}") from error
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    return counted.count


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
