"""The inputs of a run: those of the model's own sources, or those that the run is given."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from pagemodel.crawl.plan import MAX_INPUTS, Input, Plan, origins_of
from pagemodel.crawl.secrets import Secrets, host_matches
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.input_sources import InputContext, InputSource, Row
from pagemodel.model.input_sources import Sources as Sources
from pagemodel.model.templates import as_text
from pagemodel.model.usage import names_under, own_references

log = logging.getLogger("pagemodel")


def read_inputs(model: Model, sources: Sources) -> list[Input]:
    """The model's own inputs, in order. A model without `input` has one, which is empty."""
    if "input" not in model.model_fields_set:
        _check_needs_none(model)
        return [""]
    context = InputContext(model=model.name, columns=names_under(model, "input"), other_values=(), sources=sources)
    inputs: list[Input] = []
    last_sources = []
    for given in model.input:
        if isinstance(given, str):
            inputs.append(given)
        elif given.reads_last:
            last_sources.append(given)
        else:
            inputs += _read_source(model, given, context)
    context = replace(context, other_values=_plain_values(inputs))
    for source in last_sources:
        inputs += _not_among(inputs, _read_source(model, source, context))
    return inputs


def _check_needs_none(model: Model) -> None:
    names = (name for part in model.parts for name in own_references(part))
    if any(name.partition(".")[0] == "input" for name in names):
        raise UsageError(f"{model.file}: the model uses ${{input}} but has none; add `input:`, or give one to the run")


def _plain_values(inputs: Sequence[Input]) -> list[str]:
    return [value for value in inputs if isinstance(value, str)]


def _not_among(inputs: Sequence[Input], found: Sequence[Input]) -> list[Input]:
    known = {value.casefold() for value in _plain_values(inputs)}
    return [value for value in found if not isinstance(value, str) or value.casefold() not in known]


def _read_source(model: Model, source: InputSource, context: InputContext) -> Sequence[Input]:
    found: list[Any] = list(islice(source.read(context), MAX_INPUTS + 1))
    if len(found) > MAX_INPUTS:
        raise UsageError(f"{model.file}: a run takes {MAX_INPUTS:,} inputs at most, and {source.title} gives more")
    if source.picks_columns:
        return found
    inputs = [_as_input(value) for value in found]
    rows = [row for row in inputs if isinstance(row, dict)]
    if len(rows) < len(inputs):
        return inputs
    return _pick_column(model, source, rows, context.columns)


def _pick_column(model: Model, source: InputSource, rows: list[Row], used: Sequence[str]) -> Sequence[Input]:
    """The values of `column`, or of the only column if the model names none; else the rows."""
    if not rows:
        return []
    columns = list(dict.fromkeys(name for row in rows for name in row))
    if source.column:
        _check_column(model, source, source.column, columns)
        return _values_of(model, source, rows, source.column)
    for name in used:
        _check_column(model, source, name, columns)
    if len(columns) == 1 and not used:
        return _values_of(model, source, rows, columns[0])
    return rows


def _check_column(model: Model, source: InputSource, name: str, columns: list[str]) -> None:
    """A name with a dot may lead into a nested value."""
    if name not in columns and name.partition(".")[0] not in columns:
        raise UsageError(f"{model.file}: {source.title} has no column `{name}`, only: {', '.join(columns)}")


def _values_of(model: Model, source: InputSource, rows: list[Row], column: str) -> list[str]:
    values = [as_text(row[column]) for row in rows if row.get(column) not in (None, "")]
    if empty := len(rows) - len(values):
        log.warning("%s: %d rows of %s have no `%s`, and give no input", model.file, empty, source.title, column)
    return values


def given_inputs(given: Any) -> list[Input]:
    """A value, a row or several of them, as inputs that stand in for the model's own."""
    values = list(given) if _is_several(given) else [given]
    if not values or any(value is None or _is_several(value) for value in values):
        raise UsageError('`input` takes a value, a row such as {"sku": "A1"}, or a list of one or more of them')
    return [_as_input(value) for value in values]


def _is_several(given: Any) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | Mapping)


def _as_input(value: Any) -> Input:
    """As the ledger can hold it: text, or a row of JSON values."""
    if isinstance(value, Mapping):
        return {str(name): _as_cell(cell) for name, cell in value.items()}
    if isinstance(value, int | float):
        return as_text(value)
    return str(value)


def _as_cell(cell: Any) -> Any:
    if cell is None or isinstance(cell, str | int | float):
        return cell
    return json.loads(json.dumps(cell, default=str))


def confine_given_inputs(plan: Plan, sources: Sources, secrets: Secrets) -> None:
    """For a run that was given its inputs by somebody who is not an administrator."""
    if not secrets:
        return
    model = plan.model
    own_inputs = read_inputs(model, sources) if model.input else []
    check_given_inputs(model, plan.origins, origins_of(model, own_inputs, plan.day, secrets))


def check_given_inputs(model: Model, given: tuple[str, ...], own: tuple[str, ...]) -> None:
    """Whoever triggers a run must not lead a model's secrets to a host that the model does not name."""
    patterns = tuple(pattern for pattern in model.site.allowed_hosts if pattern.strip("*.:"))
    for origin in given:
        if origin not in own and not host_matches(origin, patterns):
            raise UsageError(
                f"{model.file}: the model uses secrets, so a run's `input` cannot take it to {origin}. "
                "Name that host in the model's `input` or `site.allowed_hosts`."
            )
