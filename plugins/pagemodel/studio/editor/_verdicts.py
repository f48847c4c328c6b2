"""Says whether a draft reads all of its list, and why."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from pagemodel.crawl.branches.outcome import NoteKind
from pagemodel.studio.editor._facts import Facts
from pagemodel.studio.editor._reading import Harvest
from pagemodel.studio.editor._trial import Trial, Turn
from pagemodel.studio.editor._walker import Walk
from pagemodel.studio.editor._way import Path, own_part


class Standing(StrEnum):
    """How much of a list is read."""

    WHOLE = "whole"
    OPEN = "open"  # nothing speaks against it, but its end has not been seen
    SHORT = "short"


@dataclass(frozen=True)
class Remedy:
    """A `paginate` to put before the step at `before`."""

    before: Path
    paginate: dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    """What the preview says of the draft's lists."""

    standing: Standing
    text: str
    remedy: Remedy | None = None
    left_out: str | None = None  # what there is to say of items that the list's selector passes over


def verdict_on(walk: Walk, trial: Trial | None) -> Verdict | None:
    """None if the walk has met no list."""
    verdict = _of_extent(walk, trial)
    left_out = next((facts.left_out for _, facts in walk.facts() if facts.left_out), None)
    if verdict is None or left_out is None:
        return verdict
    note = f"Left out, though like the items: {len(left_out):,} on this page, such as “{left_out[0]}”."
    return replace(verdict, left_out=f"{note} If you want those too, choose Point again on the list.")


def _of_extent(walk: Walk, trial: Trial | None) -> Verdict | None:
    """A list that goes on unread matters more than any that is walked."""
    unwalked = [(leg.path, facts) for leg, facts in walk.facts() if facts.unwalked]
    for path, facts in reversed(unwalked):
        if verdict := _of_unread_pages(path, facts):
            return verdict
    if any(leg.step.turns_pages for leg in walk.made_legs):
        return _of_pager(trial)
    if unwalked:
        return _of_one_page(unwalked[-1][1])
    return None


def reasons(harvest: Harvest, kind: NoteKind) -> list[str]:
    """The distinct notes of a kind, without the line that each begins with."""
    return list(dict.fromkeys(note.text.partition(": ")[2] for note in harvest.notes if note.kind is kind))


def _of_unread_pages(path: Path, facts: Facts) -> Verdict | None:
    assert facts.unwalked is not None
    if facts.unwalked.sign is None:
        return None
    remedy = None
    if facts.unwalked.pager and own_part(path) == path:
        remedy = Remedy(path, facts.unwalked.pager)
    return Verdict(Standing.SHORT, f"Only a part of the list is read: {facts.unwalked.sign}.", remedy)


def _of_one_page(facts: Facts) -> Verdict:
    if facts.is_gathered:
        how = "The page draws only some rows at a time. It was scrolled to its end, as in a run."
        return Verdict(Standing.WHOLE, how)
    if facts.unwalked and facts.unwalked.was_scrolled:
        return Verdict(Standing.OPEN, "One page is read: no pager or count shows more, and scrolling brought no more.")
    advice = "If more appear as you scroll down, choose Add a scrolling step."
    return Verdict(Standing.OPEN, f"One page is read: no pager or count says that there is more. {advice}")


def _of_pager(trial: Trial | None) -> Verdict:
    if trial is None:
        return Verdict(Standing.OPEN, "This is one page of the list. A run goes on to its end.")
    if trial.is_broken:
        return Verdict(Standing.SHORT, "The list could not be read to its end.")
    endings = reasons(trial.harvest, NoteKind.LIST)
    pages = trial.turns[Turn.PAGE]
    if trial.waiting(Turn.PAGE) or not endings:
        return Verdict(Standing.OPEN, f"The list goes on after the {pages:,} pages that were read.")
    if any(note.kind is NoteKind.CUT for note in trial.harvest.notes):
        return Verdict(Standing.SHORT, f"The list is cut short: {endings[0]}.")
    return Verdict(Standing.WHOLE, f"The list was read to its end: {endings[0]}.")
