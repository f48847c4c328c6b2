"""A run's failed branches, grouped by what went wrong."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.outcome import BranchState
from pagemodel.model.lines import LINES_PER_FILE
from pagemodel.store.ledger.runs import model_of, whole_text_of
from pagemodel.store.tables import branches, failures

_LONGEST = 1000  # characters of a cause that decide its group
_VALUES = re.compile(r'“.*”|".*"|://\S+', re.DOTALL)  # a quoted value may hold quotes itself
_PARTICULARS = re.compile(
    r"""
    (?P<status>HTTP\ \d{3}) | (?P<code>`[^`]*`) | (?<!\w)'[^']*'
    | \bhttps?… | \b[\w-]+(?:\.[\w-]+)+  # what is left of a URL, or a host
    | [-+]?\b\w*?\d\w*(?:[\s.,:/-]+\d\w*)*  # numbers and ids
    """,
    re.VERBOSE,
)
_OF_BRANCH = (branches.c.run == failures.c.run) & (branches.c.id == failures.c.branch)


@dataclass
class Cause:
    """One thing that went wrong at one step, and the branches that failed of it."""

    id: str
    line: int
    step: str
    example: str  # the words of its first branch
    varies: bool = False  # whether the others have other words
    branches: list[str] = field(default_factory=list)  # in page order


def gist(cause: str, model_text: str) -> str:
    """The cause without its particulars. A status stays, and so does a name or a selector that the model spells."""
    return _generalised(_VALUES.sub("…", cause[:_LONGEST]), model_text)


@lru_cache(maxsize=256)  # this is the slow part, and most causes are equal once their values are gone
def _generalised(cause: str, model_text: str) -> str:
    def generalise(match: re.Match[str]) -> str:
        particular = match[0]
        is_spelled_by_model = match["code"] and particular[1:-1] in model_text
        if match["status"] or is_spelled_by_model:
            return particular
        return "…"

    return _PARTICULARS.sub(generalise, cause)


def read_causes(connection: sa.Connection, run: sa.Row[Any], task: str | None = None) -> list[Cause]:
    """The causes of a run's failures, or of one task's, with the most frequent first."""
    model_text = whole_text_of(run)
    model = cache(partial(model_of, run))  # parsed only for a failure in a shared file
    causes: dict[tuple[int, str, str], Cause] = {}
    for branch, line, step, text in _failures_in_order(connection, run.id, task):
        group = (line, step, gist(text, model_text))
        if group not in causes:
            in_its_file = model().line(line) if line >= LINES_PER_FILE else line
            causes[group] = Cause(id=digest(*group), line=in_its_file, step=step, example=text)
        cause = causes[group]
        cause.varies |= text != cause.example
        cause.branches.append(branch)
    return sorted(causes.values(), key=lambda cause: -len(cause.branches))


def _failures_in_order(connection: sa.Connection, run: str, task: str | None) -> list[sa.Row[*tuple[Any, ...]]]:
    # Joined here: the planner knows nothing yet of a new run's rows, and may pair each with every other.
    details = sa.select(*failures.c["branch", "line", "step", "cause"]).where(failures.c.run == run)
    by_branch = {row.branch: row for row in connection.execute(details).all()}
    if not by_branch:
        return []
    failed = sa.select(branches.c.id).where(branches.c.run == run, branches.c.state == BranchState.FAILED)
    if task:
        failed = failed.where(branches.c.task == task)
    in_order = connection.scalars(failed.order_by(branches.c.position)).all()
    return [by_branch[branch] for branch in in_order if branch in by_branch]


def read_details(connection: sa.Connection, run: str, ids: list[str]) -> list[sa.Row[Any]]:
    """The failures of these branches, in the order of `ids`, and without the evidence itself."""
    query = sa.select(
        *failures.c["branch", "url", "choices", "cause", "ends_a_list"],
        failures.c.screenshot.is_not(None).label("has_screenshot"),
        failures.c.html.is_not(None).label("has_html"),
        sa.select(branches.c.task).where(_OF_BRANCH).scalar_subquery().label("task"),
    )
    rows = connection.execute(query.where(failures.c.run == run, failures.c.branch.in_(ids)))
    return sorted(rows, key=lambda row: ids.index(row.branch))
