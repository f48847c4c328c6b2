"""The demo's crawl: its model, its progress and its records."""

import re
import time
from pathlib import Path
from typing import Any

import psycopg
from rich import box
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from pagemodel.stack._api import AirflowApi, Json
from pagemodel.stack._bundled import bundled_text
from pagemodel.stack._private_files import private_folder

MODEL = "demo_shop"
DAG_ID = f"pagemodel.{MODEL}"

_SHOWN_RECORDS = 12
_COLUMNS = ("sku", "name", "category", "price", "rating", "reviews")
_MARKS = {
    "success": ("done   ", "green"),
    "failed": ("failed ", "red"),
    "upstream_failed": ("not run", "red"),
    "skipped": ("skipped", "dim"),
}


def install_model(folder: Path, shop_url: str) -> None:
    """Put the model into `folder`. One that is there keeps its user's edits, and only learns the shop's port."""
    file = private_folder(folder) / f"{MODEL}.yaml"
    text = file.read_text(encoding="utf-8") if file.exists() else bundled_text(file.name)
    file.write_text(re.sub(r"(?m)(?<=^input: )http://127\.0\.0\.1:\d+/", shop_url, text), encoding="utf-8")


def follow_run(console: Console, api: AirflowApi, run_id: str, *, lists_tasks: bool = True) -> bool:
    """Show the run's tasks until it ends, and say whether it succeeded."""
    reported: set[str] = set()
    # Only the first of a stage's task instances carries its display name.
    titles = {task["task_id"]: task["task_display_name"] for task in api.call("GET", f"/dags/{DAG_ID}/tasks")["tasks"]}
    with Live(console=console, transient=True, refresh_per_second=8) as live:
        while True:
            state = api.run_state(DAG_ID, run_id)
            tasks = sorted(api.task_instances(DAG_ID, run_id), key=lambda task: task["end_date"] or "")
            for task in tasks:
                task["task_display_name"] = titles.get(task["task_id"], task["task_id"])
                if lists_tasks and task["state"] in _MARKS and task["id"] not in reported:
                    reported.add(task["id"])
                    console.print(_ended_task(task))
            if state in ("success", "failed"):
                return state == "success"
            live.update(_activity(tasks))
            time.sleep(0.5)


def show_records(console: Console, database_url: str) -> None:
    with psycopg.connect(database_url) as connection:
        rows = connection.execute("select data from pagemodel.records where model = %s order by data->>'name'", [MODEL])
        records = [data for (data,) in rows]
    shown = records[:_SHOWN_RECORDS]
    table = Table(box=box.SIMPLE_HEAD, caption=f"{len(shown)} of the {len(records)} records in pagemodel.records")
    for column in _COLUMNS:
        is_number = any(isinstance(record.get(column), int | float) for record in shown)
        table.add_column(column, justify="right" if is_number else "left")
    for record in shown:
        table.add_row(*(_cell(column, record.get(column)) for column in _COLUMNS))
    console.print(table)


def _ended_task(task: Json) -> Text:
    line = Text.assemble("  ", _MARKS[task["state"]], " ", _label(task))
    if task["duration"]:
        line.append(f" ({task['duration']:.1f} s)", "dim")
    return line


def _activity(tasks: list[Json]) -> Table:
    activity = Table.grid(padding=(0, 1))
    running = [_label(task) for task in tasks if task["state"] == "running"]
    for label in running or ["waiting for the scheduler, or for an earlier run"]:
        activity.add_row(" ", Spinner("dots"), label)
    done = sum(task["state"] in _MARKS for task in tasks)
    activity.add_row(" ", "", f"{done} of {len(tasks)} tasks done")
    return activity


def _label(task: Json) -> str:
    return ": ".join(filter(None, [task["task_display_name"], task["rendered_map_index"]]))


def _cell(column: str, value: Any) -> str:
    if value is None:
        return ""
    if column == "price" and isinstance(value, int | float):
        return f"{value:,.2f}"
    return str(value)
