"""The JSON Schema of a model, for editors."""

from typing import Any

from pydantic.json_schema import models_json_schema

from pagemodel.model.definition import Model, Notify, Source
from pagemodel.model.shape import Shape
from pagemodel.model.step import COMMANDS

_BARE = ("yield", "crawl", "article", "blocks")  # they need no value


def json_schema() -> dict[str, Any]:
    shapes: list[type[Shape]] = [Model, Source, Notify, *COMMANDS.values()]
    _, whole = models_json_schema([(shape, "validation") for shape in shapes])
    definitions = whole["$defs"]
    steps: list[dict[str, Any]] = [{"enum": list(_BARE)}]
    for command, shape in COMMANDS.items():
        definition = definitions[shape.__name__]
        keys = definition.get("anyOf", [definition])[-1]["properties"]
        # A step's keys may stand beside its command, so none is required inside it.
        definition.get("anyOf", [definition])[-1].pop("required", None)
        value: dict[str, Any] = {"$ref": f"#/$defs/{shape.__name__}"}
        if command in _BARE:
            value = {"anyOf": [value, {"type": "null"}]}
        if command in ("extract", "fork"):  # their whole value is the short form
            value = definition["anyOf"][0]
        beside = {key: schema for key, schema in keys.items() if key != shape.short}
        steps.append(
            {"type": "object", "properties": beside | {command: value}, "required": [command]}
            | {"additionalProperties": False}
        )
    definitions["step"], definitions["source"] = {"anyOf": steps}, definitions.pop("Source")
    root = definitions.pop("Model") | {"title": "pagemodel", "$defs": definitions}
    root["properties"]["$schema"] = {"type": "string"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_linked(root)}


def _linked(part: Any) -> Any:
    """Turn the placeholders of parts that are validated by hand into references."""
    if isinstance(part, list):
        return [_linked(item) for item in part]
    if not isinstance(part, dict):
        return part
    if "$comment" in part:
        return {"$ref": f"#/$defs/{part['$comment']}"}
    return {key: _linked(value) for key, value in part.items()}
