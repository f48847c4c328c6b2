"""The `json` type."""

import json
import math

from pagemodel.values._field_types import ColumnKind, FieldType
from pagemodel.values.errors import PICK_WITH_REGEX, unreadable


def read_json(text: str, locale: str | None, timezone: str) -> object | None:
    if not text or text.isspace():
        return None
    try:
        value: object = _DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise unreadable(text, f"is not JSON ({error}); {PICK_WITH_REGEX}") from None
    return value


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return number


# Pages often leave raw line breaks inside strings, which have only one possible meaning.
_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)

JSON = FieldType(read_json, ColumnKind.JSONB)
