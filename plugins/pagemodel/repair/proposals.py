"""Examines every locator, tries the repaired model, and goes on from what that reaches until nothing changes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from pagemodel.crawl.branches.outcome import Failure
from pagemodel.model import Model
from pagemodel.model.key_lines import line_of_failure
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Element
from pagemodel.repair._controls import examine_control
from pagemodel.repair._fields import examine_field
from pagemodel.repair._lists import examine_list
from pagemodel.repair._pages import Pages
from pagemodel.repair._readings import readings
from pagemodel.repair.cases import Case, Finding
from pagemodel.repair.memory import Memory
from pagemodel.repair.selector_edits import rewritten
from pagemodel.repair.slots import Path, Role, Slot, slots_of
from pagemodel.repair.trial import Trial
from pagemodel.selectors.matches import elements

Changes = dict[Path, Selector]
Record = dict[str, Any]

_SPARE_TRIALS = 3  # beyond one for each locator that leads on
_RECORDS_COMPARED = 200
_INNER_SCOPES = 10  # that one list gives its nested fields


@dataclass
class Proposal:
    """What is broken in a model, and how it might be repaired."""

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
        return [(self._predecessor(new), new) for new in self.trial.records[:_RECORDS_COMPARED]]

    def _predecessor(self, new: Record) -> Record | None:
        """The known record with the same key, or without a key the one that shares most of its values."""
        if key := self.model.key:
            return next((old for old in self.memory.records if _shared_values(key, new, old) == len(key)), None)
        shared = partial(_shared_values, tuple(new), new)
        old = max(self.memory.records, key=shared, default=None)
        if old and shared(old) > len(new) / 2:
            return old
        return None


def _shared_values(names: Sequence[str], one: Record, other: Record) -> int:
    return sum(one.get(name) == other.get(name) for name in names)


async def propose(model: Model, memory: Memory, run: Callable[[Model], Awaitable[Trial]]) -> Proposal:
    """`run` makes a trial of a model on the live site."""
    proposal = _Examination(model, memory, Pages(memory.saved), tried={}).proposal()
    for _ in range(sum(slot.leads_on for slot in slots_of(model)) + _SPARE_TRIALS):
        tried = _changes(proposal.findings)
        gaps = _gaps(proposal)
        trial = await run(_for_trial(model, tried, gaps))
        if not trial.samples:
            proposal.trial = trial
            return _doubted(proposal, "the site could not be read to try it")
        proposal = _Examination(model, memory, Pages(trial.samples), tried).proposal()
        proposal.trial = trial
        if _changes(proposal.findings) == tried and _gaps(proposal) == gaps:
            return _verified(proposal)
    return _doubted(proposal, "each trial led to other candidates")


def _changes(findings: list[Finding]) -> Changes:
    return {finding.slot.path: finding.selector for finding in findings if finding.selector}


def _gaps(proposal: Proposal) -> set[Path]:
    """The broken fields that have no candidate."""
    return {finding.slot.path for finding in proposal.left(unsure=True) if not finding.slot.leads_on}


def _for_trial(model: Model, changes: Changes, gaps: set[Path]) -> Model:
    """A field without a candidate is optional here, or it would hide the other fields and the steps after it."""
    copy = rewritten(model, changes)
    for slot in slots_of(copy):
        if slot.path in gaps:
            vars(slot.locator)["optional"] = True
    return copy.model_copy(update={"retries": min(copy.retries, 1)})


class _Scopes(NamedTuple):
    """Where a locator was asked in the good run, and where it is asked now."""

    old: list[Element]
    new: list[Element]


class _Examination:
    """One pass over a model's locators, on the `pages` that it saw with the `tried` changes."""

    def __init__(self, model: Model, memory: Memory, pages: Pages, tried: Changes) -> None:
        self._model = model
        self._memory = memory
        self._pages = pages
        self._tried = tried
        self._inner: dict[Slot, _Scopes] = {}  # what each field gives those nested in it
        self._is_stale = False  # the later steps' pages were reached through a locator that is now known to be wrong

    def proposal(self) -> Proposal:
        proposal = Proposal(self._model, self._memory)
        for slot in slots_of(self._model):
            case = self._case(slot)
            if case is None:
                proposal.unchecked.append(slot)
                continue
            finding = _examine(case, self._model)
            if finding:
                proposal.findings.append(finding)
            self._go_on_from(case, finding)
        return proposal

    def _case(self, slot: Slot) -> Case | None:
        """None if no page shows the locator, before or now."""
        remembered = self._memory.slots.get(slot.path)
        if remembered is None or self._is_stale or not (slot.within_reach and remembered.slot.within_reach):
            return None
        then = remembered.slot
        if slot.parent and slot.locator.within is None:
            scopes = self._inner.get(slot.parent, _Scopes([], []))
        else:
            scopes = _Scopes(
                old=remembered.pages.scopes(then.node, then.locator.within),
                new=self._pages.scopes(slot.node, slot.locator.within),
            )
        if not (scopes.old and scopes.new):
            return None
        return Case(slot=slot, was=then.selector, old=scopes.old, new=scopes.new, tried=self._tried.get(slot.path))

    def _go_on_from(self, case: Case, finding: Finding | None) -> None:
        """Notes what the verdict on a locator means for the later ones."""
        slot = case.slot
        candidate = finding.selector if finding else None
        if slot.leads_on:
            self._is_stale = candidate != case.tried
        elif slot.role is not Role.FIELD and (candidate or not finding):
            now = candidate or slot.selector
            self._inner[slot] = _Scopes(_matched(case.old, case.was, slot), _matched(case.new, now, slot))


