"""Renders saved pages, which name outside hosts, in a browser that can reach none."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from pagemodel.content.blocks.layout import measuring_script
from pagemodel.page import WebDriver
from pagemodel.page.browser.session import Needs, Session

# Three locks: no name or address resolves, the policy allows no request or script, and what would load is taken out.
_CUT_OFF = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")
_EMPTY_PAGE = """data:text/html,<!doctype html><meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'">"""
_SHOW = """
const parsed = new DOMParser().parseFromString(arguments[0], "text/html");
const active = 'script:not([type="application/ld+json"]), meta:is([http-equiv], :not([property]))';
for (const part of parsed.querySelectorAll(`${active}, noscript, link, base, frame, object, embed`)) part.remove();
for (const frame of parsed.querySelectorAll("iframe")) frame.replaceWith(parsed.createElement("canvas"));
// A named form or picture would hide the document's own property of that name.
for (const named of parsed.querySelectorAll("form, img, input")) named.removeAttribute("name");
document.documentElement.replaceWith(parsed.documentElement);
const element = document.documentElement;
"""


@asynccontextmanager
async def offline_browser(webdriver: WebDriver) -> AsyncIterator[Callable[[str], Awaitable[dict[str, Any]]]]:
    """Gives a function from a page's markup to its measurements. Only the styles inside the page apply."""
    options = webdriver.capabilities.get("goog:chromeOptions", {})
    options = options | {"args": [*options.get("args", ()), *_CUT_OFF]}
    capabilities = webdriver.capabilities | {"browserName": "chrome", "goog:chromeOptions": options}
    session = Session(WebDriver(webdriver.url, capabilities), lambda *_: None)
    script = f"{_SHOW} return JSON.stringify((() => {{ {measuring_script()} }})());"

    def go_to_empty_page(driver: Any) -> None:
        from selenium.webdriver.support.wait import WebDriverWait

        driver.get(_EMPTY_PAGE)
        WebDriverWait(driver, 20, 0.05).until(lambda _: driver.execute_script("return document.querySelector('meta')"))

    async def render(markup: str) -> dict[str, Any]:
        return dict(json.loads(await session.call(lambda driver: driver.execute_script(script, markup))))

    try:
        await session.start(Needs("pagemodel"), bidi=False)
        await session.call(go_to_empty_page)
        yield render
    finally:
        await session.close()
