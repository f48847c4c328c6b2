"""What a language tag says about numbers and dates, from the Unicode CLDR."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])", re.IGNORECASE)


@lru_cache(maxsize=256)
def find_locale(tag: str | None) -> "Locale | None":
    """The locale for a tag such as `en`, `de_CH.UTF-8` or `zh-Hant-TW`; None for one that names no language."""
    parts = _TAG.match(tag or "")
    if parts is None or parts[1].lower() in ("und", "mul", "zxx"):
        return None
    from babel import Locale, UnknownLocaleError

    language, _, region = parts.groups()
    for subtags in (parts.groups(), (language, region), (language,)):
        try:
            return Locale.parse("_".join(filter(None, subtags)))
        except (UnknownLocaleError, ValueError):
            continue
    return None


def language_of(tag: str | None) -> str | None:
    locale = find_locale(tag)
    return locale.language if locale else None


@lru_cache(maxsize=256)
def is_decimal_mark(mark: str, tag: str | None) -> bool | None:
    """Whether the point or comma in `1.299` or `1,299` starts a fraction; None if the locale does not say."""
    locale = find_locale(tag)
    if locale is None:
        return None
    symbols = locale.number_symbols["latn"]
    if mark == symbols["decimal"]:
        return True
    # Where the decimal mark is a comma, people group with points even if the standard asks for spaces.
    return False if mark in (symbols["group"], ".") else None


@lru_cache(maxsize=256)
def date_order(tag: str | None, separator: str) -> str | None:
    """`dmy`, `mdy` or `ymd`; None if the locale does not say."""
    locale = find_locale(tag)
    if locale is None:
        return None
    if locale.language == "en":
        _, _, region = _subtags(tag)
        if region is None and separator == ".":
            # Plain `en` means American order, but dates with points are mostly written by Europeans.
            return None
        if region and locale.territory != region.upper():
            # English in a country that the CLDR does not list must not fall back to American order.
            return None
    pattern = re.sub("'[^']*'", "", locale.date_formats["short"].pattern).lower()
    return "".join(sorted("dmy", key=pattern.find))


def _subtags(tag: str | None) -> tuple[str | None, ...]:
    parts = _TAG.match(tag or "")
    return parts.groups() if parts else (None, None, None)
