"""Examines every locator, tries the repaired model, and goes on from what that reaches until nothing changes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from pagemodel.model import Model
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Element
from pagemodel.repair.cases import Case, Finding, Pages
from pagemodel.repair.controls import examine_control
from pagemodel.repair.fields import examine_field
from pagemodel.repair.lists import examine_list
from pagemodel.repair.memory import Memory
from pagemodel.repair.readings import readings
from pagemodel.repair.selector_edits import rewritten
from pagemodel.repair.slots import Path, Slot, slots_of
from pagemodel.repair.trial import Trial
from pagemodel.selectors.candidates import elements

Changes = dict[Path, Selector]
Record = dict[str, Any]


@dataclass
class Proposal:
    model: Model
    memory: Memory
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Slot] = field(default_factory=list)  # no page shows them, before or now
    trial: Trial = field(default_factory=Trial)  # of the model with every candidate, sure or not

    def repaired(self, *, unsure: bool) -> Model:
        return rewritten(self.model, _changes([finding for finding in self.findings if finding.sure or unsure]))

    def left(self, *, unsure: bool) -> list[Finding]:
        """What stays broken in that model."""
        return [finding for finding in self.findings if not (finding.sure or (unsure and finding.selector))]

    def compared(self) -> list[tuple[Record | None, Record]]:
        """Each record of the trial, after the last known one that it continues."""

        def likeness(old: Record, new: Record) -> float:
            names = self.model.key or tuple(new)
            share = sum(old.get(name) == new.get(name) for name in names) / max(len(names), 1)
            return share if share == 1 or not self.model.key else 0

        pairs = []
        for new in self.trial.records[:200]:
            old = max(self.memory.records, key=lambda old: likeness(old, new), default=None)
            pairs.append((old if old and likeness(old, new) > 0.5 else None, new))
        return pairs


async def propose(model: Model, memory: Memory, run: Callable[[Model], Awaitable[Trial]]) -> Proposal:
    """`run` makes a trial of a model on the live site."""
    proposal = _examine(model, memory, Pages(memory.saved), {})
    for _ in range(sum(slot.leads_on for slot in slots_of(model)) + 3):
        tried, gaps = _changes(proposal.findings), _gaps(proposal)
        trial = await run(_for_trial(model, tried, gaps))
        if not trial.samples:
            proposal.trial = trial
            return _doubted(proposal, "the site could not be read to try it")
        proposal = _examine(model, memory, Pages(trial.samples), tried)
        proposal.trial = trial
        if _changes(proposal.findings) == tried and _gaps(proposal) == gaps:
            return _verified(proposal)
    return _doubted(proposal, "each trial led to other candidates")


def _changes(findings: list[Finding]) -> Changes:
    return {finding.slot.path: finding.selector for finding in findings if finding.selector}


def _gaps(proposal: Proposal) -> set[Path]:
    return {finding.slot.path for finding in proposal.left(unsure=True) if not finding.slot.leads_on}


def _for_trial(model: Model, changes: Changes, gaps: set[Path]) -> Model:
    """A field without a candidate is optional here, or it would hide the other fields and the steps after it."""
    copy = rewritten(model, changes)
    for slot in slots_of(copy):
        if slot.path in gaps:
            vars(slot.locator)["optional"] = True
    return copy.model_copy(update={"retries": min(copy.retries, 1)})


def _examine(model: Model, memory: Memory, pages: Pages, tried: Changes) -> Proposal:
    """`pages` are what the model saw with the `tried` changes."""
    proposal, scopes = Proposal(model, memory), dict[Slot, tuple[list[Element], list[Element]]]()
    stale = False  # the later steps' pages were reached through a locator that is now known to be wrong
    for slot in slots_of(model):
        then, old_pages = memory.slots.get(slot.path, (None, None))
        if then is None or old_pages is None or stale or not (slot.within_reach and then.within_reach):
            proposal.unchecked.append(slot)
            continue
        if slot.parent and slot.locator.within is None:
            old, new = scopes.get(slot.parent, ([], []))
        else:
            old, new = old_pages.scopes(then.node, then.locator.within), pages.scopes(slot.node, slot.locator.within)
        if not (old and new):
            proposal.unchecked.append(slot)
            continue
        case = Case(slot, then.selector, old, new, tried.get(slot.path))
        if (finding := _examine_one(case, model)) and finding.selector:
            finding = finding._replace(readings=readings(case, finding.selector, model))
        proposal.findings += [finding] if finding else []
        selector = finding.selector if finding else slot.selector
        if slot.leads_on:
            stale = (finding and finding.selector) != tried.get(slot.path)
        elif selector and slot.role != "field":
            scopes[slot] = _inner(old, then.selector, slot), _inner(new, selector, slot)
    return proposal


def _examine_one(case: Case, model: Model) -> Finding | None:
    if case.slot.selector == ITSELF:
        return None
    if case.slot.role == "field":
        return examine_field(case, model)
    return examine_control(case) if case.slot.role == "control" else examine_list(case)


def _inner(scopes: list[Element], selector: Selector, slot: Slot) -> list[Element]:
    return [match for scope in scopes for match in elements(scope, selector)[: 10 if slot.role == "list" else 1]]


def _verified(proposal: Proposal) -> Proposal:
    """A candidate is sure only if the trial bears it out, and all that it rests on is sure too."""
    # A dead link or a busy server says nothing about selectors.
    failures = [failure for failure in proposal.trial.failures if not failure.cause.startswith("HTTP ")]
    explained = {finding.slot.step.line for finding in proposal.left(unsure=True) if finding.slot.leads_on}
    if unexplained := [failure for failure in failures if failure.line not in explained]:
        return _doubted(proposal, f"the trial still fails at line {unexplained[0].line}")
    shaky: list[Slot] = []
    for position, finding in enumerate(proposal.findings):
        slot = finding.slot
        ground = next((other for other in shaky if other.leads_on or other.path == slot.path[: len(other.path)]), None)
        if finding.sure and ground:
            proposal.findings[position] = finding._replace(doubt=f"it rests on the unsure candidate for {ground}")
        inner = {other.path for other in slots_of(proposal.model) if other.parent and other.parent.path == slot.path}
        if finding.sure and inner and inner <= _gaps(proposal):
            proposal.findings[position] = finding._replace(doubt="none of its fields is found inside it")
        if finding.doubt and slot.role != "field":
            shaky.append(slot)
    return proposal


def _doubted(proposal: Proposal, doubt: str) -> Proposal:
    proposal.findings = [finding._replace(doubt=doubt) if finding.sure else finding for finding in proposal.findings]
    return proposal
