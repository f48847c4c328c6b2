"""The field type `stars`."""

from pagemodel.values import ColumnKind, FieldType


def read_stars(text: str, locale: str | None, timezone: str) -> int | None:
    """The number of filled stars. A text with no stars at all has no rating."""
    if "★" not in text and "☆" not in text:
        return None
    return text.count("★")


STARS = FieldType(read_stars, ColumnKind.BIGINT)
