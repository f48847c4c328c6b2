"""The HTTP engine: a page without JavaScript."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

from pagemodel.page.document import Document, Element
from pagemodel.page.errors import NeedsBrowser, PageError
from pagemodel.page.http.client import MAX_REDIRECTS, Client, Response
from pagemodel.page.interface import Page, View
from pagemodel.page.parser import parse_response
from pagemodel.page.refresh import refresh_of
from pagemodel.page.state import State
from pagemodel.page.urls import is_web, without_anchor

_LARGE_PAGE = 64_000  # bytes, from which parsing takes far longer than handing it to a thread
_MOST_BOOKMARKED = 3  # pages that keep their caches, for going back to
_START_OF_HTML = re.compile(rb"\s*<(?:!doctype )?html", re.IGNORECASE)


def link_target(element: Element) -> str | None:
    """Where the link that is, or holds, this element leads; None if only a script could tell."""
    node = element.node
    while node.tag not in ("a", "area", "link") and node.parent is not None:
        node = node.parent
    if not node.is_element_node:
        return None
    href = (node.attrs.get("href") or "").strip()
    if without_anchor(href) and (url := element.url(href)) and is_web(url):
        return url
    return None


def view_of(response: Response, loaded_from: str, *, scripting: bool = False, content_type: str | None = None) -> View:
    content_type = content_type or response.headers.get("Content-Type", "")
    if response.status >= 400:
        content_type = "text/html"  # an error page is evidence, whatever it holds
    document = parse_response(response.url, content_type, response.body, scripting=scripting)
    document.captured = response.captured
    document.headers = _by_lower_name(response.headers)
    return View(document, response.state, status=response.status, loaded_from=loaded_from)


def _by_lower_name(headers: Mapping[str, str]) -> dict[str, str]:
    """A header that is sent twice means the same as one that lists both values."""
    values: dict[str, list[str]] = {}
    for name, value in headers.items():
        values.setdefault(name.lower(), []).append(value)
    return {name: ", ".join(given) for name, given in values.items()}


def _let_go(document: Document) -> None:
    """Its cache points back to it, and the collector would come late, as it does not know how large a tree is."""
    if document.kind == "html":  # that of XML holds more than can be worked out again
        document.cache.clear()


class HttpPage(Page):
    """A page that is fetched and parsed, with no script run. Only its links can be clicked."""

    engine = "http"

    def __init__(self, client: Client, *, as_browser: bool = False) -> None:
        """`as_browser` reads `<noscript>` as a browser with scripts does."""
        self._client = client
        self._as_browser = as_browser
        self._shown: Document | None = None
        self._bookmarked: list[Document] = []  # the latest last

    async def open(self, url: str, state: State, timeout: float, referrer: str | None = None) -> View:
        target = url
        for _ in range(MAX_REDIRECTS):
            response = await self._client.fetch(target, state, timeout, referrer, check_url=self.check_url)
            self._move_to(await self._read(response, url))
            refresh = refresh_of(self._view.document)
            if refresh is None or not refresh.is_prompt:
                return self._view
            target = refresh.url
            state = response.state
        raise PageError(f"more than {MAX_REDIRECTS} redirects", target)

    def _move_to(self, view: View) -> None:
        if self._shown and self._shown not in self._bookmarked:
            _let_go(self._shown)
        self._view = view
        self._shown = view.document

    async def _read(self, response: Response, url: str) -> View:
        """Lexbor lets other threads run, so a large page is parsed on another core."""
        if len(response.body) >= _LARGE_PAGE and _START_OF_HTML.match(response.body):
            return await asyncio.to_thread(view_of, response, url, scripting=self._as_browser)
        return view_of(response, url, scripting=self._as_browser)

    async def look(self, timeout: float) -> View:
        return self._view

    def bookmark(self) -> Any:
        document = self._view.document
        self._bookmarked = [*(other for other in self._bookmarked if other is not document), document]
        if len(self._bookmarked) > _MOST_BOOKMARKED:
            _let_go(self._bookmarked.pop(0))
        return self._view

    def resume(self, bookmark: Any) -> None:
        self._move_to(bookmark)
        self.bookmark()

    async def click(self, element: Element, timeout: float) -> View:
        url = link_target(element)
        if url is None:
            raise NeedsBrowser("without a browser only links can be clicked; use `engine: auto`")
        return await self.open(url, self._view.state, timeout, self._view.url)
