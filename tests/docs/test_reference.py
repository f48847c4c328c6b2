import re
import typing
from pathlib import Path

import pytest

from pagemodel.crawl import _interpreter, _plan
from pagemodel.crawl._commands import _values
from pagemodel.model import _rules, _shape, _source, json_schema, parse_model
from pagemodel.model._locators import FieldType, Getter
from pagemodel.model._step import COMMANDS
from pagemodel.page import _parsing, _tables

PAGE = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_in(inner)


def test_every_key_is_in_the_reference():
    names = {*keys_in(json_schema()), *COMMANDS, *typing.get_args(Getter), *typing.get_args(FieldType)}
    assert {"steps", "ignore_requests", "heading", "after"} <= names
    assert names - set(re.findall(r"`\{?([\w$]+)[`:]", PAGE)) == set()


def test_the_opening_model_is_valid():
    assert parse_model(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]).key == ("url",)


@pytest.mark.parametrize(
    ("what", "limit"),
    [
        ("a model file", f"{_source.MAX_BYTES // 10**6} MB"),
        ("values in a model", f"{_source.MAX_VALUES:,}"),
        ("nesting in a model", _source.MAX_DEPTH),
        ("steps in a model", _rules.MAX_STEPS),
        ("a selector,", f"{_shape.MAX_EXPRESSION:,} characters"),
        ("a regex,", f"{_shape.MAX_REPEATS:,} pieces"),
        ("inputs of a run", f"{_plan.MAX_INPUTS:,}"),
        ("a page,", f"{_parsing.MAX_PAGE_BYTES // 10**6} MB"),
        ("a download", f"{_parsing.MAX_FILE_BYTES // 10**6} MB"),
        ("one search", f"{_values.MAX_REGEX_SECONDS} s"),
        ("a table,", f"{_tables.MAX_CELLS:,} cells, {_tables.MAX_COLUMNS:,} columns"),
        ("branches and records", f"{_interpreter.MAX_COLLECTED:,}"),
    ],
)
def test_the_limits_are_the_codes(what, limit):
    assert re.search(rf"^\| {what}[^|]*\| {limit} \|", PAGE, re.MULTILINE)
