"""Who is asking, and what they may do. Routes name these as the types of their arguments."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from fastapi import Depends, HTTPException, Path
from starlette.requests import HTTPConnection

from pagemodel.model.neighbours import LONGEST_NAME, NAME
from pagemodel.store.tables import runs
from pagemodel.studio.host import Host, Right, User

MODEL_NAME = f"^{NAME}$"
_DEEDS: dict[Right, str] = {
    "view": "see",
    "inspect": "read the logs and records of",
    "run": "run",
    "edit": "edit",
    "delete": "delete",
}


async def _host(connection: HTTPConnection) -> Host:
    host: Host = connection.app.state.host
    return host


TheHost = Annotated[Host, Depends(_host)]


def _refuse_other_sites(connection: HTTPConnection, host: Host) -> None:
    """Browsers say where a request comes from. A client that says nothing is no browser, and has no ambient login."""
    if connection.scope.get("method") in ("GET", "HEAD"):
        return
    if (site := connection.headers.get("Sec-Fetch-Site")) is not None:
        is_ours = site == "same-origin"
    else:
        origin = connection.headers.get("Origin")
        ours = connection.headers.get("Host"), urlsplit(host.public_url()).netloc or None
        is_ours = origin is None or urlsplit(origin).netloc in ours
    if not is_ours:
        raise HTTPException(403, "This request came from another site.")


async def logged_in(connection: HTTPConnection, host: TheHost) -> User:
    _refuse_other_sites(connection, host)
    return await host.user(connection)


def _database(host: TheHost) -> sa.Engine:
    return host.database()


TheUser = Annotated[User, Depends(logged_in)]
Database = Annotated[sa.Engine, Depends(_database)]


def require(user: User, right: Right, model: str | None, dag_id: str | None = None) -> None:
    if not user.may(right, model, dag_id):
        what = f"the model {model}" if model else "models"
        raise HTTPException(403, f"You may not {_DEEDS[right]} {what}.")


def _model_to(right: Right) -> Callable[..., str]:
    def model(model: Annotated[str, Path(pattern=MODEL_NAME, max_length=LONGEST_NAME)], user: TheUser) -> str:
        require(user, right, model)
        return model

    return model


def find_run(database: sa.Engine, run: str) -> sa.Row[Any]:
    with database.connect() as connection:
        row = connection.execute(sa.select(runs).where(runs.c.id == run.replace("\0", ""))).first()
    if row is None:
        raise HTTPException(404, "There is no such run.")
    return row


def _run_to(right: Right) -> Callable[..., sa.Row[Any]]:
    def run(run: str, user: TheUser, database: Database) -> sa.Row[Any]:
        row = find_run(database, run)
        require(user, right, row.model, row.dag_id)
        return row

    return run


# For routes with `{model}` in their path.
ModelToView = Annotated[str, Depends(_model_to("view"))]
ModelToInspect = Annotated[str, Depends(_model_to("inspect"))]
ModelToRun = Annotated[str, Depends(_model_to("run"))]
ModelToEdit = Annotated[str, Depends(_model_to("edit"))]
ModelToDelete = Annotated[str, Depends(_model_to("delete"))]
# For routes with `{run}` in their path.
RunToInspect = Annotated[sa.Row[Any], Depends(_run_to("inspect"))]
RunToControl = Annotated[sa.Row[Any], Depends(_run_to("run"))]
