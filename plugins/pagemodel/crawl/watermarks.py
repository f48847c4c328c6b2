"""Where an input's last complete run ended: `${run.since}` and `${run.highest.FIELD}`."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pagemodel.page.errors import Hopeless

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Watermark(NamedTuple):
    """How far one input has been read."""

    since: str  # the time of its last complete run, in ISO 8601
    highest: dict[str, Any]  # by field, over that run and those before it


Watermarks = Mapping[str, Watermark]  # by input


def from_json(stored: Mapping[str, list[Any]] | None) -> Watermarks:
    return {name: Watermark(*mark) for name, mark in (stored or {}).items()}


def as_column(told: Watermarks) -> dict[str, Any] | None:
    """What `runs.watermarks` holds at a run's start."""
    return {"told": dict(told)} if told else None


def told_in(column: dict[str, Any] | None) -> Watermarks:
    return from_json(column and column.get("told"))


def as_moment(value: object, timezone: str) -> datetime | None:
    """The time that a value stands for, if it is a date or a time in ISO 8601."""
    if not (isinstance(value, str) and _ISO_DAY.match(value)):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone))


def look_up_watermark(reference: re.Match[str], mark: Watermark | None, timezone: str) -> Any:
    """The value of a match of `WATERMARK`. It is null while the input has had no complete run."""
    if mark is None:
        return None
    field = reference["field"]
    value = mark.highest.get(field) if field else mark.since
    is_as_recorded = field and not (reference["shift"] or reference["spelling"])
    if value is None or is_as_recorded:
        return value
    if (moment := as_moment(value, timezone)) is None:
        raise Hopeless(f"${{{reference[0]}}} needs a time, but the highest `{field}` is {value}; use `type: datetime`")
    moment = moment.astimezone(UTC)
    if shift := reference["shift"]:
        moment += timedelta(**{_UNITS[reference["unit"]]: int(shift.replace(" ", ""))})
    return _spelled(moment, reference["spelling"] or "%Y-%m-%dT%H:%M:%SZ", timezone)


def _spelled(moment: datetime, spelling: str, timezone: str) -> str | int:
    """In the model's time zone, unless the spelling says that it is UTC."""
    if not re.search(r"(?<!%)Z$|GMT$|UTC$", spelling):
        moment = moment.astimezone(ZoneInfo(timezone))
    # The C library would work `%s` out in this machine's time zone.
    text = moment.strftime(spelling.replace("%s", str(int(moment.timestamp()))))
    if spelling.startswith("%s") and text.isdecimal():
        return int(text)
    return text
