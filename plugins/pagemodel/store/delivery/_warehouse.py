"""Loads a delivery into a warehouse. dlt runs in a process of its own, in an empty folder: see `_loader`."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.model.deliver import Content
from pagemodel.store.delivery import _loader
from pagemodel.store.delivery._loader import Column, Job
from pagemodel.store.delivery._table_names import column_names, table_name
from pagemodel.store.delivery.destinations import Destination
from pagemodel.store.delivery.outbox import Delivery
from pagemodel.store.history.published import Record
from pagemodel.values import FIELD_TYPES, ColumnKind

_DATASET = "pagemodel"
_MOST_COLUMNS = 1000
_SECONDS = 3600
_ALIASES = {"postgresql": "postgres"}
# The module that each of dlt's destinations needs.
_DRIVERS = {
    "bigquery": "google.cloud.bigquery",
    "clickhouse": "clickhouse_driver",
    "databricks": "databricks.sql",
    "duckdb": "duckdb",
    "mssql": "pyodbc",
    "postgres": "psycopg2",
    "redshift": "psycopg2",
    "snowflake": "snowflake.connector",
}
_DATA_TYPES = {
    ColumnKind.TEXT: "text",
    ColumnKind.BIGINT: "bigint",
    ColumnKind.NUMERIC: "double",  # as records hold it; dlt's `decimal` would round to nine places
    ColumnKind.BOOLEAN: "bool",
    ColumnKind.DATE: "date",
    ColumnKind.TIMESTAMPTZ: "timestamp",
    ColumnKind.JSONB: "json",
}
_OWN_COLUMNS = {
    Content.CURRENT: {"_key": "text", "_run": "text", _loader.REMOVED: "bool"},
    Content.CHANGES: {
        "_id": "bigint",
        "_change": "text",
        "_key": "text",
        "_run": "text",
        "_as_of": "timestamp",
        "_before": "json",
        "_upgrade": "bool",
    },
}
_DLT_SETTINGS = {
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "PROVIDERS__ENABLE_AIRFLOW_SECRETS": "false",  # it would take its configuration from Airflow's Variables
    "DATA_WRITER__BUFFER_MAX_ITEMS": "500",
    "DATA_WRITER__FILE_MAX_BYTES": "4000000",
    "LOAD__WORKERS": "1",
    "LOAD__TRUNCATE_STAGING_DATASET": "true",
    # dlt marks its typed values by a first character. Its usual ones are icons of web fonts, and these are none.
    "DLT_JSON_TYPED_PUA_START": "0xfdd0",
}


class TableIsMissing(Exception):
    """The warehouse lacks the table that a delivery was to bring up to date."""


def check_warehouse(destination: Destination) -> None:
    """Raises `UsageError` if nothing could be loaded there, without asking the warehouse."""
    require_extra("warehouse", "loading a warehouse")
    system = _system_of(destination)
    if system not in _DRIVERS:
        raise UsageError(f"its URL must start with one of {', '.join(f'{known}://' for known in _DRIVERS)}")
    if system == "duckdb" and not destination.url.startswith("duckdb:////"):
        raise UsageError("its URL needs a full path, and so four slashes, as in duckdb:////srv/crawls.duckdb")
    # The rest of such a password would be taken for the host, and be named in the error.
    if system != "duckdb" and destination.url.partition("?")[0].count("@") > 1:
        raise UsageError("its URL has an @ within the user name or the password; write that as %40")
    if not _is_installed(_DRIVERS[system]):
        raise UsageError(f"loading {system} needs its driver; run: pip install 'dlt[{system}]'")


def load_table(destination: Destination, delivery: Delivery, rows: Iterable[Record], fields: dict[str, str]) -> None:
    """Merge the rows by their key, so that a load may be cut off and repeated. Raises `TableIsMissing`."""
    check_warehouse(destination)
    content = delivery.queue.content
    with tempfile.TemporaryDirectory(prefix="pagemodel-") as scratch:
        found = _spool(delivery, rows, Path(scratch, _loader.ROWS))
        options = dict(destination.options)
        job = Job(
            system=_system_of(destination),
            dataset=options.pop("dataset", _DATASET),
            seconds=float(options.pop("load_seconds", _SECONDS)),
            arguments=_arguments(destination.url, options),
            table=table_name(delivery.queue.model, content),
            primary_key="_id" if content is Content.CHANGES else "_key",
            own_columns=_OWN_COLUMNS[content],
            fields=_columns(fields, found),
            needs_table=delivery.after_change > 0,
        )
        _run_loader(job, Path(scratch))


def _system_of(destination: Destination) -> str:
    return _ALIASES.get(destination.scheme, destination.scheme)


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # its parent is missing
        return False


def _arguments(url: str, options: dict[str, Any]) -> dict[str, Any]:
    """The option `dlt` holds arguments of dlt's destination. The others, such as `sslmode`, go into the URL."""
    query = {name: value for name, value in options.items() if name != "dlt"}
    if query:
        url += ("&" if "?" in url else "?") + urlencode(query)
    arguments: dict[str, Any] = options.get("dlt", {})
    if url.endswith("://"):  # its credentials are among the arguments, or the machine's own
        return arguments
    return {"credentials": url} | arguments


def _spool(delivery: Delivery, rows: Iterable[Record], path: Path) -> dict[str, None]:
    """Write each row as its own columns and its record. Gives the fields that the records have."""
    found: dict[str, None] = {}
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            own = {"_key": row["key"], "_run": delivery.run}
            if delivery.queue.content is Content.CHANGES:
                own |= {f"_{name}": row[name] for name in ("id", "change", "run", "as_of", "before", "upgrade")}
            else:
                own[_loader.REMOVED] = row["after"] is None
            record = row["after"] or {}
            found |= dict.fromkeys(record)
            file.write(json.dumps([own, record]) + "\n")
    return found


def _columns(fields: dict[str, str], found: Iterable[str]) -> dict[str, Column]:
    """A field that the model does not declare, such as a table's heading, is text, as it is in the model's view."""
    types = fields | {field: "text" for field in found if field not in fields}
    if len(types) > _MOST_COLUMNS:
        raise UsageError(f"a table takes {_MOST_COLUMNS:,} fields, not {len(types):,}; pick some with `columns`")
    names = column_names(types)
    return {field: Column(names[field], _DATA_TYPES[FIELD_TYPES[kind].column]) for field, kind in types.items()}


def _run_loader(job: Job, folder: Path) -> None:
    places = dict.fromkeys(("DLT_PROJECT_DIR", "DLT_DATA_DIR", "DLT_LOCAL_DIR"), str(folder))
    with subprocess.Popen(
        [sys.executable, "-P", _loader.__file__],
        cwd=folder,
        env=os.environ | _DLT_SETTINGS | places,
        stdin=subprocess.PIPE,  # for the credentials, and so that the loader notices if this process dies
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # dlt's log may quote credentials
        encoding="utf-8",
        errors="replace",
    ) as loader:
        assert loader.stdin and loader.stdout
        loader.stdin.write(json.dumps(asdict(job)) + "\n")
        loader.stdin.flush()
        problem = loader.stdout.read()
        status = loader.wait()
    if status == _loader.NO_TABLE:
        raise TableIsMissing
    if status:
        raise UsageError(problem or f"the loader ended with status {status}")
