"""Digits that markup sets apart: raised cents, footnote marks, or two numbers that only look like one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pagemodel.page.document import Element, hides_itself
from pagemodel.page.text import Run
from pagemodel.values.errors import Unreadable, unreadable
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
    """A stretch of digits in the text, and the elements that it stands in."""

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

    def unclear(self) -> Respelling:
        return Respelling(start=self.start, end=self.end, spelling=None)

    def without_digits(self) -> Respelling:
        return Respelling(start=self.end - len(self.digits), end=self.end, spelling="")


def respelled(text: str, span: tuple[int, int], runs: Sequence[Run], around: Element | None) -> str:
    """That span of a text that was read from these runs, with its digits as a person reads them."""
    whole, groups = _digit_groups(runs)
    start, end = span
    pieces = []
    for seam in _seams(whole, groups, around):
        found = _judge(seam)
        if found is None:
            continue
        shift = _shift(text, whole, seam)
        if shift is None or found.start + shift < start or found.end + shift > end:
            continue
        if found.spelling is None:
            problem = f"has digits that its markup sets apart ({seam.number} and {seam.digits}), so it is no one number"
            raise unreadable(text, f"{problem}; point the selector at the part to read")
        pieces += [text[start : found.start + shift], found.spelling]
        start = found.end + shift
    return "".join([*pieces, text[start:end]])


def is_set_apart(text: str, runs: Sequence[Run], around: Element | None) -> bool:
    """Whether the text has digits that do not mean what they seem to without their markup."""
    try:
        return respelled(text, (0, len(text)), runs, around) != text
    except Unreadable:
        return True


def _shift(text: str, whole: str, seam: _Seam) -> int | None:
    """How much later the seam stands in the text, which may be a part of the whole or its rendering."""
    if (place := whole.rfind(text)) >= 0:
        return -place
    place = text.find(whole[seam.start : seam.end])
    if place < 0:
        return None
    return place - seam.start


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
    before = _only_in(first, second)
    after = _only_in(second, first)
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
        before = _only_in(first, second)
        after = _only_in(second, first)
        number = _NUMBER_AT_END.search(text, max(0, first.end - _LONGEST_NUMBER), first.end)
        if not (before or after) or number is None:
            continue
        nearby = text[max(0, number.start() - 6) : second.end + 6]
        holders = [*first.holders, *second.holders]
        if around:
            holders.append(around)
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
    """How to read the digits at a seam; None where the text says what the markup does."""
    is_raised = bool(_RAISED.search(seam.after))
    if footnote := _without_footnote(seam, is_raised=is_raised):
        return footnote
    if seam.gap in (".", ",") or not _BEFORE_CENTS.fullmatch(seam.gap):
        return None
    is_minor = bool(_MINOR.search(seam.after)) and len(seam.digits) == 2
    if is_raised or is_minor:
        return _set_off(seam)
    if seam.gap:
        return None
    return _side_by_side(seam)


def _without_footnote(seam: _Seam, *, is_raised: bool) -> Respelling | None:
    """None unless the second digits are plainly a footnote mark."""
    if "<sup>" in seam.after and (_FOOTNOTE.search(seam.after) or seam.gap.endswith(("[", "("))):
        return seam.without_digits()
    follows_a_mark = seam.gap == "," and "<sup>" in seam.before
    if is_raised and follows_a_mark and len(seam.digits) == 1:
        return Respelling(start=seam.end - len(",1"), end=seam.end, spelling="")
    return None


def _set_off(seam: _Seam) -> Respelling | None:
    """Raised or smaller digits: cents, further decimals, a footnote mark or a power."""
    if not _WHOLE.fullmatch(seam.number):
        if _has_further_decimal(seam):
            return None
        return seam.without_digits()
    if len(seam.digits) == 1:
        may_be_power = (seam.number == "10" or len(seam.number) == 1) and not seam.is_money
        if may_be_power:
            return seam.unclear()
        return seam.without_digits()
    if len(seam.digits) == 2 and not _may_be_footnote(seam):
        return _with_cents(seam)
    return seam.unclear()


def _has_further_decimal(seam: _Seam) -> bool:
    """Fuel is priced to nine tenths of a cent, and currencies to a tenth of their fourth decimal."""
    if seam.gap:
        return False
    decimals = len(re.split(r"[.,]", seam.number)[-1])
    return (decimals == 2 and seam.digits == "9") or (decimals == 4 and len(seam.digits) == 1)


def _may_be_footnote(seam: _Seam) -> bool:
    return 10 <= int(seam.digits) < 40 and not seam.is_money and not _MINOR.search(seam.after)


def _side_by_side(seam: _Seam) -> Respelling | None:
    """Digits that touch, where only a style sheet could tell how they are set."""
    if seam.is_hidden or _ANOTHER_NUMBER.search(f"{seam.before} {seam.after}"):
        return seam.unclear()
    if not _WHOLE.fullmatch(seam.number):
        return None  # further decimals
    if len(seam.digits) == 3 and seam.digits != seam.number:
        return None  # a group of thousands
    if len(seam.digits) == 2 and seam.is_money:
        return _with_cents(seam)
    return seam.unclear()


def _with_cents(seam: _Seam) -> Respelling:
    units = re.sub(r"\D", "", seam.number)
    spelling = f"{units}.{seam.digits}"
    if currency := _MONEY.search(seam.gap):
        spelling += currency[0]
    return Respelling(start=seam.start, end=seam.end, spelling=spelling)
