import subprocess
import sys
from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.values import Unreadable, convert

LOCALES = "en en_IN de de_AT fr cs pl ru es es_MX pt_BR it nl sv fi tr ja zh he ar fa hi bn".split()  # noqa: SIM905


def number(text, locale=None):
    return convert(text, "number", locale=locale, timezone="UTC")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\u202f234\u00a0567,5", 1234567.5),
        ("1.234.567", 1234567),
        ("1,234,567", 1234567),
        ("1234.567", 1234.567),
        ("1 234.567", 1234.567),
        ("12,3456", 12.3456),
        ("１，２３４．５円", 1234.5),
        ("Fr. 25.–", 25),
        ("Rs. 500/-", 500),
        ("No.5", 5),
        ("wait...5", 5),
        ("$.99", 0.99),
        ("-.5", -0.5),
        ("It costs 5.", 5),
        ("–5", -5),
        ("- 20 %", -20),
        ("Change: -3", -3),
        ("Price:- 500", 500),
        ("$-5", -5),
        ("-R$ 5,50", -5.5),
        ("CHF-5.50", -5.5),
        ("− EUR 5", -5),
        ("minus 4", -4),
        ("$(1,200.00)", -1200),
        ("($1.5M)", -1500000),
        ("Loss: ($5.00)*", -5),
        ("Shipping ($5.00)", 5),
        ("$5 T-shirt", 5),
        ("$1.5 MM", 1500000),
        ("5mm", 5),
        ("1\u2060,299.50", 1299.5),
        ("12 bıo", 12),
        ("COVID-19", 19),
        ("12-pack", 12),
        ("85m2", 85),
        ("85 m²", 85),
        ("120 Kč/m2", 120),
        ("2 m3", 2),
        ("Apple M2", 2),
        ("5 km", 5),
        ("5 kg", 5),
        ("5 Kč", 5),
        ("16 MB", 16),
        ("3 m/s", 3),
        ("3 miles", 3),
        ("3 mi", 3),
        ("3 millimetres", 3),
        ("5千克", 5),
        ("3千万", 30000000),
        ("12K followers", 12000),
        ("1,2 M€", 1200000),
        ("$1.2B", 1200000000),
        ("4.35 million", 4350000),
        ("2 Millionen", 2000000),
        ("2 miliony Kč", 2000000),
        ("2 miljoen", 2000000),
        ("1,5 млн ₽", 1500000),
        ("2 billion", 2000000000),
        ("1.234e3", 1234),
        ("9 007 199 254 740 993,00", 9007199254740993),
        ("", None),
        ("–", None),
        ("price per m2", None),
    ],
)
def test_spelling(text, expected):
    assert repr(number(text)) == repr(expected)


@pytest.mark.parametrize(
    "text",
    [
        *("1.2.3", "12 34", "1,23,4", "1,234,56", "1.234.567.8", "1,234,567,89", "4/5", "10:30", "19€99", "1 299 12"),
        *("½", "10³", "19⁹⁹", "-,50", "(12)", "(12%)", "1.2B", "300 K", "2 dozen", "3兆", "1e999", "9" * 400),
    ],
)
def test_unclear_text_is_refused(text):
    with pytest.raises(Unreadable):
        number(text)


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        ("EN", 1.25),
        ("de_CH", 1.25),
        ("de-DE", 1250),
        ("de_DE.UTF-8", 1250),
        ("de-XX", 1250),
        ("cs", 1250),
        ("no", 1250),
    ],
)
def test_locale_tags(locale, expected):
    assert number("1.250", locale) == expected


@pytest.mark.parametrize("locale", [None, "", "x-default", "{{ lang }}", "und", "zz", "english", "../en"])
def test_junk_is_no_locale(locale):
    with pytest.raises(Unreadable, match=r'"1\.250".*`locale`'):
        number("1.250", locale)


def test_billion_depends_on_the_language():
    assert number("2 Billionen", "de") == 2 * 10**12
    assert number("2 mil millones", "es") == 2 * 10**9


def test_long_text_is_not_searched_or_quoted_whole():
    assert number("word " * 100_000) is None
    with pytest.raises(Unreadable, match="narrower selector") as error:
        number("1 " * 100_000)
    assert len(str(error.value)) < 300


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.integers(-(10**12), 10**12), st.integers(0, 3), st.sampled_from(LOCALES))
def test_reads_what_each_locale_writes(digits, places, locale):
    value = Decimal(digits).scaleb(-places)
    assert number(format_decimal(value, locale=locale), locale) == float(value)
    money = Decimal(digits).scaleb(-2)
    assert number(format_currency(money, "EUR", locale=locale)) == float(money)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.text("0123456789٣ .,:'-−+/()ekmMT$²年Z", max_size=14) | st.text(max_size=10),
    st.sampled_from(["int", "number", "date", "datetime", "bool", "json"]),
)
def test_the_only_error_is_unreadable_and_quotes_the_text(text, kind):
    try:
        convert(text, kind, locale="de", timezone="Europe/Prague")
    except Unreadable as error:
        assert text in str(error)


def test_common_values_need_no_heavy_library():
    script = """
import sys
from pagemodel.values import convert
for text, kind in [("1 299,50 Kč", "number"), ("2026-04-03", "date"), ("Fri, 03 Apr 2026 14:30:00 GMT", "datetime")]:
    convert(text, kind, locale="cs", timezone="UTC")
print(sorted({"babel", "dateparser"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
