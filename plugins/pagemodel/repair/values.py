"""Reads a field on a saved page, in a form that can be compared."""

import json

from pagemodel.crawl.fields.conversion import ABSENT, search
from pagemodel.crawl.fields.reader import attribute_of
from pagemodel.model import Model
from pagemodel.model.locators import FieldSpec, Selector
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.images import image_url
from pagemodel.page.locators import locate
from pagemodel.values import Unreadable, convert

_LONGEST_TYPED = 200  # characters; a whole section is no number or date, and is slow to try as one


class Reader:
    def __init__(self, spec: FieldSpec, model: Model) -> None:
        self.spec, self._model = spec, model
        self._known: dict[tuple[int, int], str | None] = {}

    def matches(self, scope: Element, selector: Selector) -> list[Item]:
        try:
            return locate(scope, selector)
        except PageError:
            return []

    def whole(self, matches: list[Item], scope: Element) -> str | None:
        """The field's value, or None where it is absent, blank or unreadable."""
        if not self.spec.all:
            return self.one(matches[0], scope) if matches else None
        return ", ".join(value for item in matches if (value := self.one(item, scope)) is not None) or None

    def one(self, item: Item, scope: Element) -> str | None:
        if not isinstance(item, Element):
            return self._typed(str(item.value), scope)
        if (key := (id(item.document), item.node.mem_id)) not in self._known:
            raw = self._raw(item)
            self._known[key] = self._typed(raw, item) if raw else None
        return self._known[key]

    def _raw(self, element: Element) -> str | None:
        if self.spec.attr:
            return None if (value := attribute_of(element, self.spec.attr)) is ABSENT else str(value)
        if self.spec.get == "image":
            return image_url(element)
        # Markup, boxes and pictures change with any design, so these are compared by their text too.
        return element.node.text() if element.tag == "script" else element.text

    def _typed(self, text: str, element: Element) -> str | None:
        spec, model = self.spec, self._model
        try:
            if spec.regex and spec.get != "html":
                match = search(spec.regex, text)
                text = next((group for group in match.groups() or [match[0]] if group), "") if match else ""
            if spec.type in (None, "text", "json", "url") or not text:
                return (text and spec.type == "url" and element.url(text)) or text or None
            if len(text) > _LONGEST_TYPED:
                return None
            locale = model.locale or ("en" if spec.attr == "content" else element.document.language)
            value = convert(text, str(spec.type), locale=locale, timezone=model.timezone)
        except (PageError, Unreadable):
            return None
        return None if value is None else value if isinstance(value, str) else json.dumps(value)
