"""Reads the inputs of a run from the sources that its model names."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from pagemodel.crawl.plan import Input
from pagemodel.crawl.secrets import host_matches
from pagemodel.errors import UsageError
from pagemodel.formats.input_files import read_input_file
from pagemodel.model import Model
from pagemodel.model.definition import Source
from pagemodel.model.templates import as_text
from pagemodel.model.usage import names_under, own_references

log = logging.getLogger("pagemodel")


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


def check_given_inputs(model: Model, given: tuple[str, ...], own: tuple[str, ...]) -> None:
    """Whoever triggers a run must not lead a model's secrets to a host that the model does not name."""
    patterns = tuple(pattern for pattern in model.site.allowed_hosts if pattern.strip("*.:"))
    for origin in given:
        if origin not in own and not host_matches(origin, patterns):
            raise UsageError(
                f"{model.file}: the model uses secrets, so a run's `input` cannot take it to {origin}. "
                "Name that host in the model's `input` or `site.allowed_hosts`."
            )
