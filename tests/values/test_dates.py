from datetime import date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.values import Unreadable, convert

LOCALES = (  # noqa: SIM905
    "en_US en_GB en_IN en_CA de fr es pt_BR it nl ca cs sk pl ru uk bg hr sl sr hu ro el tr sv da nb fi et lv lt "
    "ja zh ko vi id th he ar hi"
).split()


def day(text, locale=None):
    return convert(text, "date", locale=locale, timezone="UTC")


def moment(text, locale=None, timezone="Europe/Prague"):
    return convert(text, "datetime", locale=locale, timezone=timezone)


@pytest.mark.parametrize(
    "text",
    [
        *("2026/4/3", "2026. 04. 03.", "20260403", "2026-W14-5", "2026년 4월 3일", "２０２６年４月３日（金）"),
        *("the 3rd of April, 2026", "APR. 3, 2026", "3 Apr '26", "3 Apr 26", "03APR2026", "2026-Apr-03", "Apr-03-26"),
        *(
            "3. dubna 2026",
            "2026. április 3.",
            "٣ أبريل ٢٠٢٦",
            "3 เมษายน 2569",
            "ngày 3 tháng 4 năm 2026",
            "3 NİSAN 2026",
        ),
        *("Fri Apr  3 14:30:00 UTC 2026", "/news/2026/04/03/story", "14:30 - 3 April 2026", "Folge 3 am 3. April 2026"),
        *(
            "By May Lee, 3 April 2026 - 12 comments",
            "3 April 2026 (2026-04-03)",
            "mar, 3 abr 2026",
            "Ann - 3 April 2026",
        ),
    ],
)
def test_spellings_of_one_day(text):
    assert day(text) == "2026-04-03"


@pytest.mark.parametrize(
    "text",
    [
        *("2026", "2026-04", "04/2026", "3.4.", "April", "April 3", "3rd", "Monday", "4月3日", "令和8年4月3日"),
        *("3 April, 12 comments", "3 April 14:30", "3 April 10 am", "April 3-15", "3 avril 14h30"),
        *("Posted today", "2h", "3 days ago", "il y a 2 jours", "gestern", "3天前", "last week", "just now"),
    ],
)
def test_a_partial_date_is_neither_completed_nor_absent(text):
    with pytest.raises(Unreadable, match="no complete date"):
        day(text)


@pytest.mark.parametrize(
    "text",
    [
        *("3 April 2026, updated 5 April 2026", "3 March – 5 April 2026", "March 3 to April 5, 2026"),
        *("3.-15.4.2026", "3.4.–15.4.2026", "vom 3. bis 5. April 2026", "2026年4月3日～5日", "3 & 4 April 2026"),
    ],
)
def test_two_dates_are_refused(text):
    with pytest.raises(Unreadable, match="more than one date"):
        day(text)


@pytest.mark.parametrize("text", ["", "n/a", "–", "Coming soon", "12 comments", "You may order now"])
def test_absent(text):
    assert day(text, "en") is None


@pytest.mark.parametrize(("text", "locale"), [("03/04/2026", "ja"), ("03/04/2026", "en-XX"), ("24.11.26", None)])
def test_an_order_that_the_locale_does_not_settle(text, locale):
    with pytest.raises(Unreadable, match="`locale`"):
        day(text, locale)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-04-03T14:30:15.25+0530", "14:30:15.250000+05:30"),
        ("20260403T143000Z", "14:30:00+00:00"),
        ("2026-04-03 14:30:00 UTC", "14:30:00+00:00"),
        ("2026-04-03 14:30 -05:00", "14:30:00-05:00"),
        ("2026-04-03T14:30:00+01:00[Europe/London]", "14:30:00+01:00"),
        ("Fri Apr 03 2026 14:30:00 GMT+0900 (Japan Standard Time)", "14:30:00+09:00"),
        ("Fri, 03 Apr 2026 14:30:00 CST", "14:30:00-06:00"),
        ("03/Apr/2026:14:30:00 +0000", "14:30:00+00:00"),
        ("14:30, 3 April 2026 (UTC)", "14:30:00+00:00"),
        ("3 April 2026 14:30 America/Denver", "14:30:00-06:00"),
        ("3 April 2026, 2pm Pacific Time", "14:00:00-07:00"),
        ("3 April 2026 12:05 AM", "00:05:00+02:00"),
        ("3 April 2026 12:05 PM", "12:05:00+02:00"),
        ("3 April 2026 at noon", "12:00:00+02:00"),
        ("April 3, 2026, midnight", "00:00:00+02:00"),
        ("April 3, 2026, 12:00 midnight EST", "00:00:00-05:00"),
        ("12 midnight on 3 April 2026", "00:00:00+02:00"),
        ("3 avril 2026 à midi", "12:00:00+02:00"),
        ("Midnight Oil, 3 April 2026 20:00", "20:00:00+02:00"),
        ("MIDI keyboards, 3 April 2026", "00:00:00+02:00"),
        ("2 April 2026 24:00", "00:00:00+02:00"),
        ("3. April 2026, 14.30 Uhr MESZ", "14:30:00+02:00"),
        ("um 12:30 am 3. April 2026", "12:30:00+02:00"),
        ("3. huhtikuuta 2026 klo 14.30", "14:30:00+02:00"),
        ("2026年4月3日 下午2:30", "14:30:00+02:00"),
        ("2026년 4월 3일 오후 2시 반", "14:30:00+02:00"),
        ("3 de abril de 2026, 2:30 de la tarde", "14:30:00+02:00"),
        ("3. April 2026, 8:15 Uhr abends", "20:15:00+02:00"),
        ("3 April 2026 14:30 +10 more", "14:30:00+02:00"),
        ("2026-04-03+05:00", "00:00:00+05:00"),
        ("1775219400500", "14:30:00.500000+02:00"),
    ],
)
def test_times_and_zones(text, expected):
    assert moment(text) == f"2026-04-03T{expected}"


@pytest.mark.parametrize(
    "time",
    [
        "25:00",
        "14:61",
        "10-11am",
        "10:00 to 11:00",
        "14:30 XYZT",
        "14:30 Moscow time",
        "1430",
        "1:30 tonight",
        "by midnight",
    ],
)
def test_an_unclear_time_is_refused(time):
    with pytest.raises(Unreadable):
        moment(f"3 April 2026 {time}")


def test_the_models_zone_settles_a_shared_abbreviation():
    assert moment("3 April 2026 14:30 IST", timezone="Asia/Kolkata").endswith("+05:30")
    assert moment("3 April 2026 14:30 CST", timezone="Asia/Shanghai").endswith("+08:00")


@pytest.mark.parametrize("locale", LOCALES)
def test_reads_what_each_locale_writes(locale):
    for month in range(1, 13):
        value = date(2026, month, 2 * month + 1)
        for width in ("short", "medium", "long", "full"):
            if width != "short" or locale not in ("th", "ko"):
                assert day(format_date(value, width, locale), locale) == value.isoformat()


@settings(derandomize=True, deadline=None)
@given(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)), st.integers(-48, 56))
def test_machine_formats_keep_their_offset(naive, quarters):
    value = naive.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    for text in (value.isoformat(), f"Updated {value.isoformat()}.", str(value), format_datetime(value)):
        assert moment(text) == value.isoformat()
