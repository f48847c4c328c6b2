"""Reads model files, and words their mistakes."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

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


class ModelError(UsageError):
    """A model that cannot run. Each line of the message is `FILE:LINE: what is wrong`."""

    def __init__(self, file: str, problems: list[tuple[int, str]]) -> None:
        self.problems = sorted(set(problems))[:_MOST_PROBLEMS]
        super().__init__("\n".join(f"{file}:{line}: {message}" for line, message in self.problems))


def model_files(folder: Path) -> list[Path]:
    """The model files directly in a folder. Input files that end in .json belong in a folder below it."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES and path.is_file())


def load_model(path: str | Path) -> Model:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(source.MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from None
    if len(raw) > source.MAX_BYTES:
        raise ModelError(str(path), [(1, "a model may have 1 MB; move long lists of inputs to a file")])
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ModelError(str(path), [(line, "this is not UTF-8 text; save the file as UTF-8")]) from None
    return parse_model(text, str(path))


def parse_model(text: str, file: str = "model.yaml") -> Model:
    """Validate a model's text. The file gives the model its name."""
    try:
        data = source.parse(text, is_json=file.lower().endswith(".json"))
    except source.SourceError as error:
        raise ModelError(file, [(error.line, str(error))]) from None
    if not isinstance(data, dict):
        raise ModelError(file, [(1, "a model is a mapping with `steps:` and a list of steps below it")])
    data.pop("$schema", None)  # an editor's pointer to the JSON Schema
    try:
        model = Model.model_validate(data)
    except ValidationError as invalid:
        errors = invalid.errors()
        # A list whose entries are all bad is reported as empty too.
        told = [error for error in errors if error["type"] != "too_short"] or errors
        raise ModelError(file, [_word(data, dict(error)) for error in told]) from None
    model._file, model._name, model._text = file, Path(file).stem, text
    if found := list(rules.problems(model)):
        lines = [(at if isinstance(at, int) else source.line_of(data, (at,))[0], message) for at, message in found]
        raise ModelError(file, lines)
    return model


def _word(data: Any, error: dict[str, Any]) -> tuple[int, str]:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "at_key":
        return source.line_of(data, (*error["loc"], context["key"]))[0], context["message"]
    line, key = source.line_of(data, error["loc"])
    if kind == "string_type" and error["input"] is None:
        return line, f"`{key}` {EMPTY_HINT}"
    if kind == "missing":
        return line, f"`{error['loc'][-1]}` is missing"
    if kind == "value_error":
        message = str(context["error"])
        return line, f"`{key}` {message}" if message.startswith(("is ", "needs ")) else message
    if kind == "literal_error":
        valid = re.findall(r"'(\w+)'", context["expected"])
        return line, f"`{key}` cannot be `{error['input']}`; {suggestion(str(error['input']), valid)}"
    if kind == "string_pattern_mismatch":
        return line, f"`{key}` cannot be `{error['input']}`; it must match {context['pattern']}"
    if kind in _EXPECTED:
        return line, f"`{key}` takes {_EXPECTED[kind]}"
    return line, f"`{key}`: {error['msg']}"
