"""What a candidate reads, beside what the locator read in the good run, for a person to judge."""

from itertools import zip_longest

from pagemodel.model import Model
from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.repair._values import Reader
from pagemodel.repair.cases import Case, Reading
from pagemodel.repair.slots import Role
from pagemodel.selectors.matches import elements, matches

_MOST = 5
_MATCHES_PER_SCOPE = 50
_LONGEST = 200


def readings(case: Case, candidate: Selector, model: Model) -> tuple[Reading, ...]:
    spec = case.slot.locator
    if case.slot.role is Role.FIELD and isinstance(spec, FieldSpec):
        return tuple(_of_values(case, candidate, Reader(spec, model))[:_MOST])
    return tuple(_of_elements(case, candidate)[:_MOST])


def _of_values(case: Case, candidate: Selector, reader: Reader) -> list[Reading]:
    """Values that differ come first, as they tell more."""

    def read(scope: Element, selector: Selector) -> str | None:
        value = reader.whole(matches(scope, selector), scope)
        return value and value[:_LONGEST]

    paired = [Reading(read(case.old[old], case.was), read(case.new[new], candidate)) for old, new in case.pairs]
    found = paired or [Reading(None, read(scope, candidate)) for scope in case.new[:_MOST]]
    return sorted(found, key=lambda reading: reading.before == reading.now)


def _of_elements(case: Case, candidate: Selector) -> list[Reading]:
    before = _texts(case.old, case.was)
    now = _texts(case.new, candidate)
    kept = [Reading(text, text) for text in now if text in before]
    gone = [text for text in before if text not in now]
    come = [text for text in now if text not in before]
    return kept + [Reading(old, new) for old, new in zip_longest(gone, come)]


def _texts(scopes: list[Element], selector: Selector) -> dict[str, None]:
    """What the matches say, as an ordered set."""
    found = (match for scope in scopes[:_MOST] for match in elements(scope, selector)[:_MATCHES_PER_SCOPE])
    return dict.fromkeys(match.text[:_LONGEST] or f"<{match.tag}>" for match in found)
