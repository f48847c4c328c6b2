"""The operators and functions of `compute`. Numbers are fractions, so nothing is rounded on the way."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from pagemodel.masking import shortened
from pagemodel.model.templates import as_text

MOST_DIGITS = 300

_TOO_LARGE = 10**MOST_DIGITS
# `1.250` is left out: it may mean 1250.
_PLAIN_NUMBER = re.compile(rf"[-+]?(?![1-9]\d{{0,2}}\.\d{{3}}$)\d{{1,{MOST_DIGITS}}}(?:\.\d{{1,{MOST_DIGITS}}})?")
_ISO_TEXT = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:.*)?)?|\d\d:\d\d(?::\d\d)?")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[-+]\d\d:?\d\d)")


class Incomputable(ValueError):
    """An expression met a value that it cannot work with. The message names the repair."""


class Gives(Enum):
    """The type of an operation's result."""

    NUMBER = "number"
    BOOL = "bool"
    TEXT = "text"
    ITS_ARGUMENTS = "as its arguments"


class Operation(NamedTuple):
    """An operator or a function."""

    apply: Callable[..., Any]
    gives: Gives
    fewest: int = 1  # arguments
    most: int | None = 1
    is_lazy: bool = False  # it gets a callable for each argument. The others are not called with a null


def bounded(number: Fraction) -> Fraction:
    if max(abs(number.numerator), number.denominator) >= _TOO_LARGE:
        raise Incomputable(f"a number has more than {MOST_DIGITS} digits; use `round` on the way")
    return number


