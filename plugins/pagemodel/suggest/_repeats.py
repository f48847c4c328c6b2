"""Knows the parts of an item that repeat, such as its tags, and makes one list field of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import children, words, words_in
from pagemodel.selectors.columns import is_cell
from pagemodel.selectors.likeness import kinds, meaningful
from pagemodel.selectors.tree import lineage
from pagemodel.suggest._field_names import UNNAMED, name_for, unused
from pagemodel.suggest.fields import Spec, guess_list_field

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


def list_field(item: Element, part: Element, items: Sequence[Element], taken: Collection[str]) -> dict[str, Spec]:
    """The field of a part that this item has several of. Its name is a plural."""
    if (guess := guess_list_field(item, part, items)) is None:
        return {}
    name, spec = guess
    holder = run_of(item, part)[0].parent
    if name in _SAYS_LITTLE and holder is not None and holder.mem_id != item.node.mem_id:
        name = name_for(item, Element(item.document, holder))
    if name in _SAYS_LITTLE:
        name = "tag"
    return {unused(_plural(name), taken): spec}


def _plural(name: str) -> str:
    if name.endswith("s"):
        return name
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"
