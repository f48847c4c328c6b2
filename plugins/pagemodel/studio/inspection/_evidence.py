"""What a run stored in Postgres: the screenshots and HTML of its failures, and its downloads."""

import json
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import quote

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import PlainTextResponse

from pagemodel.store.history.search import changes_of
from pagemodel.store.tables import changes, failures, files, records, staged
from pagemodel.studio._access import Database, ModelToInspect, RunToInspect

Sha256 = Annotated[str, Path(pattern="^[0-9a-f]{64}$")]

router = APIRouter(tags=["Evidence"])


@router.get("/runs/{run}/branches/{branch}/screenshot", response_class=Response)
def screenshot(branch: str, run: RunToInspect, database: Database) -> Response:
    """The page of a failed branch, as a picture."""
    picture = _evidence(database, failures.c.screenshot, run.id, branch)
    return Response(picture, media_type="image/jpeg" if picture.startswith(b"\xff\xd8") else "image/png")


@router.get("/runs/{run}/branches/{branch}/html", response_class=PlainTextResponse)
def saved_html(branch: str, run: RunToInspect, database: Database) -> Response:
    """The page of a failed branch, as plain text."""
    return PlainTextResponse(_evidence(database, failures.c.html, run.id, branch))


def _evidence(database: sa.Engine, column: sa.ColumnElement[Any], run: str, branch: str) -> Any:
    with database.connect() as connection:
        query = sa.select(column).where(failures.c.run == run, failures.c.branch == branch.replace("\0", ""))
        if (found := connection.scalar(query)) is None:
            raise HTTPException(404, "Nothing of the kind was saved for this branch, or it has been pruned.")
    return found


@router.get("/runs/{run}/files/{sha256}", response_class=Response)
def file_of_run(sha256: Sha256, run: RunToInspect, database: Database) -> Response:
    """A file that a record of this run, or a current record of its model, holds."""
    published = sa.cast(records.c.data, sa.Text)
    holders = sa.union_all(
        sa.select(staged.c.data).where(staged.c.run == run.id, staged.c.data.contains(sha256)),
        sa.select(published).where(records.c.model == run.model, published.contains(sha256)),
    )
    return _stored_file(database, holders.limit(1), sha256)


@router.get("/api/models/{model}/files/{sha256}", response_class=Response)
def file_of_record(
    sha256: Sha256, model: ModelToInspect, database: Database, key: Annotated[str, Query(pattern=r"^[^\x00]*$")]
) -> Response:
    """A file that the record with this key holds, or once held."""
    held = sa.cast(changes.c.after, sa.Text)
    return _stored_file(database, changes_of(model, key, held).where(held.contains(sha256)).limit(1), sha256)


def _stored_file(database: sa.Engine, holder: sa.Executable, sha256: str) -> Response:
    """Files are shared between models, so one is given only through a record that names it."""
    with database.connect() as connection:
        content = None
        if record := connection.scalar(holder):
            content = connection.scalar(sa.select(files.c.content).where(files.c.sha256 == sha256))
    if record is None or content is None:
        raise HTTPException(404, "No such record has this file in Postgres.")
    name = next(_names(json.loads(record), sha256), sha256)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def _names(value: Any, sha256: str) -> Iterator[str]:
    if isinstance(value, dict) and value.get("sha256") == sha256 and value.get("name"):
        yield str(value["name"])
    elif isinstance(value, dict):
        yield from _names(list(value.values()), sha256)
    elif isinstance(value, list):
        for inner in value:
            yield from _names(inner, sha256)
