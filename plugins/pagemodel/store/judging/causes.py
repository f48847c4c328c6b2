"""A run's failed branches, grouped by what went wrong."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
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
    id: str
    line: int
    step: str
    example: str  # the words of its first branch
    varies: bool = False
    branches: list[str] = field(default_factory=list)  # in page order


def gist(cause: str, model_text: str) -> str:
    """The cause without its particulars. A status stays, and so does a name or a selector that the model spells."""
    return _generalised(_VALUES.sub("…", cause[:_LONGEST]), model_text)


@lru_cache(maxsize=256)  # this is the slow part, and most causes are equal once their values are gone
def _generalised(cause: str, model_text: str) -> str:
    def general(match: re.Match[str]) -> str:
        return match[0] if match["status"] or (match["code"] and match[0][1:-1] in model_text) else "…"

    return _PARTICULARS.sub(general, cause)


def read_causes(connection: sa.Connection, run: sa.Row[Any], task: str | None = None) -> list[Cause]:
    """The most frequent first."""
    # Joined here: the planner knows nothing yet of a new run's rows, and may pair each with every other.
    failed = sa.select(branches.c.id).where(branches.c.run == run.id, branches.c.state == "failed")
    failed = failed.where(branches.c.task == task) if task else failed
    details = sa.select(failures.c.branch, failures.c.line, failures.c.step, failures.c.cause)
    by_branch = {row[0]: row for row in connection.execute(details.where(failures.c.run == run.id)).all()}
    in_order = connection.scalars(failed.order_by(branches.c.position)).all() if by_branch else []
    model_text, causes = run.model_text, dict[tuple[int, str, str], Cause]()
    for branch, line, step, text in filter(None, map(by_branch.get, in_order)):
        if (cause := causes.get(key := (line, step, gist(text, model_text)))) is None:
            cause = causes[key] = Cause(digest(*key), line, step, text)
        cause.varies |= text != cause.example
        cause.branches.append(branch)
    return sorted(causes.values(), key=lambda cause: -len(cause.branches))


def read_details(connection: sa.Connection, run: str, ids: list[str]) -> list[sa.Row[Any]]:
    """In page order, and without the evidence itself."""
    query = sa.select(
        *(failures.c[name] for name in ("branch", "url", "choices", "cause", "ends_a_list")),
        failures.c.screenshot.is_not(None).label("has_screenshot"),
        failures.c.html.is_not(None).label("has_html"),
        sa.select(branches.c.task).where(_OF_BRANCH).scalar_subquery().label("task"),
    )
    rows = connection.execute(query.where(failures.c.run == run, failures.c.branch.in_(ids)))
    return sorted(rows, key=lambda row: ids.index(row.branch))
