"""What is outlined under the pointer, and what the clicks so far have selected."""

from dataclasses import dataclass, replace

from pagemodel.errors import UsageError
from pagemodel.model.css import check_css
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.locators import locate
from pagemodel.selectors.likeness import kinds, meaningful
from pagemodel.selectors.tree import ids, upwards
from pagemodel.suggest.clicks import Selection, alike, items_of
from pagemodel.suggest.control_uses import use_of


def is_among(element: Element, others: list[Element]) -> bool:
    return any(other.node.mem_id == element.node.mem_id for other in others)


def _without(element: Element, others: list[Element]) -> list[Element]:
    return [other for other in others if other.node.mem_id != element.node.mem_id]


def _around(element: Element, others: list[Element]) -> Element | None:
    """The one of them that it is or lies in."""
    line = ids(upwards(element.node))
    return next((other for other in others if other.node.mem_id in line), None)


def like(document: Document, element: Element) -> Selection:
    """Gives the elements like this one. They are kept, since the pointer stays on an element for many moves."""
    key = "like", element.node.mem_id
    if key not in document.cache:
        document.cache[key] = alike(document, [element])
    found: Selection = document.cache[key]
    return found


@dataclass(frozen=True)
class Picked:
    """A selection, with the clicked elements that it must hold and must leave out."""

    document: Document
    selection: Selection
    examples: list[Element]
    excluded: list[Element]
    typed: bool = False  # whether the user wrote the selector, which steps then take as it is

    @classmethod
    def of(cls, document: Document, element: Element) -> "Picked":
        return cls(document, like(document, element), examples=[element], excluded=[])

    @classmethod
    def by_selector(cls, document: Document, selector: Selector, example: int = 0) -> "Picked | None":
        elements = [item for item in locate(document, selector) if isinstance(item, Element)]
        if not elements:
            return None
        if example >= len(elements):
            example = 0
        return cls(document, Selection(selector, elements), examples=[elements[example]], excluded=[])

    @classmethod
    def by_css(cls, document: Document, css: str) -> "Picked":
        try:
            check_css(css)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if (picked := cls.by_selector(document, Selector("css", css))) is None:
            raise UsageError(f"Nothing on this page matches `{css}`.")
        return replace(picked, typed=True)

    @property
    def element(self) -> Element:
        return self.examples[0]

    def after_click(self, element: Element) -> "Picked | None":
        """The selection after a click, which leaves out an item, takes one back, adds one, or begins anew."""
        if is_among(element, self.examples):
            return self._with(_without(element, self.examples), self.excluded)
        if back := _around(element, self.excluded):
            return self._with(self.examples, _without(back, self.excluded))
        is_a_list = len(self.selection.elements) > 1
        if is_a_list and (shunned := _around(element, self.selection.elements)):
            if is_among(shunned, self.examples):
                return Picked.of(self.document, element)
            return self._with(self.examples, [*self.excluded, shunned])
        if self._lacks(element):
            return self._with([*self.examples, element], self.excluded)
        return Picked.of(self.document, element)

    def _with(self, examples: list[Element], excluded: list[Element]) -> "Picked | None":
        if not examples:
            return None
        return Picked(self.document, alike(self.document, examples, excluded), examples, excluded)

    def _lacks(self, element: Element) -> bool:
        """Whether it is one more of the selected kind, and not another value of their items or of the page."""
        if element.tag != self.element.tag or use_of(element) is not use_of(self.element):
            return False
        if item := _around(element, items_of(self.document, self.selection).elements):
            return not any(_around(selected, [item]) for selected in self.selection.elements)
        names = meaningful(kinds(self.element.node))
        others = meaningful(kinds(element.node))
        return bool(names & others) or (len(self.selection.elements) > 1 and not (names and others))

    def widened(self) -> "Picked":
        parent = self.element.node.parent
        if parent is None or parent.tag in ("html", "-document"):
            raise UsageError("There is nothing more around this.")
        return Picked.of(self.document, Element(self.element.document, parent))

    def carried_to(self, document: Document) -> "Picked | None":
        """The same, in a later snapshot of the page."""
        example = next((n for n, one in enumerate(self.selection.elements) if is_among(one, [self.element])), 0)
        carried = Picked.by_selector(document, self.selection.selector, example)
        return carried and replace(carried, typed=self.typed)
