"""The editor's forms know every key, and what they do not change keeps its type."""

import json
from typing import get_args

import pytest

from pagemodel.model import Model, json_schema, parse_model
from pagemodel.model.fields import FieldSpec
from pagemodel.model.shape import Shape
from pagemodel.model.use import written_shapes
from pagemodel.studio.editor._draft import plain_data
from pagemodel.studio.editor._forms import forms, settings_forms
from pagemodel.studio.editor._typed_values import unmarked
from pagemodel.studio.editor._yaml_edits import rewritten

BODY = {"n": 5, "zip": "10115", "id": 12345678901234567890, "on": True, "word": "true", "value": None, "l": [1.5, "2"]}


def shapes_under(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Shape):
        return [annotation]
    return [shape for inner in get_args(annotation) for shape in shapes_under(inner)]


def controls_of(form):
    return {name for key in form.keys for name in (key.options if key.kind == "locator" else [key.name])}


def test_each_key_of_a_command_or_a_field_has_a_control():
    for name, shape in (written_shapes() | {"field": FieldSpec}).items():
        assert controls_of(forms()[name]) == set(shape.valid_keys()), name


def test_each_key_of_a_model_has_a_control_and_a_schema():
    settings = settings_forms()
    sections = settings.keys() - {"model"}
    assert controls_of(settings["model"]) | sections | {"version", "setup", "steps"} == set(Model.valid_keys())
    assert json_schema()["properties"].keys() == {*Model.valid_keys(), "$schema"}
    for name in sections:
        [shape] = shapes_under(Model.model_fields[name].annotation)
        assert controls_of(settings[name]) == set(shape.valid_keys()), name


def test_a_control_for_a_mapping_names_its_keys():
    [request] = [key for key in forms()["paginate"].keys if key.name == "request"]
    assert {"url", "method", "query", "headers", "body", "form"} <= set(request.inner)


def edited(text, file, change):
    data = json.loads(json.dumps(plain_data(text, file)), parse_int=float)  # JavaScript has only these
    change(data["steps"][0]["request"])
    return rewritten(text, unmarked(data), is_json=file.endswith(".json"))


@pytest.mark.parametrize("file", ["m.yaml", "m.json"])
def test_a_body_keeps_its_types_when_its_step_is_written_anew(file):
    text = json.dumps({"steps": [{"request": {"url": "https://shop.example/", "body": BODY}}]})
    [step] = parse_model(edited(text, file, lambda request: request.update(method="PUT")), file).steps
    assert (step.method, json.dumps(step.body)) == ("PUT", json.dumps(BODY))


def test_putting_a_number_in_quotes_is_an_edit():
    text = "steps:\n- request:\n    url: https://shop.example/\n    body:\n      zip: 10115  # Berlin\n      n: '5'\n"
    changed = edited(text, "m.yaml", lambda request: request.update(body={"$yaml": '{zip: "10115", n: "5"}'}))
    assert changed == text.replace("10115", '"10115"')


def test_a_field_named_body_is_like_any_other():
    text = "steps:\n- extract: {body: {css: p, all: true}, lead: {css: p, all: true}}\n"
    [step] = plain_data(text, "m.yaml")["steps"]
    assert step["extract"]["body"] == step["extract"]["lead"]
