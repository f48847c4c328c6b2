"""The shapes of the commands that open a page, act on it, or wait for it."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema, model_validator

from pagemodel.model.keys import chord
from pagemodel.model.locators import LOCATOR_KEYS, Css, MaybeLocator
from pagemodel.model.shape import Duration, Holds, Template, listed
from pagemodel.model.step import ActionStep, ElementStep, Step
from pagemodel.model.templates import references


class Goto(Step):
    """Opens a page. A relative URL is resolved against the current one."""

    command = "goto"
    short = "url"
    acts = True
    opens_page = True
    needs_page = False
    takes_secrets = True

    url: Template
    only_new: bool = False

    @property
    def opened_url(self) -> str:
        return self.url

    @property
    def skips_seen_on_opening(self) -> bool:
        return self.only_new


class Click(ActionStep):
    """Clicks the first visible match. A tab that the click opens becomes the page."""

    command = "click"


class Hover(ActionStep):
    """Moves the pointer over the first visible match."""

    command = "hover"
    needs_browser = True


def _one_or_more(given: Any) -> str | tuple[str, ...]:
    texts = listed(given)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError("takes a text, or a list of files")
    for text in texts:
        references(text)
    return given if isinstance(given, str) else tuple(texts)


_TEXT_OR_FILES = WithJsonSchema({"type": ["string", "number", "boolean", "array"], "items": {"type": "string"}})


class Fill(ActionStep):
    """Replaces a field's text, picks a date in its calendar, or gives files to a file input."""

    command = "fill"
    needs_browser = True
    takes_secrets = True

    value: Annotated[Template | tuple[Template, ...], PlainValidator(_one_or_more), _TEXT_OR_FILES, Holds.TEMPLATES]
    check: bool = Field(True, description="Fails if the field does not hold the value afterwards")


class Select(ActionStep):
    """Picks an option by its value or label."""

    command = "select"
    needs_browser = True
    takes_secrets = True

    value: Template


def _known_key(key: str) -> str:
    if not references(key):
        chord(key)
    return key


class Press(Step):
    """Sends a key, such as Enter or Control+a, to the focused element."""

    command = "press"
    short = "key"
    acts = True
    needs_browser = True

    key: Annotated[Template, AfterValidator(_known_key)]


class Wait(MaybeLocator, Step):
    """Waits for what settling cannot know: an element, its going, a script's truth, or some seconds."""

    command = "wait"
    needs_page = False
    passes_page_on = True

    gone: Css | None = None
    script: str | None = None
    seconds: Annotated[Duration, Field(le=600)] | None = None
    optional: bool = False

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        self.one_of(*LOCATOR_KEYS, "gone", "script", "seconds")
        return self

    @property
    def script_source(self) -> str | None:
        return self.script


class Script(Step):
    """Runs a JavaScript function body with `vars` and `element`. Its result is a variable."""

    command = "script"
    short = "js"
    acts = True
    needs_page = False
    needs_browser = True

    js: str
    name: str | None = Field(None, alias="as")
    within: str | None = Field(None, alias="in")

    @property
    def sets_variable(self) -> str | None:
        return self.name

    @property
    def script_source(self) -> str:
        return self.js


class Download(ElementStep):
    """Stores the linked or triggered file. The field is {name, size, sha256, uri}."""

    command = "download"
    acts_on_element = True

    name: str = Field("file", alias="as")

    @property
    def sets_fields(self) -> Mapping[str, str]:
        return {self.name: "json"}
