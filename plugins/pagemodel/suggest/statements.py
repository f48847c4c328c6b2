"""What a page says about its list, once the user has pointed at it: that it is empty, or how long it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pagemodel.errors import UsageError
from pagemodel.model.locators import Selector
from pagemodel.page.document import UNREAD, Document, Element, clean
from pagemodel.selectors.frames import root_of
from pagemodel.selectors.marks import tag_of
from pagemodel.selectors.spelling import with_own_words
from pagemodel.suggest.clicks import alone
from pagemodel.suggest.fields import field_selector

_QUOTED_OR_COUNTED = r"""["“„«‘][^"“”»’]*["“”»’]|(?<!\w)'[^']*'|[\d'$]"""
_LEAST_WORDS = 4  # characters
_PLAIN_NUMBER = r"\d+(?:[.,'’]\d{3})*"
_SPACED_NUMBER = r"\d+(?:[.,'’ ]\d{3})*"
_LONGEST_COUNT = 200  # characters of the text around it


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
        (phrase.strip(" .,:;!"), tag)
        for text, tag in _texts_in(message)
        for phrase in re.split(varying, text, flags=re.IGNORECASE)
    ]
    phrase, tag = max(phrases, key=lambda pair: len(pair[0]), default=("", ""))
    if len(phrase) < _LEAST_WORDS:
        raise UsageError("Click the words that say that nothing was found.")
    return with_own_words(tag, phrase)


def _texts_in(element: Element) -> Iterator[tuple[str, str]]:
    """Each run of text, with the tag that it stands in. XPath takes a no-break space for a letter, so that ends one."""
    for node in element.node.traverse(include_text=True):
        if node.is_text_node and node.parent is not None and node.parent.tag not in UNREAD:
            yield from ((clean(part), tag_of(node.parent)) for part in (node.text_content or "").split("\xa0"))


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
