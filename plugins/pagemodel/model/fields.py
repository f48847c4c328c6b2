"""How a model turns elements into fields."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, model_validator

from pagemodel.model import source
from pagemodel.model._replacements import check_replacements
from pagemodel.model.expressions import check_expression, parse_expression
from pagemodel.model.locators import MaybeLocator
from pagemodel.model.shape import Duration, Pattern, Shape, Template, mistake, suggestion
from pagemodel.model.templates import regex_references
from pagemodel.values import FIELD_TYPES


def _known_type(name: object) -> object:
    """Looks only at the names, so that loading a model imports no type's code."""
    if not isinstance(name, str) or name not in FIELD_TYPES:
        raise ValueError(f"`type` cannot be `{name}`; {suggestion(str(name), FIELD_TYPES)}")
    return name


def _schema_of_types(*_: object) -> dict[str, Any]:
    return {"enum": list(FIELD_TYPES), "type": "string"}


def _valid_format(spelling: str) -> str:
    from pagemodel.values.date_formats import date_format

    date_format(spelling)
    return spelling


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, UnicodeError):
        raise ValueError(f"`{name}` is no known encoding; write it like windows-1252, iso-8859-2 or utf-16") from None
    return name


Encoding = Annotated[str, AfterValidator(_known_encoding)]
_Replacements = Annotated[dict[Pattern, Template], Field(min_length=1), AfterValidator(check_replacements)]
TypeName = Annotated[str, BeforeValidator(_known_type), GetPydanticSchema(get_pydantic_json_schema=_schema_of_types)]
Getter = Literal[
    "text", "visible_text", "value", "html", "tag", "rect", "screenshot", "image", "url", "title", "source", "captured"
]


_KEYS_OF_ONE_PLAIN_TEXT = frozenset(("css", "optional", "timeout"))
_KEYS_OF_PLAIN_TEXT = _KEYS_OF_ONE_PLAIN_TEXT | {"xpath", "all", "within"}
PAGE_GETTERS = ("url", "title", "source", "captured")  # these read the page, and no element


class Typed(Shape):
    """The keys that make a value of a text, and say what happens if there is none."""

    compute: Annotated[Template, AfterValidator(check_expression)] | None = None
    replace: _Replacements | None = None
    regex: Pattern | None = None
    split: str | None = None
    map: Annotated[dict[str, Template | None], Field(min_length=1)] | None = None
    format: Annotated[str, AfterValidator(_valid_format)] | None = None
    type: TypeName | None = None
    join: str | None = None
    optional: bool = False
    default: Any = None

    may_be_empty = frozenset({"default"})

    @property
    def may_be_absent(self) -> bool:
        return self.optional or "default" in self.model_fields_set

    @cached_property
    def cleans(self) -> bool:
        """Whether its text goes through more than `regex` and `type`."""
        return not self.model_fields_set.isdisjoint(("replace", "split", "map", "format", "join"))

    @property
    def reads_every_match(self) -> bool:
        return False

    @property
    def computed_from(self) -> tuple[str, ...]:
        """The names in `compute`."""
        if self.compute is None:
            return ()
        return parse_expression(self.compute).names

    @property
    def further_references(self) -> list[str]:
        """The variables that it uses outside its templates and its `regex`."""
        in_patterns = [name for pattern in self.replace or () for name in regex_references(pattern)]
        return [*self.computed_from, *in_patterns]

    def type_after(self, earlier: Mapping[str, str]) -> str:
        """The type of its values, given those of the fields before it."""
        if self.join is not None:
            return "text"
        if self.split is not None or self.reads_every_match:
            return "json"
        if self.type:
            return self.type
        if self.compute is None or self.cleans or self.regex:
            return "text"
        return parse_expression(self.compute).root.type_among(earlier) or "text"

    @model_validator(mode="before")
    @classmethod
    def _typed_by_its_map(cls, given: Any) -> Any:
        """Values that are all unquoted numbers, or all `true` and `false`, need no `type`."""
        if not isinstance(given, dict) or "type" in given or not isinstance(given.get("map"), dict):
            return given
        values = [value for value in given["map"].values() if value is not None]
        if not values or not all(isinstance(value, source.Literal) for value in values):
            return given
        are_booleans = {isinstance(value.value, bool) for value in values}
        if len(are_booleans) > 1:
            return given
        return given | {"type": "bool" if True in are_booleans else "number"}

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.split == "":
            raise mistake("split", '`split` is empty; give the text between the parts, in quotes: ","')
        if self.format is not None and self.type not in ("date", "datetime"):
            raise mistake("format", "`format` is the spelling of a date; add `type: date` or `type: datetime`")
        return self


def types_of(specs: Mapping[str, Typed]) -> dict[str, str]:
    """The type of each field of a step."""
    types: dict[str, str] = {}
    for name, spec in specs.items():
        types[name] = spec.type_after(types)
    return types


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
        return self.model_fields_set <= _KEYS_OF_PLAIN_TEXT

    @property
    def is_one_plain_text(self) -> bool:
        """Whether it is the text of the first match of some fixed CSS."""
        return self.model_fields_set <= _KEYS_OF_ONE_PLAIN_TEXT and self.css is not None and "${" not in self.css

    @property
    def reads_every_match(self) -> bool:
        return self.all

    def type_after(self, earlier: Mapping[str, str]) -> str:
        is_structure = self.fields or self.get in ("rect", "screenshot") or isinstance(self.value, list | dict)
        if is_structure and self.join is None:
            return "json"
        return super().type_after(earlier)

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        self.one_of("get", "attr", "value", "fields", "compute", required=False)
        if self.written and self.value is not None:
            raise mistake("value", "this `value` reads no element, so it takes no locator; remove one")
        if self.written and self.compute is not None:
            raise mistake("compute", "`compute` takes no locator; read the element as a field before it, and name that")
        if self.all and self.compute is not None:
            raise mistake("all", "`compute` gives one value; remove `all`")
        if self.written and self.get in PAGE_GETTERS:
            repair = "use `attr: href` or `attr: title`"
            raise mistake("get", f"this `get` reads no element, so it takes no locator; {repair}")
        if self.fields is not None and (self.type or self.regex or self.cleans):
            raise mistake("fields", "`type` and `regex` belong on the nested fields, as do the keys that clean a text")
        reads_one_text = self.written and self.written.kind != "json" and self.css != "." and not self.all
        if self.join is not None and reads_one_text and self.split is None and self.type != "json":
            raise mistake("join", "`join` needs a list; add `all: true` or `split`")
        return self


class Column(Typed):
    """A table's column: its heading, or a mapping that also says how to read it."""

    short = "heading"

    heading: Template | None = None
    attr: str | None = None

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        self.one_of("heading", "compute")
        self.one_of("attr", "compute", required=False)
        return self
