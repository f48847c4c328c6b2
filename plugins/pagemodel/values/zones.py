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
      | (?:{"|".join(_HOURS)}|(?i:utc|gmt|[ecmp][sd]t|ces?t|bst)|(?<=\d)z|[ECMP]T|[A-Z]{{1,3}}[SD]?T(?<=[A-Z]{{3}}))\b
      | (?:Eastern|Central|Mountain|Pacific)(?=\ [Tt]ime\b|\)|$)(?:\ [Tt]ime)?
    )[)\]]?""",
    re.VERBOSE,
)
_OFFSET = re.compile(r"([+-]) ?(\d\d?):?(\d\d)?$")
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
    where = _read_zone(zone, moment, home, text) if zone else ZoneInfo(home)
    placed = datetime.combine(moment.date(), moment.time(), where)
    # A time that a change of the clocks skips comes back from UTC as another.
    if placed.year not in (MINYEAR, MAXYEAR) and placed.astimezone(UTC).astimezone(where).time() != moment.time():
        raise Refusal(f"is a time that the clocks skip in {where}; check the model's `timezone`")
    return placed


def _read_zone(zone: str, moment: datetime, home: str, text: str) -> tzinfo:
    if "/" in zone or zone.split()[0] in _REGIONS:
        try:
            return ZoneInfo(_REGIONS.get(zone.split()[0], zone))
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise _unknown(zone) from None
    if offset := _OFFSET.search(zone):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 14 or minutes > 59:
            raise _unknown(zone)
        shift = timedelta(hours=hours, minutes=minutes)
        return timezone(-shift if offset[1] == "-" else shift)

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
    return timezone(timedelta(hours=_HOURS[name])) if _HOURS[name] else UTC


def _unknown(zone: str) -> Refusal:
    return Refusal(
        f'has the zone "{zone}", which is unknown or has several meanings; '
        "set the model's `timezone` to that zone, or leave it out with `regex`"
    )
