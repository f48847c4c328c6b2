"""What one run added, changed and removed, a page at a time."""

from datetime import datetime
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from pagemodel.store.history.published import fields_of
from pagemodel.store.ledger.runs import model_of
from pagemodel.store.tables import changes
from pagemodel.studio._access import Database, RunToInspect
from pagemodel.studio._screens import screen

Kind = Literal["added", "changed", "removed"]

_KINDS: tuple[Kind, ...] = ("added", "changed", "removed")
_CHANGES_A_PAGE = 50

router = APIRouter(tags=["Runs"])


class Group(BaseModel):
    """A run's changes of one kind."""

    change: Kind
    upgrade: bool = Field(description="Whether only an upgrade's better reading made them")
    count: int


class Changes(BaseModel):
    """How much a run changed."""

    model: str
    started_at: datetime
    published: bool
    fields: list[str] = Field(description="In the model's order")
    keyed: bool = Field(description="Without a key, a record that differs is one removed and one added")
    groups: list[Group] = Field(description="Those that are not empty")


class Change(BaseModel):
    """What became of one record."""

    id: int
    key: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None
    fields: list[str] | None = Field(description="Those that differ")


class PageOfChanges(BaseModel):
    """Some changes of one group."""

    changes: list[Change]
    has_more: bool


@router.get("/runs/{run}/changes", include_in_schema=False)
def changes_screen(request: Request, run: RunToInspect) -> Response:
    return screen(request, "operations/changes", f"Changes of {run.model}", run=run.id)


@router.get("/api/runs/{run}/changes")
def count_changes(run: RunToInspect, database: Database) -> Changes:
    """They are counted afresh, since a run that is published late may rewrite those of the runs after it."""
    kind = changes.c["change", "upgrade"]
    query = sa.select(*kind, sa.func.count().label("count")).where(changes.c.run == run.id, kind.change.in_(_KINDS))
    with database.connect() as connection:
        rows = connection.execute(query.group_by(*kind).order_by(kind.upgrade, kind.change)).mappings().all()
    return Changes(
        model=run.model,
        started_at=run.started_at,
        published=run.published_at is not None,
        fields=list(fields_of(run)),
        keyed=bool(model_of(run).key),
        groups=[Group(**row) for row in rows],
    )


@router.get("/api/runs/{run}/changes/{change}")
def list_changes(
    run: RunToInspect,
    change: Kind,
    database: Database,
    upgrade: Annotated[bool, Query(description="Those that only an upgrade made, in place of the site's")] = False,
    after: Annotated[int, Query(ge=0, lt=2**63, description="The `id` that the page before ended with")] = 0,
) -> PageOfChanges:
    """50 at a time."""
    group = sa.select(changes.c.id).filter_by(run=run.id, change=change, upgrade=upgrade)
    # Apart from their order: the planner would otherwise walk the ids of all earlier runs to come to these.
    ids = group.cte().prefix_with("MATERIALIZED")
    following = sa.select(ids).where(ids.c.id > after).order_by(ids.c.id).limit(_CHANGES_A_PAGE + 1)
    columns = changes.c["id", "key", "before", "after", "fields"]
    page = sa.select(*columns).where(changes.c.id.in_(following)).order_by(changes.c.id)
    with database.connect() as connection:
        rows = connection.execute(page).mappings().all()
    listed = [Change(**row) for row in rows[:_CHANGES_A_PAGE]]
    return PageOfChanges(changes=listed, has_more=len(rows) > _CHANGES_A_PAGE)
