"""A selection as the draft sees it: the item that it lies in, and the other items and pages to try it on."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.crawl.branches.branch import Place
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.model import steps
from pagemodel.model.lines import inclusion_of
from pagemodel.model.locators import Selector
from pagemodel.model.step import ListStep
from pagemodel.model.usage import record_fields
from pagemodel.page.document import Document, Element
from pagemodel.page.nodes import ancestors
from pagemodel.page.tables import read_table
from pagemodel.selectors.frames import entrance, root_of
from pagemodel.selectors.looks import kind
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import element_before, ids, spread, upwards
from pagemodel.studio.editor._edits import with_keys
from pagemodel.studio.editor._preview import Shown
from pagemodel.studio.editor._selection import Picked
from pagemodel.studio.editor._way import Leg
from pagemodel.suggest.clicks import Selection, alike, alone, exactly, items_of, links_of, written
from pagemodel.suggest.fields import VAGUE_TAGS
from pagemodel.suggest.lasting import lasting

_ITEMS_COUNTED = 40


def items_at(place: Place, document: Document) -> list[Element]:
    """The current element, with the other items of its list if it is one of a list."""
    if not place or not (outer := resolve(document, place[:-1])):
        return []
    items = listing(document, outer, place[-1].selector).items
    if place[-1].mark is None:
        items = items[:1]
    found = [item for item in items if isinstance(item, Element)]
    if isinstance(outer, Element) and outer.tag == "table" and all(item.tag == "tr" for item in found):
        data_rows = read_table(outer).rows
        return [row for row in found if row.node.mem_id in data_rows]
    return found


def scopes_at(place: Place, pages: Sequence[Document]) -> list[Element]:
    """All that a step at this place searches in, on these pages: their items, or the pages themselves."""
    pages = [page for page in pages if page.kind == "html"]
    if not place:
        return [page.root for page in pages]
    return [item for page in pages for item in items_at(place, page)]


def _continued_by(node: LexborNode) -> LexborNode | None:
    """The element whose item this one may go on with, as a `dd` does its `dt`'s."""
    if node.tag not in ("dd", "tr"):
        return None
    return element_before(node)


class Pointed:
    """A selection at the place that is shown. Inside a list, any of its items stands for the current one."""

    def __init__(self, shown: Shown, picked: Picked) -> None:
        self.shown = shown
        self.picked = picked
        self.element = picked.element
        self.document = picked.document
        self.items = items_at(shown.branch.scope, self.document)
        self.item = self._item_around(picked.element)
        self.scope = root_of(self.item or self.document)
        self.within = "page" if shown.branch.scope and not self.item else None

    def _item_around(self, element: Element) -> Element | None:
        if not self.items or (element.document is self.document and self.items[0].document is not self.document):
            return None
        by_id = {item.node.mem_id: item for item in self.items}
        node = entrance(self.items[0].document.root, element).node
        for above in (node, *ancestors(node)):
            for candidate in (above, _continued_by(above)):
                if candidate is not None and candidate.mem_id in by_id:
                    return by_id[candidate.mem_id]
        return None

    @cached_property
    def _is_beside_its_item(self) -> bool:
        if self.item is None:
            return False
        node = entrance(self.item.document.root, self.element).node
        return self.item.node.mem_id not in ids(upwards(node))

    @cached_property
    def selection(self) -> Selection:
        """Within the item, what is selected on the page may be one thing, or a list of its own."""
        if self._is_beside_its_item:
            return exactly(self.document, [self.element])
        if self.item:
            return alike(self.item, [self.element])
        return self.picked.selection

    @property
    def typed_selector(self) -> Selector | None:
        """One that the user wrote. It is for the whole page, and steps take it as it is."""
        if self.picked.typed and not self.item:
            return self.selection.selector
        return None

    @cached_property
    def others(self) -> list[Element]:
        """The items or pages in which a selector has to find the same thing."""
        if self.item:
            return scopes_at(self.shown.branch.scope, [self.document, *self.shown.further])
        return self.further_pages

    @property
    def further_pages(self) -> list[Element]:
        return scopes_at((), self.shown.further)

    @property
    def around_items(self) -> Element:
        """What the list of its item was searched for in."""
        outer = resolve(self.document, self.shown.branch.scope[:-1])
        return outer if isinstance(outer, Element) else self.document.root

    @property
    def unwanted_items(self) -> list[Element]:
        """Of the draft's list: those that were clicked to leave them out of the selection."""
        return list(filter(None, map(self._item_around, self.picked.excluded)))

    def matches_elsewhere(self, selector: Selector) -> list[Element]:
        return [match for other in self.others for match in elements(other, selector)]

    def varies_in_number(self) -> bool:
        """Whether some items have more of it than others, as of tags."""
        found = (elements(other, self.selection.selector) for other in spread(self.others, _ITEMS_COUNTED))
        counts = {sum(kind(match.node) == kind(self.element.node) for match in matches) for matches in found}
        is_vague = self.selection.selector.text in VAGUE_TAGS
        return len(counts - {0}) > 1 and not is_vague

    def lasting(self, selection: Selection) -> Selection:
        if selection.selector == self.typed_selector:
            return selection
        return lasting(self.scope, selection, self.others)

    def as_items(self) -> Selection:
        """The cards or rows that hold what is selected."""
        return self.lasting(items_of(self.scope, self.selection))

    @cached_property
    def links(self) -> Selection | None:
        if self._is_beside_its_item:
            return None
        return links_of(self.scope, self.selection)

    @property
    def taken(self) -> list[str]:
        """The names that a new field cannot have."""
        return [*self.shown.branch.variables, *record_fields(self.shown.model)]

    @property
    def own_list(self) -> Leg | None:
        """The step whose item it lies in, if that stands in the draft."""
        scoping = (leg for leg in reversed(self.shown.walk.made_legs) if isinstance(leg.step, ListStep | steps.Find))
        leg = next(scoping, None)
        if self.item and leg and isinstance(leg.step, steps.Each | steps.Table) and not inclusion_of(leg.step.line):
            return leg
        return None

    def here(self, selector: Selector, **keys: Any) -> Any:
        """The locator as a step at this place writes it."""
        return with_keys(written(selector), in_=self.within, **keys)

    def control(self, **keys: Any) -> Any:
        """The locator of the one control that is meant."""
        if self.picked.typed:
            return self.here(self.selection.selector, **keys)
        return self.here(alone(self.scope, self.element), **keys)

    def control_on_page(self) -> Any:
        """The same, for a key that searches the whole page."""
        if self.picked.typed:
            return written(self.picked.selection.selector)
        return written(alone(self.document, self.element))
