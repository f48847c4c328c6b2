"""The JSON Schema of a model, for editors."""

from typing import Any

from pydantic.json_schema import models_json_schema

from pagemodel.model.defaults import DEFAULT_KEYS
from pagemodel.model.definition import Model
from pagemodel.model.deliver import Deliver
from pagemodel.model.fields import FieldSpec
from pagemodel.model.notify import Notify
from pagemodel.model.shape import Shape
from pagemodel.model.step import Step, WrappingStep
from pagemodel.model.use import written_shapes

Schema = dict[str, Any]


def json_schema() -> Schema:
    """The schema of a model, with every command that is installed."""
    schema, _ = schema_with_names()
    return schema


def schema_with_names() -> tuple[Schema, dict[type[Any], str]]:
    """That schema, and the name among its definitions of a field and of each command."""
    commands = written_shapes()
    shapes: list[type[Shape]] = [Model, Notify, Deliver, FieldSpec, *commands.values()]
    references, whole = models_json_schema([(shape, "validation") for shape in shapes])
    definitions = whole["$defs"]
    # Classes of one name, from two distributions, get longer names than their own.
    names = {shape: reference["$ref"].rpartition("/")[2] for (shape, _), reference in references.items()}

    bare = {"enum": [command for command, shape in commands.items() if shape.may_be_bare]}
    written = [_step_schema(shape, names[shape], definitions[names[shape]]) for shape in commands.values()]
    definitions["step"] = {"anyOf": [bare, *written]}
    root = definitions.pop(names[Model]) | {"title": "pagemodel", "$defs": definitions}
    root["properties"]["$schema"] = {"type": "string"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_linked(root)}, names


def shared_steps_schema() -> Schema:
    """The schema of a file that `use` reads."""
    model = json_schema()
    return {**model["properties"]["steps"], **_of_a_part(model, "pagemodel shared steps")}


def defaults_schema() -> Schema:
    """The schema of a folder's defaults."""
    model = json_schema()
    keys = {key: schema for key, schema in model["properties"].items() if key in (*DEFAULT_KEYS, "$schema")}
    mapping = {"type": "object", "properties": keys, "additionalProperties": False}
    return _of_a_part(model, "pagemodel defaults") | mapping


def _of_a_part(model: Schema, title: str) -> Schema:
    return {"$schema": model["$schema"], "$defs": model["$defs"], "title": title}


def long_form(definition: Schema) -> Schema:
    """The mapping of a shape's keys. A shape with a short spelling has that first."""
    form: Schema = definition.get("anyOf", [definition])[-1]
    return form


def _step_schema(shape: type[Step], name: str, definition: Schema) -> Schema:
    """A command with its value, and its keys beside it."""
    keys = long_form(definition)
    # A step's keys may stand beside its command, so none is required inside it.
    keys.pop("required", None)
    value: Schema = {"$ref": f"#/$defs/{name}"}
    if issubclass(shape, WrappingStep):
        value = definition["anyOf"][0]
    elif shape.may_be_bare:
        value = {"anyOf": [value, {"type": "null"}]}
    beside = {key: schema for key, schema in keys["properties"].items() if key != shape.short}
    return {
        "type": "object",
        "properties": beside | {shape.command: value},
        "required": [shape.command],
        "additionalProperties": False,
    }


def _linked(part: Any) -> Any:
    """Turn the placeholders of parts that are validated by hand into references."""
    if isinstance(part, list):
        return [_linked(item) for item in part]
    if not isinstance(part, dict):
        return part
    if "$comment" in part:
        return {"$ref": f"#/$defs/{part['$comment']}"}
    return {key: _linked(value) for key, value in part.items()}
