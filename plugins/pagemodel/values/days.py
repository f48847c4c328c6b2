"""Finds the one calendar day that a text spells out."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from pagemodel.values.date_words import common_vocabulary, fold, months_named, vocabulary_of
from pagemodel.values.errors import PICK_WITH_REGEX, Refusal
from pagemodel.values.locales import date_order, language_of

# Not \w, which leaves out the vowel signs of Indic scripts and Thai.
_LETTER = r"""[^\s\d.,/:;|()\[\]'"·•،!?@~-]"""
_WORD = rf"(?<!{_LETTER}){_LETTER}++"
_ORDINAL = r"(?:st|nd|rd|th|er|re|ste|de|e|\.?[oa°]|:[ae]|-?(?:го|е|ого)|η)"
_DAY = rf"(?<!\d)(?P<day>\d\d?)(?:{_ORDINAL}(?!{_LETTER}))?"
_MONTH = rf"(?P<month>{_LETTER}++)"
_FILLER = r"(?:(?:day of|of|del?|di|the|van|พ\.ศ\.|ค\.ศ\.) |d')?"
_GAP = r"[ .,/،-]{0,3}"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
# Two digits after a month are a year only where nothing else fits: not in "3 March, 12 comments".
_SHORT_YEAR = r"(?:'|(?= ?\d\d *$))(?P<year>\d\d)(?!\d)"


def _compile(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


_FIXED_ORDER = _compile(
    r"(?<!\d)(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?!\d) ?[日일号]?",
    rf"{_DAY} (?:tháng|thg) (?P<month>\d\d?)(?:,| năm)? {_YEAR}",
    r"^(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)$",
    rf"{_DAY}{_GAP}{_FILLER}{_MONTH}{_GAP}{_FILLER}{_YEAR}",
    rf"(?<!{_LETTER}){_MONTH}{_GAP}{_FILLER}{_DAY}(?:[ .,/،-]{{1,3}}| +){_FILLER}{_YEAR}",
    rf"(?<!\d){_YEAR}{_GAP}(?:m\. )?{_MONTH}{_GAP}{_DAY}(?!\d)",
    rf"(?<!\d){_YEAR}(?:\. gada| ж\.|,) {_DAY}{_GAP}{_MONTH}",
    rf"{_DAY}(?P<mark>[-/.]?){_MONTH}(?P=mark)(?P<year>\d\d)(?![.:]?\d)",
    rf"(?<!{_LETTER}){_MONTH}(?P<mark>[-/]){_DAY}(?P=mark)(?P<year>\d\d)(?!\d)",
    rf"{_DAY}\.? {_MONTH}[.,]? {_SHORT_YEAR}",
    rf"(?<!{_LETTER}){_MONTH}\.? {_DAY},? {_SHORT_YEAR}",
)
_OPEN_ORDER = re.compile(r"(?<!\d)(?<!\d\.)(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\.?\d)")

_CONNECTOR = r"(?:[-~&/+]|\b(?:to|and|or|through|thru|until|till|bis(?: zum)?|und|au|et|al?|y|e|až|do|tot|по|до|и)\b)"
_RANGE_START = re.compile(
    rf"(?:(?<![\d:#.])(?:\d\d?[./] ?)?\d\d?{_ORDINAL}?\.?(?: {_FILLER}(?P<day_first>{_WORD})\.?)?)"
    rf" ?{_CONNECTOR} ?(?:{_WORD},? )?$",
    re.IGNORECASE,
)
_RANGE_END = re.compile(rf" ?(?:{_CONNECTOR}|[〜至]) ?\d\d?(?:$|[月日월일])")
_PART_OF_A_DATE = re.compile(
    r"(?<!\d)(?:1[3-9]|2[0-5])\d\d(?!\d)|\d[-/.:] ?\d|\d ?[年月日년월일]"
    r"|^\W*\d+(?:st|nd|rd|th)?\W*$|\d{8}T\d|\bago\b|\bjust now\b"
)
_WORD_BY_A_NUMBER = re.compile(rf"(?<=\d)(?:st|nd|rd|th)?[ ./-]*{_FILLER}({_LETTER}++)|({_WORD})(?=[ ./-]*\d)")
_ANY_WORD = re.compile(_WORD)
_THAI = re.compile("[ก-๛]")

# POSIX's rule, so that the century never depends on today's date.
_FIRST_SHORT_YEAR = 1969
_BUDDHIST_ERA = 543
_SEVERAL = f"holds more than one date; {PICK_WITH_REGEX}"


class Day(NamedTuple):
    value: date
    start: int
    end: int


def find_day(text: str, locale: str | None) -> Day | None:
    """The complete date in a text whose times of day have been blanked out."""
    found: list[Day] = []
    for pattern in (*_FIXED_ORDER[:4], _OPEN_ORDER, *_FIXED_ORDER[4:]):
        for day in _days_by(pattern, text, locale):
            found.append(day)
            text = blank(text, day.start, day.end)
        if found and not any(map(str.isdigit, text)):
            break
    if not found:
        return None
    if any(day.value != found[0].value or _is_in_range(day, text, locale) for day in found):
        raise Refusal(_SEVERAL)
    return found[0]


def blank(text: str, start: int, end: int) -> str:
    """Takes a span out of later searches, and keeps the positions of the rest."""
    return text[:start] + " " * (end - start) + text[end:]


def mentions_a_date(text: str, locale: str | None) -> bool:
    """Whether a text with no complete date holds part of one, or a relative one, and so must not pass as absent."""
    text = fold(text)
    if _PART_OF_A_DATE.search(text):
        return True
    words = _ANY_WORD.findall(text)
    if not words:
        return False
    own, common = vocabulary_of(locale), common_vocabulary()
    neighbours = _WORD_BY_A_NUMBER.findall(text)
    if any(after.removesuffix("前").removesuffix("后") in own.units for after, _ in neighbours):
        return True
    if any(after in common.units and len(after) > 2 for after, _ in neighbours):
        return True
    if any((after or before) in common.months for after, before in neighbours):
        return True
    phrase = " ".join(words)
    if phrase in common.near_days or phrase in own.phrases or phrase in own.months:
        return True
    return not own.near_days.isdisjoint([*words, *map(" ".join, pairwise(words))])


def _days_by(pattern: re.Pattern[str], text: str, locale: str | None) -> Iterator[Day]:
    position = 0
    while match := pattern.search(text, position):
        day = _read_open_order(match, locale) if pattern is _OPEN_ORDER else _read_fixed_order(match, locale)
        if day:
            yield Day(day, *match.span())
        position = match.end() if day else match.start() + 1


def _read_fixed_order(match: re.Match[str], locale: str | None) -> date | None:
    name = match["month"]
    months = {int(name)} if name.isdecimal() else months_named(name, locale)
    if not months:
        return None
    if len(months) > 1:
        raise Refusal(f'has "{name}", which names different months in different languages; set `locale` in the model')
    day = _day(_year(match["year"], match.string, locale), min(months), int(match["day"]))
    if day is None:
        raise Refusal(f"names a day that does not exist; {PICK_WITH_REGEX}")
    return day


def _read_open_order(match: re.Match[str], locale: str | None) -> date | None:
    first, mark, second, last = match.groups()
    year = _year(last, match.string, locale)
    readings = {"dmy": _day(year, int(second), int(first)), "mdy": _day(year, int(first), int(second))}
    if len(first) == len(last):
        readings["ymd"] = _day(_year(first, match.string, locale), int(second), int(last))
    days = set(filter(None, readings.values()))
    if len(days) <= 1:
        if not days and len(last) == 4:
            raise Refusal(f"names a day that does not exist; {PICK_WITH_REGEX}")
        return next(iter(days), None)
    order = date_order(locale, mark)
    day = readings.get(order or "") or (readings["dmy"] if order == "mdy" else None)
    if day is None:
        raise Refusal(
            f"may mean {' or '.join(map(str, sorted(days)))}; "
            "set `locale` in the model: `en-GB` reads the day first, `en-US` the month"
        )
    return day


def _year(digits: str, text: str, locale: str | None) -> int:
    year = int(digits)
    if 1300 <= year < 1500 or 2400 <= year < 9000 or len(digits) == 2:
        thai = bool(_THAI.search(text)) or (bool(locale) and language_of(locale) == "th")
        if thai and year >= 2400:
            return year - _BUDDHIST_ERA
        if thai or len(digits) == 4:
            raise Refusal(f"has the year {digits}, which may belong to another calendar; keep it as text")
        return _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    return year


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _is_in_range(day: Day, rest: str, locale: str | None) -> bool:
    """As in `3-5 March 2026` or `3 March to 5 April 2026`, where only one end is a complete date."""
    if _RANGE_END.match(rest, day.end):
        return True
    start = _RANGE_START.search(rest[: day.start])
    return bool(start and (not start["day_first"] or months_named(start["day_first"], locale)))
