"""Opens and closes WebDriver sessions. Selenium blocks, so each session has a thread of its own."""

import asyncio
import contextlib
import json
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pagemodel.masking import shortened
from pagemodel.model.browser import BrowserOptions, Size
from pagemodel.model.proxy import Proxy
from pagemodel.page.browser._driver_route import proxy_to_driver, route_selenium, socket_route
from pagemodel.page.browser._routing import chromium_arguments, firefox_capabilities
from pagemodel.page.browser.driver_login import hide_logins, login_headers, without_login
from pagemodel.page.errors import BrowserLost, Unavailable
from pagemodel.page.network.routes import Routes

if TYPE_CHECKING:
    from selenium.webdriver.remote.client_config import ClientConfig
    from selenium.webdriver.remote.webdriver import WebDriver as Remote
    from urllib3 import BaseHTTPResponse

Result = TypeVar("Result")


WINDOW = Size(width=1280, height=900)
_ALLOW = 1  # as Firefox spells a permission
_DENY = 2
_QUEUE_SECONDS = 600  # a full Grid holds a request for a session this long at most
_CALL_SECONDS = 20
_BOILERPLATE = re.compile("Host info|; For documentation")  # which a Grid and Selenium add to an error
# A Grid ends a session after 300 idle seconds, a cloud grid after 90, and a load balancer a socket after 60.
KEEP_ALIVE_SECONDS = 25.0
WITHOUT_PICTURES = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")
OWNER_ARGUMENT = "--pagemodel-owner"  # Chromium ignores it; our own driver ends the browser when that process is gone
CHROMIUM_ARGUMENTS = (
    "--headless",
    f"--window-size={WINDOW.width},{WINDOW.height}",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--mute-audio",
    # Optimised code is lost with its page, so only what runs for long is worth it. This saves a quarter on React.
    "--js-flags=--invocation-count-for-maglev=20000 --invocation-count-for-turbofan=100000",
    # Together these about halve the CPU per page. Preloading would also ask for pages behind the gate's back.
    "--disable-ipc-flooding-protection",
    "--disable-features=RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,PaintHolding,"
    "Prerender2,PrefetchProxy,Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
)


@dataclass(frozen=True)
class WebDriver:
    """Where browsers come from: a driver, a Grid or a cloud grid, and capabilities to ask of it."""

    url: str = field(repr=False)  # as it was given, perhaps with a login. Requests go to `address`, with `headers`
    capabilities: dict[str, Any] = field(default_factory=dict)

    @property
    def address(self) -> str:
        """The URL without its login."""
        return without_login(self.url).rstrip("/")

    @property
    def headers(self) -> dict[str, str]:
        return login_headers(self.url)

    @property
    def label(self) -> str:
        """The host and port."""
        return urlsplit(self.address).netloc

    @property
    def proxy(self) -> Proxy | None:
        """The environment's proxy, if it is reached through one."""
        return proxy_to_driver(self.address)

    def headers_for(self, url: str) -> dict[str, str]:
        """The login for a URL that a session announces. No other server is given it."""
        if _server_of(url) == _server_of(self.address):
            return self.headers
        return {}

    def way_to(self, url: str) -> dict[str, Any]:
        """aiohttp's arguments for such a URL: the login, and the environment's proxy and authorities."""
        return {"headers": self.headers_for(url), **socket_route(url)}

    def keep_alive(self, session_id: str) -> None:
        """Show that a session is still wanted, by a command that leaves its page alone."""
        self._ask("GET", f"session/{session_id}/timeouts")

    def end_session(self, session_id: str) -> None:
        """Close a session from any thread or process. One that is gone already is fine."""
        self._ask("DELETE", f"session/{session_id}")

    def is_in_use(self, browser: str) -> bool:
        """Whether it is a Grid on which such a browser is taken, and so will come free."""
        try:
            nodes = json.loads(self._ask("GET", "status"))["value"]["nodes"]
            slots = [slot for node in nodes for slot in node["slots"]]
            return any(slot["session"] and slot["stereotype"]["browserName"] == browser for slot in slots)
        except (ValueError, KeyError, TypeError):
            return False

    def request(self, method: str, path: str, seconds: float) -> "BaseHTTPResponse":
        """Its answer, by the way that a session takes to it. Raises urllib3's errors."""
        from pagemodel.page.network.pools import pool_through

        pool = pool_through(self.proxy, self.address)
        return pool.request(method, f"{self.address}/{path}", headers=self.headers, timeout=seconds)

    def _ask(self, method: str, path: str) -> bytes:
        from urllib3.exceptions import HTTPError

        with contextlib.suppress(HTTPError):
            return self.request(method, path, _CALL_SECONDS).data
        return b""


@dataclass(frozen=True)
class Needs:
    """What a model asks of its browsers."""

    user_agent: str
    routes: Routes = field(default_factory=Routes)  # each browser is given its own
    pictures: bool = False
    frames: bool = False
    ignored_requests: tuple[str, ...] = ()
    timezone: str | None = None  # none: the browser's own
    options: BrowserOptions = field(default_factory=BrowserOptions)
    kept_answers: tuple[str, ...] = ()  # patterns of the URLs whose JSON the model reads


def _options(webdriver: WebDriver, needs: Needs, bidi: bool) -> Any:
    from selenium.webdriver.common.options import ArgOptions

    asked: dict[str, Any] = {"browserName": "chrome", **webdriver.capabilities}
    asked |= {"pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore"}
    if bidi:
        asked["webSocketUrl"] = True
    if asked["browserName"] == "firefox":
        asked |= _for_firefox(asked, needs)
    else:
        asked |= _for_chromium(asked, needs)
    options = ArgOptions()
    for name, value in asked.items():
        options.set_capability(name, value)
    return options


