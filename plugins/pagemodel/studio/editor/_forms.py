"""Describes each command's keys, from which the editor makes a form."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, Field

from pagemodel.model.defaults import DEFAULT_KEYS, DEFAULTS_FILE
from pagemodel.model.definition import Model
from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import LOCATOR_KEYS
from pagemodel.model.schema import Schema, long_form, schema_with_names
from pagemodel.model.shape import Shape, listed
from pagemodel.model.step import Step
from pagemodel.model.use import written_shapes
from pagemodel.studio.editor._typed_values import TYPED_KEYS

_LOCATORS = [key.removesuffix("_path") for key in LOCATOR_KEYS]
_SECTIONS = ("site", "browser", "checks", "notify", "deliver", "airflow", "limits")
_EDITED_ELSEWHERE = ("steps", "setup", "version", "$schema")
_HINT_ON_KEYS = f"A key that is left empty takes its value from {DEFAULTS_FILE}, if that has one."
_HINT_ON_ENTRIES = f"Entries here take the place of those in {DEFAULTS_FILE}."


class Key(BaseModel):
    """One control of a form."""

    name: str
    kind: Literal["locator", "text", "flag", "choice", "nested", "yaml"] = Field(
        description="`nested` takes a text or YAML; `yaml` takes no bare text"
    )
    options: list[str] = []
    required: bool = False
    help: str = ""
    inner: list[str] = Field([], description="The keys of the mapping that it takes")


class Form(BaseModel):
    """The controls for a command, a field, or a part of the model."""

    help: str
    short: str | None  # the key that a bare value stands for
    forks: bool
    keys: list[Key]
    repeats: bool = Field(False, description="Whether the model takes a list of these")


class _Forms:
    """Makes forms from the JSON Schema, so that the two know the same keys."""

    def __init__(self) -> None:
        self.schema, self._names = schema_with_names()

    def of_shape(self, shape: type[Shape]) -> Form:
        mapping = long_form(self.schema["$defs"][self._names[shape]])
        required = [field.alias or name for name, field in shape.model_fields.items() if field.is_required()]
        keys = self.keys(mapping | {"required": required})
        forks = issubclass(shape, Step) and shape.forks
        return Form(help=(shape.__doc__ or "").partition("\n")[0], short=shape.short, forks=forks, keys=keys)

    def of_section(self, name: str) -> Form:
        ways = self._ways(self.schema["properties"][name])
        mapping = next(way for way in ways if "properties" in way)
        repeats = any(way.get("type") == "array" for way in ways)
        help = mapping.get("description", "")
        if name in DEFAULT_KEYS:
            help += f" {_HINT_ON_ENTRIES if repeats else _HINT_ON_KEYS}"
        return Form(help=help, short=None, forks=False, keys=self.keys(mapping), repeats=repeats)

    def keys(self, mapping: Schema) -> list[Key]:
        properties = dict(mapping["properties"])
        keys = []
        if properties.keys() >= set(_LOCATORS):
            # One control stands for all the kinds of locator.
            keys.append(Key(name="css", kind="locator", options=_LOCATORS))
            for kind in _LOCATORS:
                del properties[kind]
        required = mapping.get("required", ())
        others = [self._key(name, schema, required=name in required) for name, schema in properties.items()]
        return keys + sorted(others, key=lambda key: (not key.required, key.name in ("timeout", "in")))

    def _key(self, name: str, schema: Schema, *, required: bool) -> Key:
        ways = self._ways(schema)
        key = Key(name=name, kind="text", required=required, help=schema.get("description", ""))
        types = {type_ for way in ways for type_ in listed(way.get("type", "any"))}
        key.options = [option for way in ways for option in _options_of(way)]
        key.inner = list(dict.fromkeys(inner for way in ways for inner in way.get("properties", ())))
        if key.options:
            key.kind = "choice"
        elif types == {"boolean"} and schema.get("default"):
            key.kind = "choice"  # a box that is not ticked could not say whether it is off or left out
            key.options = ["true", "false"]
        elif types == {"boolean"}:
            key.kind = "flag"
        elif types <= {"array", "object"} or name in TYPED_KEYS:
            key.kind = "yaml"
        elif types & {"array", "object", "any"}:
            key.kind = "nested"
        return key

    def _ways(self, schema: Schema) -> list[Schema]:
        """The alternatives that a schema allows, but for null."""
        if "$ref" in schema:
            return self._ways(self.schema["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return [way for alternative in schema["anyOf"] for way in self._ways(alternative)]
        return [] if schema.get("type") == "null" else [schema]


def _options_of(schema: Schema) -> list[str]:
    return [option for option in schema.get("enum", [schema.get("const")]) if isinstance(option, str)]


@cache
def forms() -> dict[str, Form]:
    """A form for each command that is installed, and the one named `field`."""
    maker = _Forms()
    shapes: dict[str, type[Shape]] = {**written_shapes(), "field": FieldSpec}
    return {name: maker.of_shape(shape) for name, shape in shapes.items()}


@cache
def settings_forms() -> dict[str, Form]:
    """A form for each part of a model that has keys of its own, and the one named `model` for the other keys."""
    maker = _Forms()
    top = maker.schema["properties"]
    others = {name: schema for name, schema in top.items() if name not in (*_SECTIONS, *_EDITED_ELSEWHERE)}
    model = Form(help=Model.__doc__ or "", short=None, forks=False, keys=maker.keys({"properties": others}))
    return {"model": model} | {name: maker.of_section(name) for name in _SECTIONS}
