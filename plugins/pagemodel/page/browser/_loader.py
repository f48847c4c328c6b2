"""Opens pages in a browser's tab, with the right cookies and storage, and reads what the tab then shows."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

from pagemodel.page.browser._settled import Settled, settle
from pagemodel.page.browser._snapshots import build
from pagemodel.page.browser._traffic import BLANK_PATH, Arrival, Traffic
from pagemodel.page.browser._unrolled_lists import Unroller
from pagemodel.page.browser._wire import Rejected, ScriptFailed
from pagemodel.page.browser.browser import Browser, Browsers
from pagemodel.page.document import Document
from pagemodel.page.errors import BrowserLost, Hopeless, NoProxy, NotReady, PageError, ProxyDown
from pagemodel.page.http.client import Client, Response
from pagemodel.page.http.page import view_of
from pagemodel.page.interface import Page, View
from pagemodel.page.kept import KeptSnapshot
from pagemodel.page.parser import may_be_readable, not_a_page, parse_response
from pagemodel.page.proxies import Sign
from pagemodel.page.state import State, Stored
from pagemodel.page.urls import address_of, is_web
from pagemodel.page.xml import is_feed_shown_as_html

# The errors by which browsers blame the proxy.
_SIGNS = {
    "net::ERR_PROXY_CONNECTION_FAILED": Sign.OUT_OF_REACH,
    "NS_ERROR_UNKNOWN_PROXY_HOST": Sign.OUT_OF_REACH,
    "net::ERR_PROXY_AUTH_UNSUPPORTED": Sign.REFUSED_LOGIN,
    "net::ERR_TOO_MANY_RETRIES": Sign.REFUSED_LOGIN,  # no other challenge than the proxy's is answered
    "NS_ERROR_PROXY_AUTHENTICATION_FAILED": Sign.REFUSED_LOGIN,
}


class Loader(Page):
    """A browser's tab that loads pages. The browser starts when it is first needed, and is replaced when lost."""

    engine = "browser"

    def __init__(self, browsers: Browsers, client: Client) -> None:
        self._browsers = browsers
        self._client = client
        self._proxies = browsers.gate.proxies
        self._state = State()
        self._running: Browser | None = None
        self._shown: Arrival | None = None
        self._unroller = Unroller()
        self._is_growing = False
        self._kept: KeptSnapshot | None = None  # for as long as every action only makes a list grow

    @contextlib.contextmanager
    def growing(self) -> Iterator[None]:
        if self._kept is None or self._kept.is_worn:
            self._kept = KeptSnapshot()
        self._is_growing = True
        try:
            yield
        finally:
            self._is_growing = False

    async def start(self) -> None:
        if self._running is None or self._running.wire.lost:
            await self._start_for(State())

    async def _start_for(self, state: State) -> State:
        """Have a browser on this state's proxy, and give the state with it. Only a new browser can take another."""
        state = self._proxies.assigned(state, preferred=self._state.proxy)
        routes = self._proxies.routes_of(state)
        if self._running is not None and (self._running.wire.lost or state.proxy != self._state.proxy):
            await self.close()
        if self._running is None:
            browser = Browser(self._browsers, routes)
            try:
                await browser.start()
            except BaseException:
                await browser.close()
                raise
            self._running = browser
            self._state = State(proxy=state.proxy)
            self._url = "about:blank"  # empty while it is not known
            self._status = 200
            self._headers: dict[str, str] = {}
            self._data: View | None = None  # JSON, XML or text, shown in place of the tab's own content
        return state

    async def close(self) -> None:
        if browser := self._running:
            self._running = None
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
        state = await self._start_for(state)
        async with self._using() as browser:
            await self._restore(browser, url, state, timeout)
            await self._navigate(browser, url, referrer, timeout)
            view = await self._view(browser, timeout)
            if view.loaded_from is None:
                raise PageError("the site answered with no page", url)
            return view

    async def _navigate(self, browser: Browser, url: str, referrer: str | None, timeout: float) -> None:
        self._data = None
        self._url = ""
        browser.traffic.abandon_page()
        browser.traffic.begin()
        browser.traffic.expect_page(timeout)
        await browser.wire.navigate(url, referrer, 3600)

    async def _go_blank(self, browser: Browser, origin: str, timeout: float) -> None:
        """Open an empty page of that origin, which the site never hears of."""
        await self._navigate(browser, origin + BLANK_PATH, None, timeout)
        await settle(browser, self._browsers.habits, timeout)
        self._url = origin + BLANK_PATH

    async def _restore(self, browser: Browser, url: str, state: State, timeout: float) -> None:
        """Give the browser these cookies and this storage, ready to open the URL."""
        left = await self._leave(browser)
        if browser.traffic.has_personal_assets:
            browser.traffic.has_personal_assets = False
            await browser.wire.empty_memory_cache()
        here = None
        if left and is_web(left):
            here = address_of(left).origin
        stale = {entry.origin for entry in self._state.storage ^ state.storage}
        if self._needs_blank_page(left, url):
            here = address_of(url).origin
            await self._go_blank(browser, here, timeout)
            if not left:
                stale.add(here)
        for origin in sorted(stale, key=lambda origin: origin != here):
            if origin != here:
                await self._go_blank(browser, origin, timeout)
            rows = [(entry.area, entry.name, entry.value) for entry in state.stored_at(origin)]
            await browser.call("restoreStorage", rows)
        if await browser.wire.cookies() != state.cookies:
            await browser.wire.replace_cookies(state.cookies)
        self._state = state

    async def _leave(self, browser: Browser) -> str | None:
        """Keep the page from writing more, and note what it wrote since it was last seen. Gives its URL, if it can."""
        if len(browser.wire.tabs) > 1:
            await browser.wire.close_popups()
            self._url = ""
        if self._url in ("", "about:blank"):
            return None
        try:
            report = await browser.call("leave")
        except Rejected:
            return None
        if not report:
            return None
        if is_web(report["url"]):
            self._note_storage(report)
        return str(report["url"])

    def _needs_blank_page(self, left: str | None, url: str) -> bool:
        """Whether the URL may be shown. Asking for it would reload it, or only change its fragment, and keep state."""
        if self._url == "about:blank":
            return False
        return not left or left.partition("#")[0] == url.partition("#")[0]

    async def _note_cookies(self, browser: Browser) -> None:
        self._state = State(await browser.wire.cookies(), self._state.storage, proxy=self._state.proxy)

    def _note_storage(self, report: dict[str, Any]) -> None:
        origin = address_of(report["url"]).origin
        elsewhere = self._state.storage - self._state.stored_at(origin)
        storage = elsewhere | {Stored(origin, *row) for row in report["storage"]}
        self._state = State(self._state.cookies, storage, proxy=self._state.proxy)

    async def _settle(self, browser: Browser, timeout: float) -> Settled | None:
        """Wait for the page to rest. Whatever it could not get may be the proxy's fault."""
        traffic = browser.traffic
        if not self._is_growing:
            self._kept = None
        have = self._kept.last_changes if self._kept else None
        try:
            settled = await settle(browser, self._browsers.habits, timeout, have)
        except (Hopeless, ProxyDown, NoProxy):
            raise
        except PageError:
            await self._verify_proxy(traffic)
            raise
        if traffic.errors or (settled and settled.unanswered):
            await self._verify_proxy(traffic)
        if arrival := traffic.arrival:
            await self._proxies.verify_status(self._state, arrival.url, arrival.status)
        return settled

    async def _verify_proxy(self, traffic: Traffic) -> None:
        arrival = traffic.arrival
        url = arrival.url if arrival else self._url
        sign = next((_SIGNS[error] for error in traffic.errors if error in _SIGNS), None)
        traffic.errors.clear()
        # Even where it could not connect: that may have been the browser's own second try.
        may_have_posted = arrival is not None and arrival.method != "GET"
        if is_web(url):
            await self._proxies.verify(self._state, url, sign, may_have_posted=may_have_posted)

    async def _view(self, browser: Browser, timeout: float) -> View:
        settled = await self._settle(browser, timeout)
        arrival = self._shown = browser.traffic.arrival
        if settled is None:
            assert arrival is not None
            return await self._show_data(browser, arrival, timeout)
        if arrival and arrival.status in (0, 204, 205):
            arrival = None  # the tab stays on its page
        if arrival:
            self._status = arrival.status
            self._headers = arrival.headers
            self._data = None
        if self._data:
            return self._data
        document = await self._document(browser, settled, arrival)
        view = self._view_of(browser, settled, document)
        if arrival and arrival.method == "GET":
            if arrival.status < 400 and is_feed_shown_as_html(document):
                return await self._show_data(browser, arrival, timeout)
            view.loaded_from = arrival.asked
        return view

    async def _document(self, browser: Browser, settled: Settled, arrival: Arrival | None) -> Document:
        """Note all that a snapshot tells of the tab, and build its document."""
        report = settled.page
        self._url = report["url"]
        if is_web(self._url):
            self._note_storage(report)
        elif arrival:  # the browser's own page for an error without a body
            report["url"] = report["base"] = arrival.url
        await self._note_cookies(browser)
        if settled.missed:
            raise NotReady("something else moved under the pointer")
        reports = {None: report} | {frame.id: frame.report for frame in settled.frames.values()}
        self._unroller.note_snapshot(reports)
        browser.traffic.note_bodies({url: body for one in reports.values() for url, body in one["bodies"]})
        if self._kept:
            document = self._kept.take(reports)
        else:
            document = build(report, settled.frames)
        document.fetched = browser.traffic.kept.answers
        document.headers = dict(self._headers)
        if arrival is None:
            document.headers.pop("refresh", None)  # it counts from the page's arrival
        return document

    def _view_of(self, browser: Browser, settled: Settled, document: Document) -> View:
        view = View(
            document,
            self._state,
            self._status,
            restless=settled.page["restless"] or browser.traffic.restless,
            troubles=browser.traffic.troubles,
            unanswered=settled.unanswered,
            history=settled.page["history"] if len(browser.wire.tabs) == 1 else -1,
            answers=[received.answer for received in browser.traffic.answers],
        )
        if self._kept:
            return self._kept.lend(view)
        return view

    async def _show_data(self, browser: Browser, arrival: Arrival, timeout: float) -> View:
        """Read a response that is no HTML ourselves, and leave the tab blank."""
        content_type = arrival.headers.get("content-type", "")
        if arrival.status >= 400:
            content_type = "text/html"  # an error page is evidence, whatever it holds
        if not may_be_readable(content_type):
            raise not_a_page(content_type, arrival.url)
        await self._note_cookies(browser)
        if arrival.body is None and arrival.status < 400:
            view = view_of(await self._fetch_again(arrival, timeout), arrival.asked)
        else:
            view = View(parse_response(arrival.url, content_type, arrival.body or b""), self._state, arrival.status)
        view.loaded_from = arrival.asked
        view.history = -1
        view.document.headers = arrival.headers
        await self._go_blank(browser, address_of(arrival.url).origin, timeout)
        self._data = view
        return view

    async def _fetch_again(self, arrival: Arrival, timeout: float) -> Response:
        if arrival.method != "GET" and arrival.url == arrival.asked:
            raise PageError("a file that answers a form can only be taken from Chromium with DevTools", arrival.url)
        return await self._client.fetch(arrival.url, self._state, timeout, any_file=True)
