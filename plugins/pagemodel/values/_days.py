"""Finds the calendar days that a text spells out."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from pagemodel.values._date_words import Vocabulary, common_vocabulary, fold, months_named, vocabulary_of
from pagemodel.values._locales import DateOrder, date_order, language_of
from pagemodel.values.errors import PICK_WITH_REGEX, Refusal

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


_NUMBERED_MONTH = _compile(
    r"(?<!\d)(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?!\d) ?[日일号]?",
    rf"{_DAY} (?:tháng|thg) (?P<month>\d\d?)(?:,| năm)? {_YEAR}",
)
_DIGITS_ALONE = re.compile(r"^(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)$")
_SPACED_SLASHES = re.compile(r"(?<!\d)(?P<year>\d{4}) / (?P<month>\d\d?) / (?P<day>\d\d?)(?!\d)")
_OPEN_ORDER = re.compile(
    r"(?<!\d)(?<!\d\.)(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<year>\d{4}|\d\d)(?!\.?\d)"
)
_NAMED_MONTH = _compile(
    rf"{_DAY}{_GAP}{_FILLER}{_MONTH}{_GAP}{_FILLER}{_YEAR}",
    rf"(?<!{_LETTER}){_MONTH}{_GAP}{_FILLER}{_DAY}(?:[ .,/،-]{{1,3}}| +){_FILLER}{_YEAR}",
    rf"(?<!\d){_YEAR}{_GAP}(?:m\. )?{_MONTH}{_GAP}{_DAY}(?!\d)",
    rf"(?<!\d){_YEAR}(?:\. gada| ж\.|,) {_DAY}{_GAP}{_MONTH}",
)
_NAMED_MONTH_AND_SHORT_YEAR = _compile(
    rf"{_DAY}(?P<mark>[-/.]?){_MONTH}(?P=mark)(?P<year>\d\d)(?![.:]?\d)",
    rf"(?<!{_LETTER}){_MONTH}(?P<mark>[-/]){_DAY}(?P=mark)(?P<year>\d\d)(?!\d)",
    rf"{_DAY}\.? {_MONTH}[.,]? {_SHORT_YEAR}",
    rf"(?<!{_LETTER}){_MONTH}\.? {_DAY},? {_SHORT_YEAR}",
)
# The surest first, since each takes what it finds out of the text.
WITH_FULL_YEAR = (*_NUMBERED_MONTH, _OPEN_ORDER, *_NAMED_MONTH, _SPACED_SLASHES)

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
_NO_SUCH_DAY = f"names a day that does not exist; {PICK_WITH_REGEX}"
_SEVERAL = f"holds more than one date; {PICK_WITH_REGEX}"


class Day(NamedTuple):
    """A date, and where it stands in its text."""

    value: date
    start: int
    end: int


class DayFinder:
    """Finds complete dates as a locale writes them. Raises `Refusal` for one that is not certain."""

    patterns: tuple[re.Pattern[str], ...] = (_DIGITS_ALONE, *WITH_FULL_YEAR, *_NAMED_MONTH_AND_SHORT_YEAR)

    def __init__(self, locale: str | None) -> None:
        self.locale = locale

    def search(self, text: str) -> tuple[list[Day], str]:
        """The dates in a text whose times of day have been blanked out, and the text with them blanked out too."""
        found: list[Day] = []
        for pattern in self.patterns:
            for day in self._days_by(pattern, text):
                found.append(day)
                text = blank(text, day.start, day.end)
            if found and not any(map(str.isdigit, text)):
                break
        return found, text

    def read(self, match: re.Match[str]) -> date | None:
        """The date that a pattern's match names; None if it only looks like one."""
        if match.re is _OPEN_ORDER:
            return self._read_open_order(match)
        month = self.month(match["month"])
        if month is None:
            return None
        day = _day(_year(match["year"], match.string, self.locale), month, int(match["day"]))
        if day is None:
            raise Refusal(_NO_SUCH_DAY)
        return day

    def month(self, name: str) -> int | None:
        if name.isdecimal():
            return int(name)
        months = months_named(name, self.locale)
        if len(months) > 1:
            problem = f'has "{name}", which names different months in different languages'
            raise Refusal(f"{problem}; set `locale` in the model")
        return min(months, default=None)

    def order(self, separator: str) -> DateOrder | None:
        return date_order(self.locale, separator)

    def _days_by(self, pattern: re.Pattern[str], text: str) -> Iterator[Day]:
        position = 0
        while match := pattern.search(text, position):
            if day := self.read(match):
                yield Day(value=day, start=match.start(), end=match.end())
                position = match.end()
            else:
                position = match.start() + 1

    def _read_open_order(self, match: re.Match[str]) -> date | None:
        readings = _readings(match, self.locale)
        days = set(readings.values())
        if not days and len(match["year"]) == 4:
            raise Refusal(_NO_SUCH_DAY)
        if len(days) <= 1:
            return next(iter(days), None)
        order = self.order(match["mark"])
        if order is DateOrder.MONTH_FIRST and order not in readings:
            order = DateOrder.DAY_FIRST
        if order not in readings:
            raise Refusal(
                f"may mean {' or '.join(map(str, sorted(days)))}; "
                "set `locale` in the model: `en-GB` reads the day first, `en-US` the month"
            )
        return readings[order]


