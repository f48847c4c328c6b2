"""Turns a model and its inputs into a run: what it is allowed to open, and its first branches."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import product
from pathlib import Path
from typing import Any, Protocol

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.branches.variables import look_up
from pagemodel.crawl.secrets import Secrets, host_matches
from pagemodel.errors import UsageError
from pagemodel.formats.input_files import read_input_file
from pagemodel.model import Model, steps
from pagemodel.model.definition import Source
from pagemodel.model.templates import as_text, fill_url, references
from pagemodel.model.usage import names_under, own_references
from pagemodel.page.errors import PageError
from pagemodel.page.urls import absolute, address_of, is_web

MAX_INPUTS = 1_000_000
ARCHIVE = "archive"  # the engine of a run that reads an archive in place of the site
_UNKNOWN = "unknown-until-run"

Input = str | dict[str, Any]
log = logging.getLogger("pagemodel")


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


class Sources(Protocol):
    """Where a model's `input` sources are read."""

    def file(self, path: str) -> Path: ...

    def sql(self, query: str) -> list[dict[str, Any]]: ...

    def records(self, model: str) -> list[dict[str, Any]]: ...

    def keywords(self, source: Source, seeds: Sequence[str] | None) -> list[str]: ...


def read_inputs(model: Model, sources: Sources) -> list[Input]:
    if "input" not in model.model_fields_set:
        if any(name.partition(".")[0] == "input" for part in model.parts for name in own_references(part)):
            raise UsageError(
                f"{model.file}: the model uses ${{input}} but has none; add `input:`, or give one to the run"
            )
        return [""]
    inputs: list[Input] = []
    for given in model.input:
        inputs += [given] if isinstance(given, str) else [] if given.keywords else _from_source(given, model, sources)
    seeds = [value for value in inputs if isinstance(value, str)]
    for source in (given for given in model.input if isinstance(given, Source) and given.keywords):
        known = {value.casefold() for value in inputs if isinstance(value, str)}
        phrases = sources.keywords(source, seeds if source.keywords == model.name else None)
        inputs += [phrase for phrase in phrases if phrase.casefold() not in known]
    return inputs


def _from_source(source: Source, model: Model, sources: Sources) -> Sequence[Input]:
    needed = names_under(model, "input")
    if source.file:
        return read_input_file(sources.file(source.file), column=source.column, needed=needed, sheet=source.sheet)
    rows = sources.sql(source.sql) if source.sql else sources.records(source.model or "")
    origin = "the query" if source.sql else f"the model {source.model}"
    columns = list(dict.fromkeys(name for row in rows for name in row))
    for name in [source.column] if source.column else needed:
        if rows and name not in columns and name.partition(".")[0] not in columns:
            raise UsageError(f"{model.file}: {origin} has no column `{name}`, only: {', '.join(columns)}")
    column = source.column or (columns[0] if len(columns) == 1 and not needed else None)
    if column is None:
        return rows
    if empty := sum(row.get(column) in (None, "") for row in rows):
        log.warning("%s: %d rows of %s have no `%s`, and give no input", model.file, empty, origin, column)
    return [as_text(row[column]) for row in rows if row.get(column) not in (None, "")]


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


def check_given_inputs(model: Model, given: tuple[str, ...], own: tuple[str, ...]) -> None:
    """Whoever triggers a run must not lead a model's secrets to a host that the model does not name."""
    patterns = tuple(pattern for pattern in model.site.allowed_hosts if pattern.strip("*.:"))
    for origin in given:
        if origin not in own and not host_matches(origin, patterns):
            raise UsageError(
                f"{model.file}: the model uses secrets, so a run's `input` cannot take it to {origin}. "
                "Name that host in the model's `input` or `site.allowed_hosts`."
            )
