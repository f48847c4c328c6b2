"""`article` and the `datetime` type read a date's text with one reader, and differ only in what they make of a doubt."""

import pytest

from pagemodel.content.articles._dates import read_stamp
from pagemodel.values import Unreadable, convert


def field(text, language):
    return convert(text, "datetime", locale=language, timezone="UTC")


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2026年3月2日 下午2:30", "zh", "2026-03-02T14:30:00"),
        ("2026.03.02 오후 2:30", "ko", "2026-03-02T14:30:00"),
        ("2 Μαρ 2026, 2:30 μ.μ.", "el", "2026-03-02T14:30:00"),
        ("2 مارس 2026، 2:30 م", "ar", "2026-03-02T14:30:00"),
        ("2 March 2026, 10:30 (GMT)", "en", "2026-03-02T10:30:00+00:00"),
        ("Mon, 02 Mar 2026 08:30:00 -0000", None, "2026-03-02T08:30:00+00:00"),
        ("2026-03-02T08:30:00 UTC+1", None, "2026-03-02T08:30:00+01:00"),
        ("2026-03-02T24:00:00", None, "2026-03-03T00:00:00"),
        ("03/02/2026", "en-PH", "2026-03-02"),
        ("2026. március 2.", "hu", "2026-03-02"),
        ("2 มีนาคม 2569", "th", "2026-03-02"),
        ("March 2,2026", "en", "2026-03-02"),
        ("2026 / 03 / 02", None, "2026-03-02"),
        ("00:00 OCT 3, 2026", "en", "2026-10-03"),
    ],
)
def test_both_read_the_same_moment(text, language, expected):
    assert read_stamp(text, language) == expected
    assert field(text, language).startswith(expected)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2 March 2026, updated 5 March 2026", "en", "2026-03-02"),
        ("31 February 2026, 2 March 2026", "en", "2026-03-02"),
        ("Since 1 May 1950 | 2 March 2026", "en", "2026-03-02"),
        ("02.03.2026", "en", "2026-03-02"),
        ("2 March 2026 25:00", "en", "2026-03-02"),
        ("2 March 2026 14:30 IST", "en", "2026-03-02T14:30:00"),
        ("2026-03-02 08:30-05:00", None, "2026-03-02T08:30:00-05:00"),
        ("March 1, 20262026-03-02T08:30:00+01:00", "en", "2026-03-02T08:30:00+01:00"),
    ],
)
def test_an_article_keeps_the_likely_part_of_what_a_field_refuses(text, language, expected):
    assert read_stamp(text, language) == expected
    with pytest.raises(Unreadable):
        field(text, language)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("March 2, 2026 8:30 pm EST", "2026-03-02T20:30:00"),
        ("10:30 am, March 2, 2026", "2026-03-02"),
        ("2026-03-02 at 08:30", "2026-03-02"),
        ("2026-03-02T08:30:00Z+01:00", "2026-03-02T08:30:00+01:00"),
        ("iPhone 15 Pro 2026", None),
        ("Version 20.11.26", None),
        ("20260302", None),
    ],
)
def test_an_article_takes_no_more_from_running_text_than_is_safe(text, expected):
    assert read_stamp(text, "en") == expected
