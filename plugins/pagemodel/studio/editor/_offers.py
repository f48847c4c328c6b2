"""What can be done with a selection, in words for people who read no selectors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pagemodel.page.document import Element
from pagemodel.page.locators import by_css
from pagemodel.studio.editor import _list_edits, _record_edits
from pagemodel.studio.editor._edits import Edit
from pagemodel.studio.editor._mending import can_mend, mend
from pagemodel.studio.editor._opened_item import opened_item
from pagemodel.studio.editor._pointed import Pointed
from pagemodel.studio.editor._preview import Shown
from pagemodel.studio.editor._selection import Picked, is_among
from pagemodel.suggest.control_uses import ControlUse, use_of
from pagemodel.suggest.pointed_tables import rows_at
from pagemodel.suggest.statements import stated_number

Values = Mapping[str, str]
_TYPED = (
    "textarea, [contenteditable], input:not([type=button], [type=submit], [type=checkbox], [type=radio], [type=image])"
)
_OUTSIDE_THE_ITEMS = "This is outside the items of the list, so every record of this page gets the same."
# The offers that come first where the element looks made for them.
_LIKELY = {
    ControlUse.NEXT: ("next",),
    ControlUse.MORE: ("more",),
    ControlUse.BACK: ("back", "click"),
    ControlUse.IN_POP_UP: ("back", "dismiss", "click"),
    ControlUse.BUTTON: ("click",),
}


@dataclass
class Offer:
    """One thing to do with a selection."""

    action: str
    label: str
    write: Callable[[Edit, Values], None]
    asks: str | None = None  # the form that gives the values: text, password, option or login
    options: tuple[str, ...] = ()
    hint: str = ""  # what it does, in a sentence

    def described(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("action", "label", "hint", "asks", "options")}


def _is(element: Element, css: str) -> bool:
    parent = element.node.parent
    return parent is not None and is_among(element, by_css(Element(element.document, parent), css))


class Offers:
    """The offers for a selection."""

    def __init__(self, shown: Shown, picked: Picked) -> None:
        self._pointed = Pointed(shown, picked)
        self._count = len(self._pointed.selection.elements)

    def __iter__(self) -> Iterator[Offer]:
        """The likeliest first."""
        if self._pointed.own_list and self._pointed.unwanted_items:
            yield from self._leaving_out()  # any other offer would forget what was clicked away
            return
        likely = _LIKELY.get(use_of(self._pointed.element), ())
        others = [*self._reading(), *self._counting(), *self._clicking(), *self._paging(), *self._rarer()]
        yield from self._after_a_failure()
        yield from self._entering()
        yield from (offer for action in likely for offer in others if offer.action == action)
        yield from (offer for offer in others if offer.action not in likely)

    def _offer(self, action: str, label: str, write: Callable[[Pointed, Edit], None], hint: str) -> Offer:
        return Offer(action, label, lambda edit, _: write(self._pointed, edit), hint=hint)

    def _after_a_failure(self) -> list[Offer]:
        aim = self._pointed.shown.aim
        offers = []
        if aim and can_mend(self._pointed, aim):
            label = f"Use for {aim.field or 'the step that failed'}"
            offers.append(self._offer("mend", label, mend, "The model uses this in place of what it looked for."))
        if _list_edits.list_without_items(self._pointed):
            hint = "Where a page shows these words, a list without items is no failure."
            empty = self._offer("empty", "This means “no results”", _list_edits.add_no_results, hint)
            # Several things are likelier to be the list, which has moved.
            offers.insert(len(offers) if self._count > 1 else 0, empty)
        return offers

    def _entering(self) -> Iterator[Offer]:
        element = self._pointed.element
        if _is(element, _TYPED):
            asks = "password" if element.attribute("type") == "password" else "text"
            yield Offer("type", "Type…", self._type, asks, hint="Each run types a text here.")
        elif element.tag == "select":
            options = tuple(option.text for option in by_css(element, "option")[:1000])
            yield Offer("choose", "Choose…", self._choose, "option", options, "Each run picks one of the options.")

    def _reading(self) -> Iterator[Offer]:
        pointed = self._pointed
        lists = list(self._lists())
        fields = list(self._fields())
        if pointed.shown.branch.fields or pointed.item:  # a record has been begun, so one more field is likelier
            yield from fields
            yield from self._following()
            yield from self._leaving_out()
            yield from lists
        else:
            yield from lists or fields
            yield from self._following()
            yield from fields if lists else ()

    def _lists(self) -> Iterator[Offer]:
        pointed = self._pointed
        if not pointed.item and not pointed.picked.excluded and (rows := rows_at(pointed.document, pointed.element)):
            hint = "Gives a record for each row, with a field for each column."
            yield self._offer(
                "table", "Extract the whole table", lambda at, edit: _record_edits.add_whole_list(at, edit, rows), hint
            )
        if self._count > 1:
            hint = "Gives a record for each. Afterwards, click further values in any of them to add those."
            yield self._offer("each", f"Extract from each of {self._count:,}", _record_edits.add_list, hint)

    def _fields(self) -> Iterator[Offer]:
        pointed = self._pointed
        hint = "Adds a field with this value to every record."
        if pointed.item:
            hint = "Adds a field: each record gets the value that its own item has here."
        elif pointed.within:
            hint = _OUTSIDE_THE_ITEMS
        label = "Extract this value" if self._count == 1 else "Extract only this one"
        one = self._offer("extract", label, _record_edits.add_field, hint)
        label = f"Extract all {self._count:,} as one list" if self._count > 1 else "Extract as a list"
        if not pointed.within:
            hint = "Adds one field that holds all such values, as for tags or photos."
        every = self._offer("all", label, _record_edits.add_list_field, hint)
        if pointed.item and pointed.varies_in_number():
            yield from (every, one)
        elif self._count > 1:
            yield from (one, every)
        else:
            yield one

    def _following(self) -> Iterator[Offer]:
        pointed = self._pointed
        if (links := pointed.links) is None:
            return
        label = f"Open each of {len(links.elements):,} links"
        if len(links.elements) == 1:
            label = "Open each item's link" if pointed.item else "Open the link"

        def write(edit: Edit, _: Values) -> None:
            edit.add({"follow": pointed.here(pointed.lasting(links).selector)})

        yield Offer("follow", label, write, hint="Goes on to the linked page, where you can click more values.")

    def _leaving_out(self) -> Iterator[Offer]:
        if self._pointed.own_list and len(self._pointed.items) > 1:
            hint = "This item gives no record, and neither do others that are marked as it is, such as adverts."
            yield self._offer("leave_out", "Leave out items like this", _record_edits.leave_out, hint)

    def _counting(self) -> Iterator[Offer]:
        pointed = self._pointed
        if not pointed.item and self._count == 1 and stated_number(pointed.element):
            hint = "A run fails if it finds fewer items than this number says."
            yield self._offer("total", "This is the total number of items", _list_edits.add_total, hint)

    def _paging(self) -> Iterator[Offer]:
        pointed = self._pointed
        hint = "A run reads page after page with it, to the last one."
        yield self._offer("next", "This leads to the next page", _list_edits.add_next, hint)
        hint = "A run clicks it until no more items are added."
        yield self._offer("more", "This loads more items", _list_edits.add_more, hint)
        if len(pointed.items if pointed.item else pointed.selection.elements) > 1:
            hint = "For a list with a scroll bar of its own. A run scrolls it until no more items come."
            yield self._offer("scroll_box", "This list scrolls in its own box", _list_edits.add_scrolling, hint)

    def _clicking(self) -> Iterator[Offer]:
        pointed = self._pointed
        yield self._command("click", "Click", "Each run clicks this, and goes on from what it then shows.")
        if opened := opened_item(pointed.shown.walk):
            yield self._offer(
                "back",
                "This leads back to the list",
                lambda at, edit: edit.add_way_back(opened.each.path, at.control_on_page()),
                "A run uses it after each item, which is faster than opening the list again.",
            )
        if self._count > 1:
            hint = "For items that open when they are clicked. Then click the values that they show."
            yield Offer("click_each", f"Click each of {self._count:,}", self._click_each, hint=hint)

    def _rarer(self) -> Iterator[Offer]:
        hint = "A run clicks it whenever it shows, as for a cookie notice."
        yield Offer("dismiss", "This closes a pop-up", self._dismiss, hint=hint)
        yield self._command("hover", "Hold the mouse over it", "For what shows only under the mouse, such as a menu.")
        yield self._command("download", "Download its file", "Each run stores the file that this leads to.")

    def _command(self, command: str, label: str, hint: str) -> Offer:
        return Offer(command, label, lambda edit, _: edit.add({command: self._pointed.control()}), hint=hint)

    def _type(self, edit: Edit, values: Values) -> None:
        edit.add({"fill": self._pointed.control(value=values.get("value", ""))})
        if "enter" in values:
            edit.add({"press": "Enter"})

    def _choose(self, edit: Edit, values: Values) -> None:
        edit.add({"select": self._pointed.control(value=values.get("value", ""))})

    def _dismiss(self, edit: Edit, _: Values) -> None:
        edit.add_dismissal(self._pointed.control_on_page())
        edit.remark = "A run closes this pop-up whenever it shows."

    def _click_each(self, edit: Edit, _: Values) -> None:
        pointed = self._pointed
        edit.add({"each": pointed.here(pointed.lasting(pointed.selection).selector)}, {"click": "."})
