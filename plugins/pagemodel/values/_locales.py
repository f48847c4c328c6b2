"""What a language tag says about numbers and dates, from the Unicode CLDR."""

import re
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])", re.IGNORECASE)


class DateOrder(Enum):
    """The order of the three numbers in a date such as `03/04/26`."""

    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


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
    if locale is None:
        return None
    return locale.language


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
    if mark in (symbols["group"], "."):
        return False
    return None


@lru_cache(maxsize=256)
def date_order(tag: str | None, separator: str) -> DateOrder | None:
    """How the locale orders a date whose numbers have that separator; None if it does not say."""
    locale = find_locale(tag)
    if locale is None:
        return None
    if locale.language == "en":
        region = _region_of(tag)
        if region is None and separator == ".":
            # Plain `en` means American order, but dates with points are mostly written by Europeans.
            return None
        if region and locale.territory != region.upper():
            # English in a country that the CLDR does not list must not fall back to American order.
            return None
    pattern = re.sub("'[^']*'", "", locale.date_formats["short"].pattern).lower()
    letters = "".join(sorted("dmy", key=pattern.find))
    return next((order for order in DateOrder if order.value == letters), None)


def _region_of(tag: str | None) -> str | None:
    parts = _TAG.match(tag or "")
    if parts is None:
        return None
    _language, _script, region = parts.groups()
    return region
