"""Runs the examples of the page on extending, as a distribution that is found on the path."""

import json
import re
import subprocess
import sys
from decimal import Decimal

import pytest

from databases import database, history, postgres  # noqa: F401
from distributions import install  # noqa: F401
from pagemodel.errors import UsageError
from pagemodel.formats.writers import write_records
from pagemodel.model import ModelError, json_schema, parse_model
from repository import REPOSITORY

PAGE = (REPOSITORY / "docs/project/extending-types.md").read_text(encoding="utf-8")
CARELESS_TYPE = "CARELESS = FieldType(lambda text, locale, timezone: float(text))"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def model_of(type_name):
    return f"steps:\n- goto: https://shop.example/\n- extract:\n    a: {{css: .a, type: {type_name}}}\n"


@pytest.fixture
def installed(install):  # noqa: F811
    types, outputs = blocks("toml")
    pyproject = f'{types}careless = "shop_extras:CARELESS"\n{outputs}'
    install(pyproject, {"shop_extras.py": "\n".join([*blocks("python"), CARELESS_TYPE])})


def test_a_model_knows_the_type_without_importing_it(installed):
    assert parse_model(model_of("percent")).steps[1].fields["a"].type == "percent"
    assert '"percent"' in json.dumps(json_schema())
    with pytest.raises(ModelError, match="`type` cannot be `precent`; did you mean `percent`"):
        parse_model(model_of("precent"))
    assert "shop_extras" not in sys.modules


@pytest.mark.parametrize("type_name", ["percent", "[int]"])
def test_a_type_that_is_not_installed_is_refused(type_name):
    with pytest.raises(ModelError, match="`type` cannot be"):
        parse_model(model_of(type_name))


def test_loading_a_model_imports_no_reader():
    script = f"import sys, pagemodel.model as m; m.parse_model({model_of('date')!r}); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "pagemodel.values._field_types" in imported
    assert {"babel", "dateparser", "pagemodel.values._dates"}.isdisjoint(imported)


def test_a_crawl_reads_the_type(installed, read):
    [step] = blocks("yaml")
    assert read('<html lang="de"><p class="discount">12,5 %</p>', step).column("discount") == [0.125]
    assert "has no percent sign" in read('<p class="discount">12</p>', step).cause


def test_a_value_that_is_not_json_fails_its_branch(installed, read):
    crawled = read("<p>nan</p>", "- extract: {a: {css: p, type: careless}}")
    assert "the type `careless` gave a value that is not JSON" in crawled.cause


def test_the_view_has_the_types_column(installed, history):  # noqa: F811
    history.run([{"id": "a", "discount": 0.125}], fields="{id: .id, discount: {css: .discount, type: percent}}")
    assert history.sql(f"select discount from pagemodel_data.{history.name}") == [(Decimal("0.125"),)]


def test_records_are_written_in_the_format(installed, tmp_path):
    path = tmp_path / "records.TSV"
    assert write_records(iter([{"b": 1, "a": "x"}, {"a": "y"}]), path, columns=["a"]) == 2
    assert path.read_text().splitlines() == ["a\tb", "x\t1", "y\t"]
    with pytest.raises(UsageError, match=r"use one of .*\.csv.*\.tsv"):
        write_records([], tmp_path / "records.txt")
