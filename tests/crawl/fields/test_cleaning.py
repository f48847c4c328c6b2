import json
import re

import pytest

from pagemodel.crawl.fields.cleaning import Lacking, cleaned
from pagemodel.crawl.fields.conversion import Raw, Setting
from pagemodel.model import source
from pagemodel.model.expressions import parse_expression
from pagemodel.model.fields import FieldSpec
from pagemodel.model.operations import Incomputable
from pagemodel.page.errors import Hopeless
from repository import REPOSITORY
from sites import as_json

GUIDE = (REPOSITORY / "docs/guides/cleaning.md").read_text(encoding="utf-8")


def rows_under(header):
    for table in re.findall(rf"^\| {header} .*\n.*\n((?:\|.*\n)+)", GUIDE, re.MULTILINE):
        for line in table.splitlines():
            yield [cell.strip().strip("`") for cell in line.split("|")[1:-2]]


def clean(value, keys, locale=None, **variables):
    spec = FieldSpec.model_validate(source.parse(f"{{{keys}}}"))
    return cleaned(Raw(value), spec, Setting(variables.__getitem__, locale))


def test_the_guides_first_example(read):
    steps, page, record = re.findall(r"```\w+\n(.*?)```", GUIDE, re.DOTALL)
    assert read(page, steps).records == [json.loads(record)]


@pytest.mark.parametrize(("text", "keys", "result"), list(rows_under("text")))
def test_documented_cleaning(read, text, keys, result):
    found = read(f"<p>{text}</p>", f"- extract: {{it: {{css: p, {keys}}}}}")
    if result == "fails":
        assert "field `it`" in found.cause
    else:
        assert json.dumps(found.column("it")) == f"[{result}]"


@pytest.mark.parametrize(("text", "result"), list(rows_under("compute")))
def test_documented_computation(text, result):
    lookup = {"price": 1.1, "count": 3, "discount": None, "sizes": [38, 40], "unit": "kg"}.__getitem__
    if result == "fails":
        with pytest.raises(Incomputable, match="type: number"):
            parse_expression(text).value(lookup)
    else:
        assert json.dumps(parse_expression(text).value(lookup)) == result.replace("absent", "null")


def test_a_variable_is_plain_text_on_both_sides_of_replace():
    assert clean("a.c abc", "replace: {'${old}': '${new}'}", old="a.c", new=r"\1\n") == r"\1\n abc"


def test_replace_cannot_grow_without_end():
    with pytest.raises(Hopeless, match="longer than"):
        clean("x" * 5000, f"replace: {{x: {'y' * 5000}}}")


def test_a_number_in_map_is_not_read_by_the_sites_locale():
    assert clean("a", "map: {a: 1.125}", locale="de") == 1.125


@pytest.mark.parametrize(
    ("value", "keys", "number"),
    [
        (1.125, "replace: {'^-$': '0'}", 1.125),
        (1.125, "regex: '.+'", 1.125),
        ([1.125, "1.125"], "replace: {'^-$': '0'}", [1.125, 1125]),
        ("1,125", "replace: {',': '.'}", 1.125),
        ("1.125", "replace: {',': '.'}", 1125),
        ("1.125,5", r"replace: {'\.': '', ',': '.'}", 1125.5),
    ],
)
def test_a_point_that_the_site_did_not_write_is_not_read_by_its_locale(value, keys, number):
    assert clean(value, f"{keys}, type: number", locale="de") == number


def test_keys_that_differ_only_in_case_are_not_guessed_between():
    assert clean("mb", "map: {Mb: bit, MB: byte, mb: milli}") == "milli"
    with pytest.raises(Lacking, match="lacks “mB”"):
        clean("mB", "map: {Mb: bit, MB: byte}")


def test_a_text_that_map_lacks_is_not_passed_over_in_a_list(read):
    found = read("<i>a1</i><i>-</i><i>b2</i>", r"- extract: {it: {css: i, all: true, regex: '\d', map: {1: one}}}")
    assert "`map` lacks “2”" in found.cause


def test_digits_set_apart_are_never_joined(read):
    page = "<p class=price>ab $19<sup>99</sup></p>"
    assert read(page, "- extract: {it: {css: p, replace: {ab: ''}, type: number}}").column("it") == [19.99]
    assert "sets apart" in read(page, "- extract: {it: {css: p, replace: {'1': '2'}, type: number}}").cause


def test_json_values(read):
    answer = as_json({"state": 1, "gone": None, "tags": ["a", None, "b,c"], "ok": True, "born": -86400})
    steps = """
    - extract:
        state: {json: $.state, map: {1: open}}
        gone: {json: $.gone, map: {null: never}}
        ok: {json: $.ok, map: {true: Y}}
        tags: {json: $.tags, join: +}
        parts: {json: '$.tags[*]', all: true, split: ',', optional: true}
        none: {json: '$.none[*]', all: true, join: +, optional: true}
        born: {json: $.born, type: date, format: '%s'}
    """
    [record] = read(answer, steps).records
    assert list(record.values()) == ["open", "never", "Y", "a+b,c", ["a", None, "b", "c"], None, "1969-12-31"]


def test_nested_fields_and_columns_compute_from_those_before(read):
    page = "<b>2</b><table><tr><th>Unit price<th>Tags<tr><td>0.1<td>a, b</table>"
    steps = """
    - extract:
        count: {css: b, type: int}
        cell: {css: td, fields: {price: {type: number}, sum: {compute: price * count + 0.1}}}
    - table:
        css: table
        columns:
          unit price: {heading: Unit price, type: number}
          tags: {heading: Tags, split: ","}
          total: {compute: "${unit price} * length(tags) + cell.sum"}
    """
    [record] = read(page, steps).records
    assert (record["cell"], record["tags"], record["total"]) == ({"price": 0.1, "sum": 0.3}, ["a", "b"], 0.5)


def test_a_division_by_zero_is_absent(read):
    steps = "- extract: {area: {css: b, type: int}, it: {compute: 10 / area%s}}"
    assert "division by zero, area is 0" in read("<b>0</b>", steps % "").cause
    assert read("<b>0</b>", steps % ", default: 0").column("it") == [0]


def test_a_field_computed_from_one_that_an_upgrade_reads_otherwise_is_noted_too(read):
    found = read("<p>$19<sup>99</sup></p>", "- extract: {price: {css: p, type: number}, two: {compute: price * 2}}")
    assert (found.column("two"), found.noted("reread")) == ([39.98], {"price", "two"})
