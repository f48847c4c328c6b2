"""Runs the `pagemodel` command on a case, and judges what came of it."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from enum import StrEnum

from apps.catalogue import PASSWORD

LONGEST_RUN_SECONDS = 300
ABOUT_LISTS = re.compile(r"\blists?\b|^warning:|^\s*cause:")


class Verdict(StrEnum):
    EXACT = "green, exact"
    WARNED = "green, not exact, warned"
    SILENT = "green, not exact, silent"
    RED = "red"


@dataclass(frozen=True)
class Outcome:
    """One run. `report` is its standard error."""

    status: int
    records: list
    expected: list
    report: str
    seconds: float

    @property
    def verdict(self):
        if self.status != 0:
            return Verdict.RED
        if self.records == self.expected:
            return Verdict.EXACT
        if re.search(r"^\s*warning:", self.report, re.MULTILINE):
            return Verdict.WARNED
        return Verdict.SILENT

    @property
    def right(self):
        """How many of the expected records are there, in any order."""
        return sum(record in self.records for record in self.expected)

    @property
    def endings(self):
        """The report's lines on how each list ended, with its warnings and the causes of its failures."""
        lines = [line.strip() for line in self.report.splitlines() if ABOUT_LISTS.search(line)]
        return list(dict.fromkeys(lines))


def pagemodel(folder, *arguments, **settings):
    """The command comes from PATH and inherits PYTHONPATH, so either can name another checkout."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGEMODEL_")}
    environment |= {"PAGEMODEL_HOME": str(folder / "home"), "PAGEMODEL_SECRET_PASSWORD": PASSWORD, **settings}
    # `timeout` sends SIGTERM, on which a run closes its browsers and still reports.
    limit = ["timeout", "--foreground", "--kill-after=30", str(LONGEST_RUN_SECONDS)]
    command = [*limit, "pagemodel", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def run_case(case, url, folder):
    began = time.monotonic()
    run = pagemodel(folder, "run", case.model, "--input", url, "--engine", "auto")
    seconds = time.monotonic() - began
    records = [json.loads(line) for line in run.stdout.splitlines()]
    return Outcome(run.returncode, records, case.expected, run.stderr, seconds)
