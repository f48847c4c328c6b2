"""How a model points at elements."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pagemodel.model.css import check_css, whole_selector
from pagemodel.model.paths import check_jsonpath, check_xpath
from pagemodel.model.request import check_header_name
from pagemodel.model.shape import EMPTY_HINT, Shape, Template, bounded
from pagemodel.model.templates import Lookup, fill_css, fill_jsonpath, fill_text, fill_xpath

LOCATOR_KEYS = ("css", "xpath", "link_text", "partial_link_text", "label", "json_path", "header")
_FILL = {"css": fill_css, "xpath": fill_xpath, "json": fill_jsonpath}


class Selector(NamedTuple):
    """A locator with its variables filled in."""

    kind: str
    text: str

    def __str__(self) -> str:
        if self.kind == "css":
            return self.text
        return f"{self.kind}: {self.text}"


ITSELF = Selector("css", ".")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(EMPTY_HINT)
    return text


_Words = Annotated[Template, AfterValidator(_not_blank), AfterValidator(bounded)]
Css = Annotated[_Words, BeforeValidator(whole_selector), AfterValidator(check_css)]


class MaybeLocator(Shape):
    """The keys that point at elements, of which at most one is given."""

    short = "css"

    css: Css | None = None
    xpath: Annotated[_Words, AfterValidator(check_xpath)] | None = None
    link_text: _Words | None = None
    partial_link_text: _Words | None = None
    label: _Words | None = None
    json_path: Annotated[_Words, AfterValidator(check_jsonpath)] | None = Field(None, alias="json")
    header: Annotated[str, AfterValidator(check_header_name)] | None = None
    within: str | None = Field(None, alias="in")

    @model_validator(mode="before")
    @classmethod
    def _header_is_of_the_page(cls, given: Any) -> Any:
        if isinstance(given, dict) and "header" in given:
            return {"in": "page", **given}
        return given

    @model_validator(mode="after")
    def _at_most_one_locator(self) -> Self:
        self.one_of(*LOCATOR_KEYS, required=False)
        return self

    @cached_property
    def written(self) -> Selector | None:
        """The locator as the model spells it."""
        for key in LOCATOR_KEYS:
            text = getattr(self, key)
            if text is not None:
                return Selector(kind=key.removesuffix("_path"), text=text.strip())
        return None

    def selector(self, lookup: Lookup) -> Selector:
        written = self.written or ITSELF
        if "${" not in written.text:
            return written
        kind, text = written
        return Selector(kind, _FILL.get(kind, fill_text)(text, lookup))


class Locator(MaybeLocator):
    """A CSS selector, or a mapping with one of css, xpath, link_text, partial_link_text, label, json and header."""

    @model_validator(mode="after")
    def _has_a_locator(self) -> Self:
        if self.written is None:
            raise ValueError("needs one of: css, xpath, link_text, partial_link_text, label, json, header")
        return self

    @classmethod
    def of_css(cls, css: str, within: str | None = None) -> "Locator":
        """For a selector that has been validated already."""
        return cls.model_construct(css=css, within=within)


def shapes_in(value: Any) -> Iterator[Shape]:
    """Every part of a model at or below this value."""
    if isinstance(value, Shape):
        yield value
        value = vars(value)
    if isinstance(value, dict):
        value = tuple(value.values())  # a copy, since a cached property may be added while the caller iterates
    if isinstance(value, list | tuple):
        for inner in value:
            if inner and not isinstance(inner, str):
                yield from shapes_in(inner)
