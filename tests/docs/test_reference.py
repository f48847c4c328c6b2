import re
import typing

import pytest

from manual import DOCS, keys_in, keys_named, section
from pagemodel.crawl import plan
from pagemodel.crawl.branches import subtree
from pagemodel.crawl.commands import _uploads
from pagemodel.crawl.fields import conversion
from pagemodel.model import (
    Model,
    _inclusions,
    deliver,
    expressions,
    json_schema,
    operations,
    parse_model,
    rules,
    shape,
    source,
)
from pagemodel.model.fields import Column, FieldSpec, Getter
from pagemodel.model.locators import Locator
from pagemodel.model.use import written_shapes
from pagemodel.page import _pdf, parser, tables
from pagemodel.store.delivery import _warehouse
from pagemodel.values import FIELD_TYPES, date_formats

MODEL = DOCS / "reference/model.md"
STEPS = DOCS / "reference/steps.md"
PAGE = MODEL.read_text(encoding="utf-8")
STEPS_PAGE = STEPS.read_text(encoding="utf-8")
SCHEMA = json_schema()


def said_of(name, page):
    """The table rows that begin with this name, and the section under it."""
    rows = re.findall(rf"(?m)^\| `{name}` \|.*", page)
    sections = re.findall(rf"(?ms)^### `{name}`.*?(?=^#|\Z)", page)
    return "\n".join(rows + sections)


def keys_under(annotation):
    """The keys of each shape in a type, at any depth."""
    inner = typing.get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, shape.Shape):
        yield from annotation.valid_keys()
        inner = [field.annotation for field in annotation.model_fields.values()]
    for part in inner:
        yield from keys_under(part)


def test_every_key_is_in_the_reference():
    names = {*keys_in(SCHEMA), *typing.get_args(Getter), *FIELD_TYPES}
    assert {"steps", "ignore_requests", "heading", "after", "use", "latitude"} <= names
    assert names - keys_named(PAGE + STEPS_PAGE) == set()


def test_each_top_level_key_is_in_their_table():
    assert set(Model.valid_keys()) - keys_named(section(MODEL, "top-level-keys")) == set()


@pytest.mark.parametrize("name", ["site", "browser", "checks", "notify", "deliver", "airflow", "limits"])
def test_the_keys_under_a_key_are_in_its_section(name):
    keys = set(keys_under(Model.model_fields[name].annotation))
    assert keys
    assert keys - keys_named(said_of(name, PAGE)) == set()


@pytest.mark.parametrize("command", written_shapes())
def test_a_commands_keys_are_in_its_row_or_its_section(command):
    of_many_commands = {*Locator.valid_keys(), "timeout", "optional", "empty", "partial"}
    said = said_of(command, STEPS_PAGE)
    assert said
    assert set(written_shapes()[command].valid_keys()) - of_many_commands - keys_named(said) == set()


def test_the_keys_of_locators_fields_and_columns_are_in_their_sections():
    of_locators = set(Locator.valid_keys())
    assert of_locators - keys_named(section(STEPS, "locators")) == set()
    assert set(FieldSpec.valid_keys()) - of_locators - keys_named(section(STEPS, "fields")) == {"timeout"}
    assert set(Column.valid_keys()) - keys_named(section(STEPS, "table")) == set()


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
        ("shared files within", _inclusions.MAX_NESTING),
        ("shared files of", f"{_inclusions.MAX_USES} uses, {_inclusions.MAX_VALUES:,} values, .*"),
        ("shared files of", f".* {_inclusions.MAX_CHARACTERS // 10**6} MB"),
        ("an expression", f"{expressions.MAX_LENGTH:,} characters, {expressions.MAX_OPERATIONS} operations, .*"),
        ("an expression", f".* {expressions.MAX_NESTING} levels"),
        ("a date's", f"{date_formats.MAX_LENGTH} characters"),
        ("entries of", deliver.MOST_DESTINATIONS),
        ("a `path`", f"{deliver._LONGEST_PATH} bytes"),
        ("the uploads", f"{_uploads.MAX_UPLOAD_BYTES // 10**6} MB"),
        ("a PDF", f"{_pdf.MAX_PAGES:,} pages, {_pdf.MAX_CHARACTERS:,} characters"),
        ("a text that", f"{conversion.MAX_REPLACED:,} characters"),
        ("a number in", f"{operations.MOST_DIGITS} digits"),
        ("fields in", f"{_warehouse._MOST_COLUMNS:,}"),
        ("a page or", f"{parser.MAX_PAGE_BYTES // 10**6} MB"),
        ("a download", f"{parser.MAX_FILE_BYTES // 10**6} MB"),
        ("one search", f"{conversion.MAX_REGEX_SECONDS} s"),
        ("a table,", f"{tables.MAX_CELLS:,} cells, {tables.MAX_COLUMNS:,} columns"),
        ("branches and records", f"{subtree.MAX_COLLECTED:,}"),
    ],
)
def test_the_limits_are_the_codes(what, limit):
    assert re.search(rf"^\| {what}[^|]*\| {limit} \|", PAGE, re.MULTILINE)
