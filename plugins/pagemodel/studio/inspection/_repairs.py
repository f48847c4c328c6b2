"""New selectors after a redesign, for a person to review. Nothing here writes a model."""

import difflib
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from pagemodel.crawl.branches.outcome import Failure
from pagemodel.model import Model
from pagemodel.model.key_lines import line_of_failure
from pagemodel.model.lines import number_of
from pagemodel.model.locators import Selector
from pagemodel.repair.cases import Finding
from pagemodel.repair.proposals import Proposal
from pagemodel.repair.selector_edits import rewritten
from pagemodel.repair.slots import slots_of
from pagemodel.repair.trial import count_differences
from pagemodel.studio._access import Database, ModelToEdit, ModelToInspect, TheHost, TheUser
from pagemodel.studio._screens import screen
from pagemodel.studio.inspection._trials import REPAIR, look_for_repair
from pagemodel.studio.jobs import Job, run_job
from pagemodel.studio.operations.folder import Folder

Confidence = Literal["sure", "unsure", "none"]

_SHOWN_FAILURES = 3

router = APIRouter(tags=["Repairs"])


class SelectorChange(BaseModel):
    """A new selector for one locator."""

    path: list[str | int] = Field(description="Of the locator, in the model.")
    kind: Literal["css", "xpath", "link_text", "partial_link_text", "label"]
    selector: str = Field(max_length=10_000)


class Reading(BaseModel):
    """What a locator read on one page, then and now."""

    before: str | None
    now: str | None


class BrokenLocator(BaseModel):
    """A locator that no longer reads what it did, with the best candidate to replace it."""

    name: str
    line: int
    shared_file: str | None = Field(description="The file that has it, unless that is the model's own.")
    old: str
    problem: str
    new: str | None
    change: SelectorChange | None = Field(description="Null without a good candidate, and in a shared file.")
    confidence: Confidence
    evidence: str
    doubt: str | None
    misleads: bool = Field(description="Left as it is, runs would pass with wrong or missing records.")
    readings: list[Reading] = Field(description="What it read in the good run, and what the candidate reads.")


class TrialResult(BaseModel):
    """What the model gave with every candidate in place."""

    whole: bool = Field(description="Whether it opened all the model's pages.")
    records: int
    same: int = Field(description="Of the first 200, like `changed` and `new`.")
    changed: int
    new: int
    failed: int
    causes: list[str] = Field(description="Of the first failed branches.")


class Repair(BaseModel):
    """A proposed repair, with the result of its trial."""

    good_run: str
    broken: list[BrokenLocator]
    unchecked: list[str]
    trial: TrialResult


class Chosen(BaseModel):
    """The changes that a person has accepted."""

    changes: list[SelectorChange] = Field(max_length=1000)


class RepairedModel(BaseModel):
    """A model with the chosen changes, not yet saved."""

    file: str
    text: str
    diff: list[str] = Field(description="The lines of a unified diff, without its header.")


@router.get("/models/{model}/repair", include_in_schema=False)
def repair_screen(request: Request, model: ModelToEdit) -> Response:
    return screen(request, "inspection/repair", f"Repair of {model}", model=model)


@router.post("/api/models/{model}/repair", response_model=Repair)
async def propose_repair(
    request: Request, model: ModelToEdit, _: ModelToInspect, host: TheHost, user: TheUser, database: Database
) -> Response:
    """Compares the site with the last good run, and tries the candidates on it. This can take minutes."""

    def propose(job: Job) -> Repair:
        user.audit("repair_trial", model)
        return _described(look_for_repair(job, host, user, Folder.of(host).load(model)))

    return await run_job(request, database, REPAIR, propose)


@router.post("/api/models/{model}/repair/draft")
def draft_repair(model: ModelToEdit, host: TheHost, chosen: Chosen) -> RepairedModel:
    """The model's text with these changes and no other, to save with `PUT /api/models/{model}`."""
    current = Folder.of(host).load(model)
    changes = {tuple(change.path): Selector(change.kind, change.selector) for change in chosen.changes}
    if not changes.keys() <= {slot.path for slot in slots_of(current) if not slot.shared_file}:
        raise HTTPException(409, "The model has no such locator. If it was edited meanwhile, look for a repair again.")
    text = rewritten(current, changes).text
    diff = list(difflib.unified_diff(current.text.splitlines(), text.splitlines(), lineterm=""))
    return RepairedModel(file=current.file.rpartition("/")[2], text=text, diff=diff[2:])


def _described(proposal: Proposal) -> Repair:
    model = proposal.model
    trial = proposal.trial
    counts = count_differences(proposal.compared())
    causes = list(dict.fromkeys(_located_cause(failure, model) for failure in trial.failures))
    return Repair(
        good_run=proposal.memory.good_run,
        broken=[_broken(finding, model) for finding in proposal.findings],
        unchecked=[f"{slot} (line {slot.line_in(model)})" for slot in proposal.unchecked],
        trial=TrialResult(
            whole=trial.whole,
            records=len(trial.records),
            same=counts.same,
            changed=counts.changed,
            new=counts.new,
            failed=len(trial.failures),
            causes=causes[:_SHOWN_FAILURES],
        ),
    )


def _located_cause(failure: Failure, model: Model) -> str:
    return f"line {line_of_failure(model, failure.line, failure.cause)}: {failure.cause}"


def _confidence(finding: Finding) -> Confidence:
    if finding.sure:
        return "sure"
    if finding.selector:
        return "unsure"
    return "none"


def _broken(finding: Finding, model: Model) -> BrokenLocator:
    slot = finding.slot
    new = finding.selector
    change = None
    if new and not slot.shared_file:  # the right to edit one model is none to change the others that use that file
        change = SelectorChange.model_validate({"path": slot.path, "kind": new.kind, "selector": new.text})
    return BrokenLocator(
        name=str(slot),
        line=number_of(slot.line_in(model)),
        shared_file=slot.shared_file,
        old=str(slot.selector),
        problem=finding.problem,
        new=new and str(new),
        change=change,
        confidence=_confidence(finding),
        evidence=finding.evidence,
        doubt=finding.doubt,
        misleads=finding.misleads,
        readings=[Reading(**reading._asdict()) for reading in finding.readings],
    )
