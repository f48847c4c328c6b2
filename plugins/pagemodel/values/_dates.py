"""The `date` and `datetime` types."""

import re
import unicodedata
from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from pagemodel.values._days import Day, blank, find_day, mentions_a_date
from pagemodel.values._field_types import ColumnKind, FieldType
from pagemodel.values._zones import place, zone_at
from pagemodel.values.errors import LONGEST_TEXT, PICK_WITH_REGEX, Refusal, too_long, unreadable
from pagemodel.values.times import Clock, microseconds_of, take_clocks

# Years outside this range may belong to another calendar, and take the slow path.
_ISO = re.compile(
    r"(?:19|20)\d\d(?:-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?"
    r"| \d\d:\d\d(?::\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)?"
    r"|\d{4}T\d{4}(?:\d\d)?(?:Z|[+-]\d{4})?|-W\d\d-\d)",
    re.ASCII,
)
_UNIX_TIME = re.compile(r"(?P<seconds>1\d{9})(?:(?P<milliseconds>\d{3})|\.(?P<fraction>\d+))?", re.ASCII)
_PLAIN = str.maketrans("‐‑‒–—−’", "------'", "\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_THAI_ABBREVIATION = re.compile(r"(?<=\d )([ก-๛]{1,3})\.([ก-๛])\.")
_UNREAD_TIME = re.compile(r"\d|midnight|minuit|Mitternacht", re.IGNORECASE)
_HOUR_RANGE_START = re.compile(r"(?<![\d#])\d\d?(?:\.\d\d)? ?(?:-|to|bis|à) ?$")
_ZONE_IN_WORDS = re.compile(
    r"\b(?!Local|Read)[A-Z]\w+ [Tt]ime\b(?!:)|\b(?:UTC|GMT)\b|(?:北京|日本|美东|東部)[时時][间間]"
)


def read_date(text: str, locale: str | None, timezone: str) -> str | None:
    if moment := read_iso(text):
        return moment.date().isoformat()
    return _read_spelled(text, locale, timezone, with_time=False)


def read_datetime(text: str, locale: str | None, timezone: str) -> str | None:
    moment = read_iso(text)
    if moment is None:
        return _read_spelled(text, locale, timezone, with_time=True)
    if moment.tzinfo:
        return moment.isoformat()
    if len(text) == len("2026-04-03"):
        return _start_of(moment.date(), timezone).isoformat()
    try:
        return place(moment, None, timezone).isoformat()
    except Refusal as refusal:
        raise unreadable(text, refusal) from None


def read_iso(text: str) -> datetime | None:
    """The moment in a text that is ISO 8601 and nothing else, as most that programs write are."""
    if not _ISO.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _read_spelled(text: str, locale: str | None, timezone: str, *, with_time: bool) -> str | None:
    if len(text) > LONGEST_TEXT:
        raise too_long(text)
    try:
        return _read_plain(plain(text), locale, timezone, with_time)
    except Refusal as refusal:
        raise unreadable(text, refusal) from None
    except OverflowError:
        raise unreadable(text, "is past the year 9999; keep it as text") from None


def plain(text: str) -> str:
    """The text with ASCII digits, dashes and single spaces, as the patterns of days and times expect it."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
        text = _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        text = _THAI_ABBREVIATION.sub(r"\1\2", text)
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _read_plain(text: str, locale: str | None, timezone: str, with_time: bool) -> str | None:
    if stamp := _UNIX_TIME.fullmatch(text):
        moment = _unix_time(stamp, timezone)
        return moment.isoformat() if with_time else moment.date().isoformat()
    clocks, rest = take_clocks(text)
    day = find_day(rest, locale)
    if day is None:
        if clocks or mentions_a_date(text, locale):
            raise Refusal(
                "has no complete date, with a day, a month and a year; read an attribute that has one, "
                "such as `attr: datetime`, or pick complete dates with `regex`"
            )
        return None
    if with_time:
        return _moment_on(day, clocks, rest, text, timezone).isoformat()
    return day.value.isoformat()


def _unix_time(stamp: re.Match[str], timezone: str) -> datetime:
    moment = datetime.fromtimestamp(int(stamp["seconds"]), ZoneInfo(timezone))
    return moment.replace(microsecond=microseconds_of(stamp["milliseconds"] or stamp["fraction"]))


def _moment_on(day: Day, clocks: list[Clock], rest: str, text: str, timezone: str) -> datetime:
    """The time that a text gives its day, or else the day's start. `rest` is the text without its clocks."""
    zone_after_day, end = zone_at(rest, day.end, exact=False)
    rest = blank(rest, day.start, end)
    if not clocks and _UNREAD_TIME.search(rest):
        raise Refusal(f"has no time of day that can be read; use `type: date`, or {PICK_WITH_REGEX}")
    zone = next((clock.zone for clock in clocks if clock.zone), zone_after_day)
    if zone is None and _ZONE_IN_WORDS.search(rest):
        raise Refusal("names a zone in a way that is not read; leave it out with `regex` and set `timezone`")
    midnight = datetime.combine(day.value, time())
    if clocks:
        return place(midnight + _only(clocks, rest).since_midnight(), zone, timezone, text)
    if zone:
        return place(midnight, zone, timezone)
    return _start_of(day.value, timezone)


def _only(clocks: list[Clock], rest: str) -> Clock:
    if len(clocks) > 1 or _HOUR_RANGE_START.search(rest[: clocks[0].start]):
        raise Refusal(f"holds more than one time of day; {PICK_WITH_REGEX}")
    return clocks[0]


def _start_of(day: date, timezone: str) -> datetime:
    return datetime.combine(day, time(), ZoneInfo(timezone))


DATE = FieldType(read_date, ColumnKind.DATE)
DATETIME = FieldType(read_datetime, ColumnKind.TIMESTAMPTZ)
