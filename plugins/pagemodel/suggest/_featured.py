"""Widens a draft to the item that a first page sets apart above its list."""

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.locators import by_css
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import css_selector
from pagemodel.selectors.tree import closest, element_ids, ids
from pagemodel.suggest._lists import ItemList
from pagemodel.suggest._omissions import title_above
from pagemodel.suggest._trials import Trial
from pagemodel.suggest.clicks import exactly, written
from pagemodel.suggest.fields import Spec, corrected_selector
from pagemodel.suggest.findings import Step
from pagemodel.suggest.oddities import odd_ones


def with_featured(listed: ItemList, trial: Trial) -> list[Step] | None:
    """The trial's steps for the featured item too, if it is just what the first page is short of."""
    if not trial.has_turned:
        return None
    first, *later = trial.pages
    items = listed.items_in(first)
    if len(items) + 1 != len(listed.items_in(later[0])) or (featured := _featured(items)) is None:
        return None
    wider = ItemList(exactly(first, [featured, *items]).selector)
    if any(element_ids(wider.items_in(page)) != element_ids(listed.items_in(page)) for page in later):
        return None
    *before, _, extract = trial.steps
    if fields := _widened(extract["extract"], featured, items):
        return [*before, {"each": written(wider.selector)}, {"extract": fields}]
    return None


def _featured(items: list[Element]) -> Element | None:
    title = title_above(items) if items else None
    if title is None or (node := closest(title.node, items[0].tag)) is None:
        return None
    if element_ids(items) & ids(node.traverse()):
        return None
    return Element(title.document, node)


def _widened(fields: dict[str, Spec], featured: Element, items: list[Element]) -> dict[str, Spec] | None:
    """The fields as they read the featured item too. None unless each clearly has its place there."""
    specs = {name: {"css": spec} if isinstance(spec, str) else spec for name, spec in fields.items()}
    if not all("css" in spec for spec in specs.values()):
        return None
    read = element_ids(part for spec in specs.values() for part in elements(featured, css_selector(spec["css"])))
    widened = dict(fields)
    for name, spec in specs.items():
        old = css_selector(spec["css"])
        if elements(featured, old):
            continue
        twins = _twins(featured, old, items, read)
        if not twins and spec.get("optional"):
            continue
        if len(twins) != 1 or spec.get("all"):
            return None
        new = corrected_selector(featured, twins[0], items, old)
        if new.kind != "css" or not all(_read_the_same(item, old, new) for item in items):
            return None
        widened[name] = spec | {"css": new.text} if len(spec) > 1 else new.text
    return widened


def _read_the_same(item: Element, old: Selector, new: Selector) -> bool:
    return element_ids(elements(item, old)[:1]) == element_ids(elements(item, new)[:1])


def _twins(featured: Element, field: Selector, items: list[Element], read: set[int]) -> list[Element]:
    """The unread parts of the featured item that are marked up and worded as a field's values are."""
    values = [value for item in items for value in elements(item, field)[:1]]
    if not values:
        return []
    usual = values[0]
    alike = (part for part in by_css(featured, usual.tag) if kinds(part.node) == kinds(usual.node))
    unread = (part for part in alike if bool(part.text) == bool(usual.text) and not read & ids(part.node.traverse()))
    return [part for part in unread if 0 not in odd_ones([part, *values])]
