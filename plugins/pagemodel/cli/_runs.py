"""`pagemodel runs`."""

import json
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import sqlalchemy as sa

    from pagemodel.store.judging.report import Report

_JSON_COLUMNS = (
    *("id", "model", "status", "message", "as_of", "started_at", "finished_at", "published_at", "accepted_at"),
    *("added", "changed", "removed", "account", "dag_id", "dag_run_id"),
)


def runs(
    name: Annotated[str | None, typer.Argument(help="Only this model's runs.")] = None,
    last: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """List saved runs, the latest first, with their reports."""
    from pagemodel.api import local
    from pagemodel.cli._report import printable, say
    from pagemodel.store.ledger.runs import latest_runs

    with ExitStack() as stack, local.open_database(stack).connect() as connection:
        found = latest_runs(connection, name, last)
        for run in found:
            report = _report_of(connection, run)
            if as_json:
                print(_as_json(run, report))
            else:
                print(printable(_as_text(run, report)))
    if not found:
        of_model = f" of `{name}`" if name else ""
        say(f"there is no saved run{of_model}; `pagemodel run MODEL --save` makes one")


def _report_of(connection: "sa.Connection", run: "sa.Row[Any]") -> "Report":
    """As it was judged, or else as the ledger has it now."""
    from pagemodel.store.judging.report import Report, read_report
    from pagemodel.store.ledger.runs import plan_of

    if run.account:
        return Report(**run.account)
    return read_report(connection, plan_of(run))


def _as_json(run: "sa.Row[Any]", report: "Report") -> str:
    columns = {column: getattr(run, column) for column in _JSON_COLUMNS}
    columns["account"] = asdict(report)
    return json.dumps(columns, ensure_ascii=False, default=lambda moment: moment.isoformat())


def _as_text(run: "sa.Row[Any]", report: "Report") -> str:
    from pagemodel.store.ledger.clock import seconds_taken

    status = f"{run.status} (accepted)" if run.accepted_at else run.status
    heading = [run.id, run.model, status, f"as of {run.as_of.astimezone():%Y-%m-%d %H:%M %Z}"]
    if (seconds := seconds_taken(run)) is not None:
        heading.append(f"took {seconds:,.0f} s")
    details = filter(None, [run.message, *report.lines()])
    return "\n    ".join(["  ".join(heading), *details])
