"""Gets a repair proposed on this machine, shows it, and writes it when asked to."""

import difflib
import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from pagemodel.api import local
from pagemodel.cli._loop import until_stopped
from pagemodel.cli._report import printable, say, show_warnings
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model
from pagemodel.model.lines import located
from pagemodel.model.shared_files import SUFFIXES
from pagemodel.repair.cases import Finding
from pagemodel.repair.live import propose_live, trial_terms
from pagemodel.repair.memory import last_run, recall
from pagemodel.repair.proposals import Proposal
from pagemodel.repair.selector_edits import changed_files, write_model
from pagemodel.repair.trial import count_differences
from pagemodel.runs.inputs import read_inputs

_SHOWN_RECORDS = 3
_LONGEST_VALUE = 60  # characters


def repair_model(name: str, inputs: list[str] | None, good: str | None, *, apply: bool, unsure: bool) -> int:
    """Gives the exit status."""
    show_warnings()
    if (proposal := proposal_for(name, inputs, good)) is None:
        say("interrupted; the model is as it was")
        return 1
    repaired = proposal.repaired(unsure=unsure)
    left = proposal.left(unsure=unsure)
    print(printable("\n".join(_proposal_lines(proposal, repaired))), flush=True)
    is_still_broken = bool(left or proposal.trial.failures)
    if changed_files(proposal.model, repaired):
        _write_if_safe(proposal.model, repaired, left, apply=apply)
    elif is_still_broken:
        say("no repair to offer; the model is as it was")
    else:
        say("nothing to repair")
    if any(finding.selector for finding in left):
        say("to take the unsure candidates too, check the records above and add --unsure")
    return int(is_still_broken)


def _write_if_safe(model: Model, repaired: Model, left: list[Finding], *, apply: bool) -> None:
    """Writes the repair if asked to, unless a locator that is `left` broken would let bad runs pass."""
    if blocking := [finding for finding in left if finding.misleads]:
        say(
            f"nothing was written: with {blocking[0].slot} still broken, runs would pass with wrong or missing "
            "records. Correct that one by hand, and repair again."
        )
        return
    if not apply:
        say("nothing was written; add --apply to write this diff")
        return
    write_model(model, repaired)
    written = [change.file for change in changed_files(model, repaired)]
    message = f"wrote {', '.join(written)}"
    if written != [model.file]:
        message += "; every model that uses a shared file has its new selectors"
    if left:
        message += f"; still broken: {', '.join(str(finding.slot) for finding in left)}"
    say(message)


def proposal_for(name: str, given: list[str] | None = None, good: str | None = None) -> Proposal | None:
    """Gives the proposed repair, or None if it was interrupted."""
    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            model = load_model(_file_of(connection, name))
            memory = recall(connection, model, good)
            last = last_run(connection, model.name)
        surroundings = local.surroundings(stack)
        secrets = Secrets(model, surroundings.secrets)
        inputs = given or read_inputs(model, local.LocalSources(model, stack))
        terms = trial_terms(model, last, inputs, secrets)
        say("trying the model on the site; each broken step is waited for once, so this may take a minute")
        return until_stopped(propose_live(database, terms, memory, inputs, surroundings))


def _file_of(connection: sa.Connection, name: str) -> Path:
    if Path(name).suffix.lower() in SUFFIXES:
        return Path(name)
    ran = Path(last_run(connection, name).model_file)
    if found := next((file for file in (ran, Path("models", ran.name), Path(ran.name)) if file.is_file()), None):
        return found
    raise UsageError(f"{ran}, which {name} last ran from, is not here; give the file: pagemodel repair PATH/{ran.name}")


def _proposal_lines(proposal: Proposal, repaired: Model) -> Iterator[str]:
    model = proposal.model
    yield f"{model.name}: compared with the good run {proposal.memory.good_run}"
    for finding in proposal.findings:
        yield from _finding_lines(model, finding)
    yield from _unchecked_lines(proposal)
    yield from _diff_lines(model, repaired)
    yield from _trial_lines(proposal)


def _finding_lines(model: Model, finding: Finding) -> Iterator[str]:
    slot = finding.slot
    yield "\n" + located(model.file, slot.line_in(model), f"{slot}: `{slot.selector}` {finding.problem}")
    if finding.selector is None:
        yield "  no good candidate"
    elif finding.sure:
        yield f"  repair:  `{finding.selector}` {finding.evidence}"
    else:
        yield f"  unsure:  `{finding.selector}` {finding.evidence}, but {finding.doubt}"


def _unchecked_lines(proposal: Proposal) -> Iterator[str]:
    if proposal.unchecked:
        names = ", ".join(f"{slot} (line {slot.line_in(proposal.model)})" for slot in proposal.unchecked)
        reason = "they were not reached both then and now, or use json, header, >>> or a variable"
        yield f"\nnot checked, as {reason}: {names}"


def _diff_lines(model: Model, repaired: Model) -> Iterator[str]:
    for file, before, after in changed_files(model, repaired):
        yield ""
        yield from difflib.unified_diff(before.splitlines(), after.splitlines(), file, file, lineterm="")


def _trial_lines(proposal: Proposal) -> Iterator[str]:
    trial = proposal.trial
    compared = proposal.compared()
    which = "the model"
    if any(finding.selector for finding in proposal.findings):
        which += " with every candidate"
    yield f"\ntrial of {which}, on {'all' if trial.whole else 'some'} of its pages:"
    differences = count_differences(compared)
    counts = f"{differences.same} as before, {differences.changed} changed, {differences.new} new"
    if len(compared) < len(trial.records):
        counts = f"of the first {len(compared)}: {counts}"
    yield f"  {len(trial.records)} records ({counts}), {len(trial.failures)} failed branches"
    for failure in trial.failures[:_SHOWN_RECORDS]:
        yield f"FAILED {failure.describe(proposal.model.file)}"
    if proposal.findings:
        for old, now in sorted(compared, key=_changed_first)[:_SHOWN_RECORDS]:
            yield f"\n  before: {_shortened(old or {}) or 'none'}\n  after:  {_shortened(now)}"


def _changed_first(pair: tuple[object, object]) -> tuple[bool, bool]:
    """Sorts changed records first, then equal ones, and new ones last: they tell less and less."""
    old, now = pair
    return old is None, old == now


def _shortened(record: dict[str, object]) -> str:
    fields = []
    for name, value in record.items():
        text = json.dumps(value, ensure_ascii=False)
        if len(text) > _LONGEST_VALUE:
            text = f"{text[: _LONGEST_VALUE - 1]}…"
        fields.append(f"{name}: {text}")
    return ", ".join(fields)
