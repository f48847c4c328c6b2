"""Finds the values of a field that look unlike the rest."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

from pagemodel.page.document import Element, Item
from pagemodel.page.text import shown_text
from pagemodel.selectors.likeness import kinds, meaningful

Look = TypeVar("Look", bound=Hashable)

_LETTERS_OF_A_UNIT = 4  # beyond one for each digit, in a text that is a number


def text_in(match: Item) -> str:
    return shown_text(match) if isinstance(match, Element) else str(match.value)


def odd_ones(matches: Sequence[Item | None]) -> set[int]:
    """The positions of those that say another kind of thing than most do, or that the page names otherwise."""
    texts = {n: text for n, match in enumerate(matches) if match is not None and (text := text_in(match))}
    elements = {n: match for n, match in enumerate(matches) if isinstance(match, Element)}
    return _odd_texts(texts) | _odd_elements(elements)


def _odd_texts(texts: dict[int, str]) -> set[int]:
    are_numbers = _usual([_is_a_number(text) for text in texts.values()])
    if not are_numbers:
        are_words = _usual([_has_letters(text) for text in texts.values()])
        return {n for n, text in texts.items() if are_words and not _has_letters(text)}
    units = _usual([_units(text) for text in texts.values() if _is_a_number(text)])
    return {n for n, text in texts.items() if not _has_digits(text) or units not in (None, _units(text))}


def _odd_elements(elements: dict[int, Element]) -> set[int]:
    """Where most have no name, one that has is something else: a badge among bare prices."""
    names = {n: meaningful(kinds(element.node)) for n, element in elements.items()}
    if _usual([bool(own) for own in names.values()]) is not False:
        return set()
    return {n for n, own in names.items() if own}


def _usual(looks: list[Look]) -> Look | None:
    """The one that half of them have at least. Of two halves, the first."""
    return next((look for look, count in Counter(looks).most_common(1) if 2 * count >= len(looks)), None)


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _is_a_number(text: str) -> bool:
    digits = sum(map(str.isdigit, text))
    return digits > 0 and sum(map(str.isalpha, text)) <= digits + _LETTERS_OF_A_UNIT


def _units(text: str) -> frozenset[str]:
    """Its signs of currency and of percent."""
    return frozenset(sign for sign in text if sign == "%" or unicodedata.category(sign) == "Sc")