def find_day(text: str, locale: str | None) -> Day | None:
    """The one complete date in a text whose times of day have been blanked out."""
    found, rest = DayFinder(locale).search(text)
    if not found:
        return None
    if any(day.value != found[0].value or _is_in_range(day, rest, locale) for day in found):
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
    own = vocabulary_of(locale)
    return _has_date_word_by_number(text, own) or _is_date_in_words(words, own)


def _has_date_word_by_number(text: str, own: Vocabulary) -> bool:
    """As in `3 days` or `April 3`."""
    common = common_vocabulary()
    for after, before in _WORD_BY_A_NUMBER.findall(text):
        is_own_unit = after.removesuffix("前").removesuffix("后") in own.units
        is_common_unit = after in common.units and len(after) > 2
        if is_own_unit or is_common_unit or (after or before) in common.months:
            return True
    return False


def _is_date_in_words(words: list[str], own: Vocabulary) -> bool:
    """As in `last week` or `posted yesterday`."""
    phrase = " ".join(words)
    if phrase in common_vocabulary().near_days or phrase in own.phrases or phrase in own.months:
        return True
    return not own.near_days.isdisjoint([*words, *map(" ".join, pairwise(words))])


def _readings(match: re.Match[str], locale: str | None) -> dict[DateOrder, date]:
    """The date that three numbers give in each order in which they give one."""
    first, second, last = match.group("first", "second", "year")
    year = _year(last, match.string, locale)
    readings = {
        DateOrder.DAY_FIRST: _day(year, month=int(second), day=int(first)),
        DateOrder.MONTH_FIRST: _day(year, month=int(first), day=int(second)),
    }
    if len(first) == len(last):
        readings[DateOrder.YEAR_FIRST] = _day(_year(first, match.string, locale), month=int(second), day=int(last))
    return {order: day for order, day in readings.items() if day}


def _year(digits: str, text: str, locale: str | None) -> int:
    year = int(digits)
    is_short = len(digits) == 2
    may_be_of_another_calendar = 1300 <= year < 1500 or 2400 <= year < 9000
    if not is_short and not may_be_of_another_calendar:
        return year
    is_thai = bool(_THAI.search(text)) or language_of(locale) == "th"
    if is_thai and year >= 2400:
        return year - _BUDDHIST_ERA
    if is_thai or not is_short:
        raise Refusal(f"has the year {digits}, which may belong to another calendar; keep it as text")
    return _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100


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
