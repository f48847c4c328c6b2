"""Judges the locator of a link, a button or an input by what it said and where it led."""

import re

from pagemodel.model import steps
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, words
from pagemodel.repair.cases import Case, Finding, Offers
from pagemodel.selectors.candidates import elements
from pagemodel.selectors.looks import inside, label

_SAME = 2.0  # the least likeness of two elements that are the same control
_NAMING = ("name", "id", "placeholder", "aria-label", "title", "value", "rel", "data-testid", "alt")
_ONWARD = re.compile(r"(?i)\b(next|more|older)\b|[›»→>]")
_INPUTS = ("input", "textarea", "select")


def examine_control(case: Case) -> Finding | None:
    slot = case.slot
    olds = [_target(scope, case.was) for scope in case.old]
    pairs = [(old, case.new[new]) for position, new in case.pairs if (old := olds[position])]
    if not case.pairs:
        pairs = [(old, scope) for old in filter(None, olds) for scope in case.new[:3]][:3]
    if not pairs:
        return None
    rankings = [_ranking(old, scope) for old, scope in pairs]
    found = [(*pair, ranking) for pair, ranking in zip(pairs, rankings, strict=True) if ranking]
    matches = any(elements(scope, slot.selector) for scope in case.new)
    problem = "matches another element" if matches else "matches nothing"
    # Without its control a list has one page, and without its match a `when` drops the branch.
    misleads = matches or isinstance(slot.step, steps.Paginate | steps.When)
    if not found:
        return None if matches or slot.optional else Finding(slot, problem, misleads=misleads)

    def hits(selector: Selector) -> int:
        targets = ((old, _target(scope, selector), ranking[0][0]) for old, scope, ranking in found)
        return sum(target is not None and _likeness(old, target) >= top - 1 for old, target, top in targets)

    if hits(slot.selector) == len(found):
        return None
    offers = Offers(hint=slot.selector.text, by_text=True)
    for _, scope, ranking in found[:3]:
        offers.add(ranking[0][1], scope)
    costs = case.contenders(offers.costs)
    fitting = [selector for selector in costs if hits(selector) == len(found)]
    if not fitting:
        return Finding(slot, problem, misleads=misleads)
    best = min(fitting, key=lambda selector: (_strays(case, selector, olds), costs[selector]))
    doubt = next(filter(None, (_rival(ranking) for _, _, ranking in found)), None)
    if _strays(case, best, olds):
        doubt = "on some pages it matches something else"
    said = found[0][2][0][1].text[:40]
    evidence = f"finds {f'“{said}”' if said else 'the same control'} in {len(found)} of {len(pairs)} known places"
    return Finding(slot, problem, best, evidence, doubt, misleads)


def _target(scope: Element, selector: Selector) -> Element | None:
    return next((match for match in elements(scope, selector) if match.visible and not match.disabled), None)


def _ranking(old: Element, scope: Element) -> list[tuple[float, Element]]:
    """The elements that could be the old control, the likeliest first, and of equals the innermost."""
    scored = ((_likeness(old, element), element) for element in inside(scope))
    usable = [entry for entry in scored if entry[0] >= _SAME and entry[1].visible and not entry[1].disabled]
    return sorted(usable, key=lambda entry: (-entry[0], len(entry[1].node.css("*"))))


def _likeness(old: Element, new: Element) -> float:
    if (old.tag in _INPUTS) != (new.tag in _INPUTS) and "submit" not in (old.attribute("type"), new.attribute("type")):
        return 0
    was, now = _caption(old), _caption(new)
    given, old_given = new.node.attributes, old.node.attributes
    address = link_target(old)
    score = 2.0 * bool(was and was == now) + 2.0 * bool(address and address == link_target(new))
    score += 2.0 * sum(bool(old_given.get(name)) and old_given[name] == given.get(name) for name in _NAMING)
    score += 0.5 * bool(words(old.node) & words(new.node))
    if was != now and _leads_on(old) and _leads_on(new):
        score += 1.5
    if now.isdecimal() and not was.isdecimal():
        score -= 3  # the link to page 2 leads where Next does, but only from page 1
    return score + 0.4 * (score >= _SAME and new.tag in ("a", "button", *_INPUTS))


def _caption(element: Element) -> str:
    if element.tag in _INPUTS:
        return (label(element.node) or element.attribute("value") or "").casefold()
    return element.text.casefold()


def _leads_on(element: Element) -> bool:
    names = " ".join([element.attribute("aria-label") or "", *words(element.node)])
    return len(element.text) <= 30 and bool(_ONWARD.search(f"{element.text} {names}"))


def _rival(ranking: list[tuple[float, Element]]) -> str | None:
    (top, best), address = ranking[0], link_target(ranking[0][1])
    family = {node.mem_id for node in (*ancestors(best.node), *best.node.css("*"))}
    for score, other in ranking[1:]:
        if score > top - 1 and other.node.mem_id not in family and not (address and address == link_target(other)):
            return f"another element, “{other.text[:40]}”, is as like the old one"
    return None


def _strays(case: Case, selector: Selector, olds: list[Element | None]) -> int:
    """The scopes in which it matches what was never the control, as `Previous` on the last page."""
    targets = filter(None, (_target(scope, selector) for scope in case.new))
    known = [old for old in olds if old][:8]
    captions = {_caption(old) for old in known}
    if len(captions) > 1 and not isinstance(case.slot.step, steps.Paginate):
        return 0  # it says something else for each item
    return sum(all(_likeness(old, target) < 1.5 for old in known) for target in targets)
