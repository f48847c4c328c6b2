"""Judges the locator of a link, a button or an input by what it said and where it led."""

import re
from typing import NamedTuple

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, words
from pagemodel.repair.cases import MATCHES_NOTHING, Case, Finding, Offers, excerpt
from pagemodel.selectors.looks import label
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import ids, inside

_NAMING = ("name", "id", "placeholder", "aria-label", "title", "value", "rel", "data-testid", "alt")
_ONWARD = re.compile(r"(?i)\b(next|more|older)\b|[›»→>]")
_INPUTS = ("input", "textarea", "select")
_LONGEST_ONWARD = 30
_SCOPES_SEARCHED = 3
_CONTROLS_COMPARED = 8

# The likeness of two elements is a sum of these.
_SAME = 2.0  # for the caption, the address and each naming attribute; one is enough to be the same control
_BOTH_LEAD_ON = 1.5
_SHARED_WORD = 0.5
_CLICKABLE = 0.4
_PAGE_NUMBER = -3  # the link to page 2 leads where Next does, but only from page 1

_MARGIN = 1  # within which two likenesses are as good


class _Lookalike(NamedTuple):
    """An element that could be the old control."""

    element: Element
    likeness: float


class _Sighting(NamedTuple):
    """An old control, and what could be it in a new scope."""

    old: Element
    scope: Element
    lookalikes: list[_Lookalike]  # the likeliest first, and of equals the innermost

    @property
    def best(self) -> _Lookalike:
        return self.lookalikes[0]

    def is_found_by(self, selector: Selector) -> bool:
        target = _target(self.scope, selector)
        return target is not None and _likeness(self.old, target) >= self.best.likeness - _MARGIN


def examine_control(case: Case) -> Finding | None:
    return _Control(case).examine()


class _Control:
    """The examination of one control's locator."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._olds = [_target(scope, case.was) for scope in case.old]
        self._places = self._known_places()
        searched = (_Sighting(old, scope, _lookalikes(old, scope)) for old, scope in self._places)
        self._sightings = [sighting for sighting in searched if sighting.lookalikes]

    def _known_places(self) -> list[tuple[Element, Element]]:
        """Old controls, each with a new scope that should have it."""
        case = self._case
        if case.pairs:
            return [(old, case.new[pair.new]) for pair in case.pairs if (old := self._olds[pair.old])]
        return [(old, scope) for old in filter(None, self._olds) for scope in case.new][:_SCOPES_SEARCHED]

    def examine(self) -> Finding | None:
        slot = self._case.slot
        if not self._places:
            return None
        matches = any(elements(scope, slot.selector) for scope in self._case.new)
        problem = "matches another element" if matches else MATCHES_NOTHING
        # Without its control a list has one page, and without its match a `when` drops the branch.
        broken = Finding(slot, problem, misleads=matches or slot.step.turns_pages or slot.step.is_condition)
        if not self._sightings:
            return None if matches or slot.optional else broken
        if self._fits(slot.selector):
            return None
        if best := self._best_candidate():
            return broken._replace(selector=best, evidence=self._evidence(), doubt=self._doubt(best))
        return broken

    def _fits(self, selector: Selector) -> bool:
        return all(sighting.is_found_by(selector) for sighting in self._sightings)

    def _best_candidate(self) -> Selector | None:
        offers = Offers(hint=self._case.slot.selector.text, by_text=True)
        for sighting in self._sightings[:_SCOPES_SEARCHED]:
            offers.add(sighting.best.element, sighting.scope)
        costs = self._case.contenders(offers.costs)
        return min(filter(self._fits, costs), key=lambda offer: (self._strays(offer), costs[offer]), default=None)

    def _evidence(self) -> str:
        text = self._sightings[0].best.element.text
        what = excerpt(text) if text else "the same control"
        return f"finds {what} in {len(self._sightings)} of {len(self._places)} known places"

    def _doubt(self, selector: Selector) -> str | None:
        if self._strays(selector):
            return "on some pages it matches something else"
        if rival := next(filter(None, map(_rival, self._sightings)), None):
            return f"another element, {excerpt(rival.text)}, is as like the old one"
        return None

    def _strays(self, selector: Selector) -> int:
        """The scopes in which it matches what was never the control, as `Previous` on the last page."""
        known = list(filter(None, self._olds))[:_CONTROLS_COMPARED]
        if len(set(map(_caption, known))) > 1 and not self._case.slot.step.turns_pages:
            return 0  # it says something else for each item
        targets = filter(None, (_target(scope, selector) for scope in self._case.new))
        return sum(all(_likeness(old, target) < _BOTH_LEAD_ON for old in known) for target in targets)


def _is_usable(element: Element) -> bool:
    return element.visible and not element.disabled


def _target(scope: Element, selector: Selector) -> Element | None:
    return next(filter(_is_usable, elements(scope, selector)), None)


def _lookalikes(old: Element, scope: Element) -> list[_Lookalike]:
    scored = (_Lookalike(element, _likeness(old, element)) for element in inside(scope))
    usable = [found for found in scored if found.likeness >= _SAME and _is_usable(found.element)]
    return sorted(usable, key=lambda found: (-found.likeness, len(found.element.node.css("*"))))


def _rival(sighting: _Sighting) -> Element | None:
    """An element that is as like the old control as the best, and is neither a part of it nor leads to its page."""
    best = sighting.best.element
    address = link_target(best)
    family = ids((*ancestors(best.node), *best.node.css("*")))
    for other, likeness in sighting.lookalikes[1:]:
        does_the_same = other.node.mem_id in family or (address and address == link_target(other))
        if likeness > sighting.best.likeness - _MARGIN and not does_the_same:
            return other
    return None


def _likeness(old: Element, new: Element) -> float:
    if not _are_used_alike(old, new):
        return 0
    was = _caption(old)
    now = _caption(new)
    score = _SAME * (bool(was and was == now) + _agreements(old, new))
    if words(old.node) & words(new.node):
        score += _SHARED_WORD
    if was != now and _leads_on(old) and _leads_on(new):
        score += _BOTH_LEAD_ON
    if now.isdecimal() and not was.isdecimal():
        score += _PAGE_NUMBER
    return _with_clickable_bonus(score, new)


def _with_clickable_bonus(score: float, element: Element) -> float:
    """A link is preferred to the element around it, which has the same caption."""
    if score >= _SAME and element.tag in ("a", "button", *_INPUTS):
        return score + _CLICKABLE
    return score


def _are_used_alike(old: Element, new: Element) -> bool:
    """Whether both are filled in, or both are clicked."""
    return (old.tag in _INPUTS) == (new.tag in _INPUTS) or "submit" in (old.attribute("type"), new.attribute("type"))


def _agreements(old: Element, new: Element) -> int:
    """How many of its address and its naming attributes the old one shares with the new."""
    before = old.node.attributes
    now = new.node.attributes
    compared = [(before.get(name), now.get(name)) for name in _NAMING]
    if address := link_target(old):
        compared.append((address, link_target(new)))
    return sum(bool(was) and was == current for was, current in compared)


def _caption(element: Element) -> str:
    if element.tag in _INPUTS:
        return (label(element.node) or element.attribute("value") or "").casefold()
    return element.text.casefold()


def _leads_on(element: Element) -> bool:
    names = " ".join([element.attribute("aria-label") or "", *words(element.node)])
    return len(element.text) <= _LONGEST_ONWARD and bool(_ONWARD.search(f"{element.text} {names}"))
