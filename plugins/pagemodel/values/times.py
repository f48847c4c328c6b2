"""Finds the times of day in a text."""

import re
from datetime import timedelta
from enum import Enum
from typing import NamedTuple

from pagemodel.values._days import blank
from pagemodel.values._zones import zone_at
from pagemodel.values.errors import PICK_WITH_REGEX, Refusal

# German "am 3. März" is not a morning.
_MORNING = r"a\.? ?m\b\.?(?! \d\d?\.)|π\.μ\.|ص\b|صباح\w*|dop\.|утра|in the morning|(?-i:SA)\b"
_AFTERNOON = r"p\.? ?m\b\.?|μ\.μ\.|م\b|مساء\w*|odp\.|дня|вечера|(?-i:CH)\b"
_AFTERNOON += r"|in the (?:afternoon|evening)|de la tarde|da tarde|del pomeriggio|de l'après-midi|nachmittags"
_NIGHT = r"tonight|at night|de la noche|da noite|di sera|du soir|abends"
_MIDNIGHT = r"midnight|Mitternacht|minuit|medianoche|mezzanotte|meia-noite|middernacht|midnatt|půlnoc|полночь"
_NOON = r"Mittag|midi|mediodía|mezzogiorno|meio-dia|poledne|полдень"
# As a time these stand beside the date, which tells them from a name such as "Midnight Oil".
_HOUR_IN_WORDS = re.compile(
    rf"(?:(?<![\w-])(?P<midnight>{_MIDNIGHT})|(?<![\w-])(?:{_NOON}))\b(?=\W*$|\W*\d|,| on | (?-i:[A-Z]{{2,4}})\b)",
    re.IGNORECASE,
)
_TWELVE_AT_NIGHT = re.compile(rf"\b12(?::00)? ?(?={_MIDNIGHT})", re.IGNORECASE)
_DEADLINE = re.compile(r"\b(?:by|until|till|before|due|deadline|ends?|closes?|expires?|bis|jusqu|avant|hasta)\b", re.I)
_HOUR = r"(?<!\d)(?P<hour>\d\d?)"
_CLOCKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:(?<=\d)T)?(?<!-\d\d-\d\d[+-]){_HOUR}:(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?!\d)",
        rf"{_HOUR} ?h ?(?P<minute>[0-5]\d)(?![\d./])(?: ?min\b)?",
        rf"(?<![./]){_HOUR}(?:\.(?P<minute>\d\d))?(?= ?(?:{_MORNING}|{_AFTERNOON}|Uhr\b|uur\b|o'clock))",
        rf"\b(?:à|às|a las) {_HOUR} ?h\b",
        rf"\b(?:kl\.?|klo|ore|pukul|godz\.|at|om|um|v) {_HOUR}\.(?P<minute>\d\d)(?!\.?\d|\. \d)",
        rf"(?:(?<=\d{{4}} )|(?<=\d{{4}}, )){_HOUR}\.(?P<minute>\d\d)(?=$| h| [A-Z]{{3,4}}$)",
        rf"{_HOUR} ?[時时点點시](?![間间간])(?: ?(?P<minute>\d\d?|半|반) ?[分분]?(?: ?(?P<second>\d\d?) ?[秒초])?)?",
        r"(?:\b12 )?\b(?P<noon>noon|midday)\b",
    )
]
_HALF_AFTER = re.compile(
    rf"(?: ?(?:Uhr|uur|hrs?|h|hod)\b\.?)?(?: ?(?:(?P<am>{_MORNING})|(?P<pm>{_AFTERNOON})|(?P<night>{_NIGHT})))?",
    re.IGNORECASE,
)
_HALF_BEFORE = re.compile(
    r"(?:(?P<am>午前|上午|凌晨|早上|오전|ÖÖ)|(?P<pm>午後|中午|下午|傍晚|오후|ÖS)|(?P<night>晚上)) ?$"
)


