"""The YAML shape of each command. What a command does is in `pagemodel.crawl`."""

from typing import Annotated, Any, ClassVar, Literal, Self, cast

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PositiveInt,
    WithJsonSchema,
    model_validator,
)

from pagemodel.model.keys import chord
from pagemodel.model.locators import LOCATOR_KEYS, Column, Css, FieldSpec, Locator, MaybeLocator
from pagemodel.model.shape import Duration, Names, Pattern, Patterns, Template, mistake
from pagemodel.model.step import AnySteps, ArrayStep, Wrapping
from pagemodel.model.step import Step as Step
from pagemodel.model.templates import references


def _share_list_keys(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A `paginate` and the list after it are one list, so `empty` and `partial` may stand on either."""
    result = list(steps)
    pager: int | None = None
    for place, step in enumerate(steps):
        if isinstance(step, Paginate):
            pager = place
        elif isinstance(step, _OnList) and pager is not None:
            paginate = cast(Paginate, steps[pager])
            partial = paginate.partial or step.partial
            result[pager] = paginate.model_copy(update={"partial": partial})
            result[place] = step.model_copy(update={"partial": partial, "empty": step.empty or paginate.empty})
            pager = None
    if pager is not None and cast(Paginate, steps[pager]).empty:
        raise ValueError("`empty` on a `paginate` needs an `each`, `table` or `follow` after it")
    return tuple(result)


Steps = Annotated[AnySteps, AfterValidator(_share_list_keys)]


class _OnElement(Locator, Step):
    optional: bool = False


class _OnList(_OnElement, ArrayStep):
    empty: Locator | None = None


class Goto(Step):
    """Opens a page. A relative URL is resolved against the current one."""

    command, short = "goto", "url"

    url: Template
    only_new: bool = False


class Find(_OnElement):
    """Makes the first match the current element."""

    command = "find"

    name: str | None = Field(None, alias="as")


class Click(_OnElement):
    """Clicks the first visible match. A tab that the click opens becomes the page."""

    command = "click"


class Hover(_OnElement):
    """Moves the pointer over the first visible match."""

    command = "hover"


class Fill(_OnElement):
    """Replaces a field's text."""

    command = "fill"

    value: Template


class Select(_OnElement):
    """Picks an option by its value or label."""

    command = "select"

    value: Template


def _known_key(key: str) -> str:
    if not references(key):
        chord(key)
    return key


class Press(Step):
    """Sends a key, such as Enter or Control+a, to the focused element."""

    command, short = "press", "key"

    key: Annotated[Template, AfterValidator(_known_key)]


class Wait(MaybeLocator, Step):
    """Waits for what settling cannot know: an element, its going, a script's truth, or some seconds."""

    command = "wait"

    gone: Css | None = None
    script: str | None = None
    seconds: Annotated[Duration, Field(le=600)] | None = None
    optional: bool = False

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        self.one_of(*LOCATOR_KEYS, "gone", "script", "seconds")
        return self


class Script(Step):
    """Runs a JavaScript function body with `vars` and `element`. Its result is a variable."""

    command, short = "script", "js"

    js: str
    name: str | None = Field(None, alias="as")
    within: str | None = Field(None, alias="in")


class Extract(Wrapping):
    """Sets fields."""

    command, short = "extract", "fields"

    fields: dict[str, FieldSpec]
    within: str | None = Field(None, alias="in")

    @property
    def subject(self) -> str:
        return ", ".join(self.fields)


class Collect(Step):
    """Runs steps as a model of their own from here. Their records become one list field."""

    command = "collect"

    steps: Annotated[Steps, Field(min_length=1)]
    name: str = Field(alias="as")

    @property
    def subject(self) -> str:
        return self.name


class Download(_OnElement):
    """Stores the linked or triggered file. The field is {name, size, sha256, uri}."""

    command = "download"

    name: str = Field("file", alias="as")


class Article(Step):
    """Sets url, title, text, published, author and language, with no selectors. Skips a page that is no article."""

    command = "article"
    fields: ClassVar[dict[str, str]] = dict.fromkeys(
        ("url", "title", "text", "published", "author", "language"), "text"
    )

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        return given or {}


class Yield(Step):
    """Emits a record: every field set so far, or those named."""

    command, short = "yield", "names"

    names: Names | None = None

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        return super().spelled_out(given) if given else {}

    @property
    def subject(self) -> str:
        return ", ".join(self.names or ())


class Each(_OnList):
    """One branch per matching element."""

    command = "each"

    name: str | None = Field(None, alias="as")
    only_new: bool = False


class Table(_OnList):
    """One branch per data row of a table, with a field per column."""

    command = "table"

    columns: dict[str, Column] | None = None
    name: str | None = Field(None, alias="as")


class Follow(_OnList):
    """One branch per distinct link among the matches, opened."""

    command = "follow"

    include: Patterns = ()
    exclude: Patterns = ()
    dead: Literal["fail", "skip", "keep"] = "fail"
    only_new: bool = False


def _spec_or_false(given: Any) -> FieldSpec | Literal[False]:
    if given is False or (isinstance(given, str) and given.lower() in ("false", "no", "off")):
        return False
    return FieldSpec.model_validate(given)


_Total = Annotated[
    FieldSpec | Literal[False] | None, PlainValidator(_spec_or_false, json_schema_input_type=FieldSpec | Literal[False])
]


class Paginate(ArrayStep):
    """One branch per page or batch of a list."""

    command = "paginate"

    next: Locator | None = None
    more: Locator | None = None
    scroll: Css | None = None
    url: Template | None = None
    start: int = 1
    step: int = 1
    max_pages: PositiveInt | None = None
    until: Literal["seen"] | None = None
    total: _Total = None
    optional: bool = False
    empty: Locator | None = None

    @model_validator(mode="after")
    def _one_way_on(self) -> Self:
        self.one_of("next", "more", "scroll", "url")
        if self.url is not None and "page" not in references(self.url):
            raise mistake("url", "`url` needs ${page} where the page number goes")
        if self.url is None and (stray := {"start", "step"} & self.model_fields_set):
            raise mistake(min(stray), f"`{min(stray)}` only goes with `url`")
        if self.scroll in ("true", "window", "down"):
            raise mistake("scroll", "`scroll` takes `page`, or the CSS of the element that scrolls")
        if self.step == 0:
            raise mistake("step", "`step` cannot be 0")
        return self

    @property
    def control(self) -> Locator | None:
        return self.next or self.more

    @property
    def grows(self) -> bool:
        """Whether its items come in batches, beside the earlier ones."""
        return self.more is not None or self.scroll is not None

    @property
    def subject(self) -> str:
        if control := self.control:
            return f"{'next' if self.next else 'more'} {control.written}"
        return f"scroll {self.scroll}" if self.scroll else f"{self.url}"


class Crawl(ArrayStep):
    """One branch per distinct page within `depth` links of this one whose URL matches `include`."""

    command = "crawl"

    depth: Annotated[int, Field(ge=0, le=1000)] = 1
    include: Patterns = ()
    exclude: Patterns = ()
    dead: Literal["fail", "skip"] = "fail"
    optional: bool = False
    only_new: bool = False

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        return given or {}


def _list_or_variable(given: Any) -> list[Any] | str:
    if isinstance(given, list) and None in given:
        raise ValueError("a value is empty; put a value with # in quotes")
    if isinstance(given, list) or (isinstance(given, str) and references(given)):
        return given
    raise ValueError('`of` takes a list, as in [a, b], or a variable that holds one, as in "${sizes}"')


class Values(ArrayStep):
    """One branch per value."""

    command = "values"

    of: Annotated[list[Any] | str, PlainValidator(_list_or_variable), WithJsonSchema({"type": ["array", "string"]})]
    name: str = Field(alias="as")
    optional: bool = False

    @property
    def subject(self) -> str:
        return self.name


class Fork(Wrapping, ArrayStep):
    """One branch per list of steps, each followed by the rest."""

    command, short = "fork", "paths"

    paths: tuple[Steps, ...]

    @property
    def subject(self) -> str:
        return f"{len(self.paths)} ways"


class When(MaybeLocator, ArrayStep):
    """Goes on only if an element is there or absent, or a value matches."""

    command = "when"

    absent: Css | None = None
    value: Template | None = None
    matches: Pattern | None = None

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        self.one_of(*LOCATOR_KEYS, "absent", "value")
        if (self.value is None) != (self.matches is None):
            raise ValueError("`value` and `matches` go together")
        return self
