"""The shapes of the array commands that choose among a site's items, links and pages."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, PositiveInt, model_validator

from pagemodel.model.fields import Column, Encoding, FieldSpec, types_of
from pagemodel.model.locators import ITSELF, Css, Locator
from pagemodel.model.request import RequestKeys
from pagemodel.model.shape import Patterns, Template, mistake
from pagemodel.model.step import ArrayStep, ListStep
from pagemodel.model.templates import references
from pagemodel.model.usage import references_in


class Each(ListStep):
    """One branch per matching element."""

    command = "each"
    only_reads = True
    names_element = True

    name: str | None = Field(None, alias="as")
    only_new: bool = False
    back: Locator | None = Field(None, description="The site's own way back to the list, on an item's page")

    @model_validator(mode="after")
    def _back_is_a_control(self) -> Self:
        if self.back is None:
            return self
        if self.back.json_path or self.back.header or self.back.written == ITSELF:
            raise mistake("back", "`back` names what is clicked to get back to the list, as in `back: button.back`")
        if self.back.within not in (None, "page"):
            raise mistake("back", "`back` is looked for on the whole page; leave out `in`")
        if references_in(self.back):
            raise mistake("back", "`back` serves every item, so it takes no variable; name the control by a fixed part")
        return self

    @property
    def sets_variable(self) -> str | None:
        return self.name


class Table(ListStep):
    """One branch per data row of a table, with a field per column."""

    command = "table"
    only_reads = True
    names_element = True

    columns: dict[str, Column] | None = None
    sheet: Template | None = None  # of a workbook
    encoding: Encoding | None = None  # of a CSV file that does not state its own
    name: str | None = Field(None, alias="as")

    @property
    def sets_fields(self) -> Mapping[str, str]:
        return types_of(self.columns or {})

    @property
    def sets_unknown_fields(self) -> bool:
        return self.columns is None

    @property
    def sets_variable(self) -> str | None:
        return self.name


class Follow(ListStep):
    """One branch per distinct link among the matches, opened."""

    command = "follow"
    opens_page = True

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
    acts = True
    takes_secrets = True
    turns_pages = True
    own_variables = ("page", "cursor")

    next: Locator | None = None
    more: Locator | None = None
    scroll: Css | None = None
    url: Template | None = None
    request: RequestKeys | None = None
    cursor: FieldSpec | None = None
    condition: FieldSpec | None = Field(None, alias="while")
    start: int = 1
    step: int = 1
    max_pages: PositiveInt | None = None
    until: Literal["seen"] | None = None
    total: _Total = None
    optional: bool = False
    empty: Locator | None = None

    @model_validator(mode="after")
    def _one_way_on(self) -> Self:
        self.one_of("next", "more", "scroll", "url", "request")
        if self.url is not None and "page" not in references(self.url):
            raise mistake("url", "`url` needs ${page} where the page number goes")
        if self.opened_url is None and (stray := {"start", "step"} & self.model_fields_set):
            raise mistake(min(stray), f"`{min(stray)}` only goes with `url` or `request`")
        if self.scroll in ("true", "window", "down"):
            raise mistake("scroll", "`scroll` takes `page`, or the CSS of the element that scrolls")
        if self.step == 0:
            raise mistake("step", "`step` cannot be 0")
        return self

    @model_validator(mode="after")
    def _requests_differ(self) -> Self:
        if self.request is None:
            if self.cursor or self.condition:
                key = "cursor" if self.cursor else "while"
                raise mistake(key, f"`{key}` only goes with `request`; write `request: {{url: ...}}`")
            return self
        names = {name.partition(".")[0] for name in self.request.names}
        if self.cursor and "cursor" not in names:
            raise mistake("cursor", "`request` does not use the cursor; put ${cursor} where the API takes it")
        if "cursor" in names and not self.cursor:
            raise mistake("request", "${cursor} needs `cursor`, such as `cursor: {json: $.next}`, beside `request`")
        if names.isdisjoint(("page", "cursor")):
            raise mistake("request", "`request` needs ${page} or ${cursor}; for one answer, use the step `request`")
        return self

    @property
    def is_numbered(self) -> bool:
        """Whether any of its pages can be asked for by its number."""
        return self.opened_url is not None and self.cursor is None

    @property
    def control(self) -> Locator | None:
        return self.next or self.more

    @property
    def grows(self) -> bool:
        """Whether its items come in batches, beside the earlier ones."""
        return self.more is not None or self.scroll is not None

    @property
    def subject(self) -> str:
        if self.next:
            return f"next {self.next.written}"
        if self.more:
            return f"more {self.more.written}"
        if self.scroll:
            return f"scroll {self.scroll}"
        return f"{self.opened_url}"

    @property
    def opened_url(self) -> str | None:
        return self.request.url if self.request else self.url

    @property
    def sent_request(self) -> RequestKeys | None:
        return self.request

    @property
    def scrolled_css(self) -> str | None:
        return self.scroll

    @property
    def stops_at_seen(self) -> bool:
        return self.until is not None


class Crawl(ArrayStep):
    """One branch per distinct page within `depth` links of this one whose URL matches `include`."""

    command = "crawl"
    may_be_bare = True
    opens_page = True

    depth: Annotated[int, Field(ge=0, le=1000)] = 1
    include: Patterns = ()
    exclude: Patterns = ()
    dead: Literal["fail", "skip"] = "fail"
    optional: bool = False
    only_new: bool = False

    @property
    def skips_seen_on_opening(self) -> bool:
        return self.only_new


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}", name):
        raise ValueError("a classifier is named without folder or ending: `news` is classifiers/news.npz")
    return name


class Blocks(ArrayStep):
    """One branch per block of content on the rendered page, with `title` and `text`."""

    command = "blocks"
    may_be_bare = True
    needs_browser = True
    needs_pictures = True
    fields: ClassVar[dict[str, str]] = {"title": "text", "text": "text"}

    optional: bool = False
    classifier: Annotated[str, AfterValidator(_plain_name)] | None = None

    @property
    def sets_fields(self) -> Mapping[str, str]:
        return self.fields