def _examine(case: Case, model: Model) -> Finding | None:
    if case.slot.selector == ITSELF:
        return None
    match case.slot.role:
        case Role.FIELD:
            finding = examine_field(case, model)
        case Role.CONTROL:
            finding = examine_control(case)
        case Role.LIST | Role.PLACE:
            finding = examine_list(case)
    if finding and finding.selector:
        return finding._replace(readings=readings(case, finding.selector, model))
    return finding


def _matched(scopes: list[Element], selector: Selector, slot: Slot) -> list[Element]:
    count = _INNER_SCOPES if slot.role is Role.LIST else 1
    return [match for scope in scopes for match in elements(scope, selector)[:count]]


def _verified(proposal: Proposal) -> Proposal:
    """A candidate is sure only if the trial bears it out, and all that it rests on is sure too."""
    if failure := _unexplained_failure(proposal):
        line = line_of_failure(proposal.model, failure.line, failure.cause)
        return _doubted(proposal, f"the trial still fails at line {line}")
    unsure: list[Slot] = []
    for position, finding in enumerate(proposal.findings):
        if finding.sure and (doubt := _doubt_by_others(finding.slot, unsure, proposal)):
            proposal.findings[position] = finding._replace(doubt=doubt)
        if finding.doubt and finding.slot.role is not Role.FIELD:
            unsure.append(finding.slot)
    return proposal


def _unexplained_failure(proposal: Proposal) -> Failure | None:
    explained = {finding.slot.step.line for finding in proposal.left(unsure=True) if finding.slot.leads_on}
    for failure in proposal.trial.failures:
        # A dead link or a busy server says nothing about selectors.
        if failure.line not in explained and not failure.cause.startswith("HTTP "):
            return failure
    return None


def _doubt_by_others(slot: Slot, unsure: list[Slot], proposal: Proposal) -> str | None:
    """A doubt that comes from the fields inside the locator, or from the `unsure` locators before it."""
    inner = {other.path for other in slots_of(proposal.model) if other.parent and other.parent.path == slot.path}
    if inner and inner <= _gaps(proposal):
        return "none of its fields is found inside it"
    for other in unsure:
        if other.leads_on or other.path == slot.path[: len(other.path)]:
            return f"it rests on the unsure candidate for {other}"
    return None


def _doubted(proposal: Proposal, doubt: str) -> Proposal:
    for position, finding in enumerate(proposal.findings):
        if finding.sure:
            proposal.findings[position] = finding._replace(doubt=doubt)
    return proposal
