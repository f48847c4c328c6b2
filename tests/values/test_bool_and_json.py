import pytest

from pagemodel.values import Unreadable, convert


def read(text, kind):
    return convert(text, kind, locale=None, timezone="UTC")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TRUE", True),
        (" Oui. ", True),
        ("✔️", True),
        ("IN_STOCK", True),
        ("0", False),
        ("Not in stock", False),
        (" ", None),
    ],
)
def test_bool(text, expected):
    assert read(text, "bool") is expected


@pytest.mark.parametrize("text", ["-1", "2", "maybe", "n/a", "no idea", "-"])
def test_other_words_are_not_booleans(text):
    with pytest.raises(Unreadable):
        read(text, "bool")


def test_json_keeps_large_integers_and_raw_line_breaks():
    assert read('[12345678901234567890123, "a\nb"]', "json") == [12345678901234567890123, "a\nb"]


@pytest.mark.parametrize("text", ["1e999", "[1] [2]", pytest.param("[" * 100_000, id="deep")])
def test_bad_json(text):
    with pytest.raises(Unreadable, match="is not JSON"):
        read(text, "json")
