import re
import typing

import pytest

from pagemodel.crawl import plan
from pagemodel.crawl.branches import subtree
from pagemodel.crawl.fields import conversion
from pagemodel.model import json_schema, parse_model, rules, shape, source
from pagemodel.model.fields import Getter
from pagemodel.model.step import COMMANDS
from pagemodel.page import parser, tables
from pagemodel.values import FIELD_TYPES
from repository import REPOSITORY

PAGE = (REPOSITORY / "docs/reference/model.md").read_text(encoding="utf-8")


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_in(inner)


def test_every_key_is_in_the_reference():
    names = {*keys_in(json_schema()), *COMMANDS, *typing.get_args(Getter), *FIELD_TYPES}
    assert {"steps", "ignore_requests", "heading", "after"} <= names
    assert names - set(re.findall(r"`\{?([\w$]+)[`:]", PAGE)) == set()


def test_the_opening_model_is_valid():
    assert parse_model(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]).key == ("url",)


@pytest.mark.parametrize(
    ("what", "limit"),
    [
        ("a model file", f"{source.MAX_BYTES // 10**6} MB"),
        ("values in a model", f"{source.MAX_VALUES:,}"),
        ("nesting in a model", source.MAX_DEPTH),
        ("steps in a model", rules.MAX_STEPS),
        ("a selector,", f"{shape.MAX_EXPRESSION:,} characters"),
        ("a regex,", f"{shape.MAX_REPEATS:,} pieces"),
        ("inputs of a run", f"{plan.MAX_INPUTS:,}"),
        ("a page,", f"{parser.MAX_PAGE_BYTES // 10**6} MB"),
        ("a download", f"{parser.MAX_FILE_BYTES // 10**6} MB"),
        ("one search", f"{conversion.MAX_REGEX_SECONDS} s"),
        ("a table,", f"{tables.MAX_CELLS:,} cells, {tables.MAX_COLUMNS:,} columns"),
        ("branches and records", f"{subtree.MAX_COLLECTED:,}"),
    ],
)
def test_the_limits_are_the_codes(what, limit):
    assert re.search(rf"^\| {what}[^|]*\| {limit} \|", PAGE, re.MULTILINE)
