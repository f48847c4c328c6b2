"""`pagemodel runs`."""

import json
from contextlib import ExitStack
from typing import Annotated, Any

import typer

_SHOWN = (
    *("id", "model", "status", "message", "as_of", "started_at", "finished_at", "published_at", "accepted_at"),
    *("added", "changed", "removed", "account", "dag_id", "dag_run_id"),
)


def runs(
    name: Annotated[str | None, typer.Argument(help="Only this model's runs.")] = None,
    last: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """List saved runs, the latest first, with their accounts."""
    from dataclasses import asdict

    import sqlalchemy as sa

    from pagemodel.cli import local
    from pagemodel.cli.report import printable, say
    from pagemodel.store import tables
    from pagemodel.store.judging.report import Account, read_account
    from pagemodel.store.ledger.runs import plan_of

    query = sa.select(tables.runs).order_by(tables.runs.c.started_at.desc()).limit(last)
    with ExitStack() as stack:
        connection = stack.enter_context(local.open_database(stack).connect())
        rows = connection.execute(query.where(tables.runs.c.model == name) if name else query).all()
        for row in rows:
            account = Account(**row.account) if row.account else read_account(connection, plan_of(row))
            run = {column: getattr(row, column) for column in _SHOWN} | {"account": asdict(account)}
            if as_json:
                print(json.dumps(run, ensure_ascii=False, default=lambda moment: moment.isoformat()))
            else:
                lines = filter(None, [row.message, *account.lines()])
                print(printable("\n    ".join([_heading(run), *lines])))
    if not rows:
        say(f"there is no saved run{f' of `{name}`' if name else ''}; `pagemodel run MODEL --save` makes one")


def _heading(run: dict[str, Any]) -> str:
    parts = [run["id"], run["model"], run["status"] + (" (accepted)" if run["accepted_at"] else "")]
    parts.append(f"as of {run['as_of'].astimezone():%Y-%m-%d %H:%M %Z}")
    if run["finished_at"] and not run["accepted_at"]:
        parts.append(f"took {(run['finished_at'] - run['started_at']).total_seconds():,.0f} s")
    return "  ".join(parts)
