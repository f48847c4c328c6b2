"""The answer to a model's own request, as a page."""

from collections.abc import Callable

from pagemodel.page.document import Element
from pagemodel.page.errors import Hopeless
from pagemodel.page.http.client import Response
from pagemodel.page.http.page import link_target, view_of
from pagemodel.page.interface import Page, View
from pagemodel.page.json import parse_json
from pagemodel.page.state import State


class AnswerPage(Page):
    """An answer that a tab shows in place of its own page, until it opens another. It reads alike in every engine."""

    def __init__(self, beneath: Page, response: Response, asked: str) -> None:
        self._beneath = beneath
        self.engine = "http" if beneath.engine == "browser" else beneath.engine
        self.is_shown = True
        self.view = view_of(response, asked, content_type=_real_type(response))
        self.view.is_answer = True

    @property
    def check_url(self) -> Callable[[str], None] | None:
        return self._beneath.check_url

    @check_url.setter
    def check_url(self, check: Callable[[str], None] | None) -> None:
        self._beneath.check_url = check

    async def open(self, url: str, state: State, timeout: float, referrer: str | None = None) -> View:
        self.is_shown = False
        return await self._beneath.open(url, state, timeout, referrer)

    async def look(self, timeout: float) -> View:
        return self.view

    async def click(self, element: Element, timeout: float) -> View:
        if (url := link_target(element)) is None:
            raise self._cannot("a click on anything but a link")
        return await self.open(url, self.view.state, timeout, self.view.url)

    async def start(self) -> None:
        await self._beneath.start()

    async def close(self) -> None:
        await self._beneath.close()

    def _cannot(self, what: str) -> Hopeless:
        return Hopeless(f"the answer to a `request` is in no browser, and {what} needs one; open the page by `goto`")


def _real_type(response: Response) -> str | None:
    """The type of an answer whose header misleads, as that of many an API does."""
    if not response.body:
        return "text/plain"
    is_json = "json" in response.headers.get("Content-Type", "")
    if is_json or not response.body[:100].lstrip().startswith((b"{", b"[")):
        return None
    try:
        parse_json(response.body.decode())
    except ValueError:
        return None
    return "application/json"
