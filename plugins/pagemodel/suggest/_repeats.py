"""Knows the parts of an item that repeat, such as its tags, and makes one list field of them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import children, words, words_in
from pagemodel.selectors.columns import is_cell
from pagemodel.selectors.likeness import kinds, meaningful
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import lineage
from pagemodel.suggest._field_names import UNNAMED, name_for, plural
from pagemodel.suggest._field_types import reading
from pagemodel.suggest.clicks import exactly
from pagemodel.suggest.fields import Spec

Run = list[LexborNode]  # like siblings

_NAMES_OF_TAGS = {"tags", "chips", "categories", "genres", "topics", "labels"}
_TAG_WORDS = _NAMES_OF_TAGS | {"tag", "chip", "category", "genre", "topic"}
_BADGE_WORDS = {"badge", "pill", "label"}
_SAYS_LITTLE = (UNNAMED, "title", "description")
_WRAPPERS = 3


def run_of(item: Element, part: Element) -> Run:
    """The part, or its wrapper, among the siblings that are built like it. Empty if it is not inside the item."""
    if part.document is not item.document:
        return []
    line = lineage(part.node, item.node)[:_WRAPPERS]
    wrappers = [node for node in line if text_of(node) == part.text and not is_cell(node)]
    return max(map(_like_siblings, wrappers), key=len, default=[])


def _like_siblings(node: LexborNode) -> Run:
    siblings = children(node.parent) if node.parent else []
    return [other for other in siblings if _build(other) == _build(node) and _is_alike(node, other)]


def _build(node: LexborNode) -> list[str | None]:
    return [node.tag, *(child.tag for child in children(node))]


def _is_alike(node: LexborNode, other: LexborNode) -> bool:
    """Tags may each have a class of their own, such as a colour."""
    shared = kinds(node) & kinds(other)
    return kinds(node) == kinds(other) or bool((_TAG_WORDS | _BADGE_WORDS) & words_in(" ".join(shared)))


def are_one_field(runs: Sequence[Run]) -> bool:
    """Whether these runs, one of each item, hold several values of one kind. An item's columns look alike too."""
    runs = list(filter(None, runs))
    longest = max(runs, key=len, default=[])
    if len(longest) < 2:
        return False
    if _is_named_as_a_tag(longest[0]):
        return True
    have_digits = {bool(re.search(r"\d", text_of(node))) for run in runs for node in run}
    lengths_differ = len(set(map(len, runs))) > 1
    signs = lengths_differ + _is_an_entry(longest[0]) + _values_change_places(runs)
    return len(have_digits) == 1 and signs >= 2


def _is_named_as_a_tag(node: LexborNode) -> bool:
    said = words(node) | words_in(node.attrs.get("rel") or "")
    if node.parent is not None:
        said |= words(node.parent) & _NAMES_OF_TAGS
    return bool(_TAG_WORDS & said)


def _is_an_entry(node: LexborNode) -> bool:
    return node.tag in ("a", "li", "img") or bool(meaningful(kinds(node)))


def _values_change_places(runs: Sequence[Run]) -> bool:
    places = defaultdict(set)
    for run in runs:
        for place, node in enumerate(run):
            places[text_of(node)].add(place)
    return any(len(own) > 1 for text, own in places.items() if text)


def list_field(items: Sequence[Element], first: Selector, runs: Sequence[Run]) -> tuple[str, Spec]:
    """The field of the items' runs, whose first values that selector finds."""
    item, longest = max(zip(items, runs, strict=True), key=lambda pair: len(pair[1]))
    whole = exactly(item, [Element(item.document, node) for node in longest]).selector

    def misreadings(selector: Selector) -> int:
        read = ([match.text for match in elements(other, selector)] for other in items)
        return sum(texts != list(map(text_of, run)) for texts, run in zip(read, runs, strict=True))

    selector = min(first, whole, key=misreadings)
    part = elements(item, selector)[0]
    samples = [match for other in items for match in elements(other, selector)]
    name, keys = reading(_name_of(item, part, longest), part, samples)
    return plural(name), {selector.kind: selector.text} | keys | {"all": True}


def _name_of(item: Element, part: Element, run: Run) -> str:
    holders = [Element(item.document, node) for node in lineage(run[0], item.node)[:2]]
    names = (name_for(item, element) for element in (part, *holders))
    return next((name for name in names if name not in _SAYS_LITTLE), "tag")
