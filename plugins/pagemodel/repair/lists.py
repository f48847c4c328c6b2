"""Judges the locator of a list, or of one part of a page, by the content that it held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean
from urllib.parse import urlsplit

from pagemodel.content.asides import opens_an_aside
from pagemodel.crawl.commands.links import link_of
from pagemodel.model import steps
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.nodes import ancestors, children
from pagemodel.repair.cases import Case, Finding, Offers, distinctive
from pagemodel.selectors.candidates import elements
from pagemodel.selectors.looks import inside, own_tokens, tokens, warnings

_ASIDE = "another item"


@dataclass(eq=False)
class _Known:
    """An item of the good run that a new scope still shows."""

    element: Element
    content: frozenset[str]  # what tells it from the others, and is still there


@dataclass
class _Scene:
    scope: Element
    known: list[_Known]
    old: list[Element]  # the whole list, where the same page is known


@dataclass
class _Fit:
    selector: Selector
    cost: float
    held: dict[_Known, float] = field(default_factory=dict)  # with the share of its content that the match has
    content: set[str] = field(default_factory=set)
    matches: int = 0
    strays: int = 0  # repeats, and matches that are unlike the items
    fresh: int = 0  # matches that are like the items, and new
    depth: int = 0  # of the elements that hold the lists
    exact: int = 0  # matches that stand where the old ones did, neither around nor inside
    partial: bool = False  # it has only one section of a list that had several

    @property
    def coverage(self) -> float:
        return mean(self.held.values()) if self.held else 0


def examine_list(case: Case) -> Finding | None:
    return _List(case).examine()


class _List:
    def __init__(self, case: Case) -> None:
        self._case, self._many = case, case.slot.role == "list"
        self._old = [self._matches(scope, case.was, by_link=False) for scope in case.old]
        self._asides_count = any(_ASIDE in warnings(item) for items in self._old for item in items[:3])
        self._by_link = isinstance(case.slot.step, steps.Follow)
        self._scenes = self._find_scenes()
        if self._by_link and not any(scene.known for scene in self._scenes):
            self._by_link = False  # the addresses have changed, so the texts have to do
            self._scenes = self._find_scenes()

    def examine(self) -> Finding | None:
        case, slot = self._case, self._case.slot
        current, count = self._fit(slot.selector, -1), sum(len(scene.known) for scene in self._scenes)
        if not any(self._old) or (current.matches and (not count or isinstance(slot.step, steps.Wait))):
            return None
        if not count:
            was_never_empty = all(self._old) or not slot.optional
            return self._guess() if was_never_empty else None
        fits = [self._fit(selector, cost) for selector, cost in case.contenders(self._candidates()).items()]
        most = max(len(fit.held) for fit in fits)
        fits = [fit for fit in fits if fit.held and len(fit.held) >= 0.7 * most]
        fullest = max((fit.coverage for fit in fits), default=0)
        fits = [fit for fit in fits if fit.coverage >= fullest - 0.1]
        if not fits:
            return Finding(slot, self._problem(current, count), misleads=bool(current.matches))
        best = min(fits, key=self._rank)
        if any(fit.selector == slot.selector for fit in fits) and self._is_as_good(current, best):
            return None
        evidence = f"finds {len(best.held)} of {count} known {'items' if self._many else 'parts'}"
        problem = self._problem(current, count)
        return Finding(slot, problem, best.selector, evidence, self._doubt(best, count), bool(current.matches))

    def _matches(self, scope: Element, selector: Selector, *, by_link: bool) -> list[Element]:
        found = elements(scope, selector)[: None if self._many else 1]
        if not by_link:
            return found
        # An item's picture and its title lead to one page, but a teaser of it elsewhere is still a stray.
        distinct = {(self._content(match), _ASIDE in warnings(match)): match for match in reversed(found)}
        return [match for (link, _), match in reversed(distinct.items()) if link]

    def _content(self, element: Element) -> frozenset[str]:
        if not self._by_link:
            return tokens(element)
        cache = element.document.cache
        if (key := ("link", element.node.mem_id)) not in cache:
            cache[key] = link_of(element, element.document.base)
        return frozenset(filter(None, [cache[key]]))

    def _shown(self, scope: Element) -> set[str]:
        """The content of a scope, but for its teasers of other pages."""
        shown, waiting = set[str](), [scope]
        while waiting:
            element = waiting.pop()
            inner = children(element.node)
            shown |= self._content(element) if element.tag == "a" and self._by_link else own_tokens(element)
            shown |= {" ".join((n.text_content or "").split()) for n in element.node.iter(include_text=True)}
            waiting += [Element(scope.document, n) for n in inner if self._asides_count or not opens_an_aside(n)]
        return shown

    def _find_scenes(self) -> list[_Scene]:
        case, paired = self._case, {new: self._old[old] for old, new in self._case.pairs}
        scenes = [self._scene(scope, paired.get(n, []), paired=True) for n, scope in enumerate(case.new)]
        if any(scene.known for scene in scenes):
            return scenes
        # The items may all have moved on to other pages.
        return [self._scene(scope, [item for items in self._old for item in items], paired=False) for scope in case.new]

    def _scene(self, scope: Element, old: list[Element], *, paired: bool) -> _Scene:
        shown = self._shown(scope) if old else set()
        own = dict(zip(distinctive([self._content(item) for item in old]), old, strict=True))
        known = [_Known(item, has & shown) for has, item in own.items() if len(has & shown) > 0.4 * len(has)]
        # One value of several is more likely a coincidence than the item.
        sizes = {item: len(has) for has, item in own.items()}
        known = [
            item for item in known if len(item.content) >= min(2, sizes[item.element] - (sizes[item.element] == 2))
        ]
        return _Scene(scope, known, old if paired else [])

    def _candidates(self) -> dict[Selector, float]:
        offers = Offers(many=self._many)
        for scene in [scene for scene in self._scenes if scene.known][:3]:
            for item in dict.fromkeys((scene.known[0], scene.known[-1])):
                for seed in list(self._holders(scene, item))[-8:]:
                    offers.add(seed, scene.scope)
        return offers.costs

    def _holders(self, scene: _Scene, item: _Known) -> Iterator[Element]:
        """The elements that hold this item and no other, the outermost first."""
        for element in inside(scene.scope):
            if self._by_link and element.tag != "a":
                continue
            if self._held_by(element, scene) == [item] and (self._asides_count or _ASIDE not in warnings(element)):
                yield element

    def _held_by(self, element: Element, scene: _Scene) -> list[_Known]:
        content = self._content(element)
        return [item for item in scene.known if len(item.content & content) > len(item.content) / 2]

    def _fit(self, selector: Selector, cost: float) -> _Fit:
        fit, unknown, sections = _Fit(selector, cost), [], []
        outlines = set()
        for scene in self._scenes:
            matches = self._matches(scene.scope, selector, by_link=self._by_link)
            fit.matches += len(matches)
            matched = {match.node.mem_id for match in matches}
            for match in matches:
                held, content = self._held_by(match, scene), self._content(match)
                is_a_piece = not held and any(node.mem_id in matched for node in ancestors(match.node))
                if len(held) > 1 or (held and held[0] in fit.held) or is_a_piece or self._is_aside(match):
                    fit.strays += 1
                    continue
                fit.content |= content
                if not held:
                    unknown.append(match)
                    continue
                fit.held[held[0]] = len(held[0].content & content) / len(held[0].content)
                fit.exact += _is_level(held[0].element, match)
                outlines.add(self._outline(match))
            if self._many and len(scene.known) > 1 and matches:
                fit.depth += len(_shared_ancestors(matches))
            if len(kept := [item.element for item in scene.known if item in fit.held]) > 2 and scene.old:
                sections.append(_shared_ancestors(kept) != _shared_ancestors(scene.old))
        for outline in map(self._outline, unknown):
            alike = any(len(outline & other) >= len(outline | other) / 2 for other in outlines)
            fit.fresh, fit.strays = fit.fresh + alike, fit.strays + (not alike)
        fit.partial = bool(sections) and all(sections)
        return fit

    def _is_aside(self, element: Element) -> bool:
        return not self._asides_count and _ASIDE in warnings(element)

    def _outline(self, element: Element) -> frozenset[str | None]:
        if self._by_link:
            folders = urlsplit(min(self._content(element))).path.rstrip("/").split("/")
            return frozenset([f"{len(folders)} {folders[1] if len(folders) > 2 else ''}"])
        return frozenset(node.tag for node in element.node.css("*"))

    def _rank(self, fit: _Fit) -> tuple[float, ...]:
        if not self._many:
            return -len(fit.held), fit.strays, -fit.fresh, len(fit.content), -fit.exact, fit.cost
        return fit.partial, -fit.depth, -len(fit.held), fit.strays, -fit.fresh, -fit.exact, fit.cost

    def _is_as_good(self, current: _Fit, best: _Fit) -> bool:
        if len(current.held) < len(best.held):
            return False
        if not self._many or best.partial:
            return True
        had_strays = self._old_strays() and current.depth >= best.depth
        return had_strays or (current.strays <= best.strays and current.depth >= best.depth)

    def _old_strays(self) -> bool:
        """Whether the list had matches without content of their own even in the good run."""
        return any(not own for items in self._old for own in distinctive([self._content(item) for item in items]))

    def _problem(self, current: _Fit, count: int) -> str:
        if not current.matches:
            return "matches nothing"
        if len(current.held) < count:
            return f"finds only {len(current.held)} of {count} known items that are still there"
        return "matches other things too" if current.coverage > 0.9 else "matches only a part of each item"

    def _doubt(self, best: _Fit, count: int) -> str | None:
        known = (item for scene in self._scenes for item in scene.known)
        if missed := [item for item in known if len(item.content & best.content) <= len(item.content) / 2]:
            return f"it misses “{missed[0].element.text[:40]}”, which the page still shows"
        if best.partial:
            return "the list had several sections, and this is one"
        if best.strays:
            return f"{best.strays} of its {best.matches} matches are repeats or unlike the known items"
        if self._many and count < 2 and best.matches > count:
            return "only one known item confirms it"
        return None

    def _guess(self) -> Finding:
        """With no known item left, the largest list whose items are built as the old ones were."""
        case = self._case
        self._by_link = isinstance(case.slot.step, steps.Follow)
        model = next((item for items in self._old for item in items if self._content(item)), None)
        offers = Offers(many=True)
        if model is None or not self._many:
            return Finding(case.slot, "matches nothing")
        outline = self._outline(model)

        def alike(element: Element) -> bool:
            usable = element.tag == model.tag and self._content(element) and not self._is_aside(element)
            return bool(usable) and self._outline(element) == outline

        for seed in [element for element in inside(case.new[0]) if alike(element)][:40:8]:
            offers.add(seed, case.new[0])
        costs = case.contenders(offers.costs)

        def size(selector: Selector) -> int:
            return sum(1 if alike(match) else -1 for scope in case.new for match in elements(scope, selector))

        best = max(costs, key=lambda selector: (size(selector), -costs[selector]), default=None)
        if best is None or size(best) < 2:
            return Finding(case.slot, "matches nothing")
        doubt = "no known item is left to confirm it"
        return Finding(case.slot, "matches nothing", best, "finds items that are built as the old ones were", doubt)


def _is_level(old: Element, new: Element) -> bool:
    """Whether fields that read the current element itself get the same from both."""
    return {token.partition("=")[0] for token in own_tokens(old) if token.startswith("data-")} <= set(
        new.node.attributes
    ) and (old.tag == "a") == (new.tag == "a")


def _shared_ancestors(items: Sequence[Element]) -> set[int]:
    return set.intersection(*({node.mem_id for node in ancestors(item.node)} for item in items))