def from_json(value: Any) -> Any:
    """A float stands for its shortest spelling, which is the one that was read."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return bounded(Fraction(repr(value)))
    return value


def to_json(value: Any) -> Any:
    if not isinstance(value, Fraction):
        return value
    if value.denominator == 1:
        return value.numerator
    return float(value)


def _shown(value: Any) -> str:
    return f"“{shortened(as_text(to_json(value)), 60)}”"


def _is_number(value: Any) -> bool:
    return isinstance(value, Fraction) or (isinstance(value, str) and bool(_PLAIN_NUMBER.fullmatch(value)))


def _number(value: Any) -> Fraction:
    if not _is_number(value):
        raise Incomputable(f"{_shown(value)} is not a plain number; read it into a field with `type: number` or `date`")
    return Fraction(value)


def _text(value: Any) -> str:
    return as_text(to_json(value))


def _truth(value: Any) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    raise Incomputable(f"{_shown(value)} is neither true nor false; compare it, or read it with `type: bool`")


def _arithmetic(calculate: Callable[..., Fraction | int], count: int = 2) -> Operation:
    def apply(*values: Any) -> Fraction | None:
        try:
            return bounded(Fraction(calculate(*map(_number, values))))
        except ZeroDivisionError:
            return None

    return Operation(apply, Gives.NUMBER, fewest=count, most=count)


def _remainder(dividend: Fraction, divisor: Fraction) -> Fraction:
    """With the sign of the dividend, as in SQL."""
    return dividend - divisor * math.trunc(dividend / divisor)


def _round(value: Any, places: Any = Fraction(0)) -> Fraction:
    """A half goes away from zero, as on an invoice."""
    number = _number(value)
    places = _number(places)
    if places.denominator != 1 or abs(places) > MOST_DIGITS:
        raise Incomputable(f"`round` takes a whole number of places, up to {MOST_DIGITS}, not {_shown(places)}")
    unit = Fraction(10) ** -int(places)
    size = math.floor(abs(number) / unit + Fraction(1, 2)) * unit
    return bounded(-size if number < 0 else size)


def _rank_among(values: Sequence[Any]) -> Callable[[Any], Any]:
    """What puts these in order. Letter by letter, `$9` would come after `$10`, so that is only for words."""
    if not all(isinstance(value, str) for value in values):
        return _number
    if all(_ISO_MOMENT.fullmatch(value) for value in values):
        return _moment
    if all(_ISO_TEXT.fullmatch(value) for value in values) or not any(re.search(r"\d", value) for value in values):
        return str
    return _number


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise Incomputable(f"{_shown(text)} is no time of the calendar; read it with `type: datetime`") from None


def _ordering(holds: Callable[[Any, Any], bool]) -> Operation:
    return Operation(lambda *values: holds(*map(_rank_among(values), values)), Gives.BOOL)


def _equal(first: Callable[[], Any], second: Callable[[], Any]) -> bool:
    left = first()
    right = second()
    if left is None or right is None:
        return left is right
    if isinstance(left, bool) or isinstance(right, bool):
        return _truth(left) == _truth(right)
    if isinstance(left, Fraction) or isinstance(right, Fraction):
        return _number(left) == _number(right)
    return bool(left == right)


def _connective(*, decisive: bool) -> Operation:
    """`and` or `or`. A null is unknown, so it counts only if the other side does not decide."""

    def apply(*sides: Callable[[], Any]) -> bool | None:
        result: bool | None = not decisive
        for side in sides:
            truth = _truth(side())
            if truth is decisive:
                return decisive
            if truth is None:
                result = None
        return result

    return Operation(apply, Gives.BOOL, is_lazy=True)


def _if(condition: Callable[[], Any], then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    holds = _truth(condition())
    if holds is None:
        return None
    return then() if holds else otherwise()


def _coalesce(*choices: Callable[[], Any]) -> Any:
    values = (choice() for choice in choices)
    return next((value for value in values if value is not None), None)


def _members(arguments: tuple[Callable[[], Any], ...]) -> list[Any]:
    """The values, and the members of those that are lists, without the nulls."""
    members: list[Any] = []
    for argument in arguments:
        value = argument()
        members += map(from_json, value) if isinstance(value, list) else [value]
    return [member for member in members if member is not None]


def _extreme(pick: Callable[..., Any]) -> Operation:
    def apply(*arguments: Callable[[], Any]) -> Any:
        members = _members(arguments)
        rank = _rank_among(members)
        if rank is _number:
            members = list(map(_number, members))
        return pick(members, key=rank, default=None)

    return Operation(apply, Gives.ITS_ARGUMENTS, most=None, is_lazy=True)


def _sum(*arguments: Callable[[], Any]) -> Fraction:
    total = Fraction(0)
    for member in _members(arguments):
        total = bounded(total + _number(member))
    return total


def _length(value: Any) -> Fraction:
    return Fraction(len(value if isinstance(value, list) else _text(value)))


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return _text(part) in map(as_text, whole)
    return _text(part) in _text(whole)


NEGATIVE = _arithmetic(operator.neg, 1)
NOT = Operation(lambda value: not _truth(value), Gives.BOOL)
IF = Operation(_if, Gives.ITS_ARGUMENTS, fewest=3, most=3, is_lazy=True)
OPERATORS = {
    "or": _connective(decisive=True),
    "and": _connective(decisive=False),
    "==": Operation(_equal, Gives.BOOL, is_lazy=True),
    "!=": Operation(lambda *sides: not _equal(*sides), Gives.BOOL, is_lazy=True),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.truediv),
    "%": _arithmetic(_remainder),
}
FUNCTIONS = {
    "if": IF,
    "coalesce": Operation(_coalesce, Gives.ITS_ARGUMENTS, fewest=2, most=None, is_lazy=True),
    "round": Operation(_round, Gives.NUMBER, most=2),
    "floor": _arithmetic(math.floor, 1),
    "ceil": _arithmetic(math.ceil, 1),
    "abs": _arithmetic(abs, 1),
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": Operation(_sum, Gives.NUMBER, most=None, is_lazy=True),
    "length": Operation(_length, Gives.NUMBER),
    "contains": Operation(_contains, Gives.BOOL, fewest=2, most=2),
    "lower": Operation(lambda value: _text(value).lower(), Gives.TEXT),
    "upper": Operation(lambda value: _text(value).upper(), Gives.TEXT),
}
