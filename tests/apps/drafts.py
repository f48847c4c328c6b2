"""Runs `pagemodel suggest` on an app's list page, runs its draft, and judges what came of it."""

import json
import re
import time
from dataclasses import dataclass
from enum import StrEnum

import yaml

from apps.outcomes import pagemodel

DOUBT = re.compile(r"^unsure: .*", re.MULTILINE)


class Judgement(StrEnum):
    EXACT = "exact"
    EXACT_UNSURE = "exact, but unsure"
    UNSURE = "wrong, and unsure"
    SILENT = "wrong in silence"


@dataclass(frozen=True)
class Drafted:
    """One suggestion and its run. `fault` is how the records differ from the known rows, if they do."""

    model: str
    report: str
    fault: str | None
    seconds: float

    @property
    def doubts(self):
        return DOUBT.findall(self.report)

    @property
    def judgement(self):
        if self.fault is None:
            return Judgement.EXACT_UNSURE if self.doubts else Judgement.EXACT
        if self.doubts or not self.model:
            return Judgement.UNSURE
        return Judgement.SILENT


def draft_and_run(page, url, folder):
    way = folder / "way.yaml"
    way.write_text(yaml.safe_dump(page.way, sort_keys=False))
    began = time.monotonic()
    suggested = pagemodel(folder, "suggest", "--from", way, "--input", url)
    seconds = time.monotonic() - began
    if suggested.returncode != 0:
        assert (suggested.returncode, "Traceback" in suggested.stderr) == (1, False), suggested.stderr
        return Drafted("", suggested.stderr, f"no draft: {suggested.stderr.strip()}", seconds)
    model = folder / "draft.yaml"
    model.write_text(suggested.stdout)
    run = pagemodel(folder, "run", model, "--input", url)
    records = [json.loads(line) for line in run.stdout.splitlines()]
    faults = [fault_in(records, rows) for rows in page.expected]
    if run.returncode != 0:
        faults.insert(0, "its run is red")
    fault = next(filter(None, faults), None)
    return Drafted(suggested.stdout, suggested.stderr + run.stderr, fault, seconds)


def fault_in(records, rows):
    """Every row must be there once and in order, and each of its columns must be one field, whatever its name."""
    if len(records) != len(rows):
        return f"{len(records)} records for {len(rows)} rows"
    fields = [[record.get(name) for record in records] for name in records[0]]
    for column in rows[0]:
        values = [row[column] for row in rows]
        if not any(all(map(is_same, field, values)) for field in fields):
            return f"no field has the values of `{column}`"
    return None


def is_same(read, known):
    """A plain number and its text are one value, as for an id. So are nothing and an empty text."""
    if isinstance(read, list) and isinstance(known, list):
        return len(read) == len(known) and all(map(is_same, read, known))
    if isinstance(read, str) == isinstance(known, str):
        return read == known
    return _as_value(read) == _as_value(known)


def _as_value(value):
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", value):
        return float(value)
    return None if value == "" else value
