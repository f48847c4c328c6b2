"""The program that runs dlt for one load. It reads a `Job` from standard input, and prints only why it failed.

As a process of its own, dlt sees none of its caller's folder, and its global state and memory end with the load.
It keeps nothing between loads: what it needs to know is in the warehouse.
"""

import json
import os
import sys
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROWS = "rows.jsonl"
REMOVED = "_removed"  # the column that makes a merge delete its row
NO_TABLE = 3  # an exit status


class Column(NamedTuple):
    """Where a field goes."""

    name: str
    data_type: str  # in dlt's words


@dataclass(frozen=True, kw_only=True)
class Job:
    """One merge of the rows in `ROWS` into one table."""

    system: str  # the name of dlt's destination
    arguments: dict[str, Any]
    dataset: str
    table: str
    primary_key: str
    own_columns: dict[str, str]  # with their types
    fields: dict[str, Column]
    needs_table: bool  # whether the rows are only what has changed since an earlier load


def load(job: Job) -> int:
    import dlt

    pipeline = dlt.pipeline(
        pipeline_name=f"pagemodel_{uuid.uuid5(uuid.NAMESPACE_URL, job.table).hex}",
        pipelines_dir=str(Path.cwd() / "pipelines"),
        destination=getattr(dlt.destinations, job.system)(**job.arguments),
        dataset_name=job.dataset,
    )
    table: dict[str, Any] = {"name": job.table}
    if _has_table(pipeline, job.table):
        pipeline.sync_destination()
    elif job.needs_table:
        return NO_TABLE
    else:
        _drop_staging_table(pipeline, job.table)
        # dlt creates no table for a schema that it has seen before, even if that table was dropped since.
        table["description"] = f"Delivered by pagemodel ({uuid.uuid4().hex})"
    fields = _beside_other_types(job.fields, _stored_types(pipeline, job.table))
    resource = dlt.resource(
        _rows(fields),
        name=job.table,
        write_disposition="merge",
        primary_key=job.primary_key,
        columns=_hints(job.own_columns | dict(fields.values())),
        max_table_nesting=0,
    )
    resource.apply_hints(additional_table_hints=table)
    pipeline.extract(resource)
    pipeline.normalize()
    pipeline.load()
    return 0


def _has_table(pipeline: Any, table: str) -> bool:
    with pipeline.destination_client() as client:
        exists, _ = client.get_storage_table(table)
    return bool(exists)


def _drop_staging_table(pipeline: Any, table: str) -> None:
    """That of a table which was dropped may have other types than the new one."""
    with pipeline.destination_client() as client, client.with_staging_dataset():
        exists, _ = client.get_storage_table(table)
        if exists:
            client.sql_client.drop_tables(table)


def _stored_types(pipeline: Any, table: str) -> dict[str, str]:
    if not pipeline.default_schema_name:
        return {}
    columns = pipeline.default_schema.tables.get(table, {}).get("columns", {})
    return {name: column["data_type"] for name, column in columns.items()}


def _beside_other_types(fields: dict[str, Column], stored: dict[str, str]) -> dict[str, Column]:
    """A column keeps its type. A field that was retyped goes beside it, under the name that dlt gives a variant."""
    placed = dict(fields)
    for field, (name, data_type) in fields.items():
        if stored.get(name, data_type) != data_type:
            placed[field] = Column(f"{name}__v_{data_type}", data_type)
    return placed


def _hints(types: dict[str, str]) -> dict[str, Any]:
    hints: dict[str, Any] = {name: {"data_type": data_type} for name, data_type in types.items()}
    if REMOVED in hints:
        hints[REMOVED]["hard_delete"] = True
    return hints


def _rows(fields: dict[str, Column]) -> Iterator[Any]:
    import dlt

    yield dlt.mark.materialize_table_schema()  # so that there is a table, though there be no row
    with Path(ROWS).open(encoding="utf-8") as file:
        for own, record in map(json.loads, file):
            yield own | {fields[field].name: value for field, value in record.items()}


def _end_with_caller() -> None:
    """Once the caller's lock is gone, another load may begin."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _first_cause(error: BaseException) -> BaseException:
    while error.__cause__:
        error = error.__cause__
    return error


def main() -> int:
    job = Job(**json.loads(sys.stdin.readline()))
    job.fields.update({field: Column(*column) for field, column in job.fields.items()})
    threading.Thread(target=_end_with_caller, daemon=True).start()
    try:
        return load(job)
    except Exception as error:
        print(_first_cause(error))
        return 1


if __name__ == "__main__":
    sys.exit(main())
