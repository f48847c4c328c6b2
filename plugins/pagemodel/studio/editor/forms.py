"""Describes each command's keys, from which the editor makes a form."""

from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from pagemodel.model.locators import LOCATOR_KEYS, FieldSpec, MaybeLocator
from pagemodel.model.shape import Shape
from pagemodel.model.step import COMMANDS


class Key(BaseModel):
    name: str
    kind: Literal["locator", "text", "flag", "choice", "nested"]
    options: list[str] = []
    required: bool = False


class Form(BaseModel):
    help: str
    short: str | None  # the key that a bare value stands for
    forks: bool
    keys: list[Key]


def _key(name: str, schema: dict[str, Any], *, required: bool) -> Key:
    ways = [way for way in schema.get("anyOf", [schema]) if way.get("type") != "null"]
    kinds = {
        kind
        for way in ways
        for kind in ([way["type"]] if isinstance(way.get("type"), str) else way.get("type", ["any"]))
    }
    options = [option for way in ways for option in way.get("enum", [way.get("const")]) if isinstance(option, str)]
    if options:
        return Key(name=name, kind="choice", options=options, required=required)
    if kinds == {"boolean"}:
        return Key(name=name, kind="flag")
    return Key(name=name, kind="nested" if kinds & {"array", "object", "any"} else "text", required=required)


def _form(shape: type[Shape]) -> Form:
    whole = shape.model_json_schema()
    schema = whole["$defs"][shape.__name__] if "$ref" in whole else whole
    schema = schema.get("anyOf", [schema])[-1]
    locators = [key.removesuffix("_path") for key in LOCATOR_KEYS] if issubclass(shape, MaybeLocator) else []
    keys = [Key(name="css", kind="locator", options=locators)] if locators else []
    others = [
        _key(name, given, required=name in schema.get("required", ()))
        for name, given in schema["properties"].items()
        if name not in locators
    ]
    keys += sorted(others, key=lambda key: (not key.required, key.name in ("timeout", "in")))
    return Form(help=shape.__doc__ or "", short=shape.short, forks=getattr(shape, "forks", False), keys=keys)


@cache
def forms() -> dict[str, Form]:
    return {name: _form(shape) for name, shape in COMMANDS.items()} | {"field": _form(FieldSpec)}
