"""What can be done with a selection, and the steps that each choice writes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import loads_more, onwardness
from pagemodel.crawl.branches.branch import Place
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.lines import inclusion_of
from pagemodel.model.locators import Locator, Selector
from pagemodel.model.usage import record_fields
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import PageError
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.frames import entrance, root_of
from pagemodel.studio.editor._edits import Edit, relocated, with_keys
from pagemodel.studio.editor._opened_item import opened_item
from pagemodel.studio.editor._preview import Shown
from pagemodel.studio.editor._selection import Picked, is_among
from pagemodel.suggest.clicks import Selection, alike, alone, items_of, links_of, written
from pagemodel.suggest.fields import field_selector, guess_field
from pagemodel.suggest.going_back import back_control, backwardness
from pagemodel.suggest.page import list_steps

Values = Mapping[str, str]
_TYPED = (
    "textarea, [contenteditable], input:not([type=button], [type=submit], [type=checkbox], [type=radio], [type=image])"
)


@dataclass
class Offer:
    """One thing to do with a selection."""

    action: str
    label: str
    write: Callable[[Edit, Values], None]
    asks: str | None = None  # the form that gives the values: text, password, option or login
    options: tuple[str, ...] = ()

    def described(self) -> dict[str, Any]:
        return {"action": self.action, "label": self.label, "asks": self.asks, "options": self.options}


def _is(element: Element, css: str) -> bool:
    parent = element.node.parent
    return parent is not None and is_among(element, by_css(Element(element.document, parent), css))


def _items_at(place: Place, document: Document) -> list[Element]:
    """The current element, with the other items of its list if it is one of a list."""
    if not place or not (outer := resolve(document, place[:-1])):
        return []
    items = listing(document, outer, place[-1].selector).items
    if place[-1].mark is None:
        items = items[:1]
    return [item for item in items if isinstance(item, Element)]


def _continued_by(node: LexborNode) -> LexborNode | None:
    """The element whose item this one may go on with, as a `dd` does its `dt`'s."""
    if node.tag not in ("dd", "tr"):
        return None
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


