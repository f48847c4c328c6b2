"""The shape of `response`."""

from pydantic import Field

from pagemodel.model.locators import Locator
from pagemodel.model.shape import Patterns
from pagemodel.model.step import ArrayStep


class Response(ArrayStep):
    """One branch per answer that the page itself has fetched from a matching URL, with its JSON as the value."""

    command = "response"
    short = "url"
    needs_browser = True
    names_element = True

    url: Patterns = Field(min_length=1)
    name: str | None = Field(None, alias="as")
    optional: bool = False
    empty: Locator | None = None
    only_new: bool = False

    @property
    def subject(self) -> str:
        return ", ".join(self.url)

    @property
    def sets_variable(self) -> str | None:
        return self.name

    @property
    def fetched_urls(self) -> tuple[str, ...]:
        return self.url
