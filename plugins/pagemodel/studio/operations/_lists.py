"""Each list of a run, and why it counts as complete or does not."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from pagemodel.crawl.branches.outcome import ListEnd, SkipReason
from pagemodel.model import Model
from pagemodel.model.step import ListStep, Step
from pagemodel.store.judging.causes import Cause, read_causes, read_details
from pagemodel.store.judging.report import Report

_MOST_CAUSES = 20


class Standing(StrEnum):
    """How complete a list is, the worst first."""

    INCOMPLETE = "incomplete"
    UNFINISHED = "unfinished"
    CUT = "cut short"
    DOUBTFUL = "doubtful"
    UNKNOWN = "unknown"
    ONE_PAGE = "one page"
    COMPLETE = "complete"


class Finding(BaseModel):
    """One thing that speaks for or against a step's lists."""

    standing: Standing
    words: str
    lists: int | None = Field(None, description="How many it holds for; a step has one for each input or category")


class ListStanding(BaseModel):
    """The lists of one step of the model."""

    line: str
    paged: bool
    step: str
    standing: Standing = Field(description="The worst of its findings")
    findings: list[Finding]


_ENDS: dict[str | None, tuple[Standing, str]] = {
    ListEnd.COUNTED: (Standing.COMPLETE, "The site's own count was reached"),
    ListEnd.ENDED: (Standing.COMPLETE, "It came to its end, and nothing showed more"),
    ListEnd.CUT: (Standing.CUT, "It was cut short on purpose, so no record is removed"),
    None: (Standing.UNKNOWN, "It stopped"),  # in a report of an earlier release
}


def list_standings(connection: sa.Connection, run: sa.Row[Any], model: Model, report: Report) -> list[ListStanding]:
    """The report names a step by its line, so steps on one line stand together."""
    steps = _list_steps(model)
    causes = read_causes(connection, run)[:_MOST_CAUSES] if report.failed else []
    failures: dict[int, list[Finding]] = {line: [] for line in steps}
    for line, finding in _failures(connection, run, causes, steps):
        failures[line].append(finding)
    has_other_failures = report.failed > sum(len(cause.branches) for cause in causes)  # too many, or pruned
    standings = []
    for line, step in steps.items():
        findings = [*failures[line], *_from_report(step, report)]
        if has_other_failures:
            words = "The run had failures that are not shown here, and they may be of this list"
            findings.append(Finding(standing=Standing.UNKNOWN, words=words))
        if step.turns_pages or not findings:
            findings += _what_else_to_say(step, report, has_findings=bool(findings))
        findings.sort(key=lambda finding: list(Standing).index(finding.standing))
        standings.append(
            ListStanding(
                line=str(line), paged=step.turns_pages, step=str(step), standing=findings[0].standing, findings=findings
            )
        )
    return standings


def _list_steps(model: Model) -> dict[int, Step]:
    steps: dict[int, Step] = {}
    for step in _lists_in(model.steps, is_paged=False):
        if step.turns_pages or step.line not in steps:
            steps[step.line] = step
    return steps


def _lists_in(sequence: Sequence[Step], *, is_paged: bool) -> Iterator[Step]:
    """The first array command after a `paginate` only lists that one's items, and is no list of its own."""
    for step in sequence:
        is_list = isinstance(step, ListStep)
        if step.turns_pages or (is_list and not is_paged):
            yield step
        for way in step.ways:
            yield from _lists_in(way, is_paged=is_paged)
        yield from _lists_in(step.inner_steps, is_paged=False)
        if step.offers_choices and not step.ways:
            is_paged = step.turns_pages


def _from_report(step: Step, report: Report) -> Iterator[Finding]:
    place = f"line {step.line}: "
    for message in report.short_lists:
        if message.startswith(place):
            yield Finding(standing=Standing.INCOMPLETE, words=f"It is too short: {message.removeprefix(place)}")
    for warning in report.warnings:
        if warning.startswith(place):
            yield Finding(standing=Standing.DOUBTFUL, words=f"A warning: {warning.removeprefix(place)}")
    for ending, count in report.lists.items():
        if ending.startswith(place):
            standing, meaning = _ENDS[report.list_ends.get(ending)]
            yield Finding(standing=standing, words=f"{meaning}: {ending.removeprefix(place)}", lists=count)


def _failures(
    connection: sa.Connection, run: sa.Row[Any], causes: list[Cause], steps: dict[int, Step]
) -> Iterator[tuple[int, Finding]]:
    """Those of a list's own step, and those that kept a pager from going on, each with the list's line."""
    examples = read_details(connection, run.id, [cause.branches[0] for cause in causes])
    for cause, example in zip(causes, examples, strict=False):
        where = f" ({' › '.join(example.choices)})" if example.choices else ""
        if example.ends_a_list and (pager := _pager_of(cause, steps)):
            words = f"It was not read to its end{where}: {cause.example}"
            yield pager, Finding(standing=Standing.INCOMPLETE, words=words, lists=len(cause.branches))
        elif cause.line in steps:
            yield cause.line, Finding(standing=Standing.INCOMPLETE, words=f"Reading it failed{where}: {cause.example}")


def _pager_of(cause: Cause, steps: dict[int, Step]) -> int | None:
    pagers = [line for line, step in steps.items() if step.turns_pages]
    earlier = [line for line in pagers if line <= cause.line]
    return max(earlier or pagers, default=None)


def _what_else_to_say(step: Step, report: Report, *, has_findings: bool) -> list[Finding]:
    if report.unfinished:
        return [Finding(standing=Standing.UNFINISHED, words="The run has not been through all its pages")]
    if SkipReason.LIMIT in report.skipped:
        return [Finding(standing=Standing.CUT, words="The run stopped at its limit of records")]
    if has_findings:
        return []
    if step.turns_pages:
        return [Finding(standing=Standing.UNKNOWN, words="The run did not come to the end of any such list")]
    if report.failed and not report.records:
        return [Finding(standing=Standing.UNKNOWN, words="The run failed, and may not have come to this list")]
    if getattr(step, "partial", False):
        return [Finding(standing=Standing.ONE_PAGE, words="The model accepts that this page may be only a part")]
    return [Finding(standing=Standing.ONE_PAGE, words="The model turns no pages here, and no sign of more was noticed")]
