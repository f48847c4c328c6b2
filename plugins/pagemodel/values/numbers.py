"""The `int` and `number` types: finds the one number in a text and reads its digits."""

import re
from decimal import Decimal

from pagemodel.values.errors import LONGEST_TEXT, PICK_WITH_REGEX, Refusal, too_long, unreadable
from pagemodel.values.locales import is_decimal_mark
from pagemodel.values.number_context import FRACTIONS, read_context

_SPACES = " \u00a0\u2007\u2008\u2009\u200a\u202f"
_APOSTROPHES = "'’‘ʼ´`٬"
_PLAIN_MARKS = str.maketrans("．，٫−", ".,·-") | dict.fromkeys(map(ord, _SPACES + _APOSTROPHES), " ")
_NUMBER = re.compile(rf"(\d+(?:[.,．，٫·{_SPACES}{_APOSTROPHES}]\d+)*)(?:[eE]([-+−]?\d+))?")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_DIGIT_OR_FRACTION = re.compile(rf"[\d{FRACTIONS}]")
_UNIT_WITH_POWER = r"(?<![^\W\d])([kcdm]?m|[кс]?м|ft|in|yd|mi)\^?[23](?![.,]?\d)"
_LOWER_CASE_UNIT = re.compile(_UNIT_WITH_POWER)
_UNIT = re.compile(_UNIT_WITH_POWER, re.IGNORECASE)

_UNGROUPED = re.compile(r"(\d+)([.,·])(\d+)")
# Groups are of three digits, or in India of two before the last.
_GROUPED = re.compile(r"((?!0)(?:\d{1,3}([., ])(?:\d{3}\2)*|\d{1,2}(,)(?:\d\d,)+)\d{3})(?:(?!\2|\3)[.,·](\d+))?")
_MOST_DIGITS = 300
_SEVERAL = f"holds more than one number; {PICK_WITH_REGEX}"


def read_number(text: str, locale: str | None, *, whole: bool) -> int | float | None:
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    if len(text) > LONGEST_TEXT:
        if _DIGIT_OR_FRACTION.search(text):
            raise too_long(text)
        return None
    try:
        number = _read(text, locale, whole)
    except Refusal as refusal:
        raise unreadable(text, refusal) from None
    if whole and isinstance(number, float):
        raise unreadable(text, "is not a whole number; use `type: number`, or check `locale`")
    return number


def _read(text: str, locale: str | None, whole: bool) -> int | float | None:
    parts = _NUMBER.split(text, 2)
    if len(parts) > 4:
        parts = _NUMBER.split(_UNIT.sub(r"\1²", _INVISIBLE.sub("", text)), 2)
    elif len(parts) == 4 and parts[1] in ("2", "3"):
        parts = _NUMBER.split(_LOWER_CASE_UNIT.sub(r"\1²", text), 2)
    if len(parts) > 4:
        raise Refusal(_SEVERAL)
    if len(parts) == 1:
        if _DIGIT_OR_FRACTION.search(parts[0]):
            raise Refusal("holds a fraction sign, which is not read; keep it as text")
        return None

    before, digits, exponent, after = parts
    if len(digits) > _MOST_DIGITS or (exponent and len(exponent) > 4):
        raise Refusal("is too large or too small for a number; keep it as text")
    negative, power, starts_with_mark, bracketed, abbreviated = read_context(before, after, locale)
    units, fraction = _split("0." + digits if starts_with_mark else digits, locale, scientific=bool(exponent))
    if abbreviated and len(units) > 3 and not fraction and digits.isdecimal():
        raise Refusal(f"ends in a letter that may be a unit or a multiple; {PICK_WITH_REGEX}")
    if bracketed:
        negative = _is_accounting_loss(units, fraction, whole)
    if exponent:
        power += int(exponent.replace("−", "-"))
    number = _value(units, fraction, power)
    return -number if negative else number


def _split(digits: str, locale: str | None, *, scientific: bool) -> tuple[str, str]:
    """The digits before and after the decimal mark."""
    if digits.isdecimal():
        return digits, ""
    if not digits.isascii() or "'" in digits or "`" in digits:
        digits = digits.translate(_PLAIN_MARKS)
    plain = _UNGROUPED.fullmatch(digits)
    if plain is None:
        grouped = _GROUPED.fullmatch(digits)
        if grouped is None:
            raise Refusal(_SEVERAL)
        return grouped[1].replace(grouped[2] or grouped[3], ""), grouped[4] or ""

    units, mark, fraction = plain.groups()
    if len(fraction) != 3 or len(units) > 3 or mark == "·" or scientific or int(units[0]) == 0:
        return units, fraction
    decimal = is_decimal_mark(mark, locale)
    if decimal is None:
        raise Refusal(
            f"may mean {units}{fraction} or {units}.{fraction}; "
            "set `locale` in the model: `en` reads a point as the decimal mark, `de` a comma"
        )
    return (units, fraction) if decimal else (units + fraction, "")


def _is_accounting_loss(units: str, fraction: str, whole: bool) -> bool:
    """Brackets around a bare number mark a loss in accounts, but a count or a rating in a shop."""
    if len(units) > 3 and len(fraction) == 2:
        return True
    if whole and not fraction:
        return False
    raise Refusal("is in brackets, which may or may not mean a negative number; leave them out with `regex`")


def _value(units: str, fraction: str, power: int) -> int | float:
    if not power:
        return float(f"{units}.{fraction}") if fraction and int(fraction) else int(units)
    exact = Decimal(f"{units}.{fraction}e{power}")
    if abs(exact.adjusted()) > _MOST_DIGITS:
        raise Refusal("is too large or too small for a number; keep it as text")
    return int(exact) if exact == int(exact) else float(exact)
