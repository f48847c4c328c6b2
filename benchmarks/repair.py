"""Scores `pagemodel repair` on generated redesigns: python benchmarks/repair.py FIRST_SEED COUNT"""

import io
import json
import os
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import yaml
from redesigns import Record, Redesign

from pagemodel.cli.repair_report import proposal_for
from pagemodel.cli.running import Request, run_model
from pagemodel.repair.proposals import Proposal
from pagemodel.stack.postgres import local_postgres

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from sites import Reply, Site


def run(file: Path, *, save: bool) -> list[Record]:
    output = file.with_suffix(".jsonl")
    with redirect_stderr(io.StringIO()):
        run_model(Request(file, None, output, None, None, None, save))
    return [json.loads(line) for line in output.read_text().splitlines()]


def spelled(records: list[Record], names: set[str]) -> Counter[str]:
    return Counter(json.dumps([record[name] for name in sorted(names)], sort_keys=True) for record in records)


def is_wrong(redesign: Redesign, proposal: Proposal, file: Path, truth: list[Record]) -> bool:
    """Whether the repairs that were offered as sure give anything untrue, with the fields left broken set aside."""
    sure = [finding.slot for finding in proposal.findings if finding.sure]
    left = [finding.slot for finding in proposal.left(unsure=False)]
    if redesign.removed in (slot.name for slot in sure):
        return True
    names = set(redesign.kind.fields) - {slot.name for slot in left}
    model: Any = yaml.safe_load(proposal.repaired(unsure=False).text) | {"checks": {}}
    model["steps"][-1]["extract"] = {name: model["steps"][-1]["extract"][name] for name in names}
    for outer, inner in (slot.name.split(".") for slot in left if slot.parent and slot.parent.name in names):
        model["steps"][-1]["extract"][outer]["fields"][inner] = {"value": "aside"}
        truth = [record | {outer: [part | {inner: "aside"} for part in record[outer]]} for record in truth]
    file.write_text(yaml.safe_dump(model))
    records = run(file, save=False) if sure and names else []
    if any(slot.leads_on for slot in left):
        names &= {slot.name.partition(".")[0] for slot in sure}
        return bool(spelled(records, names).keys() - spelled(truth, names).keys())
    return bool(sure) and spelled(records, names) != spelled(truth, names)


def score(redesign: Redesign, folder: Path) -> tuple[str, Proposal]:
    site = Site({path: Reply(page) for path, page in redesign.pages(after=False).items()})
    try:
        file = folder / f"redesign{redesign.seed}.yaml"
        file.write_text(yaml.safe_dump(redesign.model(site.url), sort_keys=False))
        assert run(file, save=True) == redesign.records(site.url, after=False)
        site.routes = {path: Reply(page) for path, page in redesign.pages(after=True).items()}
        truth = redesign.records(site.url, after=True)
        unharmed = run(file, save=True) == truth
        proposal = proposal_for(str(file))
        assert proposal is not None
        if is_wrong(redesign, proposal, file, truth):
            return "WRONG", proposal
        if redesign.removed:
            told = redesign.removed in (finding.slot.name for finding in proposal.findings)
            return "removed, and said so" if told else "removed, UNNOTICED", proposal
        file.write_text(proposal.repaired(unsure=False).text)
        if run(file, save=False) != truth:
            return "not restored" if proposal.left(unsure=False) else "not restored, UNNOTICED", proposal
        return "unharmed" if unharmed else "restored", proposal
    finally:
        site.close()


def main(first: int, count: int) -> None:
    results: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        with local_postgres(Path(home)) as url:
            os.environ |= {"PAGEMODEL_HOME": home, "PAGEMODEL_DATABASE_URL": url}
            for redesign in map(Redesign, range(first, first + count)):
                result, proposal = score(redesign, Path(home))
                results[result] += 1
                print(redesign.seed, redesign.name, *sorted(redesign.changes), "->", result, flush=True)
                for finding in proposal.findings:
                    if not finding.sure or result.lower() != result or "-v" in sys.argv:
                        print(f"    {finding.slot} {finding.problem}: {finding.selector} ({finding.doubt})")
    print(dict(results))
    repairable = sum(number for result, number in results.items() if not result.startswith(("removed", "unharmed")))
    print(f"restored {results['restored']} of {repairable} that broke and can be repaired; {results['WRONG']} wrong")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
