from datetime import date
from pathlib import Path

import jsonschema
import pytest

from pagemodel import ModelError, UsageError, parse_model
from pagemodel.model import json_schema
from pagemodel.runs.inputs import given_inputs, read_inputs

POINTS = """
[project.entry-points."pagemodel.input_sources"]
numbers = "shop_extras:Numbers"
sheets = "shop_extras:Sheets"
absent = "shop_extras:Absent"
plain = "shop_extras:Plain"
"""
SOURCES = """
import pydantic
from pagemodel import InputSource

class Span(pydantic.BaseModel):
    step: int = 1

class Numbers(InputSource):
    numbers: int
    span: Span = Span()
    until: str | None = None

    def read(self, context):
        return ({"n": n, "square": n * n} for n in range(0, self.numbers, self.span.step))

class Sheets(InputSource):
    sheets: str
    file: str

    def read(self, context):
        return [context.file(self.file).name, 7]

class Plain:
    pass
"""


class Sources:
    def file(self, path):
        return Path("confined") / path

    def sql(self, query):
        return [{"town": "Brno", "zip": None}, {"town": "Cheb", "zip": "350"}]

    def keywords(self, source, seeds):
        self.seeds = seeds
        return ["brno", "flood"]


def model_with(source, used="${input}"):
    return parse_model(f"input: {source}\nsteps: [goto: 'https://shop.example/{used}', extract: {{a: h1}}]", "m.yaml")


@pytest.fixture
def extras(install):
    install(POINTS, {"shop_extras.py": SOURCES})


def test_keywords_come_last_and_repeat_no_other_input():
    sources = Sources()
    model = model_with("[{keywords: m}, Aš, {sql: q, column: town}]")
    assert read_inputs(model, sources) == ["Aš", "Brno", "Cheb", "flood"]
    assert sources.seeds == ["Aš", "Brno", "Cheb"]
    read_inputs(model_with("[Aš, {keywords: other}]"), sources)
    assert sources.seeds is None


def test_a_column_leaves_out_its_empty_cells_and_must_exist(caplog):
    assert read_inputs(model_with("{sql: q, column: zip}"), Sources()) == ["350"]
    assert "1 rows of the query have no `zip`" in caplog.text
    with pytest.raises(UsageError, match="the query has no column `city`, only: town, zip"):
        read_inputs(model_with("{sql: q}", "${input.city}"), Sources())


def test_an_installed_source_gives_rows_or_a_column(extras):
    rows = read_inputs(model_with("{numbers: 3, span: {step: 2}}", "${input.n}"), Sources())
    assert rows == [{"n": 0, "square": 0}, {"n": 2, "square": 4}]
    assert read_inputs(model_with("{numbers: 3, column: square}"), Sources()) == ["0", "1", "4"]


def test_its_keys_may_have_names_that_mean_something_elsewhere(extras):
    assert read_inputs(model_with("{file: a.txt, sheets: all}"), Sources()) == ["a.txt", "7"]
    assert not model_with("{numbers: 3, until: noon}").incremental


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{column: n, numbrs: 3}", "unknown key `numbrs`; did you mean `numbers`?"),
        ("{numbers: 3, spam: 1}", "did you mean `span`?"),
        ("{numbers: many}", "`numbers` takes a whole number"),
        ("{numbers: 3, sql: q}", "`sql` and `numbers` exclude each other"),
        ("{column: n}", "needs one of: file, keywords, model, sql, numbers"),
        ("{absent: 1}", "`absent` of shop-extras cannot be loaded"),
        ("{plain: 1}", "must be an `InputSource`"),
    ],
)
def test_a_mistake_in_a_source_names_its_line(extras, source, words):
    with pytest.raises(ModelError) as raised:
        model_with(f"\n  - a\n  - {source}")
    assert str(raised.value).startswith("m.yaml:3: ")
    assert words in str(raised.value)


def test_the_schema_knows_each_source(install):
    install(POINTS.partition("absent")[0], {"shop_extras.py": SOURCES})
    validator = jsonschema.Draft202012Validator(json_schema())

    def accepts(source):
        return validator.is_valid({"input": source, "steps": [{"goto": "https://shop.example/"}]})

    assert accepts([1, {"file": "a.csv", "sheet": "x"}, {"keywords": "m"}, {"numbers": 3, "span": {"step": 2}}])
    assert not accepts({"numbers": 3, "span": {"step": "x"}})
    assert not accepts({"numbrs": 3})


def test_given_inputs_become_what_the_ledger_can_hold():
    assert given_inputs("a b") == ["a b"]
    assert given_inputs(iter([1, date(2026, 3, 1)])) == ["1", "2026-03-01"]
    assert given_inputs({"n": 1, "on": date(2026, 3, 1)}) == [{"n": 1, "on": "2026-03-01"}]


@pytest.mark.parametrize("given", [[], [None], [["a"]]])
def test_no_inputs_are_not_taken_for_the_models_own(given):
    with pytest.raises(UsageError, match="one or more"):
        given_inputs(given)
