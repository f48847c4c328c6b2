"""A client and a browser's page that write down all they are given."""

import base64
import json
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pagemodel.model.keys import Key
from pagemodel.page.archive.recorder import Recorder
from pagemodel.page.archive.snapshots import MEDIA_TYPES, flattened
from pagemodel.page.browser.browser import Browsers
from pagemodel.page.browser.page import BrowserPage
from pagemodel.page.document import Element
from pagemodel.page.http.client import Client, Response
from pagemodel.page.http.page import link_target
from pagemodel.page.interface import File, Gate, Reach, View
from pagemodel.page.outlines import total_in_headers
from pagemodel.page.state import State


class RecordingClient(Client):
    def __init__(self, gate: Gate, recorder: Recorder) -> None:
        super().__init__(gate)
        self._recorder = recorder

    async def _hop(
        self, url: str, state: State, headers: Mapping[str, str], timeout: float, any_file: bool
    ) -> Response:
        names = self._recorder.keys
        keys = names.of_load("fetch", url.partition("#")[0], state)
        with self._recorder.noting_refusals(keys, url):
            response = await super()._hop(url, state, headers, timeout, any_file)
        response = response._replace(state=names.state_after(state, response.state, url))
        self._recorder.response(keys, response._replace(url=url.partition("#")[0]))
        return response


class RecordingPage(BrowserPage):
    """Each state of the page has a key: that of the load, and then of every action since."""

    def __init__(self, browsers: Browsers, client: Client, recorder: Recorder) -> None:
        super().__init__(browsers, client)
        self._recorder, self._keys = recorder, recorder.keys
        self._at: Sequence[str] = ("",)
        self._last: View | None = None
        self._history: dict[int, tuple[Sequence[str], dict[str, Any]]] = {}
        self._visit, self._looks, self._written, self._script = "", 0, "", ""
        self._outcome: dict[str, Any] = {}  # of the last load or action, which later looks repeat

    def _note(self, at: Sequence[str], view: View, before: State, cause: str, **more: Any) -> View:
        view = self._last = replace(view, state=self._keys.state_after(before, view.state, cause))
        self._looks = self._looks + 1 if at == self._at else 0
        self._outcome = self._outcome if self._looks else {"loaded_from": view.loaded_from, **more}
        self._at, self._history[view.history], document = at, (at, self._outcome), view.document
        shown = flattened(document) if document.hidden is not None else None
        content = {"status": view.status, "lineage": view.state.lineage, **self._outcome}
        content |= {"answers": view.answers, "undrawn": view.undrawn, "total": total_in_headers(document.headers)}
        content |= {"snapshot": shown} if shown else {"url": view.url, "kind": document.kind, "text": document.markup}
        if (
            written := self._keys.of(at[0], json.dumps(content))
        ) != self._written:  # a wait looks at the same page many times
            self._written = written
            self._recorder.resource(view.url, f"{MEDIA_TYPES[document.kind]}; charset=utf-8", document.markup.encode())
            self._recorder.answer(at, view.url, content, status=view.status, visit=self._visit, looks=self._looks)
        return view

    async def open(self, url: str, state: State, timeout: float, referrer: str | None = None) -> View:
        keys = self._keys.of_load("open", url, state)
        self._visit, self._at, self._written, self._history = uuid.uuid4().hex[:12], ("",), "", {}
        with self._recorder.noting_refusals(keys, url):
            return self._note(keys, await super().open(url, state, timeout, referrer), state, url)

    def _key(self, verb: str, element: Element | None, *arguments: str) -> str:
        return self._keys.of(self._at[0], verb, self._keys.of_element(element), *arguments)

    def _acted(self, key: str, view: View, **more: Any) -> View:
        assert self._last is not None
        return self._note((key,), view, self._last.state, key, **more)

    def _changed(self, view: View) -> View:
        """With nobody's doing, or by what a replay does not do."""
        assert self._last is not None
        return self._note(self._at, view, self._last.state, self._at[0])

    async def look(self, timeout: float) -> View:
        return self._changed(await super().look(timeout))

    async def unroll(self, holders: list[Element], reach: Reach, timeout: float) -> View | None:
        view = await super().unroll(holders, reach, timeout)
        return view and self._changed(view)

    async def scroll_past(self, element: Element, timeout: float) -> View | None:
        view = await super().scroll_past(element, timeout)
        return view and self._changed(view)

    async def dismiss(self, element: Element, timeout: float) -> View:
        return self._changed(await super().click(element, timeout))

    async def click(self, element: Element, timeout: float) -> View:
        key, before = self._key("click", element), self._last
        view = await super().click(element, timeout)
        if before and (target := link_target(element)) and view.loaded_from == target != before.url:
            # The crawl takes such a link for the way to its page, and may later open it directly.
            return self._note((*self._keys.of_load("open", target, before.state), key), view, before.state, target)
        return self._acted(key, view)

    async def hover(self, element: Element, timeout: float) -> View:
        return self._acted(self._key("hover", element), await super().hover(element, timeout))

    async def fill(self, element: Element, text: str, timeout: float) -> View:
        return self._acted(self._key("fill", element, text), await super().fill(element, text, timeout))

    async def select(self, element: Element, option: str, timeout: float) -> View:
        return self._acted(self._key("select", element, option), await super().select(element, option, timeout))

    async def press(self, keys: list[Key], timeout: float) -> View:
        return self._acted(self._key("press", None, repr(keys)), await super().press(keys, timeout))

    async def scroll(self, element: Element | None, screens: float, timeout: float) -> tuple[bool, View]:
        key = self._key("scroll", element, str(screens))
        moved, view = await super().scroll(element, screens, timeout)
        return moved, self._acted(key, view, moved=moved)

    async def download(self, element: Element, timeout: float) -> tuple[File, View]:
        key = self._key("download", element)
        file, view = await super().download(element, timeout)
        content = base64.b64encode(self._recorder.cleaned(file.content)).decode()
        return file, self._acted(key, view, file=[file.name, content])

    async def back(self, entries: int, timeout: float) -> View:
        """A replay loads the earlier page instead, so nothing is written."""
        view = await super().back(entries, timeout)
        assert self._last is not None
        self._at, self._outcome = self._history.get(view.history, (("",), {}))
        self._last = replace(view, state=self._keys.state_after(self._last.state, view.state, "back"))
        return self._last

    async def _answer(self, key: str, asking: Awaitable[Any], stored: Callable[[Any], Any] = lambda same: same) -> Any:
        value = await asking
        assert self._last is not None
        self._recorder.answer([key], self._last.url, {"value": stored(value)}, visit=self._visit)
        return value

    async def evaluate(self, js: str, variables: dict[str, Any], element: Element | None, timeout: float) -> Any:
        self._script = self._key("script", element, js, json.dumps(variables, sort_keys=True))
        return await self._answer(self._script, super().evaluate(js, variables, element, timeout))

    async def look_after_script(self, timeout: float) -> View:
        return self._acted(self._keys.of(self._script, "done"), await super().look(timeout))

    async def rendered_text(self, element: Element) -> str:
        return str(await self._answer(self._key("text", element), super().rendered_text(element)))

    async def boxes(self, elements: list[Element], within: Element | None = None) -> list[dict[str, float]]:
        key = self._key("boxes", within, *map(self._keys.of_element, elements))
        return list(await self._answer(key, super().boxes(elements, within)))

    async def picture(self, element: Element | None, conceal: tuple[str, ...]) -> bytes:
        taking = super().picture(element, conceal)
        return bytes(
            await self._answer(self._key("picture", element), taking, lambda png: base64.b64encode(png).decode())
        )
