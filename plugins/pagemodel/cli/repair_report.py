"""Gets a repair proposed on this machine, shows it, and writes it when asked to."""

import difflib
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from pagemodel.cli import local
from pagemodel.cli.report import printable, say, show_warnings
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model
from pagemodel.model.loader import SUFFIXES
from pagemodel.repair.cases import Finding
from pagemodel.repair.live import propose_live, trial_terms
from pagemodel.repair.memory import last_run, recall
from pagemodel.repair.proposals import Proposal
from pagemodel.repair.selector_edits import write_model
from pagemodel.runs.inputs import read_inputs

_SHOWN_RECORDS = 3


def repair_model(name: str, inputs: list[str] | None, good: str | None, *, apply: bool, unsure: bool) -> int:
    """Gives the exit status."""
    show_warnings()
    if (proposal := proposal_for(name, inputs, good)) is None:
        say("interrupted; the model is as it was")
        return 1
    model, repaired, left = proposal.model, proposal.repaired(unsure=unsure), proposal.left(unsure=unsure)
    lines = [
        f"{model.name}: compared with the good run {proposal.memory.good_run}",
        *(line for finding in proposal.findings for line in _finding_lines(model, finding)),
        *_unchecked_lines(proposal),
        *_diff_lines(model, repaired),
        *_trial_lines(proposal),
    ]
    print(printable("\n".join(lines)))
    sys.stdout.flush()
    if repaired.text == model.text:
        say("no repair to offer; the model is as it was" if left or proposal.trial.failures else "nothing to repair")
    elif blocking := [finding for finding in left if finding.misleads]:
        say(
            f"nothing was written: with {blocking[0].slot} still broken, runs would pass with wrong or missing "
            "records. Correct that one by hand, and repair again."
        )
    elif apply:
        write_model(model, repaired)
        say(f"wrote {model.file}" + (f"; still broken: {', '.join(str(f.slot) for f in left)}" if left else ""))
    else:
        say("nothing was written; add --apply to write this diff")
    if any(finding.selector for finding in left):
        say("to take the unsure candidates too, check the records above and add --unsure")
    return int(bool(left or proposal.trial.failures))


def proposal_for(name: str, given: list[str] | None = None, good: str | None = None) -> Proposal | None:
    """None if it was interrupted."""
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
        return local.until_stopped(propose_live(database, terms, memory, inputs, surroundings))


def _file_of(connection: sa.Connection, name: str) -> Path:
    if Path(name).suffix.lower() in SUFFIXES:
        return Path(name)
    ran = Path(last_run(connection, name).model_file)
    if found := next((file for file in (ran, Path("models", ran.name), Path(ran.name)) if file.is_file()), None):
        return found
    raise UsageError(f"{ran}, which {name} last ran from, is not here; give the file: pagemodel repair PATH/{ran.name}")


def _finding_lines(model: Model, finding: Finding) -> Iterator[str]:
    slot = finding.slot
    yield f"\n{model.file}:{slot.step.line}: {slot}: `{slot.selector}` {finding.problem}"
    if finding.selector is None:
        yield "  no good candidate"
    elif finding.sure:
        yield f"  repair:  `{finding.selector}` {finding.evidence}"
    else:
        yield f"  unsure:  `{finding.selector}` {finding.evidence}, but {finding.doubt}"


def _unchecked_lines(proposal: Proposal) -> Iterator[str]:
    if proposal.unchecked:
        names = ", ".join(f"{slot} (line {slot.step.line})" for slot in proposal.unchecked)
        yield f"\nnot checked, as they were not reached both then and now, or use json, >>> or a variable: {names}"


def _diff_lines(model: Model, repaired: Model) -> Iterator[str]:
    if repaired.text != model.text:
        yield ""
        yield from difflib.unified_diff(
            model.text.splitlines(), repaired.text.splitlines(), model.file, model.file, lineterm=""
        )


def _trial_lines(proposal: Proposal) -> Iterator[str]:
    trial, compared = proposal.trial, proposal.compared()
    which = "the model with every candidate" if any(f.selector for f in proposal.findings) else "the model"
    yield f"\ntrial of {which}, on {'all' if trial.whole else 'some'} of its pages:"
    same, new = sum(old == now for old, now in compared), sum(old is None for old, _ in compared)
    counts = f"{same} as before, {len(compared) - same - new} changed, {new} new"
    first = f"of the first {len(compared)}: " if len(compared) < len(trial.records) else ""
    yield f"  {len(trial.records)} records ({first}{counts}), {len(trial.failures)} failed branches"
    for failure in trial.failures[:_SHOWN_RECORDS]:
        yield f"FAILED {failure.describe(proposal.model.file)}"
    # Records that differ tell more than equal ones.
    telling = sorted(compared, key=lambda pair: (pair[0] is None, pair[0] == pair[1]))
    for old, now in telling[:_SHOWN_RECORDS] if proposal.findings else ():
        yield f"\n  before: {_shortened(old) if old else 'none'}\n  after:  {_shortened(now)}"


def _shortened(record: dict[str, object]) -> str:
    spelled = ((name, json.dumps(value, ensure_ascii=False)) for name, value in record.items())
    return ", ".join(f"{name}: {text if len(text) <= 60 else f'{text[:59]}…'}" for name, text in spelled)
