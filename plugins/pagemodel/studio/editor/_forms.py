"""Describes each command's keys, from which the editor makes a form."""

from functools import cache
from typing import Literal

from pydantic import BaseModel

from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import LOCATOR_KEYS, MaybeLocator
from pagemodel.model.schema import Schema, long_form
from pagemodel.model.shape import Shape
from pagemodel.model.step import Step, usable_shapes


class Key(BaseModel):
    """One control of a form."""

    name: str
    kind: Literal["locator", "text", "flag", "choice", "nested"]
    options: list[str] = []
    required: bool = False


class Form(BaseModel):
    """The controls for a command, or for a field."""

    help: str
    short: str | None  # the key that a bare value stands for
    forks: bool
    keys: list[Key]


def _types_of(schema: Schema) -> list[str]:
    given = schema.get("type", "any")
    return [given] if isinstance(given, str) else given


def _options_of(schema: Schema) -> list[str]:
    return [option for option in schema.get("enum", [schema.get("const")]) if isinstance(option, str)]


def _key(name: str, schema: Schema, *, required: bool) -> Key:
    ways = [way for way in schema.get("anyOf", [schema]) if way.get("type") != "null"]
    if options := [option for way in ways for option in _options_of(way)]:
        return Key(name=name, kind="choice", options=options, required=required)
    types = {type_ for way in ways for type_ in _types_of(way)}
    if types == {"boolean"}:
        return Key(name=name, kind="flag")
    if types & {"array", "object", "any"}:
        return Key(name=name, kind="nested", required=required)
    return Key(name=name, kind="text", required=required)


def _schema_of(shape: type[Shape]) -> Schema:
    schema = shape.model_json_schema()
    if "$ref" in schema:  # a shape that may hold others of its kind
        schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
    return long_form(schema)


def _form(shape: type[Shape]) -> Form:
    schema = _schema_of(shape)
    properties = dict(schema["properties"])
    keys = []
    if issubclass(shape, MaybeLocator):
        # One control stands for all the kinds of locator.
        kinds = [key.removesuffix("_path") for key in LOCATOR_KEYS]
        keys.append(Key(name="css", kind="locator", options=kinds))
        for kind in kinds:
            del properties[kind]
    others = [_key(name, given, required=name in schema.get("required", ())) for name, given in properties.items()]
    keys += sorted(others, key=lambda key: (not key.required, key.name in ("timeout", "in")))
    forks = issubclass(shape, Step) and shape.forks
    return Form(help=shape.__doc__ or "", short=shape.short, forks=forks, keys=keys)


@cache
def forms() -> dict[str, Form]:
    """A form for each command that is installed, and the one named `field`."""
    return {name: _form(shape) for name, shape in usable_shapes().items()} | {"field": _form(FieldSpec)}
