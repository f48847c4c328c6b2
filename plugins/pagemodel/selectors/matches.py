"""Tries selectors on a snapshot. One that cannot be asked there matches nothing."""

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.locators import locate


def matches(scope: Element, selector: Selector) -> list[Item]:
    try:
        return locate(scope, selector)
    except PageError:
        return []


def first_match(scope: Element, selector: Selector) -> Item | None:
    return next(iter(matches(scope, selector)), None)


def elements(scope: Element, selector: Selector) -> list[Element]:
    """The matches that are elements."""
    return [item for item in matches(scope, selector) if isinstance(item, Element)]
