"""Reads a date by the `strptime` spelling that a field's `format` gives.

`strptime` knows only the process's own month names and few zones, so it is handed just the numbers.
"""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from pagemodel.values._date_words import fold, months_named
from pagemodel.values._dates import plain, read_date, read_datetime, read_iso
from pagemodel.values._locales import find_locale
from pagemodel.values._zones import place
from pagemodel.values.errors import LONGEST_TEXT, Refusal, too_long, unreadable

MAX_LENGTH = 200

_SHORTHANDS = {"F": "%Y-%m-%d", "T": "%H:%M:%S", "R": "%H:%M", "D": "%m/%d/%y"}
_ALIASES = {"B": "b", "h": "b", "A": "a", "e": "d", "k": "H", "l": "I", "P": "p", "Z": "z"}
_WIDTHS = {"Y": 4, "G": 4, "j": 3, "u": 1, "w": 1} | dict.fromkeys("ymdHIMSUWV", 2)
_FIXED_WIDTH = "YGy"
_WORD = r"[^\s\d]+?"
_STAMP = r"-?\d{1,18}(?:\.\d{1,9})?"
_OTHER_PARTS = {
    "b": _WORD,
    "a": _WORD,
    "p": rf"[ap]\.? ?m\.?|{_WORD}",
    "f": r"\d{1,9}",
    "z": r"(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|[^\W\d][\w/+-]*",
    "s": _STAMP,
    "Q": _STAMP,
}
_DIRECTIVE = re.compile(r"%[-:]?(.?)", re.DOTALL)
_PIECE = re.compile(r"%[-:]?(.?)|[^%]+", re.DOTALL)
_MICROSECONDS = {"s": 1_000_000, "Q": 1000}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=256)
def date_format(spelling: str) -> re.Pattern[str]:
    """The pattern of a format, with a group for each directive. Raises `ValueError` if it cannot give a date."""
    if len(spelling) > MAX_LENGTH:
        raise ValueError(f"is longer than {MAX_LENGTH} characters")
    spelled_out = _DIRECTIVE.sub(lambda directive: _SHORTHANDS.get(directive[1], directive[0]), plain(spelling))
    pieces = list(_PIECE.finditer(spelled_out))
    letters = [_ALIASES.get(piece[1], piece[1]) for piece in pieces]
    if problem := _problem_with([letter for letter in letters if letter not in (None, "%")]):
        raise ValueError(f"`{spelling}` {problem}")
    # Where numbers touch, 26111 may be in January or in November, so each needs all its digits.
    touching = {letter for pair in pairwise(letters) if set(pair) <= _WIDTHS.keys() for letter in pair}
    patterns = (_pattern(letter, piece[0], touching) for letter, piece in zip(letters, pieces, strict=True))
    return re.compile("".join(patterns), re.IGNORECASE)


def _problem_with(letters: list[str]) -> str | None:
    if not letters:
        return 'has no directive; write DD.MM.YYYY as "%d.%m.%Y"'
    for letter in letters:
        if letter not in _WIDTHS and letter not in _OTHER_PARTS:
            return f"has %{letter}, which is not read; the usual ones are %Y %y %m %B %d %H %M %S %z"
        if letters.count(letter) > 1:
            return f"has %{letter} twice; %m is the month, and %M the minute"
    given = set(letters)
    if given & _MICROSECONDS.keys():
        return "has more than a Unix time; %S is the second of a minute" if len(given) > 1 else None
    if not given & set("YyG"):
        repair = "replace: {'$': ' ${run.date:%Y}'}"
        return f"has no year, and none is taken from the clock; put one into the text first, as with `{repair}`"
    names_a_week_day = given & set("UWV") and given & set("uw")
    if not (given & set("mbj") or names_a_week_day):
        return "has no month; %m is the month, and %M the minute"
    if ("I" in given) != ("p" in given):
        return "needs both %I and %p for a 12-hour clock, or else %H"
    return None


def _pattern(letter: str | None, written: str, touching: set[str]) -> str:
    if letter is None:
        return re.escape(written)
    if letter == "%":
        return "%"
    if letter in _OTHER_PARTS:
        return f"(?P<{letter}>{_OTHER_PARTS[letter]})"
    if letter in touching or letter in _FIXED_WIDTH:
        return rf"(?P<{letter}>\d{{{_WIDTHS[letter]}}})"
    return rf"(?P<{letter}>\d{{1,{_WIDTHS[letter]}}})"


def read_by_format(text: str, spelling: str, locale: str | None, timezone: str, *, with_time: bool) -> str | None:
    """As the types `date` and `datetime` read. ISO 8601 is read too, since a workbook's real dates come so."""
    if len(text) > LONGEST_TEXT:
        raise too_long(text)
    if match := date_format(spelling).fullmatch(plain(text)):
        try:
            return _read(match.groupdict(), locale, timezone, with_time=with_time)
        except Refusal as refusal:
            raise unreadable(text, refusal) from None
        except (ValueError, OverflowError):
            raise unreadable(text, f"is no date of the calendar when read as `{spelling}`; check `format`") from None
    if read_iso(text):
        read = read_datetime if with_time else read_date
        return read(text, locale, timezone)
    if any(map(str.isdigit, text)):
        raise unreadable(text, f"is not spelled `{spelling}`; mend `format`, or pick the date with `regex`")
    return None


def _read(parts: dict[str, str], locale: str | None, timezone: str, *, with_time: bool) -> str:
    if unit := next(iter(parts.keys() & _MICROSECONDS.keys()), None):
        since_epoch = timedelta(microseconds=int(Decimal(parts[unit]) * _MICROSECONDS[unit]))
        moment = (_EPOCH + since_epoch).astimezone(ZoneInfo(timezone))
    else:
        moment = _wall_clock(parts, locale)
        if with_time:
            moment = place(moment, parts.get("z"), timezone)
    return moment.isoformat() if with_time else moment.date().isoformat()


def _wall_clock(parts: dict[str, str], locale: str | None) -> datetime:
    numbers = {letter: digits for letter, digits in parts.items() if letter in _WIDTHS}
    if "b" in parts:
        numbers["m"] = str(_month(parts["b"], locale))
    if "f" in parts:
        numbers["f"] = parts["f"][:6]
    if "p" in parts:
        hours_before = 12 * _is_afternoon(parts["p"], locale)
        numbers["H"] = str(datetime.strptime(numbers.pop("I"), "%I").hour + hours_before)
    moment = datetime.strptime("|".join(numbers.values()), "|".join(f"%{letter}" for letter in numbers))
    if "j" in numbers and moment.timetuple().tm_yday != int(numbers["j"]):
        raise Refusal("has a day that its year lacks")
    return moment


def _month(word: str, locale: str | None) -> int:
    months = months_named(word.rstrip("."), locale)
    if len(months) != 1:
        raise Refusal(f'has "{word}", which names no one month; set `locale`, or mend it with `replace`')
    return next(iter(months))


def _is_afternoon(word: str, locale: str | None) -> bool:
    for language in filter(None, map(find_locale, ("en", locale))):
        names = language.day_periods["format"]["abbreviated"]
        for half in ("am", "pm"):
            if _letters(names.get(half, "")) == _letters(word):
                return half == "pm"
    raise Refusal(f'has "{word}", which is neither AM nor PM; set `locale`, or mend it with `replace`')


def _letters(word: str) -> str:
    return re.sub(r"[\s.]", "", fold(word))
