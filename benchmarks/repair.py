"""Scores `pagemodel repair` on generated redesigns: python benchmarks/repair.py FIRST_SEED COUNT"""

import io
import json
import os
import sys
import tempfile
from collections import Counter
from contextlib import closing, redirect_stderr
from enum import StrEnum
from pathlib import Path
from typing import Any

import yaml
from redesigns import Redesign
from site_templates import Record

from pagemodel.cli._repair_report import proposal_for
from pagemodel.cli._shown_run import Request, run_model
from pagemodel.repair.proposals import Proposal
from pagemodel.repair.slots import Slot
from pagemodel.stack.postgres import local_postgres

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from sites import Reply, Site


class Result(StrEnum):
    """How a repair came out. What is in capitals must not happen."""

    UNHARMED = "unharmed"
    RESTORED = "restored"
    NOT_RESTORED = "not restored"
    REMOVED = "removed, and said so"
    BREAK_UNNOTICED = "not restored, UNNOTICED"
    REMOVAL_UNNOTICED = "removed, UNNOTICED"
    WRONG = "WRONG"


REPAIRABLE = (Result.RESTORED, Result.NOT_RESTORED, Result.BREAK_UNNOTICED, Result.WRONG)
ALARMING = (Result.BREAK_UNNOTICED, Result.REMOVAL_UNNOTICED, Result.WRONG)


def run(file: Path, *, save: bool) -> list[Record]:
    output = file.with_suffix(".jsonl")
    with redirect_stderr(io.StringIO()):
        run_model(Request(model=file, inputs=None, output=output, engine=None, limit=None, day=None, save=save))
    return [json.loads(line) for line in output.read_text().splitlines()]


def spelled(records: list[Record], names: set[str]) -> Counter[str]:
    return Counter(json.dumps([record[name] for name in sorted(names)], sort_keys=True) for record in records)


def is_wrong(redesign: Redesign, proposal: Proposal, file: Path, truth: list[Record]) -> bool:
    """Whether the repairs that were offered as sure give anything untrue, with the fields left broken set aside."""
    sure = {finding.slot.name for finding in proposal.findings if finding.sure}
    if not sure:
        return False
    if redesign.removed in sure:
        return True
    left = [finding.slot for finding in proposal.left(unsure=False)]
    names = set(redesign.kind.fields) - {slot.name for slot in left}
    truth = set_aside(left, names, proposal, file, truth)
    records = run(file, save=False) if names else []
    return differ(records, truth, names, sure, left)


def set_aside(left: list[Slot], names: set[str], proposal: Proposal, file: Path, truth: list[Record]) -> list[Record]:
    """Writes the repaired model with only these fields, and constants for broken nested ones. Returns its truth."""
    model: Any = yaml.safe_load(proposal.repaired(unsure=False).text) | {"checks": {}}
    fields = {name: model["steps"][-1]["extract"][name] for name in names}
    for slot in left:
        if slot.parent and slot.parent.name in names:
            outer, inner = slot.name.split(".")
            fields[outer]["fields"][inner] = {"value": "aside"}
            truth = [record | {outer: [part | {inner: "aside"} for part in record[outer]]} for record in truth]
    model["steps"][-1]["extract"] = fields
    file.write_text(yaml.safe_dump(model))
    return truth


def differ(records: list[Record], truth: list[Record], names: set[str], sure: set[str], left: list[Slot]) -> bool:
    if not any(slot.leads_on for slot in left):
        return spelled(records, names) != spelled(truth, names)
    # With a list or a pager still broken, records may be missing; but the repaired fields must say nothing untrue.
    repaired = names & {name.partition(".")[0] for name in sure}
    return bool(spelled(records, repaired).keys() - spelled(truth, repaired).keys())


def score(redesign: Redesign, folder: Path) -> tuple[Result, Proposal]:
    with closing(Site(routes(redesign, after=False))) as site:
        file = folder / f"redesign{redesign.seed}.yaml"
        file.write_text(yaml.safe_dump(redesign.model(site.url), sort_keys=False))
        assert run(file, save=True) == redesign.records(site.url, after=False)
        site.routes = routes(redesign, after=True)
        truth = redesign.records(site.url, after=True)
        unharmed = run(file, save=True) == truth
        proposal = proposal_for(str(file))
        assert proposal is not None
        result = judge(redesign, proposal, file, truth)
    if unharmed and result is Result.RESTORED:
        return Result.UNHARMED, proposal
    return result, proposal


def routes(redesign: Redesign, *, after: bool) -> dict[str, Reply]:
    return {path: Reply(page) for path, page in redesign.pages(after=after).items()}


def judge(redesign: Redesign, proposal: Proposal, file: Path, truth: list[Record]) -> Result:
    if is_wrong(redesign, proposal, file, truth):
        return Result.WRONG
    if redesign.removed in (finding.slot.name for finding in proposal.findings):
        return Result.REMOVED
    if redesign.removed:
        return Result.REMOVAL_UNNOTICED
    file.write_text(proposal.repaired(unsure=False).text)
    if run(file, save=False) == truth:
        return Result.RESTORED
    if proposal.left(unsure=False):
        return Result.NOT_RESTORED
    return Result.BREAK_UNNOTICED


def show(redesign: Redesign, result: Result, proposal: Proposal) -> None:
    print(redesign.seed, redesign.name, *sorted(redesign.changes), "->", result, flush=True)
    for finding in proposal.findings:
        if not finding.sure or result in ALARMING or "-v" in sys.argv:
            print(f"    {finding.slot} {finding.problem}: {finding.selector} ({finding.doubt})")


def main(first: int, count: int) -> None:
    results: Counter[Result] = Counter()
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        with local_postgres(Path(home)) as url:
            os.environ |= {"PAGEMODEL_HOME": home, "PAGEMODEL_DATABASE_URL": url}
            for redesign in map(Redesign, range(first, first + count)):
                result, proposal = score(redesign, Path(home))
                results[result] += 1
                show(redesign, result, proposal)
    print({result.value: number for result, number in results.items()})
    repairable = sum(results[result] for result in REPAIRABLE)
    restored = results[Result.RESTORED]
    print(f"restored {restored} of {repairable} that broke and can be repaired; {results[Result.WRONG]} wrong")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
