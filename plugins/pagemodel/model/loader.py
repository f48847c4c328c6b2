"""Reads model files, and words their mistakes."""

import json
import logging
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pagemodel.errors import UsageError
from pagemodel.model import rules, source
from pagemodel.model.definition import Model
from pagemodel.model.shape import EMPTY_HINT, suggestion

SUFFIXES = (".yaml", ".yml", ".json")
_MOST_PROBLEMS = 20
_EXPECTED = {
    "string_type": "one value, not a list or mapping; put quotes around text that starts with [ or {",
    "tuple_type": "a list; start each entry with `- `",
    "list_type": "a list",
    "dict_type": "a mapping of keys and values",
    "model_type": "a mapping of keys and values",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "datetime_from_date_parsing": "a date such as 2026-03-01",
    "too_short": "at least one entry",
}

log = logging.getLogger("pagemodel")


class ModelError(UsageError):
    """A model that cannot run. Each line of the message is `FILE:LINE: what is wrong`."""

    def __init__(self, file: str, problems: list[tuple[int, str]]) -> None:
        self.problems = sorted(set(problems))[:_MOST_PROBLEMS]
        super().__init__("\n".join(f"{file}:{line}: {message}" for line, message in self.problems))


def model_files(folder: Path) -> list[Path]:
    """The model files directly in a folder. Input files that end in .json belong in a folder below it."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES and path.is_file())


def load_model(path: str | Path) -> Model:
    """Read and validate a model file. What is doubtful in it, but can run, is logged as a warning."""
    model = parse_model(_read_text(path), str(path))
    for line, message in rules.doubts(model):
        log.warning("%s:%d: %s", model.file, line, message)
    return model


def _read_text(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(source.MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from None
    if len(raw) > source.MAX_BYTES:
        raise ModelError(str(path), [(1, "a model may have 1 MB; move long lists of inputs to a file")])
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ModelError(str(path), [(line, "this is not UTF-8 text; save the file as UTF-8")]) from None


def parse_model(text: str, file: str = "model.yaml") -> Model:
    """Validate a model's text. The file gives the model its name."""
    data = _plain_data(text, file)
    model = _validated(data, file)
    model._file = file
    model._name = Path(file).stem
    model._text = text
    if problems := [(_line_at(data, place), message) for place, message in rules.problems(model)]:
        raise ModelError(file, problems)
    return model


def _plain_data(text: str, file: str) -> dict[str, Any]:
    try:
        data = source.parse(text, is_json=file.lower().endswith(".json"))
    except source.SourceError as error:
        raise ModelError(file, [(error.line, str(error))]) from None
    if not isinstance(data, dict):
        raise ModelError(file, [(1, "a model is a mapping with `steps:` and a list of steps below it")])
    data.pop("$schema", None)  # an editor's pointer to the JSON Schema
    return data


def _validated(data: dict[str, Any], file: str) -> Model:
    try:
        return Model.model_validate(data)
    except ValidationError as invalid:
        errors = invalid.errors()
        # A list whose entries are all bad is reported as empty too.
        told = [error for error in errors if error["type"] != "too_short"] or errors
        raise ModelError(file, [_problem(data, error) for error in told]) from None


def _line_at(data: Any, place: int | str) -> int:
    """`place` is a line already, or a top-level key."""
    if isinstance(place, int):
        return place
    return source.line_of(data, (place,)).line


def _problem(data: Any, error: ErrorDetails) -> tuple[int, str]:
    if error["type"] == "at_key":
        context = error["ctx"]
        return source.line_of(data, (*error["loc"], context["key"])).line, context["message"]
    line, key = source.line_of(data, error["loc"])
    return line, _message(key, error)


def _message(key: str, error: ErrorDetails) -> str:
    given = error["input"]
    match error["type"]:
        case "string_type" if given is None:
            return f"`{key}` {EMPTY_HINT}"
        case "missing":
            return f"`{error['loc'][-1]}` is missing"
        case "value_error":
            message = str(error["ctx"]["error"])
            lacks_subject = message.startswith(("is ", "needs "))
            return f"`{key}` {message}" if lacks_subject else message
        case "literal_error":
            valid = re.findall(r"'(\w+)'", error["ctx"]["expected"])
            return f"`{key}` cannot be `{given}`; {suggestion(str(given), valid)}"
        case "string_pattern_mismatch":
            return f"`{key}` cannot be `{given}`; it must match {error['ctx']['pattern']}"
        case kind if kind in _EXPECTED:
            return f"`{key}` takes {_EXPECTED[kind]}"
    return f"`{key}`: {error['msg']}"
