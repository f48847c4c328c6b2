"""What can be done with a selection, and the steps that each choice writes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pagemodel.content.pagers import loads_more, onwardness
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.model.locators import Locator, Selector
from pagemodel.model.usage import record_fields
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import PageError
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.frames import entrance, root_of
from pagemodel.studio.editor.edits import Edit, relocated, with_keys
from pagemodel.studio.editor.preview import Shown
from pagemodel.studio.editor.selection import Picked, is_among
from pagemodel.suggest.clicks import Selection, alike, alone, items_of, links_of, written
from pagemodel.suggest.fields import field_selector, guess_field
from pagemodel.suggest.page import list_steps

Values = Mapping[str, str]
_TYPED = (
    "textarea, [contenteditable], input:not([type=button], [type=submit], [type=checkbox], [type=radio], [type=image])"
)


@dataclass
class Offer:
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


class Offers:
    """For a selection. Inside a list, any of its items stands for the current one."""

    def __init__(self, shown: Shown, picked: Picked) -> None:
        self._shown, self._picked, self._element = shown, picked, picked.element
        self._document = document = picked.document
        place = shown.branch.scope
        outer = resolve(document, place[:-1]) if place else None
        items = listing(document, outer, place[-1].selector).items if outer else []
        self._items = [item for item in (items if place and place[-1].mark else items[:1]) if isinstance(item, Element)]
        self._item = self._item_around(picked.element)
        self._scope: Document | Element = self._item or document
        self._within = "page" if place and not self._item else None

    def _item_around(self, element: Element) -> Element | None:
        if not self._items or (element.document is self._document and self._items[0].document is not self._document):
            return None
        by_id = {item.node.mem_id: item for item in self._items}
        node = entrance(self._items[0].document.root, element).node
        for above in (node, *ancestors(node)):
            before = above.prev
            while before is not None and not before.is_element_node:
                before = before.prev
            continues = above.tag in ("dd", "tr") and before is not None and by_id.get(before.mem_id)
            if item := by_id.get(above.mem_id) or continues:
                return item
        return None

    @cached_property
    def _selection(self) -> Selection:
        """Within the item, what is selected on the page may be one thing, or a list of its own."""
        return alike(self._item, [self._element]) if self._item else self._picked.selection

    def __iter__(self) -> Iterator[Offer]:
        """The likeliest first."""
        element, count = self._element, len(self._selection.elements)
        control = next((up for up in (element.node, *ancestors(element.node)) if up.tag in ("a", "button")), None)
        yield from self._mending()
        if _is(element, _TYPED):
            asks = "password" if element.attribute("type") == "password" else "text"
            yield Offer("type", "Type…", self._type, asks)
        elif element.tag == "select":
            options = tuple(option.text for option in by_css(element, "option")[:1000])
            yield Offer("choose", "Choose…", self._choose, "option", options)
        pagers = [self._pager("next", "Next page"), self._pager("more", "Load more")]
        if control and loads_more(control):
            yield pagers.pop()
        elif control and onwardness(control) >= 2:
            yield pagers.pop(0)
        acting = [self._acting("click", "Click")]
        if (control and control.tag == "button") or element.tag == "input":
            yield acting.pop()
        reading = [Offer("extract", "Extract" if count == 1 else "Extract only this one", self._extract)]
        if count > 1:
            begun = self._shown.branch.fields or self._item
            reading.insert(bool(begun), Offer("each", f"Extract from each of {count:,}", self._each))
        yield from reading
        if links := links_of(self._scope, self._selection):
            label = "Follow the link" if len(links.elements) == 1 else f"Follow {len(links.elements):,} links"
            yield Offer("follow", label, lambda edit, _: edit.add({"follow": self._here(links.selector)}))
        yield from acting
        yield from pagers
        if count > 1:
            yield Offer("all", "Extract all as one field", self._extract_all)
            yield Offer("click_each", "Click each", self._click_each)
        yield Offer("dismiss", "Close this pop-up", self._dismiss)
        yield self._acting("hover", "Hover")
        yield self._acting("download", "Download")

    def _mending(self) -> Iterator[Offer]:
        """After a redesign, the user points at where the thing has gone."""
        walk, scope = self._shown.walk, self._scope
        if not walk.stuck_at or not isinstance(walk.problem, PageError) or self._within:
            return
        step, selection = walk.legs[len(walk.stops) - 1].step, self._selection
        keys: tuple[str, ...] = (step.command,)
        if isinstance(step, steps.Extract):
            if not (name := next((name for name in step.fields if f"field `{name}`" in str(walk.problem)), None)):
                return
            outer = root_of(scope)
            keys, selector = (*keys, name), field_selector(outer, self._element, self._items if self._item else ())
            selector = selection.selector if step.fields[name].all else selector
        elif isinstance(step, steps.Each):
            selector = items_of(scope, selection).selector
        elif isinstance(step, steps.Follow) and (links := links_of(scope, selection)):
            selector = links.selector
        elif isinstance(step, Locator) and not step.forks:
            selector = alone(scope, self._element)
        else:
            return
        locator = written(selection.selector if self._picked.typed and not self._item else selector)
        yield Offer("mend", f"Use for {keys[-1]}", lambda edit, _: edit.mend(keys, locator))

    def _here(self, selector: Selector, **keys: Any) -> Any:
        return with_keys(written(selector), in_=self._within, **keys)

    def _control(self, **keys: Any) -> Any:
        return self._here(self._selection.selector if self._picked.typed else alone(self._scope, self._element), **keys)

    def _acting(self, command: str, label: str) -> Offer:
        return Offer(command, label, lambda edit, _: edit.add({command: self._control()}))

    def _pager(self, way: str, label: str) -> Offer:
        def write(edit: Edit, _: Values) -> None:
            picked = self._picked
            edit.add_pager(
                {way: written(picked.selection.selector if picked.typed else alone(self._document, self._element))}
            )

        return Offer(way, label, write)

    def _type(self, edit: Edit, values: Values) -> None:
        edit.add({"fill": self._control(value=values.get("value", ""))}, *[{"press": "Enter"}] * ("enter" in values))

    def _choose(self, edit: Edit, values: Values) -> None:
        edit.add({"select": self._control(value=values.get("value", ""))})

    def _dismiss(self, edit: Edit, _: Values) -> None:
        edit.add_dismissal(written(alone(self._document, self._element)))

    def _add_field(self, edit: Edit, name: str, spec: Any) -> None:
        legs = self._shown.walk.legs
        # A page of its own is known by its URL, which is also the natural key.
        is_first = bool(legs) and isinstance(legs[-1].step, steps.Follow | steps.Crawl)
        has_url = "url" in (name, *self._taken)
        edit.add_fields(({"url": {"get": "url"}} if is_first and not has_url else {}) | {name: spec})

    @property
    def _taken(self) -> list[str]:
        return [*self._shown.branch.variables, *record_fields(self._shown.model)]

    def _extract(self, edit: Edit, _: Values) -> None:
        name, spec = guess_field(self._scope, self._element, self._items if self._item else (), self._taken)
        if self._picked.typed and not self._item:
            spec = relocated(spec, written(self._selection.selector))
        self._add_field(edit, name, with_keys(spec, in_=self._within))

    def _extract_all(self, edit: Edit, _: Values) -> None:
        name, spec = guess_field(self._scope, self._element, (), self._taken)
        self._add_field(
            edit, name, with_keys(relocated(spec, written(self._selection.selector)), all=True, in_=self._within)
        )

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
