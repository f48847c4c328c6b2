"""The `int` and `number` types: finds the one number in a text and reads its digits."""

import re
from decimal import Decimal

from pagemodel.values._field_types import ColumnKind, FieldType
from pagemodel.values._locales import is_decimal_mark
from pagemodel.values.errors import LONGEST_TEXT, PICK_WITH_REGEX, Refusal, too_long, unreadable
from pagemodel.values.number_context import FRACTIONS, UNCLEAR_LETTER, read_context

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
_PARTS_OF_ONE_NUMBER = 4  # the text before it, its digits, its exponent, and the text after it
_OUT_OF_RANGE = "is too large or too small for a number; keep it as text"
_SEVERAL = f"holds more than one number; {PICK_WITH_REGEX}"


def read_int(text: str, locale: str | None, timezone: str) -> int | None:
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    number = _number_in(text, locale, whole=True)
    if isinstance(number, float):
        raise unreadable(text, "is not a whole number; use `type: number`, or check `locale`")
    return number


def read_number(text: str, locale: str | None, timezone: str) -> int | float | None:
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    return _number_in(text, locale, whole=False)


def _number_in(text: str, locale: str | None, *, whole: bool) -> int | float | None:
    if len(text) > LONGEST_TEXT:
        if _DIGIT_OR_FRACTION.search(text):
            raise too_long(text)
        return None
    parts = _NUMBER.split(text, 2)
    if len(parts) > _PARTS_OF_ONE_NUMBER:
        # The second number may be the power of a unit, or the rest of one that an invisible character cuts in two.
        parts = _NUMBER.split(_UNIT.sub(r"\1²", _INVISIBLE.sub("", text)), 2)
    elif len(parts) == _PARTS_OF_ONE_NUMBER and parts[1] in ("2", "3"):
        parts = _NUMBER.split(_LOWER_CASE_UNIT.sub(r"\1²", text), 2)
    try:
        if len(parts) == _PARTS_OF_ONE_NUMBER:
            return _read(parts, locale, whole)
        _require_no_number(parts)
    except Refusal as refusal:
        raise unreadable(text, refusal) from None
    return None


def _require_no_number(parts: list[str]) -> None:
    if len(parts) > 1:
        raise Refusal(_SEVERAL)
    if _DIGIT_OR_FRACTION.search(parts[0]):
        raise Refusal("holds a fraction sign, which is not read; keep it as text")


def _read(parts: list[str], locale: str | None, whole: bool) -> int | float:
    before, digits, exponent, after = parts
    if len(digits) > _MOST_DIGITS or (exponent and len(exponent) > 4):
        raise Refusal(_OUT_OF_RANGE)
    context = read_context(before, after, locale)
    if context.starts_with_mark:
        digits = "0." + digits
    units, fraction = _split(digits, locale, scientific=bool(exponent))
    if context.abbreviated and len(digits) > 3 and digits.isdecimal():
        raise Refusal(UNCLEAR_LETTER)
    negative = context.negative or (context.bracketed and _is_accounting_loss(units, fraction, whole))
    power = context.power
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
        return _split_grouped(digits)
    units, mark, fraction = plain.groups()
    may_be_thousands = len(fraction) == 3 and len(units) <= 3 and int(units[0]) != 0
    if may_be_thousands and not scientific:
        return _split_by_locale(units, mark, fraction, locale)
    return units, fraction


def _split_grouped(digits: str) -> tuple[str, str]:
    grouped = _GROUPED.fullmatch(digits)
    if grouped is None:
        raise Refusal(_SEVERAL)
    units, separator, indian_separator, fraction = grouped.groups("")
    return units.replace(separator or indian_separator, ""), fraction


def _split_by_locale(units: str, mark: str, fraction: str, locale: str | None) -> tuple[str, str]:
    """For `1.299` and `1,299`, whose mark may start a fraction or set off thousands."""
    is_decimal = mark == "·" or is_decimal_mark(mark, locale)
    if is_decimal is None:
        raise Refusal(
            f"may mean {units}{fraction} or {units}.{fraction}; "
            "set `locale` in the model: `en` reads a point as the decimal mark, `de` a comma"
        )
    if is_decimal:
        return units, fraction
    return units + fraction, ""


def _is_accounting_loss(units: str, fraction: str, whole: bool) -> bool:
    """Brackets around a bare number mark a loss in accounts, but a count or a rating in a shop."""
    if len(units) > 3 and len(fraction) == 2:
        return True
    if whole and not fraction:
        return False
    raise Refusal("is in brackets, which may or may not mean a negative number; leave them out with `regex`")


def _value(units: str, fraction: str, power: int) -> int | float:
    if power:
        return _scaled(Decimal(f"{units}.{fraction}e{power}"))
    if fraction and int(fraction):
        return float(f"{units}.{fraction}")
    return int(units)


def _scaled(exact: Decimal) -> int | float:
    if abs(exact.adjusted()) > _MOST_DIGITS:
        raise Refusal(_OUT_OF_RANGE)
    if exact == int(exact):
        return int(exact)
    return float(exact)


INT = FieldType(read_int, ColumnKind.BIGINT)
NUMBER = FieldType(read_number, ColumnKind.NUMERIC)
