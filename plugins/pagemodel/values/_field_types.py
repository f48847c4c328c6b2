"""What a field's `type` is, and the extension point through which every type comes."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from pagemodel.extensions import ExtensionPoint


class ColumnKind(Enum):
    """The Postgres type of a field's column in its model's view."""

    TEXT = auto()
    BIGINT = auto()
    NUMERIC = auto()
    BOOLEAN = auto()
    DATE = auto()
    TIMESTAMPTZ = auto()
    JSONB = auto()


@dataclass(frozen=True, slots=True)
class FieldType:
    """A way to read a text, which a model chooses with `type: NAME`."""

    read: Callable[[str, str | None, str], object]
    """Called with the text, a language tag or None, and the IANA name of the model's time zone.

    Returns a value that JSON can hold, or None if the text has none. Raises `Unreadable` rather than guess.
    """
    column: ColumnKind = ColumnKind.TEXT

    @property
    def is_numeric(self) -> bool:
        return self.column in (ColumnKind.BIGINT, ColumnKind.NUMERIC)


FIELD_TYPES = ExtensionPoint[FieldType]("pagemodel.field_types")


def convert(text: str, type: str, *, locale: str | None, timezone: str) -> object | None:
    """The value in `text`, or None if it holds none. Raises `Unreadable` rather than guess.

    `locale` is a language tag in any spelling, and an unknown one counts as none. `timezone` is an IANA name.
    """
    if type not in FIELD_TYPES:
        raise ValueError(f"unknown type {type!r}; use one of: {', '.join(FIELD_TYPES)}")
    return FIELD_TYPES[type].read(text, locale, timezone)
