import decimal
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.model import ModelError, parse_model
from pagemodel.model.expressions import check_expression, parse_expression
from pagemodel.model.operations import Incomputable
from pagemodel.model.usage import record_fields

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)
WIDE = decimal.Context(prec=400, rounding=decimal.ROUND_HALF_UP)
AMOUNTS = st.decimals(-100_000, 100_000, places=3)
TOKENS = "a b c 1 .5 'x' null true ( ) , + - / % < == and not if( min( round( length( ${ } \""
ARITHMETIC = {"+": WIDE.add, "-": WIDE.subtract, "*": WIDE.multiply}


def value_of(text, **variables):
    return parse_expression(text).value(variables.__getitem__)


def combined(parts):
    (left, a), sign, (right, b) = parts
    return f"({left} {sign} {right})", ARITHMETIC[sign](a, b)


SUMS = st.recursive(
    AMOUNTS.map(lambda amount: (f"{amount:f}", amount)),
    lambda inner: st.tuples(inner, st.sampled_from(list(ARITHMETIC)), inner).map(combined),
    max_leaves=8,
)


@SEEDED
@given(SUMS)
def test_arithmetic_agrees_with_decimal(example):
    text, exact = example
    assert value_of(text) == (int(exact) if exact == int(exact) else float(exact))


@SEEDED
@given(AMOUNTS, AMOUNTS.filter(bool), AMOUNTS, st.integers(-2, 6))
def test_fields_precedence_and_rounding_agree_with_decimal(a, b, c, places):
    fields = {"a": float(a), "b": float(b), "c": float(c), "places": places}
    with decimal.localcontext(WIDE):
        assert value_of("round(c - a / b, places)", **fields) == float((c - a / b).quantize(Decimal(1).scaleb(-places)))
        assert value_of("a % b - c - -a * b", **fields) == float(a % b - c - -a * b)
        assert value_of("not a + b < c or a == b and b > c", **fields) == (not a + b < c or (a == b and b > c))


@SEEDED
@given(
    st.lists(
        st.sampled_from(
            [
                "a",
                "b",
                "c",
                "1",
                ".5",
                "'x'",
                "null",
                "true",
                "(",
                ")",
                ",",
                "+",
                "-",
                "/",
                "%",
                "<",
                "==",
                "and",
                "not",
                "if(",
                "min(",
                "round(",
                "length(",
                "${",
                "}",
                '"',
            ]
        )
    )
)
def test_any_text_is_refused_or_has_a_value(tokens):
    try:
        check_expression(text := " ".join(tokens))
    except ValueError:
        return
    with suppress(Incomputable):
        value = parse_expression(text).value({"a": [1, None], "b": {"k": 1}}.get)
        assert isinstance(value, int | float | str | list | dict | None)


def test_names_of_any_script():
    assert value_of("größe * मूल्य - ${unit price}", **{"größe": 2, "मूल्य": 0.1, "unit price": 0.3}) == -0.1


def test_a_number_cannot_grow_without_end():
    with pytest.raises(Incomputable, match="300 digits"):
        value_of("a * a * a", a=10**120)


def model_with(spec):
    return f"steps:\n- goto: http://a.example/\n- extract:\n    price: .price\n    it: {spec}\n    later: h1\n"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("{compute: prize * 2}", "`prize` in `compute` is not set here; did you mean `price`"),
        ("{compute: later * 2}", "only those above it"),
        ("{compute: secret.KEY}", "would be stored"),
        ("{compute: __import__('os')}", "unknown function"),
        ("{compute: price ** 2}", "the operators are"),
        ("{compute: price = 2}", "write `==`"),
        ("{compute: unit price}", "like ${unit price}"),
        ("{compute: 1 < price < 3}", "join them with `and`"),
        ("{compute: 'if(price, 1)'}", "too few"),
        ("{compute: " + "(" * 21 + "1" + ")" * 21 + "}", "nested more than 20"),
        ("{compute: " + "1+" * 101 + "1}", "100 operations"),
        ("{compute: " + "1" * 1001 + "}", "1,000 characters"),
        ("{css: a, compute: price}", "takes no locator"),
        ("{replace: {'(': x}}", "not a regular expression"),
        ("{replace: {a: '\\1'}}", "group 1"),
        ("{replace: {'(a)': $1}}", "write \\1"),
        ("{replace: {a: 'C:\\dir'}}", "stray backslash"),
        ("{replace: {'${nope}': x}}", "is not set here"),
        ("{split: ''}", "is empty"),
        ("{css: a, join: x}", "needs a list"),
        ("{format: '%Y%m%d'}", "add `type: date`"),
        ("{type: date, format: '%d.%m.'}", "has no year"),
        ("{type: date, format: '%Y-%M-%d'}", "has no month"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_has_its_line_and_repair(spec, words):
    with pytest.raises(ModelError) as refused:
        parse_model(model_with(spec))
    [(line, message)] = refused.value.problems
    assert words in message
    assert line == 5 or "secret" in spec


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("{compute: price * 2}", "number"),
        ("{compute: price * 2, type: int}", "int"),
        ("{compute: price > 2}", "bool"),
        ("{compute: 'if(price > 2, 1, null)'}", "number"),
        ("{compute: 'coalesce(price, 0)'}", "text"),
        ("{split: x, type: int}", "json"),
        ("{css: a, all: true, type: int, join: x}", "text"),
        ("{map: {a: true, b: null}}", "bool"),
        ("{map: {a: 1, b: x}}", "text"),
    ],
)
def test_the_type_of_its_column(spec, kind):
    assert record_fields(parse_model(model_with(spec)))["it"] == kind
