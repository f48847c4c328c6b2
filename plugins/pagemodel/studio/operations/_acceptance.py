"""Accepting a held run, after a look at what that would do."""

from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from pagemodel.runs import control
from pagemodel.runs.acceptance import Effect, EffectDiffers, try_accepting
from pagemodel.store.history.published import fields_of
from pagemodel.store.ledger.runs import plan_of
from pagemodel.studio._access import Database, RunToControl, TheHost, TheUser
from pagemodel.studio.host import User
from pagemodel.studio.operations._runs import is_live

router = APIRouter(tags=["Runs"])


class Preview(BaseModel):
    """What accepting a run would do."""

    effect: Effect
    superseded: bool = Field(description="Whether a newer run has published, which keeps the last word")
    fields: list[str]
    leaving: list[dict[str, Any]] = Field(description="Some of the records that would go; none without `inspect`")


class Accepted(BaseModel):
    """What accepting a run published."""

    message: str
    warning: str | None = Field(None, description="Why a delivery failed, or a notification was not sent")


@router.post("/api/runs/{run}/accept/preview")
def preview_acceptance(run: RunToControl, user: TheUser, database: Database) -> Preview:
    """Publishes the run and undoes that, so it takes as long as accepting does."""
    _refuse_if_live(run, user)
    trial = try_accepting(database, plan_of(run))
    return Preview(
        effect=trial.effect,
        superseded=trial.is_superseded,
        fields=list(fields_of(run)),
        leaving=trial.leaving if user.may("inspect", run.model, run.dag_id) else [],
    )


@router.post("/api/runs/{run}/accept")
def accept_held_run(
    run: RunToControl, host: TheHost, user: TheUser, database: Database, expected: Effect | None = None
) -> Accepted:
    """Publishes a run that a check held back. Given a preview's `effect`, it answers 409 rather than do otherwise."""
    _refuse_if_live(run, user)
    try:
        ending = control.accept(
            database,
            run,
            recipients=host.recipient,
            destinations=host.destination,
            on_published=lambda _: user.audit("accept", run.model, run=run.id),
            expected=expected,
        )
    except EffectDiffers as error:
        raise HTTPException(409, f"{error} Press Accept again to see the new numbers.") from None
    if ending.problems:
        warning = "The records are published, but: " + "\n".join(ending.problems)
        return Accepted(message=ending.verdict.message, warning=warning)
    return Accepted(message=ending.verdict.message)


def _refuse_if_live(run: sa.Row[Any], user: User) -> None:
    if is_live(run, user):
        raise HTTPException(409, "This run is still at work. Only one that a check held back can be accepted.")