class Offers:
    """The offers for a selection. Inside a list, any of its items stands for the current one."""

    def __init__(self, shown: Shown, picked: Picked) -> None:
        self._shown = shown
        self._picked = picked
        self._element = picked.element
        self._document = picked.document
        place = shown.branch.scope
        self._items = _items_at(place, self._document)
        self._item = self._item_around(picked.element)
        self._scope: Document | Element = self._item or self._document
        self._within = "page" if place and not self._item else None

    def _item_around(self, element: Element) -> Element | None:
        if not self._items or (element.document is self._document and self._items[0].document is not self._document):
            return None
        by_id = {item.node.mem_id: item for item in self._items}
        node = entrance(self._items[0].document.root, element).node
        for above in (node, *ancestors(node)):
            for candidate in (above, _continued_by(above)):
                if candidate is not None and candidate.mem_id in by_id:
                    return by_id[candidate.mem_id]
        return None

    @cached_property
    def _selection(self) -> Selection:
        """Within the item, what is selected on the page may be one thing, or a list of its own."""
        if self._item:
            return alike(self._item, [self._element])
        return self._picked.selection

    def __iter__(self) -> Iterator[Offer]:
        """The likeliest first."""
        element = self._element
        control = next((up for up in (element.node, *ancestors(element.node)) if up.tag in ("a", "button")), None)
        # Each of these is always offered, and comes early where the element looks made for it.
        controls = {
            "click": self._acting("click", "Click"),
            "next": self._pager("next", "Next page"),
            "more": self._pager("more", "Load more"),
        }
        yield from self._mending()
        yield from self._entering()
        leads_back = control is not None and backwardness(control) > 0
        if leads_back:
            yield from self._returning()
        for action in self._likely_uses(control):
            yield controls.pop(action)
        yield from self._reading()
        yield from controls.values()
        if not leads_back:
            yield from self._returning()
        if len(self._selection.elements) > 1:
            yield Offer("all", "Extract all as one field", self._extract_all)
            yield Offer("click_each", "Click each", self._click_each)
        yield Offer("dismiss", "Close this pop-up", self._dismiss)
        yield self._acting("hover", "Hover")
        yield self._acting("download", "Download")

    def _likely_uses(self, control: LexborNode | None) -> Iterator[str]:
        if control and loads_more(control):
            yield "more"
        elif control and onwardness(control) >= 2:
            yield "next"
        if (control and control.tag == "button") or self._element.tag == "input":
            yield "click"

    def _returning(self) -> Iterator[Offer]:
        if opened := opened_item(self._shown.walk):

            def write(edit: Edit, _: Values) -> None:
                edit.add_way_back(opened.each.path, written(alone(self._document, self._element)))

            yield Offer("back", "Back to the list", write)

    def _entering(self) -> Iterator[Offer]:
        element = self._element
        if _is(element, _TYPED):
            asks = "password" if element.attribute("type") == "password" else "text"
            yield Offer("type", "Type…", self._type, asks)
        elif element.tag == "select":
            options = tuple(option.text for option in by_css(element, "option")[:1000])
            yield Offer("choose", "Choose…", self._choose, "option", options)

    def _reading(self) -> Iterator[Offer]:
        count = len(self._selection.elements)
        offers = [Offer("extract", "Extract" if count == 1 else "Extract only this one", self._extract)]
        if count > 1:
            offers.insert(0, Offer("each", f"Extract from each of {count:,}", self._each))
        if self._shown.branch.fields or self._item:
            offers.reverse()  # a record has been begun, so one more field is likelier than another list
        yield from offers
        if links := links_of(self._scope, self._selection):
            label = "Follow the link" if len(links.elements) == 1 else f"Follow {len(links.elements):,} links"
            yield Offer("follow", label, lambda edit, _: edit.add({"follow": self._here(links.selector)}))

    def _mending(self) -> Iterator[Offer]:
        """After a redesign, the user points at where the thing has gone."""
        walk = self._shown.walk
        if not walk.next_leg or not isinstance(walk.problem, PageError) or self._within:
            return
        step = walk.next_leg.step
        if inclusion_of(step.line):
            return  # its selector is not in the draft
        keys: tuple[str, ...] = (step.command,)
        if walk.failed_field:
            keys = (step.command, walk.failed_field)
            selector = self._selector_for_field(step.field_specs[walk.failed_field])
        elif (found := self._selector_for_step(step)) is not None:
            selector = found
        else:
            return
        if self._picked.typed and not self._item:
            selector = self._selection.selector
        locator = written(selector)
        yield Offer("mend", f"Use for {keys[-1]}", lambda edit, _: edit.mend(keys, locator))

    def _selector_for_field(self, spec: FieldSpec) -> Selector:
        if spec.all:
            return self._selection.selector
        return field_selector(root_of(self._scope), self._element, self._peers)

    def _selector_for_step(self, step: steps.Step) -> Selector | None:
        if not isinstance(step, Locator):
            return None
        if not step.forks:
            return alone(self._scope, self._element)
        if step.opens_page:
            links = links_of(self._scope, self._selection)
            return links.selector if links else None
        if step.sets_fields or step.sets_unknown_fields:
            return None  # its locator is for what holds the items, as a table's is
        return items_of(self._scope, self._selection).selector

    def _here(self, selector: Selector, **keys: Any) -> Any:
        return with_keys(written(selector), in_=self._within, **keys)

    def _control(self, **keys: Any) -> Any:
        if self._picked.typed:
            return self._here(self._selection.selector, **keys)
        return self._here(alone(self._scope, self._element), **keys)

    def _acting(self, command: str, label: str) -> Offer:
        return Offer(command, label, lambda edit, _: edit.add({command: self._control()}))

    def _pager(self, way: str, label: str) -> Offer:
        def write(edit: Edit, _: Values) -> None:
            picked = self._picked
            selector = picked.selection.selector if picked.typed else alone(self._document, self._element)
            edit.add_pager({way: written(selector)})

        return Offer(way, label, write)

    def _type(self, edit: Edit, values: Values) -> None:
        edit.add({"fill": self._control(value=values.get("value", ""))})
        if "enter" in values:
            edit.add({"press": "Enter"})

    def _choose(self, edit: Edit, values: Values) -> None:
        edit.add({"select": self._control(value=values.get("value", ""))})

    def _dismiss(self, edit: Edit, _: Values) -> None:
        edit.add_dismissal(written(alone(self._document, self._element)))

    def _add_field(self, edit: Edit, name: str, spec: Any) -> None:
        legs = self._shown.walk.legs
        # A page of its own is known by its URL, which is also the natural key.
        is_first = bool(legs) and legs[-1].step.forks and legs[-1].step.opens_page
        if is_first and "url" not in (name, *self._taken):
            edit.add_fields({"url": {"get": "url"}})
        edit.add_fields({name: spec})
        opened = opened_item(self._shown.walk)
        if opened and opened.needs_way_back and (control := back_control(self._document, opened.listing)):
            edit.add_way_back(opened.each.path, written(alone(self._document, control)))

    @property
    def _peers(self) -> Sequence[Element]:
        """The items in which a field has to be found too."""
        return self._items if self._item else ()

    @property
    def _taken(self) -> list[str]:
        return [*self._shown.branch.variables, *record_fields(self._shown.model)]

    def _extract(self, edit: Edit, _: Values) -> None:
        name, spec = guess_field(self._scope, self._element, self._peers, self._taken)
        if self._picked.typed and not self._item:
            spec = relocated(spec, written(self._selection.selector))
        self._add_field(edit, name, with_keys(spec, in_=self._within))

    def _extract_all(self, edit: Edit, _: Values) -> None:
        name, spec = guess_field(self._scope, self._element, (), self._taken)
        spec = relocated(spec, written(self._selection.selector))
        self._add_field(edit, name, with_keys(spec, all=True, in_=self._within))

    def _each(self, edit: Edit, _: Values) -> None:
        items = items_of(self._scope, self._selection)
        if is_among(self._element, items.elements):
            new = list_steps(self._document, items)
        else:
            holders = {up.mem_id for up in ancestors(entrance(items.elements[0].document.root, self._element).node)}
            item = next((item for item in items.elements if item.node.mem_id in holders), None)
            if item is None:
                raise UsageError("These elements are not parts of one list. Select them again, with fewer examples.")
            name, spec = guess_field(item, self._element, items.elements, self._taken)
            new = [{"each": written(items.selector)}, {"extract": {name: spec}}]
        [(command, locator)] = new[0].items()
        edit.add({command: with_keys(locator, in_=self._within)}, *new[1:])

    def _click_each(self, edit: Edit, _: Values) -> None:
        edit.add({"each": self._here(self._selection.selector)}, {"click": "."})
