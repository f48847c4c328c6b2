"""A model's records: searched, and one at a time through their history."""

from datetime import datetime
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from pagemodel.errors import UsageError
from pagemodel.store.history.published import Record, fields_of, newest_run
from pagemodel.store.history.search import changes_of, last_seen, number_fields, number_series, search_records
from pagemodel.store.ledger.runs import model_of
from pagemodel.store.tables import changes, record_counts
from pagemodel.studio._access import Database, ModelToInspect
from pagemodel.studio._screens import screen

RECORDS_PER_PAGE = 50
CHANGES_PER_PAGE = 50
_NO_NUL = r"^[^\x00]*$"

Key = Annotated[str, Query(pattern=_NO_NUL, description="The record's key, as the search gives it.")]

router = APIRouter(tags=["Records"])


class FoundRecord(BaseModel):
    """A record that a search found."""

    key: str
    data: Record
    at: datetime = Field(description="When it was last seen, or removed.")


class FoundRecords(BaseModel):
    """One page of a search's results."""

    fields: list[str] = Field(description="In the model's order.")
    records: list[FoundRecord] = Field(description=f"By key, {RECORDS_PER_PAGE} at most.")
    next: str | None = Field(description="The `after` of the next page, if there is one.")
    total: int = Field(description="The number of the model's current records, whatever was searched for.")
    key_fields: list[str] = Field(description="Those that the key is made of. With none, it is a digest.")


class RecordChange(BaseModel):
    """What one run did to a record."""

    change: Literal["added", "changed", "removed"]
    at: datetime
    run: str
    before: Record | None
    after: Record | None
    fields: list[str] | None = Field(description="Those that differ.")
    upgrade: bool = Field(description="Whether only an upgrade's better reading made the change.")


class Timeline(BaseModel):
    """A record, with one page of its changes."""

    key: str
    data: Record = Field(description="As it is now, or as it was before its removal.")
    fields: list[str] = Field(description="In the model's order.")
    number_fields: list[str]
    last_seen: datetime | None = Field(description="Null if it is removed.")
    total: int
    changes: list[RecordChange] = Field(description=f"The newest first, {CHANGES_PER_PAGE} at most.")


class Point(BaseModel):
    """The value that a number took at one moment."""

    at: datetime
    value: int | float | None = Field(description="Null while the record is removed or the field holds no number.")


class Series(BaseModel):
    """One number of one record over time."""

    points: list[Point] = Field(description="One for each change of the number, the oldest first.")
    last_seen: datetime | None


@router.get("/models/{model}/records", include_in_schema=False)
def records_screen(request: Request, model: ModelToInspect) -> Response:
    return screen(request, "inspection/records", f"Records of {model}", model=model)


@router.get("/api/models/{model}/records")
def search(
    model: ModelToInspect,
    database: Database,
    q: Annotated[str, Query(max_length=500, pattern=_NO_NUL, description="Words that the values must hold.")] = "",
    removed: Annotated[bool, Query(description="Search the removed records, not the current ones.")] = False,
    after: Annotated[str | None, Query(pattern=_NO_NUL)] = None,
) -> FoundRecords:
    """Finds records by text in any field, in any letter case."""
    with database.connect() as connection:
        rows = search_records(connection, model, q, removed=removed, after=after, most=RECORDS_PER_PAGE + 1)
        found = [FoundRecord(key=row.key, data=row.data, at=row.at) for row in rows[:RECORDS_PER_PAGE]]
        fields = _field_order(connection, model, [record.data for record in found])
        total = connection.scalar(sa.select(record_counts.c.records).where(record_counts.c.model == model))
        key_fields = _key_fields(connection, model)
    after = found[-1].key if len(rows) > len(found) else None
    return FoundRecords(fields=fields, records=found, next=after, total=total or 0, key_fields=key_fields)


def _key_fields(connection: sa.Connection, model: str) -> list[str]:
    try:
        return list(model_of(newest_run(connection, model)).key)
    except UsageError:
        return []


def _field_order(connection: sa.Connection, model: str, records: list[Record]) -> list[str]:
    """The records' fields in the model's order, which JSONB forgets."""
    present = dict.fromkeys(name for record in records for name in record)
    if not present:
        return []
    try:
        known = fields_of(newest_run(connection, model))
    except UsageError:
        known = {}
    return [name for name in known | present if name in present]


@router.get("/api/models/{model}/timeline")
def timeline(
    model: ModelToInspect, database: Database, key: Key, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Timeline:
    """When one record was added, changed and removed."""
    columns: list[Any] = [changes.c[name] for name in ("change", "run", "before", "after", "fields", "upgrade")]
    newest_first = changes_of(model, key, changes.c.as_of.label("at"), *columns).order_by(changes.c.as_of.desc())
    with database.connect() as connection:
        if (newest := connection.execute(newest_first.limit(1)).first()) is None:
            raise HTTPException(404, f"The model {model} has never had a record with this key.")
        data = newest.before if newest.after is None else newest.after
        page = connection.execute(newest_first.offset(offset).limit(CHANGES_PER_PAGE)).mappings()
        return Timeline(
            key=key,
            data=data,
            fields=_field_order(connection, model, [data]),
            number_fields=number_fields(connection, model, key),
            last_seen=last_seen(connection, model, key),
            total=connection.execute(changes_of(model, key, sa.func.count())).scalar_one(),
            changes=[RecordChange(**row) for row in page],
        )


@router.get("/api/models/{model}/series")
def series(
    model: ModelToInspect, database: Database, key: Key, field: Annotated[str, Query(pattern=_NO_NUL)]
) -> Series:
    """One number of one record over time."""
    with database.connect() as connection:
        points = [Point(at=at, value=value) for at, value in number_series(connection, model, key, field)]
        return Series(points=points, last_seen=last_seen(connection, model, key))
