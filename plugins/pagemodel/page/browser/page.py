"""A page in a real browser, and the actions on it."""

import asyncio
import base64
import contextlib
import json
import mimetypes
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pagemodel.model.keys import Key, character_key, chord
from pagemodel.page.browser._loader import Loader
from pagemodel.page.browser._unrolled_lists import reference_to
from pagemodel.page.browser._wire import Rejected
from pagemodel.page.browser.browser import Browser
from pagemodel.page.document import Element
from pagemodel.page.errors import BadStatus, Covered, NotReady, PageError
from pagemodel.page.files import Taken, taken
from pagemodel.page.http.client import file_name
from pagemodel.page.interface import File, Glance, Reach, View
from pagemodel.page.parser import MAX_FILE_BYTES, parse_response

_PIECE_BYTES = 500_000  # of a file in one message, which a Grid has to relay
_ANY_TYPE = "application/octet-stream"
_SECONDS_AT_END = 3  # that a glance waits for more rows
_SECONDS_AFTERWARDS = 1


class _Saved(NamedTuple):
    """A file that a page has saved, and the type that it came under, which may name its charset."""

    file: File
    content_type: str


class BrowserPage(Loader):
    """A browser's tab that takes input as from a person, and runs scripts."""

    async def look(self, timeout: float) -> View:
        async with self._using() as browser:
            if browser.traffic.arrival is self._shown:
                browser.traffic.arrival = None
            return self._data or await self._unroller.look_again(partial(self._view, browser, timeout))

    async def unroll(self, holders: list[Element], reach: Reach, timeout: float) -> View | None:
        async with self._using() as browser:
            return await self._unroller.unroll(browser, partial(self._view, browser, timeout), holders, reach, timeout)

    async def scroll_past(self, element: Element, timeout: float) -> View | None:
        async with self._using() as browser:
            if not await browser.call("scrollPast", reference_to(element), frame=element.document.frame):
                return None
            browser.traffic.begin()
            return await self._unroller.look_again(partial(self._view, browser, timeout))

    async def glance_past(self, row: Element) -> Glance | None:
        frame = row.document.frame
        async with self._using() as browser:
            browser.traffic.begin()
            if not await browser.call("scrollToEnd", reference_to(row), frame=frame):
                return None
            at_end = await self._view_within(browser, _SECONDS_AT_END)
            await browser.call("scrollBack", frame=frame)
            return Glance(at_end, await self._view_within(browser, _SECONDS_AFTERWARDS))

    async def _view_within(self, browser: Browser, seconds: float) -> View | None:
        """The wait is broken off before it runs out, or its open requests would be background for all later pages."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._view(browser, timeout=10 * seconds)
        return None

    async def _act_on(self, browser: Browser, function: str, element: Element, *arguments: Any, wait: float = 2) -> Any:
        reference = await self._unroller.drawn(browser, element)
        answer = await browser.call(function, reference, *arguments, frame=element.document.frame, wait=wait)
        if isinstance(answer, dict) and "problem" in answer:
            if answer.get("covered"):
                raise Covered(answer["problem"])
            raise NotReady(answer["problem"])
        if isinstance(answer, dict) and "refusal" in answer:
            raise PageError(f"the field does not take the value: {answer['refusal']}")
        return answer

    async def _point_at(self, browser: Browser, element: Element, *, click: bool, take_file: bool = False) -> None:
        point = await self._act_on(browser, "aim", element, click)
        while owner := element.document.owner:
            point = await self._act_on(browser, "throughFrame", owner, point)
            element = owner
        browser.traffic.begin(take_file=take_file)
        await browser.wire.point(point["x"], point["y"], click=click)

    async def click(self, element: Element, timeout: float) -> View:
        async with self._using() as browser:
            return await self._click(browser, element, timeout)

    async def _click(self, browser: Browser, element: Element, timeout: float) -> View:
        await self._point_at(browser, element, click=True)
        view = await self._view(browser, timeout)
        may_have_saved = taken() is Taken.SAVED_FILES and browser.traffic.arrival is None and self._data is None
        if may_have_saved and (saved := await self._saved_file(browser, element.document.frame, timeout)):
            document = parse_response(view.url, saved.content_type, saved.file.content)
            view = self._data = replace(view, document=document, history=-1)
        return view

    async def click_but_stay(self, element: Element, url: str, timeout: float) -> View:
        async with self._using() as browser:
            await self._act_on(browser, "holdLink", element, url)
            try:
                view = await self._click(browser, element, timeout)
            except NotReady:
                await browser.call("releaseLink")
                raise
            was_held = await browser.call("releaseLink")
            # A page that has gone elsewhere cannot tell any more.
            view.is_link_held = was_held or (was_held is None and view.loaded_from != url)
            return view

    async def hover(self, element: Element, timeout: float) -> View:
        async with self._using() as browser:
            await self._point_at(browser, element, click=False)
            return await self._view(browser, timeout)

    async def fill(self, element: Element, text: str, timeout: float) -> View:
        async with self._using() as browser:
            browser.traffic.begin()
            frame = element.document.frame
            left = await self._act_on(browser, "startFilling", element, text, timeout, wait=timeout)
            if left["keys"] is not None:
                chords = [[character_key(character)] for character in left["keys"]]
                await browser.wire.keys(chords if text else [chord("Backspace")])
                with contextlib.suppress(Rejected):  # typing may have sent the form
                    await browser.call("endTyping", frame=frame)
            view = await self._view(browser, timeout)
            with contextlib.suppress(Rejected):
                view.held = await browser.call("filledWith", frame=frame)
            return view

    async def upload(self, element: Element, files: list[File], timeout: float) -> View:
        """The files are made inside the page, so the browser may be on any host."""
        async with self._using() as browser:
            frame = element.document.frame
            await self._act_on(browser, "startUpload", element, len(files))
            for name, content in files:
                for start in range(0, len(content), _PIECE_BYTES):
                    piece = base64.b64encode(content[start : start + _PIECE_BYTES]).decode()
                    await browser.call("addPiece", piece, frame=frame)
                await browser.call("endFile", name, mimetypes.guess_type(name)[0] or "", frame=frame)
            browser.traffic.begin()
            await self._act_on(browser, "endUpload", element)
            return await self._view(browser, timeout)

    async def select(self, element: Element, option: str, timeout: float) -> View:
        async with self._using() as browser:
            browser.traffic.begin()
            await self._act_on(browser, "choose", element, option)
            return await self._view(browser, timeout)

    async def press(self, keys: list[Key], timeout: float) -> View:
        async with self._using() as browser:
            browser.traffic.begin()
            await browser.wire.keys([keys])
            return await self._view(browser, timeout)

    async def scroll(self, element: Element | None, screens: float, timeout: float) -> tuple[bool, View]:
        async with self._using() as browser:
            browser.traffic.begin()
            if element is None:
                moved = await browser.call("scroll", None, screens)
            else:
                moved = await self._act_on(browser, "scroll", element, screens)
            return bool(moved), await self._view(browser, timeout)

    async def back(self, entries: int, timeout: float) -> View:
        async with self._using() as browser:
            browser.traffic.begin()
            with contextlib.suppress(Rejected):  # the document goes away where the entry is another one
                await browser.call("goBack", entries, wait=timeout)
            return await self._view(browser, timeout)

    async def click_back(self, element: Element, timeout: float) -> View:
        """By script, which saves the pointer's frames. The caller checks where it led."""
        async with self._using() as browser:
            browser.traffic.begin()
            await self._act_on(browser, "clickByScript", element)
            return await self._view(browser, timeout)

    async def evaluate(self, js: str, variables: dict[str, Any], element: Element | None, timeout: float) -> Any:
        target = "document.documentElement"
        frame = None
        if element:
            frame = element.document.frame
            async with self._using() as browser:
                target = f"__pagemodel.element({json.dumps(await self._unroller.drawn(browser, element))})"
        run = (
            f"(async function (vars, element) {{\n{js}\n}})(JSON.parse({json.dumps(json.dumps(variables))}), {target})"
        )
        async with self._using() as browser:
            browser.traffic.begin()
            try:
                return await browser.evaluate(f"__pagemodel.within({timeout * 1000}, {run})", frame, timeout)
            except Rejected:
                return None  # the script left the page

    async def download(self, element: Element, timeout: float) -> tuple[File, View]:
        async with self._using() as browser:
            await self._point_at(browser, element, click=True, take_file=True)
            deadline = time.monotonic() + timeout
            while not (file := await self._started_file(browser, element.document.frame, timeout)):
                if time.monotonic() > deadline:
                    raise PageError(f"the click started no download within {timeout:g}s")
                await browser.traffic.wait_for_change(0.1)
            browser.traffic.begin()
            await browser.wire.close_popups()
            return file, await self._view(browser, timeout)

    async def _started_file(self, browser: Browser, frame: str | None, timeout: float) -> File | None:
        await self._settle(browser, timeout)
        await self._note_cookies(browser)
        if (arrival := browser.traffic.arrival) and arrival.status >= 400:
            raise BadStatus(arrival.status, arrival.url)
        if arrival and arrival.withheld:
            body = arrival.body
            if body is None:
                body = (await self._fetch_again(arrival, timeout)).body
            return File(file_name(arrival.url, arrival.headers.get("content-disposition", "")), body)
        saved = await self._saved_file(browser, frame, timeout)
        return saved.file if saved else None

    async def _saved_file(self, browser: Browser, frame: str | None, timeout: float) -> _Saved | None:
        """The file that the page has saved by script or by a `download` link, if it has."""
        saved = await browser.call("savedFile", MAX_FILE_BYTES, frame=frame, wait=timeout)
        if saved is None:
            return None
        if "base64" in saved:
            name = file_name("", f'attachment; filename="{saved["name"]}"')
            return _Saved(File(name, base64.b64decode(saved["base64"])), _ANY_TYPE)
        file, answer = await self._client.download(saved["url"], self._state, timeout, self._url)
        return _Saved(file, answer.headers.get("Content-Type", _ANY_TYPE))

    async def rendered_text(self, element: Element) -> str:
        async with self._using() as browser:
            path = await browser.call("framePath", frame=element.document.frame)
            tab = browser.wire.tabs[-1]
            reference = await self._unroller.drawn(browser, element)

            def read(driver: Any) -> str | None:
                driver.switch_to.window(tab)
                for index in path:
                    driver.switch_to.frame(index)
                found = driver.execute_script("return __pagemodel.element(arguments[0])", reference)
                return found and str(found.text)

            if (text := await browser.session.call(read)) is None:
                raise NotReady("it was replaced while being read")
            return text

    async def boxes(self, elements: list[Element], within: Element | None = None) -> list[dict[str, float]]:
        async with self._using() as browser:
            references = [await self._unroller.drawn(browser, element) for element in elements]
            frame = elements[0].document.frame if elements else None
            boxes = await browser.call("boxes", references, within and reference_to(within), frame=frame)
            if None in boxes:
                raise NotReady("it was replaced while being read")
            return list(boxes)

    async def screenshot(self, element: Element | None = None, conceal: tuple[str, ...] = ()) -> bytes:
        box = await self._box_in_page(element) if element else None
        async with self._concealing(conceal) as browser:
            return await browser.wire.screenshot(box)

    async def _box_in_page(self, element: Element) -> dict[str, float]:
        [box] = await self.boxes([element])
        while owner := element.document.owner:
            [outer] = await self.boxes([owner])
            box["x"] += outer["x"]
            box["y"] += outer["y"]
            element = owner
        if not (box["width"] and box["height"]):
            raise PageError("the element has no size, so there is nothing to picture")
        return box

    @contextlib.asynccontextmanager
    async def _concealing(self, texts: tuple[str, ...]) -> AsyncIterator[Browser]:
        async with self._using() as browser:
            frames: list[str | None] = []
            if texts:
                frames = [None, *await browser.wire.frames()]
            for frame in frames:
                await browser.call("conceal", texts, frame=frame)
            yield browser
            for frame in frames:
                await browser.call("conceal", [], frame=frame)
