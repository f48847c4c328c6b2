"""What is outlined under the pointer, and what the clicks so far have selected."""

from dataclasses import dataclass, replace

from pagemodel.errors import UsageError
from pagemodel.model.css import check_css
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.locators import locate
from pagemodel.suggest.clicks import Selection, alike


def is_among(element: Element, others: list[Element]) -> bool:
    return any(other.node.mem_id == element.node.mem_id for other in others)


def _without(element: Element, others: list[Element]) -> list[Element]:
    return [other for other in others if other.node.mem_id != element.node.mem_id]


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
        """Gives the selection after a click, which leaves out what is selected, or adds an element of its kind."""
        examples = self.examples
        excluded = self.excluded
        if is_among(element, examples):
            examples = _without(element, examples)
        elif is_among(element, self.selection.elements):
            excluded = [*excluded, element]
        elif element.tag == self.element.tag:
            examples = [*examples, element]
            excluded = _without(element, excluded)
        else:
            return Picked.of(self.document, element)
        if not examples:
            return None
        return Picked(self.document, alike(self.document, examples, excluded), examples, excluded)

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
