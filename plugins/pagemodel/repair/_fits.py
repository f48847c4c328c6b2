"""Measures how well a selector's matches are the known items of a list."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.nodes import ancestors
from pagemodel.repair._scenes import Known, Lens, Outline, Scene, lies_aside
from pagemodel.selectors.looks import own_tokens
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import element_ids, ids, lies_under


@dataclass
class Fit:
    """What a selector matches in all the new scopes."""

    selector: Selector
    cost: float
    held: dict[Known, float] = field(default_factory=dict)  # with the share of its content that the match has
    content: set[str] = field(default_factory=set)
    matches: int = 0
    strays: int = 0  # repeats, and matches that are unlike the items
    fresh: int = 0  # matches that are like the items, and new
    depth: int = 0  # of the elements that hold the lists
    exact: int = 0  # matches that stand where the old ones did, neither around nor inside
    partial: bool = False  # it has only one section of a list that had several

    @property
    def coverage(self) -> float:
        return mean(self.held.values() or [0])


def used_matches(scope: Element, selector: Selector, *, many: bool) -> list[Element]:
    """The matches that a step goes on with."""
    found = elements(scope, selector)
    return found if many else found[:1]


def measure(selector: Selector, cost: float, scenes: list[Scene], lens: Lens, *, many: bool) -> Fit:
    tally = _Tally(Fit(selector, cost), lens)
    for scene in scenes:
        found = used_matches(scene.scope, selector, many=many)
        if lens.by_link:
            found = _distinct_links(found, lens)
        tally.add(scene, found)
        if many and found and len(scene.known) > 1:
            tally.fit.depth += len(_shared_ancestors(found))
    return tally.finish()


class _Tally:
    """A fit while its matches are counted."""

    def __init__(self, fit: Fit, lens: Lens) -> None:
        self.fit = fit
        self._lens = lens
        self._unknown: list[Element] = []
        self._outlines: set[Outline] = set()  # of the matches that are known items
        self._in_one_section: list[bool] = []

    def add(self, scene: Scene, found: list[Element]) -> None:
        self.fit.matches += len(found)
        matched = element_ids(found)
        for match in found:
            self._add_match(match, scene, matched)
        kept = [item.element for item in scene.known if item in self.fit.held]
        if len(kept) > 2 and scene.old:
            self._in_one_section.append(_shared_ancestors(kept) != _shared_ancestors(scene.old))

    def _add_match(self, match: Element, scene: Scene, matched: set[int]) -> None:
        fit = self.fit
        content = self._lens.content(match)
        held = scene.held_in(content)
        if self._is_a_stray(match, held, matched):
            fit.strays += 1
            return
        fit.content |= content
        if not held:
            self._unknown.append(match)
            return
        [item] = held
        fit.held[item] = item.share_in(content)
        fit.exact += _is_level(item.element, match)
        self._outlines.add(self._lens.outline(match))

    def _is_a_stray(self, match: Element, held: list[Known], matched: set[int]) -> bool:
        """Whether it is a teaser, holds several items, repeats one, or is a piece of another match."""
        if len(held) > 1 or self._lens.is_aside(match):
            return True
        if held:
            return held[0] in self.fit.held
        return lies_under(match.node, matched)

    def finish(self) -> Fit:
        for outline in map(self._lens.outline, self._unknown):
            if any(len(outline & other) >= len(outline | other) / 2 for other in self._outlines):
                self.fit.fresh += 1
            else:
                self.fit.strays += 1
        self.fit.partial = bool(self._in_one_section) and all(self._in_one_section)
        return self.fit


def _distinct_links(found: list[Element], lens: Lens) -> list[Element]:
    """One match for each link, since a picture and a title lead to one page. A teaser elsewhere stays, as a stray."""
    distinct = {(lens.content(match), lies_aside(match)): match for match in reversed(found)}
    return [match for match in reversed(distinct.values()) if lens.content(match)]


def _is_level(old: Element, new: Element) -> bool:
    """Whether fields that read the current element itself get the same from both."""
    data_attributes = {token.partition("=")[0] for token in own_tokens(old) if token.startswith("data-")}
    return data_attributes <= new.node.attributes.keys() and (old.tag == "a") == (new.tag == "a")


def _shared_ancestors(items: Sequence[Element]) -> set[int]:
    return set.intersection(*(ids(ancestors(item.node)) for item in items))
