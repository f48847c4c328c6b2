"""What a page says about its list, once the user has pointed at it: that it is empty, or how long it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.model.locators import Selector
from pagemodel.page.document import UNREAD, Document, Element, clean
from pagemodel.selectors.frames import root_of
from pagemodel.selectors.marks import tag_of
from pagemodel.selectors.spelling import with_own_words, with_text_above
from pagemodel.selectors.tree import upwards
from pagemodel.suggest.clicks import alone
from pagemodel.suggest.fields import field_selector

_QUOTED_OR_COUNTED = r"""["“„«‘][^"“”»’]*["“”»’]|(?<!\w)'[^']*'|[\d'$]"""
_LEAST_WORDS = 4  # characters
_PLAIN_NUMBER = r"\d+(?:[.,'’]\d{3})*"
_SPACED_NUMBER = r"\d+(?:[.,'’ ]\d{3})*"
_LONGEST_COUNT = 200  # characters of the text around it
_LEVELS_OF_A_COUNT = 2  # as in `<p><b>0</b> <span>results</span></p>`
_ZERO = re.compile(r"[^\d'$.,]0(?![.,]\d)[^\d'$]")  # with its neighbours, which tell it from the end of 10


class Total(NamedTuple):
    """The number of items that a page states, and the field that reads it."""

    number: int
    spec: dict[str, Any]


def no_results_selector(scope: Document | Element, message: Element, typed: Iterable[str]) -> Selector:
    """By its words, since an error may stand in the same place. It may repeat what was `typed`, which is left out."""
    if message.document is not root_of(scope).document:
        return alone(scope, message)
    varying = "|".join([*map(re.escape, filter(None, typed)), _QUOTED_OR_COUNTED])
    phrases = [
        (phrase.strip(" .,:;!"), holder)
        for text, holder in _texts_in(message)
        for phrase in re.split(varying, text, flags=re.IGNORECASE)
    ]
    phrase, holder = max(phrases, key=lambda pair: len(pair[0]), default=("", message.node))
    if len(phrase) < _LEAST_WORDS:
        raise UsageError("Click the words that say that nothing was found.")
    return _with_its_zero(with_own_words(tag_of(holder), phrase), holder)


def _with_its_zero(words: Selector, holder: LexborNode) -> Selector:
    """The words of “0 results” also stand above a list of 137."""
    for levels, above in enumerate(islice(upwards(holder), _LEVELS_OF_A_COUNT)):
        text = clean(above.text())
        if len(text) <= _LONGEST_COUNT and (zero := _ZERO.search(f" {text} ")):
            return with_text_above(words, levels, zero[0])
    return words


def _texts_in(element: Element) -> Iterator[tuple[str, LexborNode]]:
    """Each run of text, with the element that holds it. XPath takes a no-break space for a letter, so that ends one."""
    for node in element.node.traverse(include_text=True):
        if node.is_text_node and node.parent is not None and node.parent.tag not in UNREAD:
            yield from ((clean(part), node.parent) for part in (node.text_content or "").split("\xa0"))


def stated_number(element: Element) -> str | None:
    """The greatest number in a short text, as it is written: `137` of `1 to 10 of 137`."""
    if len(element.text) > _LONGEST_COUNT:
        return None
    texts = (clean(node.text_content or "") for node in element.node.traverse(include_text=True) if node.is_text_node)
    return max((number for text in texts for number in re.findall(_SPACED_NUMBER, text)), key=count_in, default=None)


def count_in(number: str) -> int:
    return int(re.sub(r"\D", "", number))


def total_of(document: Document, element: Element, others: Sequence[Element]) -> Total:
    """`others` are further pages of the list."""
    number = stated_number(element)
    if number is None:
        raise UsageError("Click the text that has the number of results in it.")
    selector = field_selector(document.root, element, others)
    spec = {selector.kind: selector.text}
    if element.text != number:
        spec["regex"] = _pattern_for(number, element.text)
    return Total(count_in(number), spec)


def _pattern_for(number: str, text: str) -> str:
    for pattern in _patterns(number, text):
        if (found := re.search(pattern, text)) and found[1] == number:
            return pattern
    raise UsageError("The total cannot be told from the other numbers here. Click the number itself.")


def _patterns(number: str, text: str) -> Iterator[str]:
    """A word before it lasts longest: the one after it changes with the number, as in `1 result`."""
    before, _, after = text.rpartition(number)
    word_before = re.search(r"[^\W\d]+\W*$", before)
    word_after = re.match(r"\W*[^\W\d]{1,4}", after)
    for digits in (f"({_SPACED_NUMBER})", f"({_PLAIN_NUMBER})"):
        if len(re.findall(_SPACED_NUMBER, text)) == 1:
            yield digits
        if word_before:
            yield _literally(word_before[0]) + digits
        if word_after:
            yield digits + _literally(word_after[0])
        yield rf"{digits}\D*$"


def _literally(words: str) -> str:
    return re.escape(words).replace("\\ ", " ")
