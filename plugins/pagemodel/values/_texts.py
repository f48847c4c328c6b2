"""The `text` and `url` types, which keep a text as it is."""

from pagemodel.values._field_types import FieldType


def read_text(text: str, locale: str | None, timezone: str) -> str:
    return text


def read_url(text: str, locale: str | None, timezone: str) -> str | None:
    """The URL as it is written. Only the caller knows the page that it may be relative to."""
    if not text.strip():
        return None
    return text


TEXT = FieldType(read_text)
URL = FieldType(read_url)
