"""What a run stored in Postgres: the screenshots and HTML of its failures, and its downloads."""

import json
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import quote

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Path, Response
from fastapi.responses import PlainTextResponse

from pagemodel.store._tables import failures, files, records, staged
from pagemodel.studio._access import Database, RunToInspect

router = APIRouter(tags=["evidence"])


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
def stored_file(
    sha256: Annotated[str, Path(pattern="^[0-9a-f]{64}$")], run: RunToInspect, database: Database
) -> Response:
    """Files are shared between models, so one is given only through a record of this run or its model."""
    published = sa.cast(records.c.data, sa.Text)
    holders = sa.union_all(
        sa.select(staged.c.data).where(staged.c.run == run.id, staged.c.data.contains(sha256)),
        sa.select(published).where(records.c.model == run.model, published.contains(sha256)),
    )
    with database.connect() as connection:
        record = connection.scalar(holders.limit(1))
        content = connection.scalar(sa.select(files.c.content).where(files.c.sha256 == sha256)) if record else None
    if record is None or content is None:
        raise HTTPException(404, "No record of this run has such a file in Postgres.")
    name = next(_names(json.loads(record), sha256), sha256)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def _names(value: Any, sha256: str) -> Iterator[str]:
    if isinstance(value, dict) and value.get("sha256") == sha256 and value.get("name"):
        yield str(value["name"])
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _names(inner, sha256)
