"""Puts a preview where a run's branch failed, with the route and variables that the ledger kept for it."""

from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.plan import first_branches
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.use import as_written
from pagemodel.store.ledger.runs import plan_of
from pagemodel.store.ledger.sql_ledger import SqlLedger
from pagemodel.store.tables import branches, failures
from pagemodel.studio.editor._preview import Preview, first_key
from pagemodel.studio.editor._walker import Stop, keys_along
from pagemodel.studio.editor._way import Path, every_step, name_of, place_after, way_to
from pagemodel.studio.host import Host


def open_branch(preview: Preview, host: Host, run: sa.Row[Any], branch_id: str) -> dict[str, Any]:
    """Gives the place of the step that failed, and the choices that led there."""
    of_branch = (failures.c.run == branches.c.run) & (failures.c.branch == branches.c.id)
    query = sa.select(branches.c.payload, failures.c.line, failures.c.choices).outerjoin(failures, of_branch)
    with host.database().connect() as connection:
        row = connection.execute(query.where(branches.c.run == run.id, branches.c.id == branch_id)).first()
    if row is None:
        raise UsageError("The run no longer has that branch, so the model is shown from its start.")
    plan = plan_of(run)
    model = plan.model
    branch = SqlLedger(host.database(), plan, host.seal()).unseal(row.payload)
    program = preview.program = Program(model)
    preview.given_inputs = [branch.variables.get("input", "")]
    [start] = first_branches(model, preview.given_inputs, Secrets(model, host.secret))

    place = _place_after(model, row.line)
    choices = _choices(model, place, list(row.choices or branch.labels)[len(start.labels) :])
    legs = way_to(model, place, choices)
    first_step = program.nodes[branch.node].step if branch.node is not None else None
    for leg, key in zip(legs, keys_along(first_key(model, start), legs), strict=False):
        if leg.step is first_step and leg.picks == bool(branch.choice):
            preview.given[key] = _stop_of(branch, leg.choice)
    return {"part": place[0], "at": place[1:], "choices": choices | {"input": start.label}}


def _place_after(model: Model, line: int | None) -> Path:
    """The place after the step on that line, or else the model's end."""
    for path, step in (*every_step(model.setup, ("setup",)), *every_step(model.steps, ("steps",))):
        if step.line == line:
            return place_after(path)
    return ("steps", len(list(as_written(model.steps))))


def _choices(model: Model, place: Path, labels: list[str]) -> dict[str, str]:
    choices: dict[str, str] = {}
    for label in labels:  # one at a time, since the way of a fork decides which steps follow
        legs = way_to(model, place, choices)
        choosing = (name_of(leg.path) for leg in legs if leg.picks or leg.step.ways)
        if name := next((name for name in choosing if name not in choices), None):
            choices[name] = label
    return choices


def _stop_of(branch: Branch, label: str | None) -> Stop:
    if not branch.choice:
        return Stop(branch)
    before = branch.copy()
    before.labels = branch.labels[:-1]
    before.choice = None
    return Stop(before, choices={label or branch.label: branch})
