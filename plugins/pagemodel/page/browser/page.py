"""A page in a real browser."""

import base64
import contextlib
import json
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from pagemodel.model.keys import Key, character_key, chord
from pagemodel.page.browser.browser import Browser, Browsers
from pagemodel.page.browser.settled import settle
from pagemodel.page.browser.snapshots import build
from pagemodel.page.browser.traffic import BLANK_PATH, Arrival
from pagemodel.page.browser.unrolled_lists import Unroller, reference_to
from pagemodel.page.browser.wire import Rejected, ScriptFailed
from pagemodel.page.document import Element
from pagemodel.page.errors import BadStatus, BrowserLost, Covered, NotReady, PageError
from pagemodel.page.http.client import Client, Response, file_name
from pagemodel.page.http.page import view_of
from pagemodel.page.interface import File, Page, Reach, View
from pagemodel.page.parser import MAX_FILE_BYTES, may_be_readable, not_a_page, parse_response
from pagemodel.page.state import State, Stored
from pagemodel.page.urls import address_of, is_web
from pagemodel.page.xml import is_feed_shown_as_html


class BrowserPage(Page):
    engine = "browser"

    def __init__(self, browsers: Browsers, client: Client) -> None:
        self._browsers, self._client = browsers, client
        self._running: Browser | None = None
        self._shown: Arrival | None = None
        self._unroller = Unroller()

    async def start(self) -> None:
        if self._running is not None and self._running.wire.lost:
            await self.close()
        if self._running is None:
            browser = Browser(self._browsers)
            try:
                await browser.start()
            except BaseException:
                await browser.close()
                raise
            self._running = browser
            self._state, self._url, self._status = State(), "about:blank", 200
            self._data: View | None = None  # JSON, XML or text, shown in place of the tab's own content

    async def close(self) -> None:
        browser, self._running = self._running, None
        if browser:
            await browser.close()

    @contextlib.asynccontextmanager
    async def _using(self) -> AsyncIterator[Browser]:
        if self._running is None:
            raise BrowserLost("the browser is gone")
        self._running.traffic.check_url = self.check_url
        try:
            yield self._running
        except BrowserLost:
            await self.close()
            raise
        except Rejected as error:
            raise NotReady(f"the page changed meanwhile: {error}") from None
        except ScriptFailed as error:
            raise PageError(f"the script failed: {str(error).splitlines()[0]}") from None

    async def open(self, url: str, state: State, timeout: float, referrer: str | None = None) -> View:
        await self.start()
        async with self._using() as browser:
            await self._restore(browser, url, state, timeout)
            await self._navigate(browser, url, referrer, timeout)
            view = await self._view(browser, timeout)
            if view.loaded_from is None:
                raise PageError("the site answered with no page", url)
            return view

    async def _navigate(self, browser: Browser, url: str, referrer: str | None, timeout: float) -> None:
        self._data, self._url = None, ""
        browser.traffic.abandon_page()
        browser.traffic.begin()
        browser.traffic.expect_page(timeout)
        await browser.wire.navigate(url, referrer, 3600)

    async def _go_blank(self, browser: Browser, origin: str, timeout: float) -> None:
        """An empty page of that origin, which the site never hears of."""
        await self._navigate(browser, origin + BLANK_PATH, None, timeout)
        await settle(browser, self._browsers.habits, timeout)
        self._url = origin + BLANK_PATH

    async def _restore(self, browser: Browser, url: str, state: State, timeout: float) -> None:
        if len(browser.wire.tabs) > 1:
            await browser.wire.close_popups()
            self._url = ""
        # The page that is left must write nothing more, and may have written since it was last seen.
        left = None
        if self._url != "about:blank":
            with contextlib.suppress(Rejected):
                left = await browser.call("leave") if self._url else None
        if left and is_web(left["url"]):
            self._note_storage(left)
        here = address_of(left["url"]).origin if left and is_web(left["url"]) else None
        origin = address_of(url).origin
        stale = {entry.origin for entry in self._state.storage ^ state.storage}
        # Asking for the URL that is shown would reload it, or only change its fragment, and keep its history state.
        if self._url != "about:blank" and (not left or left["url"].partition("#")[0] == url.partition("#")[0]):
            await self._go_blank(browser, here := origin, timeout)
            stale |= set() if left else {origin}
        for other in sorted(stale, key=lambda other: other != here):
            if other != here:
                await self._go_blank(browser, other, timeout)
            await browser.call("restoreStorage", [entry[1:] for entry in state.stored_at(other)])
        if await browser.wire.cookies() != state.cookies:
            await browser.wire.replace_cookies(state.cookies)
        self._state = state

    def _note_storage(self, report: dict[str, Any]) -> None:
        origin = address_of(report["url"]).origin
        elsewhere = self._state.storage - self._state.stored_at(origin)
        self._state = State(self._state.cookies, elsewhere | {Stored(origin, *row) for row in report["storage"]})

    async def _view(self, browser: Browser, timeout: float) -> View:
        settled = await settle(browser, self._browsers.habits, timeout)
        arrival = self._shown = browser.traffic.arrival
        if settled is None:
            assert arrival is not None
            return await self._show_data(browser, arrival, timeout)
        report = settled.page
        if arrival and arrival.status in (0, 204, 205):
            arrival = None
        if arrival:
            self._status, self._data = arrival.status, None
        if self._data:
            return self._data
        self._url = report["url"]
        if is_web(self._url):
            self._note_storage(report)
        elif arrival:  # the browser's own page for an error without a body
            report["url"] = report["base"] = arrival.url
        self._state = State(await browser.wire.cookies(), self._state.storage)
        if report["missed"]:
            raise NotReady("something else moved under the pointer")
        reports = dict([(None, report), *settled.frames.values()])
        self._unroller.note_snapshot(reports)
        browser.traffic.note_bodies({url: body for one in reports.values() for url, body in one["bodies"]})
        document = build(report, settled.frames)
        if arrival and "refresh" in arrival.headers:
            document.headers["refresh"] = arrival.headers["refresh"]
        if arrival and arrival.method == "GET" and arrival.status < 400 and is_feed_shown_as_html(document):
            return await self._show_data(browser, arrival, timeout)
        return View(
            document,
            self._state,
            self._status,
            loaded_from=arrival.asked if arrival and arrival.method == "GET" else None,
            restless=report["restless"] or browser.traffic.restless,
            troubles=browser.traffic.troubles,
            unanswered=settled.unanswered,
            history=report["history"] if len(browser.wire.tabs) == 1 else -1,
            answers=[answer for _, answer in browser.traffic.answers],
        )

    async def _show_data(self, browser: Browser, arrival: Arrival, timeout: float) -> View:
        content_type = arrival.headers.get("content-type", "")
        if arrival.status < 400 and not may_be_readable(content_type):
            raise not_a_page(content_type, arrival.url)
        self._state = State(await browser.wire.cookies(), self._state.storage)
        if arrival.body is None and arrival.status < 400:
            view = view_of(await self._fetch_again(arrival, timeout), arrival.asked)
        else:
            kind = content_type if arrival.status < 400 else "text/html"
            view = View(parse_response(arrival.url, kind, arrival.body or b""), self._state, arrival.status)
        view.loaded_from, view.history = arrival.asked, -1
        view.document.headers = arrival.headers
        await self._go_blank(browser, address_of(arrival.url).origin, timeout)
        self._data = view
        return view

    async def _fetch_again(self, arrival: Arrival, timeout: float) -> Response:
        if arrival.method != "GET" and arrival.url == arrival.asked:
            raise PageError("a file that answers a form can only be taken from Chromium with DevTools", arrival.url)
        return await self._client.fetch(arrival.url, self._state, timeout, any_file=True)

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

    async def _act_on(self, browser: Browser, function: str, element: Element, *arguments: Any) -> Any:
        reference = await self._unroller.drawn(browser, element)
        answer = await browser.call(function, reference, *arguments, frame=element.document.frame, wait=2)
        if isinstance(answer, dict) and "problem" in answer:
            raise (Covered if answer.get("covered") else NotReady)(answer["problem"])
        return answer

    async def _point_at(self, browser: Browser, element: Element, *, click: bool, take_file: bool = False) -> None:
        point = await self._act_on(browser, "aim", element, click)
        while owner := element.document.owner:
            point, element = await self._act_on(browser, "throughFrame", owner, point), owner
        browser.traffic.begin(take_file=take_file)
        await browser.wire.point(point["x"], point["y"], click=click)

    async def click(self, element: Element, timeout: float) -> View:
        async with self._using() as browser:
            await self._point_at(browser, element, click=True)
            return await self._view(browser, timeout)

    async def hover(self, element: Element, timeout: float) -> View:
        async with self._using() as browser:
            await self._point_at(browser, element, click=False)
            return await self._view(browser, timeout)

    async def fill(self, element: Element, text: str, timeout: float) -> View:
        async with self._using() as browser:
            browser.traffic.begin()
            rest = await self._act_on(browser, "startTyping", element, text)
            await browser.wire.keys([[character_key(c)] for c in rest] if text else [chord("Backspace")])
            with contextlib.suppress(Rejected):  # typing may have sent the form
                await browser.call("endTyping", frame=element.document.frame)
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

    async def evaluate(self, js: str, variables: dict[str, Any], element: Element | None, timeout: float) -> Any:
        target = "document.documentElement"
        if element:
            async with self._using() as browser:
                target = f"__pagemodel.element({json.dumps(await self._unroller.drawn(browser, element))})"
        run = (
            f"(async function (vars, element) {{\n{js}\n}})(JSON.parse({json.dumps(json.dumps(variables))}), {target})"
        )
        async with self._using() as browser:
            browser.traffic.begin()
            try:
                frame = element.document.frame if element else None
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
        await settle(browser, self._browsers.habits, timeout)
        self._state = State(await browser.wire.cookies(), self._state.storage)
        if (arrival := browser.traffic.arrival) and arrival.status >= 400:
            raise BadStatus(arrival.status, arrival.url)
        if arrival and arrival.withheld:
            body = arrival.body if arrival.body is not None else (await self._fetch_again(arrival, timeout)).body
            return File(file_name(arrival.url, arrival.headers.get("content-disposition", "")), body)
        saved = await browser.call("savedFile", MAX_FILE_BYTES, frame=frame, wait=timeout)
        if saved is None:
            return None
        if "base64" in saved:
            return File(file_name("", f'attachment; filename="{saved["name"]}"'), base64.b64decode(saved["base64"]))
        return (await self._client.download(saved["url"], self._state, timeout, self._url))[0]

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
        box = (await self.boxes([element]))[0] if element else None
        while box and element and (element := element.document.owner):
            outer = (await self.boxes([element]))[0]
            box |= {"x": box["x"] + outer["x"], "y": box["y"] + outer["y"]}
        if box and not (box["width"] and box["height"]):
            raise PageError("the element has no size, so there is nothing to picture")
        async with self._concealing(conceal) as browser:
            return await browser.wire.screenshot(box)

    @contextlib.asynccontextmanager
    async def _concealing(self, texts: tuple[str, ...]) -> AsyncIterator[Browser]:
        async with self._using() as browser:
            frames = [None, *await browser.wire.frames()] if texts else []
            for frame in frames:
                await browser.call("conceal", texts, frame=frame)
            yield browser
            for frame in frames:
                await browser.call("conceal", [], frame=frame)
