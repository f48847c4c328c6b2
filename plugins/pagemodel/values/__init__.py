"""Reads a field's text as the `type` that its model names."""

from pagemodel.values.booleans import read_bool
from pagemodel.values.dates import read_date, read_datetime
from pagemodel.values.errors import Unreadable
from pagemodel.values.json import read_json
from pagemodel.values.numbers import read_number

__all__ = ["Unreadable", "convert"]


def convert(text: str, type: str, *, locale: str | None, timezone: str) -> object | None:
    """The value in `text`, or None if it holds none. Raises `Unreadable` rather than guess.

    `locale` is a language tag in any spelling, and an unknown one counts as none. `timezone` is an IANA name.
    """
    match type:
        case "number":
            return read_number(text, locale, whole=False)
        case "int":
            return read_number(text, locale, whole=True)
        case "date":
            return read_date(text, locale, timezone)
        case "datetime":
            return read_datetime(text, locale, timezone)
        case "bool":
            return read_bool(text)
        case "json":
            return read_json(text)
    raise ValueError(f"unknown type {type!r}")
