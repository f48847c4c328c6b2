"""Turns a model and its inputs into a run: what it is allowed to open, and its first branches."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import product
from typing import Any

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.branches.variables import look_up
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model, steps
from pagemodel.model.templates import fill_url, references
from pagemodel.page.errors import PageError
from pagemodel.page.urls import absolute, address_of, is_web

MAX_INPUTS = 1_000_000
ARCHIVE = "archive"  # the engine of a run that reads an archive in place of the site
_UNKNOWN = "unknown-until-run"

Input = str | dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """What every worker of a run goes by. It holds the model as it was when the run began."""

    run: str
    model: Model
    engine: str
    day: date
    started: datetime
    origins: tuple[str, ...]
    limit: int | None = None

    @property
    def records_archive(self) -> bool:
        return self.model.archive and self.engine != ARCHIVE


def first_branches(model: Model, inputs: Sequence[Input], secrets: Secrets) -> Iterator[Branch]:
    if len(inputs) > MAX_INPUTS:
        raise UsageError(f"{model.file}: a run takes {MAX_INPUTS:,} inputs at most, not {len(inputs):,}")
    start = Program(model).start.id
    ranks: Counter[str] = Counter()
    for position, value in enumerate(inputs):
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
        key = text if len(text) <= 500 else f"{text[:480]}…{digest(text)}"
        labels = (secrets.redact(key[:120]),) if key else ()
        yield Branch(digest(key, ranks[key]), (position,), key, start, labels, variables={"input": value})
        ranks[key] += 1


def origins_of(model: Model, inputs: Sequence[Input], day: date, secrets: Secrets) -> tuple[str, ...]:
    """Where the inputs and the `goto`s lead. A URL that comes from a page adds nothing."""
    listed: dict[str, list[Any]] = {}
    for part in model.parts:
        if isinstance(part, steps.Values) and isinstance(part.of, list):
            listed.setdefault(part.name, []).extend(part.of)
    urls = {value for value in inputs if isinstance(value, str)}
    for part in model.parts:
        if isinstance(part, steps.Goto | steps.Paginate) and part.url:
            urls.update(_spellings(part.url, {"input": inputs, **listed}, lambda n, v: look_up(n, v, day, secrets)))
    found = (absolute(url) for url in urls)
    origins = {address_of(url).origin for url in found if url and is_web(url)}
    return tuple(sorted(origin for origin in origins if _UNKNOWN not in origin))


def _spellings(
    template: str, choices: dict[str, Sequence[Any]], lookup: Callable[[str, dict[str, Any]], Any]
) -> Iterator[str]:
    # Only what stands before the path can change the host.
    scheme, separator, rest = template.partition("://")
    head = f"{scheme}{separator}{rest.partition('/')[0]}" if separator and "/" not in scheme else template
    try:
        used = {name.partition(".")[0] for name in references(head)}
    except ValueError:
        head, used = template, {name.partition(".")[0] for name in references(template)}
    names = [name for name in choices if name in used]
    for values in product(*(choices[name] for name in names)):

        def known(name: str, variables: dict[str, Any] = dict(zip(names, values, strict=True))) -> Any:  # noqa: B006, B008
            try:
                return lookup(name, variables)
            except PageError:
                return "1" if name == "page" else _UNKNOWN

        yield fill_url(head, known)
