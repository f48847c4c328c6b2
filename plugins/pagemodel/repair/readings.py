"""What a candidate reads, beside what the locator read in the good run, for a person to judge."""

from itertools import zip_longest

from pagemodel.model import Model
from pagemodel.model.locators import FieldSpec, Selector
from pagemodel.page.document import Element
from pagemodel.repair.cases import Case, Reading
from pagemodel.repair.values import Reader
from pagemodel.selectors.candidates import elements

_MOST = 5
_LONGEST = 200


def readings(case: Case, candidate: Selector, model: Model) -> tuple[Reading, ...]:
    """Of a field, values that differ come first, as they tell more."""
    spec = case.slot.locator
    if case.slot.role != "field" or not isinstance(spec, FieldSpec):
        before, now = _labels(case.old, case.was), _labels(case.new, candidate)
        kept = [Reading(label, label) for label in now if label in before]
        gone, come = [label for label in before if label not in now], [label for label in now if label not in before]
        return (*kept, *(Reading(*pair) for pair in zip_longest(gone, come)))[:_MOST]
    reader = Reader(spec, model)

    def read(scope: Element, selector: Selector) -> str | None:
        value = reader.whole(reader.matches(scope, selector), scope)
        return value and value[:_LONGEST]

    paired = [Reading(read(case.old[old], case.was), read(case.new[new], candidate)) for old, new in case.pairs]
    found = paired or [Reading(None, read(scope, candidate)) for scope in case.new[:_MOST]]
    return tuple(sorted(found, key=lambda reading: reading.before == reading.now)[:_MOST])


def _labels(scopes: list[Element], selector: Selector) -> dict[str, None]:
    matches = (match for scope in scopes[:_MOST] for match in elements(scope, selector)[:50])
    return dict.fromkeys(match.text[:_LONGEST] or f"<{match.tag}>" for match in matches)
