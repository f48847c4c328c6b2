"""Whether a field holds what it was filled with, allowing for a mask that spells it in its own way."""

import re
import unicodedata

_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_TIME = re.compile(r"\d\d?(?::\d\d)+")
# Three digits after the mark may be thousands.
_DECIMAL = re.compile(r"\D*\d+[.,](?!0+(?!\d)|\d{3}(?!\d))\d+\D*")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


def holds(held: str, wanted: str) -> bool:
    if held == wanted:
        return True
    if not _letters_and_digits(wanted):
        return _is_blank(held) and not wanted.strip()
    if date := _ISO_DATE.fullmatch(wanted):
        return _spells_date(held, *map(int, date.groups()))
    if _NUMBER.fullmatch(wanted):
        return _spells_number(held, wanted)
    return _letters_and_digits(wanted) in _letters_and_digits(held) or _has_same_numbers(held, wanted)


def _letters_and_digits(text: str) -> str:
    """Without case and accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _numbers(text: str) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", text)]


def _is_blank(held: str) -> bool:
    """An empty mask may show a zero, a dialling code, or its pattern."""
    return not re.search(r"[^\W_0dmyh]", re.sub(r"^\+\d{1,3}", "", held), re.IGNORECASE)


def _has_same_numbers(held: str, wanted: str) -> bool:
    """A date or a time may gain or lose zeros."""
    return not any(map(str.isalpha, wanted)) and _numbers(held) == _numbers(wanted)


def _spells_date(held: str, year: int, month: int, day: int) -> bool:
    """In any order, with the month by name, and with the year cut short or left out."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,4}", _TIME.sub("", held))]
    if _letters_and_digits(held) in (f"{year}{month:02}{day:02}", f"{day:02}{month:02}{year}"):
        return len(numbers) == 2 or day in numbers
    if day not in numbers or any(number > 999 and number != year for number in numbers):
        return False
    numbers.remove(day)
    if month in numbers:
        numbers.remove(month)
    elif not any(map(str.isalpha, held)):
        return False
    return not numbers or year in numbers or year % 100 in [*numbers, month]


def _spells_number(held: str, wanted: str) -> bool:
    """A mask may group digits and add a unit, decimals or a dialling code, but not drop a sign or a point."""
    if wanted.startswith("-") and not re.search("[-−(]", held):
        return False
    whole, _, fraction = wanted.lstrip("-").replace(",", ".").partition(".")
    if not fraction.strip("0") and _DECIMAL.fullmatch(held):
        return False
    digits = r"\D*".join(whole.lstrip("0"))
    decimals = r"(?:[.,]0+)?"
    if fraction := fraction.rstrip("0"):
        decimals = rf"[.,]{fraction}0*"
    return re.fullmatch(rf"(?:\+\d{{1,3}})?[\D0]*{digits}{decimals}\D*", held) is not None and held != ""
