"""The line of a key inside a step, such as one field of a long `extract`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from pagemodel.model import Model, source
from pagemodel.model.lines import inclusion_of, number_of

_FAILED_FIELD = re.compile(r"field `([^`]*)")  # the ledger keeps a cause only as its text
_WITH_FIELDS = ("extract", "table")


def line_of_key(model: Model, step_line: int, keys: Sequence[str]) -> int:
    """The line to which the keys lead, the first of them being the step's command. Else the step's own."""
    inclusion = inclusion_of(step_line)
    if inclusion:
        data = _parsed(inclusion.text, inclusion.path)
    else:
        data = _parsed(model.text, model.file)
    found = _deepest_line(_steps_at(data, number_of(step_line), keys[0]), tuple(keys))
    if found is None:
        return step_line
    return inclusion.line(found) if inclusion else found


def line_of_failure(model: Model, step_line: int, cause: str) -> int:
    """The line of the field that a failure names. Else that of its step."""
    field = _FAILED_FIELD.match(cause)
    if field is None:
        return step_line
    outermost, *nested = field[1].split(".")
    keys = [outermost]
    for name in nested:
        keys += ["fields", name]
    lines = (line_of_key(model, step_line, [command, *keys]) for command in _WITH_FIELDS)
    return next((line for line in lines if line != step_line), step_line)


def _deepest_line(steps: Iterator[source.LinedDict], keys: tuple[str, ...]) -> int | None:
    """In JSON or YAML's flow style, several steps may begin on one line, and only one goes on below it."""
    return max((source.line_of(step, keys).line for step in steps), default=None)


@lru_cache(maxsize=8)
def _parsed(text: str, file: str) -> Any:
    return source.parse(text, is_json=file.lower().endswith(".json"))


def _steps_at(data: Any, line: int, command: str) -> Iterator[source.LinedDict]:
    if isinstance(data, source.LinedDict):
        for inner in data.values():
            yield from _steps_at(inner, line, command)
    elif isinstance(data, source.LinedList):
        for inner, inner_line in zip(data, data.lines, strict=True):
            if inner_line == line and isinstance(inner, source.LinedDict) and command in inner:
                yield inner
            yield from _steps_at(inner, line, command)
