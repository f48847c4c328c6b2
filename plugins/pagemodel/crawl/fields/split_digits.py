"""Digits that markup sets apart: raised cents, footnote marks, or two numbers that only look like one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pagemodel.page.document import Element, hides_itself
from pagemodel.page.text import Run
from pagemodel.values.errors import unreadable
from pagemodel.values.number_context import CURRENCY

_NUMBER_AT_END = re.compile(r"(?:\d{1,3}(?:[ '’]\d{3})+|\d)(?:[.,]?\d)*$")
_WHOLE = re.compile(r"\d+|[1-9]\d{0,2}(?:[.,'’ ]\d{3})+|\d\d?(?:,\d\d)+,\d{3}")
_BEFORE_CENTS = re.compile(rf" ?(?:[.,]|(?P<currency>{CURRENCY}))? ?")
_MONEY = re.compile(CURRENCY)
_LONGEST_NUMBER = 60

_RAISED = re.compile(r"<sup>|\bsup(?:er(?:script)?)?\b|vertical-align\s*:\s*(?:super|top|text-top)")
_MINOR = re.compile(r"<(?:small|sub)>|\b(?:cents?|centimes|centavos|dec|decimals?|frac|fraction|minor|pence|penny)\b")
_FOOTNOTE = re.compile(r"<a>|\b(?:fn|footnote|note|ref|reference|cite|citation)\b")
_ANOTHER_NUMBER = re.compile(r"<(?:del|ins|s|strike)>|line-through|\b(?:old|new|was|now|sale|badge|count|qty)\b")
_PRICE = re.compile(r"price|cost|amount|money|preis|prix|precio|prezzo|preco|prijs|pris|cena")
_HIGHLIGHT = re.compile(r"<mark>|\b(?:highlight|hl|match)")


class Respelling(NamedTuple):
    """A stretch of the text, and how to read it. Without a spelling it cannot be read with certainty."""

    start: int
    end: int
    spelling: str | None


class _Digits(NamedTuple):
    start: int
    end: int
    holders: tuple[Element, ...]


class _Seam(NamedTuple):
    """Two runs of digits that follow one another in different markup."""

    number: str  # that the first one ends
    gap: str
    digits: str  # the second one
    start: int  # of the number
    end: int  # of the digits
    before: str  # the markup that only the first one stands in
    after: str  # and only the second
    is_hidden: bool
    is_money: bool

    def spelled(self, spelling: str | None) -> Respelling:
        return Respelling(self.start, self.end, spelling)

    def without_digits(self) -> Respelling:
        return Respelling(self.end - len(self.digits), self.end, "")


def respelled(text: str, span: tuple[int, int], runs: Sequence[Run], around: Element | None) -> str:
    """That span of a text that was read from these runs, with its digits as a person reads them."""
    whole, groups = _digit_groups(runs)
    start, end = span
    pieces = []
    for seam in _seams(whole, groups, around):
        found = _judge(seam)
        shift = _shift(text, whole, seam) if found else None
        if found is None or shift is None or found.start + shift < start or found.end + shift > end:
            continue
        if found.spelling is None:
            problem = f"has digits that its markup sets apart ({seam.number} and {seam.digits}), so it is no one number"
            raise unreadable(text, f"{problem}; point the selector at the part to read")
        pieces += [text[start : found.start + shift], found.spelling]
        start = found.end + shift
    return "".join([*pieces, text[start:end]])


def _shift(text: str, whole: str, seam: _Seam) -> int | None:
    """How much later the seam stands in the text, which may be a part of the whole or its rendering."""
    if (place := whole.rfind(text)) >= 0:
        return -place
    place = text.find(whole[seam.start : seam.end])
    return place - seam.start if place >= 0 else None


def _digit_groups(runs: Sequence[Run]) -> tuple[str, list[_Digits]]:
    """The cleaned text, and the digits of each run in it. Digits that have a box each, as on a dial, are one group."""
    pieces: list[str] = []
    groups: list[_Digits] = []
    length = 0
    last_was_single = False
    for run in runs:
        piece = re.sub(r"\s+", " ", run.text.replace("\0", ""))
        if not pieces or pieces[-1].endswith(" "):
            piece = piece.lstrip()
        for match in re.finditer(r"\d+", piece):
            digits = _Digits(length + match.start(), length + match.end(), run.holders)
            is_single = len(match[0]) == 1
            if groups and _continues(groups[-1], digits, on_a_dial=is_single and last_was_single):
                digits = groups.pop()._replace(end=digits.end)
            groups.append(digits)
            last_was_single = is_single
        if piece:
            pieces.append(piece)
            length += len(piece)
    return "".join(pieces), groups


def _continues(first: _Digits, second: _Digits, *, on_a_dial: bool) -> bool:
    if first.end != second.start:
        return False
    before, after = _only_in(first, second), _only_in(second, first)
    if all(_HIGHLIGHT.search(_markup([holder])) or holder.node.tag == "slot" for holder in (*before, *after)):
        return True
    is_alike = [holder.node.tag for holder in before] == [holder.node.tag for holder in after]
    return on_a_dial and is_alike and not _RAISED.search(_markup(after))


def _only_in(digits: _Digits, other: _Digits) -> list[Element]:
    return [holder for holder in digits.holders if holder not in other.holders]


def _markup(holders: Sequence[Element]) -> str:
    """Tags, styles, and the words of classes, as the patterns above expect them."""
    parts = []
    for holder in holders:
        names = " ".join(holder.attribute(name) or "" for name in ("class", "id", "itemprop", "role"))
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", names)
        parts.append(f"<{holder.node.tag}> {words} {holder.attribute('style') or ''}")
    return " ".join(parts).lower()


def _seams(text: str, groups: list[_Digits], around: Element | None) -> Iterator[_Seam]:
    for first, second in pairwise(groups):
        before, after = _only_in(first, second), _only_in(second, first)
        number = _NUMBER_AT_END.search(text, max(0, first.end - _LONGEST_NUMBER), first.end)
        if not (before or after) or number is None:
            continue
        nearby = text[max(0, number.start() - 6) : second.end + 6]
        holders = [*first.holders, *second.holders, *([around] if around else [])]
        yield _Seam(
            number=number[0],
            gap=text[first.end : second.start],
            digits=text[second.start : second.end],
            start=number.start(),
            end=second.end,
            before=_markup(before),
            after=_markup(after),
            is_hidden=any(hides_itself(holder.node) for holder in (*before, *after)),
            is_money=bool(_MONEY.search(nearby) or _PRICE.search(_markup(holders))),
        )


def _judge(seam: _Seam) -> Respelling | None:
    """None where the text says what the markup does."""
    is_raised = bool(_RAISED.search(seam.after))
    if "<sup>" in seam.after and (_FOOTNOTE.search(seam.after) or seam.gap.endswith(("[", "("))):
        return seam.without_digits()
    if is_raised and seam.gap == "," and "<sup>" in seam.before and len(seam.digits) == 1:
        return Respelling(seam.end - 2, seam.end, "")  # one more footnote mark
    if seam.gap in (".", ",") or not _BEFORE_CENTS.fullmatch(seam.gap):
        return None
    if is_raised or (_MINOR.search(seam.after) and len(seam.digits) == 2):
        return _set_off(seam)
    return None if seam.gap else _side_by_side(seam)


def _set_off(seam: _Seam) -> Respelling | None:
    """Raised or smaller digits: cents, further decimals, a footnote mark or a power."""
    if not _WHOLE.fullmatch(seam.number):
        decimals = len(re.split(r"[.,]", seam.number)[-1])
        # Fuel is priced to nine tenths of a cent, and currencies to a tenth of their fourth decimal.
        goes_on = not seam.gap and ((decimals == 2 and seam.digits == "9") or (decimals == 4 and len(seam.digits) == 1))
        return None if goes_on else seam.without_digits()
    may_be_base = (seam.number == "10" or len(seam.number) == 1) and not seam.is_money
    if len(seam.digits) == 1:
        return seam.spelled(None) if may_be_base else seam.without_digits()
    may_be_mark = 10 <= int(seam.digits[:3]) < 40 and not (seam.is_money or _MINOR.search(seam.after))
    return _with_cents(seam) if len(seam.digits) == 2 and not may_be_mark else seam.spelled(None)


def _side_by_side(seam: _Seam) -> Respelling | None:
    """Digits that touch, where only a style sheet could tell how they are set."""
    if seam.is_hidden or _ANOTHER_NUMBER.search(f"{seam.before} {seam.after}"):
        return seam.spelled(None)
    if not _WHOLE.fullmatch(seam.number):
        return None  # further decimals
    if len(seam.digits) == 3 and seam.digits != seam.number:
        return None  # a group of thousands
    return _with_cents(seam) if len(seam.digits) == 2 and seam.is_money else seam.spelled(None)


def _with_cents(seam: _Seam) -> Respelling:
    units = re.sub(r"\D", "", seam.number)
    currency = _MONEY.search(seam.gap)
    return seam.spelled(f"{units}.{seam.digits}{currency[0] if currency else ''}")
