"""Each list of a run, and why it counts as complete or does not."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from pagemodel.crawl.branches.outcome import ListEnd, SkipReason
from pagemodel.model import Model
from pagemodel.store.judging.causes import Cause, read_causes, read_details
from pagemodel.store.judging.report import Extents, Report, many
from pagemodel.studio.operations._model_words import ModelList, lists_of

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

    title: str
    line: str
    step: str
    standing: Standing = Field(description="The worst of its findings")
    findings: list[Finding]


_ENDS = {
    ListEnd.COUNTED: (Standing.COMPLETE, "The site's own count was reached, and {sign}."),
    ListEnd.ENDED: (Standing.COMPLETE, "That is the end: {sign}, and nothing showed that there is more."),
    ListEnd.CUT: (Standing.CUT, "It was cut short on purpose, so no record is removed: {sign}."),
    ListEnd.SCROLLED: (Standing.COMPLETE, "The page shows only some rows at a time, so it was scrolled to its end."),
    ListEnd.ONE_PAGE: (Standing.ONE_PAGE, "The model turns no pages here."),
}
_OF_ONE_PAGE = (ListEnd.SCROLLED, ListEnd.ONE_PAGE)


def list_standings(connection: sa.Connection, run: sa.Row[Any], model: Model, report: Report) -> list[ListStanding]:
    lists = _by_line(model)
    causes = read_causes(connection, run)[:_MOST_CAUSES] if report.failed else []
    failures: dict[int, list[Finding]] = {line: [] for line in lists}
    for line, finding in _failures(connection, run, causes, lists):
        failures[line].append(finding)
    has_other_failures = report.failed > sum(len(cause.branches) for cause in causes)  # too many, or pruned
    standings = []
    for line, one in lists.items():
        findings = [*failures[line], *_doubts(one, report)]
        if has_other_failures:
            words = "The run had failures that are not shown here, and they may be of this list"
            findings.append(Finding(standing=Standing.UNKNOWN, words=words))
        findings += _endings(one, report, is_doubted=bool(findings))
        findings += _what_else_to_say(one, report, has_findings=bool(findings))
        findings.sort(key=lambda finding: list(Standing).index(finding.standing))
        worst = findings[0].standing
        standings.append(
            ListStanding(title=one.title, line=str(line), step=str(one.step), standing=worst, findings=findings)
        )
    return standings


def overall_standing(extents: list[Extents], warnings: list[str]) -> Standing | None:
    """The worst of a green run's lists. One page of links that leads to complete lists does not count."""
    standings = {_ENDS[extent["end"]][0] for extent in extents}
    places = tuple(f"line {extent['line']}: " for extent in extents)
    if any(warning.startswith(places) for warning in warnings):
        standings.add(Standing.DOUBTFUL)
    if Standing.COMPLETE in standings:
        standings.discard(Standing.ONE_PAGE)
    return min(standings, key=list(Standing).index, default=None)


def _by_line(model: Model) -> dict[int, ModelList]:
    """The report names a step by its line, so steps on one line stand together."""
    lists: dict[int, ModelList] = {}
    for one in lists_of(model):
        if one.step.turns_pages or one.step.line not in lists:
            lists[one.step.line] = one
    return lists


def _doubts(one: ModelList, report: Report) -> Iterator[Finding]:
    place = f"line {one.step.line}: "
    for message in report.short_lists:
        if message.startswith(place):
            yield Finding(standing=Standing.INCOMPLETE, words=f"It is too short: {message.removeprefix(place)}")
    for warning in report.warnings:
        if warning.startswith(place):
            yield Finding(standing=Standing.DOUBTFUL, words=f"A warning: {warning.removeprefix(place)}")


def _endings(one: ModelList, report: Report, *, is_doubted: bool) -> list[Finding]:
    lines = {str(step.line) for step in (one.step, one.items) if step}
    extents = [extent for extent in report.extents if extent["line"] in lines]
    findings = [_of_extent(one, extent, is_doubted=is_doubted) for extent in extents]
    place = f"line {one.step.line}: "
    endings = {ending: count for ending, count in report.lists.items() if ending.startswith(place)}
    measured = sum(extent["lists"] for extent in extents if extent["end"] not in _OF_ONE_PAGE)
    if sum(endings.values()) > measured:  # an earlier release walked them
        for ending, count in endings.items():
            words = f"It stopped: {ending.removeprefix(place)}"
            findings.append(Finding(standing=Standing.UNKNOWN, words=words, lists=count))
    return findings


def _of_extent(one: ModelList, extent: Extents, *, is_doubted: bool) -> Finding:
    standing, reason = _ENDS[extent["end"]]
    sentences = [_amount(one, extent), reason.format(sign=extent["sign"])]
    if extent["end"] == ListEnd.ONE_PAGE:
        if getattr(one.step, "partial", False):
            sentences.append("It accepts that this may be only a part.")
        elif not is_doubted:
            sentences.append("No sign of more was noticed.")
    return Finding(standing=standing, words=" ".join(filter(None, sentences)), lists=extent["lists"])


def _amount(one: ModelList, extent: Extents) -> str:
    if not extent["pages"]:
        return ""
    items = many(extent["items"], "item", "items")
    if extent["end"] in _OF_ONE_PAGE:
        return f"Read {items}."
    if getattr(one.step, "grows", False):
        return f"Read {items}, which the page loaded in {many(extent['pages'], 'part', 'parts')}."
    return f"Read {items} on {many(extent['pages'], 'page', 'pages')}."


def _failures(
    connection: sa.Connection, run: sa.Row[Any], causes: list[Cause], lists: dict[int, ModelList]
) -> Iterator[tuple[int, Finding]]:
    """Those of a list's own step, and those that kept a pager from going on, each with the list's line."""
    examples = read_details(connection, run.id, [cause.branches[0] for cause in causes])
    for cause, example in zip(causes, examples, strict=False):
        where = f" ({' › '.join(example.choices)})" if example.choices else ""
        if example.ends_a_list and (pager := _pager_of(cause, lists)):
            words = f"It was not read to its end{where}: {cause.example}"
            yield pager, Finding(standing=Standing.INCOMPLETE, words=words, lists=len(cause.branches))
        elif cause.line in lists:
            yield cause.line, Finding(standing=Standing.INCOMPLETE, words=f"Reading it failed{where}: {cause.example}")


def _pager_of(cause: Cause, lists: dict[int, ModelList]) -> int | None:
    pagers = [line for line, one in lists.items() if one.step.turns_pages]
    earlier = [line for line in pagers if line <= cause.line]
    return max(earlier or pagers, default=None)


def _what_else_to_say(one: ModelList, report: Report, *, has_findings: bool) -> list[Finding]:
    if report.unfinished:
        return [Finding(standing=Standing.UNFINISHED, words="The run has not been through all its pages")]
    if SkipReason.LIMIT in report.skipped:
        return [Finding(standing=Standing.CUT, words="The run stopped at its limit of records")]
    if has_findings:
        return []
    if one.step.turns_pages:
        return [Finding(standing=Standing.UNKNOWN, words="The run did not come to the end of any such list")]
    if report.failed and not report.records:
        return [Finding(standing=Standing.UNKNOWN, words="The run failed, and may not have come to this list")]
    return [Finding(standing=Standing.ONE_PAGE, words="The model turns no pages here, and the items were not counted")]
