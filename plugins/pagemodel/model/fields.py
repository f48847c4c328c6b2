"""How a model turns elements into fields."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, GetPydanticSchema, model_validator

from pagemodel.model.locators import MaybeLocator
from pagemodel.model.shape import Duration, Pattern, Shape, Template, mistake, suggestion
from pagemodel.values import FIELD_TYPES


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
