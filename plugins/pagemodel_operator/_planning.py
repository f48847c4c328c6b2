"""Starts the run of a DAG run, or finds the one that an earlier try started."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.plan import Input, Plan, first_branches, origins_of
from pagemodel.errors import UsageError
from pagemodel.model import load_model
from pagemodel.model.shape import suggestion
from pagemodel.model.templates import as_text
from pagemodel.runs.inputs import check_given_inputs, read_inputs
from pagemodel.store.incremental.failed_links import retry_branches
from pagemodel.store.ledger.runs import read_plan, start_run
from pagemodel.store.ledger.stages import abandon, unjudged_runs
from pagemodel_operator import _connections
from pagemodel_operator._run import Run
from pagemodel_operator._trust import ConfinedSources, masked_secrets

_KEYS = ("input", "limit")

log = logging.getLogger("pagemodel")


def read_conf(conf: dict[str, Any]) -> tuple[list[Input] | None, int | None]:
    for key in conf.keys() - _KEYS:
        raise UsageError(f"a run's conf takes `input` and `limit`, not `{key}`; {suggestion(key, _KEYS)}")
    limit = conf.get("limit")
    if limit is not None and not (str(limit).isdecimal() and 0 < int(limit) < 2**63):
        raise UsageError(f"`limit` takes a whole number of records, 1 or more, not {limit!r}")
    return _given_inputs(conf.get("input")), limit and int(limit)


def _given_inputs(given: Any) -> list[Input] | None:
    if given is None:
        return None
    if isinstance(given, str) and "\n" in given:  # as Airflow's trigger form sends several
        given = [line.strip() for line in given.splitlines() if line.strip()]
    values = [given] if isinstance(given, str | int | float | dict) else list(given)
    if not values or any(value is None or isinstance(value, list) for value in values):
        raise UsageError('`input` takes a value, a row such as {"sku": "A1"}, or a list of one or more of them')
    return [value if isinstance(value, dict) else as_text(value) for value in values]


def start(file: Path, conf: dict[str, Any], dag_run: Any, task_id: str) -> Run:
    """A run that was cut short goes on. Once it has been judged, or its model has changed, a new one begins."""
    given, limit = read_conf(conf)
    model, database, seal = load_model(file), _connections.open_records(), _connections.seal()
    mark = digest(dag_run.dag_id, dag_run.run_id, task_id)[:8]
    for earlier in unjudged_runs(database, model.name, dag_run.dag_id, dag_run.run_id):
        if earlier.endswith(mark):
            plan = read_plan(database, earlier)
            if (plan.model.text, plan.limit) == (model.text, limit):
                log.info("Going on with run %s", earlier)
                return Run(database, plan)
            abandon(database, earlier, "it was started again with a changed model")

    for notify in model.notify:
        _connections.webhook(notify.webhook)  # a missing one is better told before the crawl than after it
    now = datetime.now(UTC)
    day = (dag_run.logical_date or now).astimezone(ZoneInfo(model.timezone)).date()
    secrets, sources = masked_secrets(model), ConfinedSources(model, database)
    inputs = given or read_inputs(model, sources)
    origins = origins_of(model, inputs, day, secrets)
    if given and secrets:
        own = read_inputs(model, sources) if model.input else []
        check_given_inputs(model, origins, origins_of(model, own, day, secrets))
    plan = Plan(f"{now:%Y%m%d-%H%M%S}-{mark}", model, model.engine, day, now, origins, limit)
    where = {"dag_id": dag_run.dag_id, "dag_run_id": dag_run.run_id, "as_of": dag_run.logical_date}
    first = list(first_branches(model, inputs, secrets))
    first += retry_branches(database, plan, seal, {branch.input for branch in first} if given else None)
    start_run(database, plan, first, seal, own_inputs=not given, secrets=secrets, **where)
    log.info("Started run %s with %d inputs", plan.run, len(inputs))
    return Run(database, plan)
