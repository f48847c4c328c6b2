"""How a model points at elements, and how it turns them into fields."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, model_validator

from pagemodel.model.css import check_css, whole_selector
from pagemodel.model.paths import check_jsonpath, check_xpath
from pagemodel.model.shape import EMPTY_HINT, Duration, Pattern, Shape, Template, bounded, mistake, suggestion
from pagemodel.model.templates import Lookup, fill_css, fill_jsonpath, fill_text, fill_xpath
from pagemodel.values import FIELD_TYPES

LOCATOR_KEYS = ("css", "xpath", "link_text", "partial_link_text", "label", "json_path")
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
    within: str | None = Field(None, alias="in")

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
        kind, text = self.written or ITSELF
        return Selector(kind, _FILL.get(kind, fill_text)(text, lookup))


class Locator(MaybeLocator):
    """A CSS selector, or a mapping with one of css, xpath, link_text, partial_link_text, label and json."""

    @model_validator(mode="after")
    def _has_a_locator(self) -> Self:
        if self.written is None:
            raise ValueError("needs one of: css, xpath, link_text, partial_link_text, label, json")
        return self

    @classmethod
    def of_css(cls, css: str, within: str | None = None) -> "Locator":
        """For a selector that has been validated already."""
        return cls.model_construct(css=css, within=within)


def _known_type(name: object) -> object:
    """Looks only at the names, so that loading a model imports no type's code."""
    if not isinstance(name, str) or name not in FIELD_TYPES:
        raise ValueError(f"`type` cannot be `{name}`; {suggestion(str(name), FIELD_TYPES)}")
    return name


def _schema_of_types(*_: object) -> dict[str, Any]:
    return {"enum": list(FIELD_TYPES), "type": "string"}


TypeName = Annotated[str, BeforeValidator(_known_type), GetPydanticSchema(get_pydantic_json_schema=_schema_of_types)]
Getter = Literal[
    "text", "visible_text", "value", "html", "tag", "rect", "screenshot", "image", "url", "title", "source", "captured"
]


PAGE_GETTERS = ("url", "title", "source", "captured")  # these read the page, and no element


class Typed(Shape):
    """The keys that make a value of a text, and say what happens if there is none."""

    regex: Pattern | None = None
    type: TypeName | None = None
    optional: bool = False
    default: Any = None

    may_be_empty = frozenset({"default"})

    @property
    def may_be_absent(self) -> bool:
        return self.optional or "default" in self.model_fields_set


class FieldSpec(MaybeLocator, Typed):
    """A CSS selector whose text is the value, or a mapping that says what to read and how."""

    may_be_empty = Typed.may_be_empty

    get: Getter | None = None
    attr: str | None = None
    value: Template | list[Any] | dict[str, Any] | None = None
    all: bool = False
    fields: dict[str, "FieldSpec"] | None = None
    timeout: Duration | None = None

    @property
    def is_plain_text(self) -> bool:
        """Whether it is an element's text and nothing more, as most fields are."""
        return self.model_fields_set <= {"css", "xpath", "all", "optional", "within", "timeout"}

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        self.one_of("get", "attr", "value", "fields", required=False)
        if self.written and self.value is not None:
            raise mistake("value", "this `value` reads no element, so it takes no locator; remove one")
        if self.written and self.get in PAGE_GETTERS:
            repair = "use `attr: href` or `attr: title`"
            raise mistake("get", f"this `get` reads no element, so it takes no locator; {repair}")
        if self.fields is not None and (self.type or self.regex):
            raise mistake("fields", "`type` and `regex` belong on the nested fields")
        return self


class Column(Typed):
    """A table's column: its heading, or a mapping that also says how to read it."""

    short = "heading"

    heading: Template
    attr: str | None = None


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
