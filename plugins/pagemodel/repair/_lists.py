"""Judges the locator of a list, or of one part of a page, by the content that it held."""

from dataclasses import replace

from pagemodel.model import steps
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.repair._fits import Fit, measure, used_matches
from pagemodel.repair._scenes import Lens, find_scenes, lies_aside
from pagemodel.repair.cases import MATCHES_NOTHING, OWN_COST, Case, Finding, Offers, excerpt
from pagemodel.repair.slots import Role
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import inside

_SEED_SCENES = 3
_SEEDS_PER_ITEM = 8
_GUESS_SEEDS = slice(0, 40, 8)
_ENOUGH_ITEMS = 0.7  # of those that the best selector finds
_COVERAGE_MARGIN = 0.1
_WHOLE_ITEMS = 0.9  # the coverage of matches that lack nothing


def examine_list(case: Case) -> Finding | None:
    return _List(case).examine()


class _List:
    """The examination of one locator of a list, or of a part of a page."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._many = case.slot.role is Role.LIST
        self._old = [used_matches(scope, case.was, many=self._many) for scope in case.old]
        self._own_lens = Lens(
            by_link=case.slot.step.opens_page,
            asides_count=any(lies_aside(item) for items in self._old for item in items[:3]),
        )
        self._lens = self._own_lens
        self._scenes = find_scenes(case, self._old, self._lens)
        if self._lens.by_link and not any(scene.known for scene in self._scenes):
            self._lens = replace(self._lens, by_link=False)  # the addresses have changed, so the texts have to do
            self._scenes = find_scenes(case, self._old, self._lens)
        self._known = [item for scene in self._scenes for item in scene.known]

    def examine(self) -> Finding | None:
        slot = self._case.slot
        if not any(self._old):
            return None
        current = self._fit(slot.selector, OWN_COST)
        if current.matches and (not self._known or isinstance(slot.step, steps.Wait)):
            return None
        broken = Finding(slot, self._problem(current), misleads=bool(current.matches))
        if self._known:
            return self._with_a_candidate(broken, current)
        if slot.optional and not all(self._old):  # it was sometimes empty before
            return None
        return self._with_a_guess(broken)

    def _with_a_candidate(self, broken: Finding, current: Fit) -> Finding | None:
        """None if the model's own selector is as good as any."""
        fits = self._good_fits()
        if not fits:
            return broken
        best = min(fits, key=self._rank)
        if any(fit.selector == current.selector for fit in fits) and self._is_as_good(current, best):
            return None
        things = "items" if self._many else "parts"
        evidence = f"finds {len(best.held)} of {len(self._known)} known {things}"
        return broken._replace(selector=best.selector, evidence=evidence, doubt=self._doubt(best))

    def _fit(self, selector: Selector, cost: float) -> Fit:
        return measure(selector, cost, self._scenes, self._lens, many=self._many)

    def _good_fits(self) -> list[Fit]:
        """Those that find most of the items, and about as much of each as any does."""
        fits = [self._fit(selector, cost) for selector, cost in self._case.contenders(self._offers()).items()]
        most = max(len(fit.held) for fit in fits)
        fits = [fit for fit in fits if fit.held and len(fit.held) >= _ENOUGH_ITEMS * most]
        fullest = max((fit.coverage for fit in fits), default=0)
        return [fit for fit in fits if fit.coverage >= fullest - _COVERAGE_MARGIN]

    def _offers(self) -> dict[Selector, float]:
        offers = Offers(many=self._many)
        for scene in [scene for scene in self._scenes if scene.known][:_SEED_SCENES]:
            for item in dict.fromkeys((scene.known[0], scene.known[-1])):
                for seed in list(scene.holders(item, self._lens))[-_SEEDS_PER_ITEM:]:
                    offers.add(seed, scene.scope)
        return offers.costs

    def _rank(self, fit: Fit) -> tuple[float, ...]:
        if not self._many:
            return -len(fit.held), fit.strays, -fit.fresh, len(fit.content), -fit.exact, fit.cost
        return fit.partial, -fit.depth, -len(fit.held), fit.strays, -fit.fresh, -fit.exact, fit.cost

    def _is_as_good(self, current: Fit, best: Fit) -> bool:
        if len(current.held) < len(best.held):
            return False
        if not self._many or best.partial:
            return True
        return current.depth >= best.depth and (current.strays <= best.strays or self._had_strays())

    def _had_strays(self) -> bool:
        """Whether the list had matches without content of their own even in the good run."""
        return any(not own for items in self._old for own in self._lens.distinctive(items))

    def _problem(self, current: Fit) -> str:
        if not current.matches:
            return MATCHES_NOTHING
        if len(current.held) < len(self._known):
            return f"finds only {len(current.held)} of {len(self._known)} known items that are still there"
        if current.coverage > _WHOLE_ITEMS:
            return "matches other things too"
        return "matches only a part of each item"

    def _doubt(self, best: Fit) -> str | None:
        if missed := [item for item in self._known if not item.is_in(best.content)]:
            return f"it misses {excerpt(missed[0].element.text)}, which the page still shows"
        if best.partial:
            return "the list had several sections, and this is one"
        if best.strays:
            return f"{best.strays} of its {best.matches} matches are repeats or unlike the known items"
        if self._many and len(self._known) == 1 and best.matches > 1:
            return "only one known item confirms it"
        return None

    def _with_a_guess(self, broken: Finding) -> Finding:
        """With no known item left, the finding with a list whose items are built as the old ones were."""
        lens = self._own_lens
        model = next((item for items in self._old for item in items if lens.content(item)), None)
        if model is None or not self._many or not (best := _largest_list_like(model, self._case, lens)):
            return broken
        return broken._replace(
            selector=best,
            evidence="finds items that are built as the old ones were",
            doubt="no known item is left to confirm it",
        )


def _largest_list_like(model: Element, case: Case, lens: Lens) -> Selector | None:
    outline = lens.outline(model)

    def is_alike(element: Element) -> bool:
        if element.tag != model.tag or not lens.content(element) or lens.is_aside(element):
            return False
        return lens.outline(element) == outline

    def size(selector: Selector) -> int:
        """The matches that are like the model, less the others."""
        verdicts = [is_alike(match) for scope in case.new for match in elements(scope, selector)]
        return verdicts.count(True) - verdicts.count(False)

    offers = Offers(many=True)
    for seed in list(filter(is_alike, inside(case.new[0])))[_GUESS_SEEDS]:
        offers.add(seed, case.new[0])
    costs = case.contenders(offers.costs)
    best = max(costs, key=lambda selector: (size(selector), -costs[selector]))
    return best if size(best) >= 2 else None
