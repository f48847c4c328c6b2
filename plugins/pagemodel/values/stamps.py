"""Reads a timestamp out of a line that no model points at, such as a byline.

Days, times and zones are found as for the `datetime` type. That type reads one value, completes it from the model and
refuses a doubt. Here the first date counts, nothing is added to it, and what is doubtful is left out.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo

from pagemodel.values._date_words import likely_month
from pagemodel.values._dates import plain, read_iso
from pagemodel.values._days import WITH_FULL_YEAR, Day, DayFinder
from pagemodel.values._locales import DateOrder, date_order
from pagemodel.values._zones import written_offset
from pagemodel.values.errors import Refusal
from pagemodel.values.times import Clock, take_clocks

_FULL_YEAR = re.compile(r"\d{4}")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MAIL_DATE = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? [+-]\d{4}")
# A time that stands elsewhere, or has no colon, may be a duration or belong to something else.
_TIME_AFTER_DAY = re.compile(r"\D{0,8}\d\d?:\d\d")
_TIME_AFTER_ISO_DAY = re.compile(r"[T ] ?\d\d:\d\d")
_ISO_REPAIRS = (
    # The texts of two elements touch.
    (re.compile(r"(?<=\d)(?=\d{4}-\d\d-\d\d)|(?<=\d{4}-\d\d-\d\d)(?=\d)"), ", "),
    # A stamp names one moment, so `08:30-05:00` has an offset and is no range.
    (re.compile(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d-)"), "T"),
    # A template's fixed `Z` stands before the real offset.
    (re.compile(r"(?<=\d)Z(?=[+-]\d\d)"), ""),
)


class _LikelyDays(DayFinder):
    """Finds dates by a page's own language tag, which is often just its template's."""

    patterns = WITH_FULL_YEAR

    def read(self, match: re.Match[str]) -> date | None:
        if len(match["year"]) < 4:
            return None  # as likely a version or a score
        try:
            return super().read(match)
        except Refusal:
            return None

    def month(self, name: str) -> int | None:
        if name.isdecimal():
            return int(name)
        return likely_month(name, self.locale)

    def order(self, separator: str) -> DateOrder | None:
        if separator == ".":
            return DateOrder.DAY_FIRST
        if not self.locale or self.locale.lower() == "en":
            return None
        if date_order(self.locale, separator) is DateOrder.MONTH_FIRST:
            return DateOrder.MONTH_FIRST
        return DateOrder.DAY_FIRST


def first_stamp(text: str, language: str | None, years: range) -> date | datetime | None:
    """The first date within those years, one in ISO 8601 before any other, with the time and offset that follow it."""
    if not _FULL_YEAR.search(text):
        return None
    moment = _ISO_DAY.match(text) and read_iso(text)
    if moment and moment.year in years:
        return moment.date() if _ISO_DAY.fullmatch(text) else moment
    text = plain(text)
    for fault, repair in _ISO_REPAIRS:
        text = fault.sub(repair, text)
    return _first_spelled(text, language, years)


def _first_spelled(text: str, language: str | None, years: range) -> date | datetime | None:
    clocks, rest = take_clocks(text)
    found, _ = _LikelyDays(language).search(rest)
    days = [day for day in found if day.value.year in years]
    if not days:
        return None
    day = min(days, key=lambda day: (not _is_iso(day, text), day.start))
    if clock := _clock_after(day, clocks, text):
        with suppress(Refusal, OverflowError):
            midnight = datetime.combine(day.value, time(), _offset_of(clock, day, text))
            return midnight + clock.since_midnight()
    return day.value


def _is_iso(day: Day, text: str) -> bool:
    return bool(_ISO_DAY.fullmatch(text, day.start, day.end))


def _clock_after(day: Day, clocks: list[Clock], text: str) -> Clock | None:
    pattern = _TIME_AFTER_ISO_DAY if _is_iso(day, text) else _TIME_AFTER_DAY
    following = pattern.match(text, day.end)
    if following is None:
        return None
    return next((clock for clock in clocks if day.end <= clock.start < following.end()), None)


def _offset_of(clock: Clock, day: Day, text: str) -> tzinfo | None:
    """UTC, or an offset that a program wrote. A zone's name cannot be read without knowing where the site is."""
    if clock.zone is None:
        return None
    if clock.zone.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if _is_iso(day, text) or _MAIL_DATE.fullmatch(text):
        return written_offset(clock.zone)
    return None
