"""Finds the items of the good run again in the new scopes, by their content alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from pagemodel.content.asides import opens_an_aside
from pagemodel.crawl.links.targets import link_of
from pagemodel.page.document import Element
from pagemodel.page.nodes import children
from pagemodel.repair.cases import RECOGNISABLE, Case, distinctive
from pagemodel.selectors.looks import Suspicion, own_tokens, suspicions, tokens
from pagemodel.selectors.tree import inside

Outline = frozenset[str | None]


@dataclass(frozen=True)
class Lens:
    """What the items of a list are known by."""

    by_link: bool  # by where they lead, and not by all that they hold
    asides_count: bool  # the list itself lay among related or recommended things

    def content(self, element: Element) -> frozenset[str]:
        if not self.by_link:
            return tokens(element)
        cache = element.document.cache
        key = ("link", element.node.mem_id)
        if key not in cache:
            cache[key] = link_of(element, element.document.base)
        return frozenset(filter(None, [cache[key]]))

    def distinctive(self, items: list[Element]) -> list[frozenset[str]]:
        return distinctive(list(map(self.content, items)))

    def outline(self, element: Element) -> Outline:
        """How it is built: the tags in it, or the depth and the first folder of its link."""
        if not self.by_link:
            return frozenset(node.tag for node in element.node.css("*"))
        segments = urlsplit(min(self.content(element))).path.rstrip("/").split("/")
        first_folder = "".join(segments[1:-1][:1])
        return frozenset([f"{len(segments)} {first_folder}"])

    def is_aside(self, element: Element) -> bool:
        return not self.asides_count and lies_aside(element)

    def shown(self, scope: Element) -> set[str]:
        """The content of a scope, but for its teasers of other pages."""
        shown: set[str] = set()
        waiting = [scope]
        while waiting:
            element = waiting.pop()
            shown |= self._own_content(element)
            inner = (node for node in children(element.node) if self.asides_count or not opens_an_aside(node))
            waiting += [Element(scope.document, node) for node in inner]
        return shown

    def _own_content(self, element: Element) -> set[str]:
        texts = {" ".join((node.text_content or "").split()) for node in element.node.iter(include_text=True)}
        if self.by_link and element.tag == "a":
            return texts | self.content(element)
        return texts | own_tokens(element)


@dataclass(eq=False)
class Known:
    """An item of the good run that a new scope still shows."""

    element: Element
    content: frozenset[str]  # what tells it from the others, and is still there

    def share_in(self, content: frozenset[str] | set[str]) -> float:
        return len(self.content & content) / len(self.content)

    def is_in(self, content: frozenset[str] | set[str]) -> bool:
        return self.share_in(content) > 0.5


@dataclass
class Scene:
    """A new scope, with the old items that it shows."""

    scope: Element
    known: list[Known]
    old: list[Element]  # the whole list, where the same page is known

    def held_in(self, content: frozenset[str]) -> list[Known]:
        return [item for item in self.known if item.is_in(content)]

    def holders(self, item: Known, lens: Lens) -> Iterator[Element]:
        """The elements that hold this item and no other, the outermost first."""
        for element in inside(self.scope):
            if lens.by_link and element.tag != "a":
                continue
            if self.held_in(lens.content(element)) == [item] and not lens.is_aside(element):
                yield element


def lies_aside(element: Element) -> bool:
    return Suspicion.OTHER_ITEM in suspicions(element)


def find_scenes(case: Case, old_lists: list[list[Element]], lens: Lens) -> list[Scene]:
    """One for each new scope. `old_lists` has the items of each old scope."""
    paired = {pair.new: old_lists[pair.old] for pair in case.pairs}
    scenes = []
    for position, scope in enumerate(case.new):
        old = paired.get(position, [])
        scenes.append(Scene(scope, _still_shown(old, scope, lens), old))
    if any(scene.known for scene in scenes):
        return scenes
    # The items may all have moved on to other pages.
    every_item = [item for items in old_lists for item in items]
    return [Scene(scope, _still_shown(every_item, scope, lens), old=[]) for scope in case.new]


def _still_shown(items: list[Element], scope: Element, lens: Lens) -> list[Known]:
    if not items:
        return []
    shown = lens.shown(scope)
    by_content = dict(zip(lens.distinctive(items), items, strict=True))
    return [Known(item, own & shown) for own, item in by_content.items() if _is_recognisable(own, own & shown)]


def _is_recognisable(own: frozenset[str], left: frozenset[str]) -> bool:
    # One value of several is more likely a coincidence than the item.
    return len(left) > RECOGNISABLE * len(own) and (len(left) >= 2 or len(own) <= 2)
