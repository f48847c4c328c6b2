"""Time zones as pages write them, and placing a wall-clock time in one."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pagemodel.values.errors import Refusal

_NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT BRT ART",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ SEČ BST WEST WAT",
    2: "CEST MESZ SELČ EET SAST CAT",
    3: "EEST MSK МСК мск EAT TRT",
    5: "PKT",
    7: "WIB ICT",
    8: "HKT SGT AWST WITA PHT MYT",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
_REGIONS = {
    **dict.fromkeys(("ET", "Eastern"), "America/New_York"),
    **dict.fromkeys(("CT", "Central"), "America/Chicago"),
    **dict.fromkeys(("MT", "Mountain"), "America/Denver"),
    **dict.fromkeys(("PT", "Pacific"), "America/Los_Angeles"),
}
_DIGITS = r"\d\d?(?::?\d\d)?(?![\d:])"
_ZONE = re.compile(
    rf"""[ ,]{{0,2}}[(\[]?(?P<zone>
        (?i:UTC|GMT)\ ?[+-]\ ?{_DIGITS}
      | [+-](?=\d\d(?!\ [a-z])){_DIGITS}
      | (?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)/[\w/+-]+
      | (?:{"|".join(_HOURS)}|(?i:utc|gmt|[ecmp][sd]t|ces?t|bst)|(?<=\d)z|[ECMP]T)\b
      | (?!(?:SEPT|OCT|SAT)\b)[A-Z]{{1,3}}[SD]?T(?<=[A-Z]{{3}})\b
      | (?:Eastern|Central|Mountain|Pacific)(?=\ [Tt]ime\b|\)|$)(?:\ [Tt]ime)?
    )[)\]]?""",
    re.VERBOSE,
)
_OFFSET = re.compile(r"(?P<sign>[+-]) ?(?P<hours>\d\d?):?(?P<minutes>\d\d)?$")
_RFC_2822 = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{2,4} \d\d:\d\d(?::\d\d)? CST$")


def zone_at(text: str, position: int, *, exact: bool) -> tuple[str | None, int]:
    """The zone written at a position, and where it ends. `exact` says that the time before it is machine-written."""
    match = _ZONE.match(text, position)
    # In "10:00-11:00" the second time is not an offset.
    if match is None or (match[0].startswith("-") and not exact):
        return None, position
    return match["zone"], match.end()


def place(moment: datetime, zone: str | None, home: str, text: str = "") -> datetime:
    """Gives a wall-clock time the zone written beside it, or else the model's zone, `home`."""
    where = _read_zone(zone, moment, home, text)
    placed = datetime.combine(moment.date(), moment.time(), where)
    # A time that a change of the clocks skips comes back from UTC as another.
    if placed.year not in (MINYEAR, MAXYEAR) and placed.astimezone(UTC).astimezone(where).time() != moment.time():
        raise Refusal(f"is a time that the clocks skip in {where}; check the model's `timezone`")
    return placed


def written_offset(zone: str) -> tzinfo | None:
    """The offset of a zone that is written in digits, such as `+01:00` or `GMT-5`; None for a name."""
    offset = _OFFSET.search(zone)
    if offset is None or "/" in zone:
        return None
    hours = int(offset["hours"])
    minutes = int(offset["minutes"] or 0)
    if hours > 14 or minutes > 59:
        raise _unknown(zone)
    shift = timedelta(hours=hours, minutes=minutes)
    if offset["sign"] == "-":
        return timezone(-shift)
    return timezone(shift)


def _read_zone(zone: str | None, moment: datetime, home: str, text: str) -> tzinfo:
    if not zone:
        return ZoneInfo(home)
    region = _REGIONS.get(zone.split()[0])
    if region or "/" in zone:
        try:
            return ZoneInfo(region or zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise _unknown(zone) from None
    return written_offset(zone) or _read_abbreviation(zone, moment, home, text)


def _read_abbreviation(zone: str, moment: datetime, home: str, text: str) -> tzinfo:
    name = zone.upper()
    # Abbreviations are shared (IST is Irish, Indian and Israeli), so the model's own zone has the first claim.
    for fold in (0, 1):
        at_home = moment.replace(tzinfo=ZoneInfo(home), fold=fold)
        if at_home.tzname() == name:
            return timezone(at_home.utcoffset() or timedelta())
    if name == "CST" and (_RFC_2822.match(text) or home.startswith(("America/", "US/"))):
        return timezone(timedelta(hours=-6))
    if name not in _HOURS:
        raise _unknown(zone)
    return timezone(timedelta(hours=_HOURS[name]))


def _unknown(zone: str) -> Refusal:
    return Refusal(
        f'has the zone "{zone}", which is unknown or has several meanings; '
        "set the model's `timezone` to that zone, or leave it out with `regex`"
    )
