"""Reads a field on a saved page, in a form that can be compared."""

import json

from pagemodel.crawl.fields.cleaning import Lacking, cleaned
from pagemodel.crawl.fields.conversion import ABSENT, Raw, Setting, search
from pagemodel.crawl.fields.reader import attribute_of
from pagemodel.model import Model
from pagemodel.model.fields import FieldSpec
from pagemodel.model.templates import as_text
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.images import image_url
from pagemodel.values import Unreadable, convert

_LONGEST_TYPED = 200  # characters; a whole section is no number or date, and is slow to try as one


class Reader:
    """Gives a field's value as text, whichever element it is read from."""

    def __init__(self, spec: FieldSpec, model: Model) -> None:
        self.spec = spec
        self._model = model
        self._known: dict[tuple[int, int], str | None] = {}

    def whole(self, matches: list[Item], scope: Element) -> str | None:
        """The field's value, or None where it is absent, blank or unreadable."""
        if not self.spec.all:
            matches = matches[:1]
        values = [value for item in matches if (value := self.one(item, scope)) is not None]
        return ", ".join(values) or None

    def one(self, item: Item, scope: Element) -> str | None:
        if not isinstance(item, Element):
            return self._value(str(item.value), scope)
        key = (id(item.document), item.node.mem_id)
        if key not in self._known:
            self._known[key] = self._value(self._raw(item), item)
        return self._known[key]

    def _raw(self, element: Element) -> str | None:
        if self.spec.attr:
            value = attribute_of(element, self.spec.attr)
            return None if value is ABSENT else str(value)
        if self.spec.get == "image":
            return image_url(element)
        if element.tag == "script":
            return element.node.text()
        # Markup, boxes and pictures change with any design, so these are compared by their text too.
        return element.text

    def _value(self, raw: str | None, element: Element) -> str | None:
        try:
            if raw and self.spec.cleans:
                return self._cleaned(raw, element)
            if raw and (text := self._wanted_part(raw)):
                return self._typed(text, element)
        except (PageError, Unreadable, Lacking):
            pass
        return None

    def _cleaned(self, raw: str, element: Element) -> str | None:
        """A saved page has no variables, so each stands for its own name."""
        value = cleaned(Raw(raw), self.spec, Setting(str, self._model.locale, self._model.timezone, element))
        if value is ABSENT or value == []:
            return None
        return as_text(value) or None

    def _wanted_part(self, text: str) -> str | None:
        if not self.spec.regex or self.spec.get == "html":
            return text
        if match := search(self.spec.regex, text):
            return next(filter(None, match.groups() or [match[0]]), None)
        return None

    def _typed(self, text: str, element: Element) -> str | None:
        if self.spec.type in (None, "text", "json"):
            return text
        if self.spec.type == "url":
            return element.url(text) or text
        if len(text) > _LONGEST_TYPED:
            return None
        value = convert(text, str(self.spec.type), locale=self._locale(element), timezone=self._model.timezone)
        if value is None or isinstance(value, str):
            return value
        return json.dumps(value)

    def _locale(self, element: Element) -> str | None:
        if self._model.locale:
            return self._model.locale
        if self.spec.attr == "content":  # it is written for machines
            return "en"
        return element.document.language
