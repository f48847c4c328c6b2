"""Where a run's WARC records are kept: in the ledger while it runs, then as a file if there is a place for files."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.disk import replacing
from pagemodel.settings import settings
from pagemodel.storage import folder_at, is_local
from pagemodel.store.database import reconnecting
from pagemodel.store.tables import archive_parts, runs


def archives_folder() -> tuple[Any, str]:
    """The fsspec file system of the archives, and their folder in it."""
    given = settings.files_url or str(settings.home)
    return folder_at(f"{given.rstrip('/')}/archives", "PAGEMODEL_FILES_URL")


def _write(connection: sa.Connection, run: str, file: Path) -> int:
    """Join the run's parts into the file, and give the number of the last one, or 0."""
    query = sa.select(archive_parts).where(archive_parts.c.run == run).order_by(archive_parts.c.number)
    last = 0
    with file.open("wb") as stream:
        for part in connection.execute(query.execution_options(yield_per=8)):
            stream.write(part.content)
            last = part.number
    return last


def archive_in_ledger(engine: sa.Engine, run: str) -> bytes:
    """The WARC records of a run that is small enough for memory."""
    query = sa.select(archive_parts.c.content).where(archive_parts.c.run == run).order_by(archive_parts.c.number)
    with engine.connect() as connection:
        return b"".join(connection.scalars(query))


@reconnecting
def move_archive(engine: sa.Engine, plan: Plan) -> str | None:
    """Move the run's records from the ledger to a file, and give its folder. A mended run gets a further file."""
    from pagemodel.page.archive.files import write_index

    system, archives = archives_folder()
    folder = f"{archives}/{plan.model.name}/{plan.run}"
    with tempfile.TemporaryDirectory() as scratch, engine.begin() as connection:
        draft = Path(scratch, "draft")
        last = _write(connection, plan.run, draft)
        if not last:
            return None
        file = f"{folder}/{plan.run}-{last}.warc.gz"
        system.makedirs(folder, exist_ok=True)
        if is_local(system):
            with replacing(Path(file)) as copy:  # half a file would be read in place of the ledger's whole one
                shutil.copyfile(draft, copy)
        else:
            system.put_file(draft, file)
        write_index(draft, system.unstrip_protocol(file))
        is_moved = (archive_parts.c.run == plan.run) & (archive_parts.c.number <= last)
        connection.execute(archive_parts.delete().where(is_moved))
    return str(system.unstrip_protocol(folder)).removeprefix("file://")


def has_archive() -> sa.ColumnElement[bool]:
    """Whether a row of `runs` has one, in the ledger or in the folder."""
    system, folder = archives_folder()
    moved = {Path(file).parent.name for file in system.glob(f"{folder}/*/*/*.warc.gz")}
    is_moved = runs.c.id == sa.any_(sa.literal(sorted(moved), sa.ARRAY(sa.Text)))
    return is_moved | sa.exists().where(archive_parts.c.run == runs.c.id)


def _in_folder(name_or_run: str) -> list[str]:
    """The URLs of the files of the newest run that fits. The id of a run begins with its time."""
    if not name_or_run or set(name_or_run) & set("/*?["):
        return []
    system, folder = archives_folder()
    found = system.glob(f"{folder}/{name_or_run}/*/*.warc.gz") or system.glob(f"{folder}/*/{name_or_run}*/*.warc.gz")
    newest = max((Path(file).parent.name for file in found), default=None)
    return [system.unstrip_protocol(file) for file in sorted(found) if Path(file).parent.name == newest]


@contextmanager
def archive_files(name_or_run: str, open_database: Callable[[], sa.Engine]) -> Iterator[list[str] | None]:
    """Local files with the archive of a run, or of a model's newest recorded one. None if there is no such."""
    with tempfile.TemporaryDirectory() as scratch:
        if urls := _in_folder(name_or_run):
            yield [_local_copy(url, Path(scratch)) for url in urls]
        else:
            yield _from_ledger(open_database(), name_or_run, Path(scratch))


@contextmanager
def run_files(engine: sa.Engine, model: str, run: str) -> Iterator[list[str] | None]:
    """As `archive_files`, for a run whose model is known, so that no other run's folder is searched."""
    system, folder = archives_folder()
    with tempfile.TemporaryDirectory() as scratch:
        if moved := sorted(system.glob(f"{folder}/{model}/{run}/*.warc.gz")):
            yield [_local_copy(system.unstrip_protocol(file), Path(scratch)) for file in moved]
        else:
            yield _from_ledger(engine, run, Path(scratch))


def _local_copy(url: str, scratch: Path) -> str:
    import fsspec

    if url.startswith("file://"):
        return url.removeprefix("file://")
    file = scratch / Path(url).name
    with fsspec.open(url, "rb") as remote, file.open("wb") as copy:
        shutil.copyfileobj(remote, copy)
    return str(file)


def _from_ledger(engine: sa.Engine, name_or_run: str, scratch: Path) -> list[str] | None:
    fits = (runs.c.model == name_or_run) | runs.c.id.startswith(name_or_run, autoescape=True)
    is_recorded = sa.exists().where(archive_parts.c.run == runs.c.id)
    newest = sa.select(runs.c.id).where(fits, is_recorded).order_by(runs.c.started_at.desc()).limit(1)
    with engine.connect() as connection:
        run = connection.scalar(newest)
        if not run:
            return None
        file = scratch / f"{run}.warc.gz"
        _write(connection, run, file)
    return [str(file)]
