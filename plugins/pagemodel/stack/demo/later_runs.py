"""What the demo shows after its first run: a bad run that is held back, and prices that change."""

from typing import Any

import psycopg
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pagemodel.stack.demo.first_run import DAG_ID, MODEL, follow_run
from pagemodel.stack.demo.shop import Shop
from pagemodel.stack.stack import Stack
from pagemodel.store.kinds import RunStatus

_MINUTES_LATER = 3
_SHOWN_CHANGES = 10


def show_held_run(console: Console, stack: Stack, shop: Shop) -> None:
    console.print("\nNow the shop has a fault: its pages look sound, but list only four products.", style="bold")
    with shop.mostly_empty():
        run, status, message = _run_again(console, stack)
    if status != RunStatus.HELD:
        console.print(f"The run ended as {status}: {message}")
        return
    [(count,)] = _rows(stack, "select count(*) from pagemodel.records where model = %s", MODEL)
    console.print(f"The run is held, and red in Airflow: {message}.", style="yellow")
    console.print(f"The table keeps its {count} records. Had the run been right: pagemodel accept {run}")


def show_changed_prices(console: Console, stack: Stack, shop: Shop) -> None:
    console.print(f"\nThe shop is mended, and its clock moves on by {_MINUTES_LATER} minutes.", style="bold")
    shop.advance(_MINUTES_LATER)
    run, status, message = _run_again(console, stack)
    if status == RunStatus.SUCCESS:
        console.print(f"The run succeeded: {message}.")
    else:
        console.print(f"The run ended as {status}: {message}.")
    query = """
        select after->>'name', before->'price', after->'price' from pagemodel.changes
        where run = %s and 'price' = any(fields) and jsonb_typeof(before->'price') = 'number'
        and jsonb_typeof(after->'price') = 'number' order by 1
    """
    if not (changes := _rows(stack, query, run)):
        return
    table = Table("name", box=box.SIMPLE_HEAD, caption="from pagemodel.changes")
    for heading in ("price before", "price after", "change"):
        table.add_column(heading, justify="right")
    for name, before, after in changes[:_SHOWN_CHANGES]:
        change = Text(f"{after - before:+,.2f}", "green" if after < before else "red")
        table.add_row(name, f"{before:,.2f}", f"{after:,.2f}", change)
    console.print(table)


def _run_again(console: Console, stack: Stack) -> tuple[Any, ...]:
    """Run the model once more, and give the run's id, status and message."""
    dag_run = stack.api.trigger(DAG_ID)
    follow_run(console, stack.api, dag_run, lists_tasks=False)
    query = "select id, status, message from pagemodel.runs where dag_id = %s and dag_run_id = %s"
    if runs := _rows(stack, query, DAG_ID, dag_run):
        return runs[0]
    return "", RunStatus.FAILED, "its tasks' logs say why"


def _rows(stack: Stack, query: str, *values: str) -> list[tuple[Any, ...]]:
    with psycopg.connect(stack.database_url) as connection:
        return connection.execute(query, values).fetchall()