def _for_firefox(asked: dict[str, Any], needs: Needs) -> dict[str, Any]:
    given = asked.get("moz:firefoxOptions", {})
    preferences = {
        "general.useragent.override": needs.user_agent,
        "permissions.default.image": _ALLOW if needs.pictures else _DENY,
        "network.proxy.allow_hijacking_localhost": True,
        "network.proxy.failover_direct": False,
        "network.proxy.socks_remote_dns": True,
        "network.proxy.socks5_remote_dns": True,
        "devtools.jsonview.enabled": False,
    }
    arguments = ["-headless", f"--width={WINDOW.width}", f"--height={WINDOW.height}", *given.get("args", ())]
    capabilities = {"moz:firefoxOptions": given | {"args": arguments, "prefs": preferences | given.get("prefs", {})}}
    return capabilities | firefox_capabilities(needs.routes)


def _for_chromium(asked: dict[str, Any], needs: Needs) -> dict[str, Any]:
    key = "goog:chromeOptions"
    if asked["browserName"] == "MicrosoftEdge":
        key = "ms:edgeOptions"
    arguments = [*CHROMIUM_ARGUMENTS, f"--user-agent={needs.user_agent}", f"{OWNER_ARGUMENT}={os.getpid()}"]
    if not needs.pictures:
        arguments += WITHOUT_PICTURES
    arguments += chromium_arguments(needs.routes)
    given = asked.get(key, {})
    return {key: given | {"args": [*arguments, *given.get("args", ())]}}


def _server_of(url: str) -> tuple[bool, str]:
    """Whether it speaks TLS, and its host and port: the same for a server's HTTP and its WebSockets."""
    parts = urlsplit(url)
    is_secure = parts.scheme in ("https", "wss")
    usual_port = ":443" if is_secure else ":80"
    server = parts.netloc.rpartition("@")[2]
    return is_secure, server.lower().removesuffix(usual_port)


def _client_config(webdriver: WebDriver) -> "ClientConfig":
    from selenium.webdriver.remote.client_config import ClientConfig

    class Config(ClientConfig):
        """Selenium's own would send no login that lacks a password."""

        def get_auth_header(self) -> dict[str, str]:
            return webdriver.headers

    config = Config(webdriver.address, timeout=_QUEUE_SECONDS)
    route_selenium(config)
    return config


class Session:
    """One WebDriver session, and the thread that Selenium runs in."""

    def __init__(self, webdriver: WebDriver, on_change: Callable[[str, bool], None]) -> None:
        """`on_change` hears a session's id when it opens and when it closes, in the session's thread."""
        self.webdriver = webdriver
        self._on_change = on_change
        self._thread = ThreadPoolExecutor(1, "webdriver")
        self._driver: Remote | None = None
        self._keeping_alive: asyncio.Task[None] | None = None

    async def start(self, needs: Needs, *, bidi: bool) -> dict[str, Any]:
        """Open a session, in place of any earlier one, and give its capabilities."""
        capabilities = await asyncio.wrap_future(self._thread.submit(self._start, needs, bidi))
        self._keeping_alive = self._keeping_alive or asyncio.create_task(self._keep_alive())
        return capabilities

    async def _keep_alive(self) -> None:
        """A browser may wait long for its next page, and not every Grid counts what goes over the socket as use."""
        while True:
            await asyncio.sleep(KEEP_ALIVE_SECONDS)
            if driver := self._driver:
                await asyncio.wrap_future(self._thread.submit(self.webdriver.keep_alive, str(driver.session_id)))

    def _start(self, needs: Needs, bidi: bool) -> dict[str, Any]:
        from selenium.common.exceptions import WebDriverException
        from selenium.webdriver.remote.webdriver import WebDriver as Remote
        from urllib3.exceptions import HTTPError

        self._end()
        config = _client_config(self.webdriver)
        options = _options(self.webdriver, needs, bidi)
        try:
            self._driver = Remote(self.webdriver.address, options=options, client_config=config)
        except WebDriverException as error:
            reason = shortened(" ".join(_BOILERPLATE.split(hide_logins(error.msg or ""))[0].split()), 400)
            browser = self.webdriver.capabilities.get("browserName", "chrome")
            if "request timed out" in reason.lower() and self.webdriver.is_in_use(browser):
                raise GridFull(f"the Grid at {self.webdriver.label} is full") from None
            raise NoBrowser(f"the WebDriver at {self.webdriver.label} gave no browser: {reason}") from None
        except HTTPError:
            raise NoBrowser(f"the WebDriver at {self.webdriver.label} does not answer") from None
        config.timeout = _CALL_SECONDS
        self._on_change(str(self._driver.session_id), True)
        return dict(self._driver.capabilities)

    async def call(self, function: Callable[["Remote"], Result]) -> Result:
        from selenium.common.exceptions import WebDriverException
        from urllib3.exceptions import HTTPError

        assert self._driver is not None
        try:
            return await asyncio.wrap_future(self._thread.submit(function, self._driver))
        except (WebDriverException, HTTPError) as error:
            raise BrowserLost(f"WebDriver failed: {hide_logins(str(error)).splitlines()[0]}") from None

    def _end(self) -> None:
        if driver := self._driver:
            self._driver = None
            self.webdriver.end_session(str(driver.session_id))
            self._on_change(str(driver.session_id), False)

    async def close(self) -> None:
        if self._keeping_alive:
            self._keeping_alive.cancel()
        # Queued behind a start that is under way, and not cancelled with the caller, so no session is left open.
        ending = self._thread.submit(self._end)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(ending))


class NoBrowser(Unavailable):
    """The WebDriver is down or full. That is no fault of the branch."""


class GridFull(NoBrowser):
    """The Grid's queue gave up on us while others had its browsers."""
