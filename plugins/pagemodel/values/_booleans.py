"""The `bool` type."""

import re

from pagemodel.values._field_types import ColumnKind, FieldType
from pagemodel.values.errors import LONGEST_TEXT, PICK_WITH_REGEX, too_long, unreadable

_YES = (
    "true yes y on 1 ✓ ✔ ☑ ✅ checked enabled available "
    "instock instoreonly onlineonly limitedavailability "
    "ja oui sí si sì sim ano áno tak da igen kyllä evet ya có wahr vrai verdadero "
    "да так ναι כן نعم हाँ はい 是 예 네"
)
_NO = (
    "false no n off 0 ✗ ✘ ✕ ✖ ☐ ❌ unchecked disabled unavailable notavailable "
    "outofstock notinstock soldout discontinued "
    "nein non não nao ne nie nee nej nei nu nem ei hayır tidak không falsch faux falso "
    "нет не ні όχι לא لا नहीं いいえ 否 아니요 아니오"
)
_MEANINGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_DECORATION = re.compile(r"^\s*(?:(?:https?://)?(?:www\.)?schema\.org/|schema:)|[\s\ufe0f]|(?<=[^\W\d])[_-]|[.!]\s*$")


def read_bool(text: str, locale: str | None, timezone: str) -> bool | None:
    if not text or text.isspace():
        return None
    if len(text) > LONGEST_TEXT:
        raise too_long(text)
    meaning = _MEANINGS.get(_DECORATION.sub("", text.lower()))
    if meaning is None:
        raise unreadable(text, f"is not a word for yes or no; {PICK_WITH_REGEX}, or keep it as text")
    return meaning


BOOL = FieldType(read_bool, ColumnKind.BOOLEAN)