class Half(Enum):
    """The part of the day that stands beside an hour. Each value is a group of the patterns above."""

    MORNING = "am"
    AFTERNOON = "pm"
    NIGHT = "night"


class Clock(NamedTuple):
    """A time of day as it is written, which need not exist, and where it starts in its text."""

    start: int
    zone: str | None
    hour: int
    minute: int = 0
    second: int = 0
    microsecond: int = 0
    half: Half | None = None
    may_end_the_day: bool = False

    def since_midnight(self) -> timedelta:
        """Raises `Refusal` if the time does not exist, or may be on another day than the one beside it."""
        if self.may_end_the_day:
            raise Refusal("names a midnight that may be the day's start or its end; use `type: date`")
        hour = self._hour_of_the_day()
        if self.minute > 59 or self.second > 59 or (hour, self.minute, self.second) > (24, 0, 0):
            raise Refusal(f"names a time that does not exist; {PICK_WITH_REGEX}")
        return timedelta(hours=hour, minutes=self.minute, seconds=self.second, microseconds=self.microsecond)

    def _hour_of_the_day(self) -> int:
        if self.half is None or self.hour > 12:
            return self.hour
        hour = self.hour % 12
        if self.half is Half.MORNING:
            return hour
        if self.half is Half.NIGHT and hour < 6:
            raise Refusal(f"names an hour of the night that may fall on the next day; {PICK_WITH_REGEX}")
        return hour + 12


def take_clocks(text: str) -> tuple[list[Clock], str]:
    """The times in a text, and the text with them and their zones blanked out."""
    clocks = []
    text = _TWELVE_AT_NIGHT.sub(lambda twelve: " " * len(twelve[0]), text)
    for pattern in _CLOCKS:
        while match := pattern.search(text):
            clock, end = _clock_in_digits(match)
            clocks.append(clock)
            text = blank(text, clock.start, end)
    if not clocks and (match := _HOUR_IN_WORDS.search(text)):
        clock, end = _clock_in_words(match)
        clocks.append(clock)
        text = blank(text, clock.start, end)
    return clocks, text


def microseconds_of(fraction: str | None) -> int:
    """For the digits after a second's decimal mark."""
    return int((fraction or "")[:6].ljust(6, "0"))


def _clock_in_digits(match: re.Match[str]) -> tuple[Clock, int]:
    """The clock, and where it ends with its half of the day and its zone."""
    parts = match.groupdict()
    half, end = _half_beside(match)
    is_machine_written = match[0].startswith("T") or bool(parts.get("second"))
    zone, end = zone_at(match.string, end, exact=is_machine_written)
    minute = parts.get("minute") or "0"
    if not minute.isdecimal():
        minute = "30"  # the word for "half"
    clock = Clock(
        start=match.start(),
        zone=zone,
        hour=int(parts.get("hour") or 12),
        minute=int(minute),
        second=int(parts.get("second") or 0),
        microsecond=microseconds_of(parts.get("fraction")),
        half=half,
    )
    return clock, end


def _half_beside(match: re.Match[str]) -> tuple[Half | None, int]:
    """The half of the day after or before a time, and where the words after the time end."""
    after = _HALF_AFTER.match(match.string, match.end())
    before = _HALF_BEFORE.search(match.string, max(0, match.start() - 3), match.start())
    end = (after or match).end()
    for words in (after, before):
        if words and words.lastgroup:
            return Half(words.lastgroup), end
    return None, end


def _clock_in_words(match: re.Match[str]) -> tuple[Clock, int]:
    zone, end = zone_at(match.string, match.end(), exact=False)
    if not match["midnight"]:
        return Clock(start=match.start(), zone=zone, hour=12), end
    is_deadline = bool(_DEADLINE.search(match.string))
    return Clock(start=match.start(), zone=zone, hour=0, may_end_the_day=is_deadline), end


def names_the_hour_in_words(text: str) -> bool:
    return bool(_HOUR_IN_WORDS.search(text))
