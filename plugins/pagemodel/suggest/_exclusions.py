"""Leaves items out of a list by what marks them."""

from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.css import split_css
from pagemodel.page.document import Element
from pagemodel.selectors.descriptions import describe
from pagemodel.selectors.signs import Ground, Sign, Signs
from pagemodel.selectors.tree import ids
from pagemodel.suggest._items import holders_of


class Exclusion(NamedTuple):
    """A sign, and the CSS after a selector that leaves out whatever has it."""

    sign: Sign
    suffix: str


def exclusions(
    scope: Element, nodes: list[LexborNode], kept: Sequence[LexborNode], shunned: Sequence[LexborNode]
) -> dict[int, Exclusion]:
    """For each of the shunned nodes that has a sign, on itself or on the item that it is a part of."""
    holders = holders_of(scope, nodes)
    holder_of = dict(zip((node.mem_id for node in nodes), holders, strict=True))
    kept_holders = [holder_of[node.mem_id] for node in kept]
    on_nodes = Signs(nodes)
    on_holders = None if ids(holders) == ids(nodes) else Signs(holders)
    found = {}
    for node in shunned:
        options = []
        if sign := on_nodes.best(node, kept):
            options.append(Exclusion(sign, sign.negated))
        if on_holders and (sign := on_holders.best(holder_of[node.mem_id], kept_holders)):
            options.append(_inside(describe(scope, holders).css, sign))
        if options:
            found[node.mem_id] = min(options, key=lambda option: option.sign.cost)
    return found


def _inside(item_css: str, sign: Sign) -> Exclusion:
    """For the parts of the items that have the sign."""
    if sign.css.endswith(" *"):
        return Exclusion(sign, sign.negated)
    return Exclusion(sign, f":not({item_css}{sign.css} *)")


def narrowed(css: str, *suffixes: str) -> str:
    """Each selector of a list of them, with further conditions."""
    conditions = "".join(dict.fromkeys(suffixes))
    return ", ".join(part + conditions for part in split_css(css, ","))


def are_marked(found: dict[int, Exclusion], shunned: Sequence[LexborNode]) -> bool:
    """Whether each has a sign that other items of its kind will have too."""
    return found.keys() == ids(shunned) and all(one.sign.ground is not Ground.IDENTITY for one in found.values())
