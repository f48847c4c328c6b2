"""Puts a delivery's file into a folder at an fsspec URL, whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.formats.outputs import format_of
from pagemodel.formats.writers import write_records
from pagemodel.model.deliver import Content
from pagemodel.storage import file_system
from pagemodel.store.delivery.destinations import Destination
from pagemodel.store.delivery.outbox import Delivery
from pagemodel.store.history.published import Record

_CHANGE_COLUMNS = ("change", "key", "before", "after", "run")
# An object appears once its upload is complete. These stores have no folders, and no atomic way to rename.
_OBJECT_STORES = ("s3", "s3a", "gs", "gcs")


def check_folder(destination: Destination, model: str, path: str) -> None:
    """Raises `UsageError` if no file could be written there, without asking the store."""
    import fsspec

    if not re.fullmatch(r"\w[\w .-]*", model):
        raise UsageError(f"`{model}` cannot name a folder; give the model's file a name of letters, digits, _ and -")
    output = format_of(Path(path))
    if output.check:
        output.check(Path(path))
    try:
        fsspec.get_filesystem_class(destination.scheme)
    except (ImportError, ValueError) as error:  # fsspec says which package to install
        raise UsageError(str(error)) from None


def send_file(destination: Destination, delivery: Delivery, rows: Iterable[Record], fields: list[str]) -> None:
    """Each model has its own folder at the destination, so that none can write over another's files."""
    assert delivery.file is not None
    check_folder(destination, delivery.queue.model, delivery.file)
    system, root = file_system(destination.url, skip_instance_cache=True, **destination.options)
    target = f"{root.rstrip('/')}/{delivery.queue.model}/{delivery.file}"
    with tempfile.TemporaryDirectory(prefix="pagemodel-") as scratch:
        draft = Path(scratch, Path(delivery.file).name)
        if delivery.queue.content is Content.CHANGES:
            write_records((_change(row, fields) for row in rows), draft, columns=_CHANGE_COLUMNS)
        else:
            write_records(rows, draft, columns=fields)
        if destination.scheme in _OBJECT_STORES:
            system.put_file(str(draft), target)
        else:
            _copy_and_rename(system, draft, target)


def _change(row: Record, fields: list[str]) -> Record:
    """As an export gives it, with its run."""
    change = {name: row[name] for name in _CHANGE_COLUMNS}
    for side in ("before", "after"):
        if record := change[side]:
            change[side] = {name: record[name] for name in fields if name in record} | record
    if row["upgrade"]:
        change["upgrade"] = True
    return change


def _copy_and_rename(system: Any, draft: Path, target: str) -> None:
    folder, _, name = target.rpartition("/")
    partial = f"{folder}/.{name}.part"  # the same on every try, so that the one that succeeds leaves none behind
    system.makedirs(folder, exist_ok=True)
    with draft.open("rb") as source, system.open(partial, "wb") as copy:
        shutil.copyfileobj(source, copy)
        if getattr(system, "local_file", False):
            copy.flush()
            os.fsync(copy.fileno())
    system.mv(partial, target)
