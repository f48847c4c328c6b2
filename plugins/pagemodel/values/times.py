"""Finds the times of day in a text."""

import re
from datetime import timedelta
from typing import NamedTuple

from pagemodel.values.days import blank
from pagemodel.values.errors import PICK_WITH_REGEX, Refusal
from pagemodel.values.zones import zone_at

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


class Clock(NamedTuple):
    parts: dict[str, str | None]
    half: str | None
    """`am`, `pm` or `night`."""
    zone: str | None
    start: int
    may_end_the_day: bool = False

    def since_midnight(self) -> timedelta:
        if self.may_end_the_day:
            raise Refusal("names a midnight that may be the day's start or its end; use `type: date`")
        minutes = self.parts.get("minute") or "0"
        hour = int(self.parts.get("hour") or 12)
        minute = int(minutes) if minutes.isdecimal() else 30
        second = int(self.parts.get("second") or 0)
        if self.half == "night" and hour % 12 < 6 and hour <= 12:
            raise Refusal(f"names an hour of the night that may fall on the next day; {PICK_WITH_REGEX}")
        if self.half and hour <= 12:
            hour = hour % 12 + (0 if self.half == "am" else 12)
        if minute > 59 or second > 59 or (hour, minute, second) > (24, 0, 0):
            raise Refusal(f"names a time that does not exist; {PICK_WITH_REGEX}")
        microseconds = int((self.parts.get("fraction") or "")[:6].ljust(6, "0"))
        return timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)


def take_clocks(text: str) -> tuple[list[Clock], str]:
    """The times in a text, and the text with them and their zones blanked out."""
    clocks = []
    text = _TWELVE_AT_NIGHT.sub(lambda twelve: " " * len(twelve[0]), text)
    for pattern in _CLOCKS:
        while match := pattern.search(text):
            after = _HALF_AFTER.match(text, match.end())
            before = _HALF_BEFORE.search(text, max(0, match.start() - 3), match.start())
            half = (after and after.lastgroup) or (before and before.lastgroup)
            exact = match[0][0] == "T" or bool(match.groupdict().get("second"))
            zone, end = zone_at(text, (after or match).end(), exact=exact)
            clocks.append(Clock(match.groupdict(), half, zone, match.start()))
            text = blank(text, match.start(), end)
    if not clocks and (match := _HOUR_IN_WORDS.search(text)):
        zone, end = zone_at(text, match.end(), exact=False)
        is_unclear = bool(match["midnight"] and _DEADLINE.search(text))
        clocks.append(Clock({"hour": "0" if match["midnight"] else "12"}, None, zone, match.start(), is_unclear))
        text = blank(text, match.start(), end)
    return clocks, text


def names_the_hour_in_words(text: str) -> bool:
    return bool(_HOUR_IN_WORDS.search(text))
