"""Chromium's DevTools protocol. It costs a third of BiDi's CPU per page, so it is used wherever it is offered."""

import asyncio
import base64
import contextlib
from collections.abc import Iterable
from functools import partial
from typing import Any

from pagemodel.model.keys import Key
from pagemodel.page.browser.wire import Kind, Message, Rejected, Request, ScriptFailed, Wire
from pagemodel.page.interface import ACCEPT_LANGUAGE
from pagemodel.page.state import Cookie

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("XHR", "Fetch"), "data"),
    **dict.fromkeys(("Image", "Font"), "picture"),
    **dict.fromkeys(("EventSource", "Media", "Ping", "Prefetch", "CSPViolationReport", "Preflight"), "stream"),
    "Document": "frame",
    "Script": "script",
    "Stylesheet": "style",
}
_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


class Cdp(Wire):
    async def prepare(self) -> None:
        self._sessions: dict[str, str] = {}  # by target
        self._contexts: dict[str, tuple[str, int, str]] = {}  # by frame: session, context, tab
        self._tab_of: dict[str, str] = {}  # by session
        self._attached = asyncio.Event()
        # On the browser itself, so that no tab, frame or worker can ask for anything unseen.
        patterns = [{"requestStage": "Request"}, {"requestStage": "Response", "resourceType": "Document"}]
        await self.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": bool(self.proxy_login)})
        await self.send("Browser.setDownloadBehavior", {"behavior": "deny"})
        await self.send("Target.setAutoAttach", _ATTACH | {"filter": [{"type": "page"}]})
        await self._attached.wait()

    async def _in_page(self, method: str, params: Message, wait: float = 0) -> Message:
        return await self.send(method, params, self._sessions[self.tabs[-1]], wait)

    async def _watch(self, session: str, kind: str) -> None:
        calls: list[tuple[str, Message]] = [("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 0})]
        if kind in ("page", "iframe"):
            calls += [
                ("Page.enable", {}),
                ("Page.addScriptToEvaluateOnNewDocument", {"source": self.preload, "runImmediately": True}),
                ("Network.setBypassServiceWorker", {"bypass": True}),
                ("Network.setExtraHTTPHeaders", {"headers": {"Accept-Language": ACCEPT_LANGUAGE}}),
                ("Target.setAutoAttach", _ATTACH),
            ]
            if self.timezone:
                calls.append(("Emulation.setTimezoneOverride", {"timezoneId": self.timezone}))
        calls += [("Runtime.enable", {})] if self.wants_frames else []
        calls += [("Runtime.runIfWaitingForDebugger", {})]
        # All at once: a paused target answers some of them only after the last.
        await asyncio.gather(*(self.send(*call, session) for call in calls), return_exceptions=True)
        self._attached.set()

    def _request(self, request_id: str, params: Message, kind: str, redirected: bool) -> Request:
        top = kind == "Document" and params.get("frameId") in self.tabs
        request = params["request"]
        return Request(
            request_id, request["url"], request["method"], "page" if top else _KINDS.get(kind, "other"), redirected
        )

    def on_event(self, method: str, params: Message, session: str | None) -> None:
        listener = self.listener
        match method:
            case "Fetch.requestPaused":
                answered = "responseStatusCode" in params or "responseErrorReason" in params
                self.spawn(self._on_response(params) if answered else self._on_request(params))
            case "Network.requestWillBeSent":
                kind = params.get("type", "")
                listener.started(self._request(params["requestId"], params, kind, "redirectResponse" in params))
            case "Network.responseReceived":
                response = params["response"]
                headers = {name.lower(): value for name, value in response["headers"].items()}
                listener.answered(params["requestId"], response["status"], headers, response.get("remoteIPAddress"))
            case "Network.dataReceived":
                listener.received(params["requestId"], params["dataLength"])
            case "Network.loadingFinished":
                listener.ended(params["requestId"], None)
            case "Network.loadingFailed":
                harmless = params.get("canceled") or params.get("blockedReason") or params.get("corsErrorStatus")
                listener.ended(params["requestId"], None if harmless else params["errorText"])
            case "Page.frameRequestedNavigation" if params["frameId"] in self.tabs:
                listener.expect_page()
            case "Page.windowOpen":
                listener.expect_page()
            case "Page.frameNavigated" if params["frame"]["id"] == self.tabs[-1]:
                listener.page_replaced()
            case "Page.javascriptDialogOpening":
                self.spawn(
                    self.send("Page.handleJavaScriptDialog", {"accept": params["type"] == "beforeunload"}, session)
                )
            case "Fetch.authRequired":
                self.spawn(self._on_challenge(params))
            case "Inspector.targetCrashed" if session in map(self._sessions.get, self.tabs):
                self.lose("the page crashed its browser")
            case _:
                self._on_target_event(method, params, session)

    def _on_target_event(self, method: str, params: Message, session: str | None) -> None:
        match method:
            case "Target.attachedToTarget":
                target, kind = params["targetInfo"]["targetId"], params["targetInfo"]["type"]
                self._sessions[target] = params["sessionId"]
                self._tab_of[params["sessionId"]] = self._tab_of.get(session or "", target)
                self.tabs += [target] if kind == "page" else []
                self.spawn(self._watch(params["sessionId"], kind))
            case "Target.detachedFromTarget":
                self._tab_of.pop(params["sessionId"], None)
                if self.tabs == [params["targetId"]]:
                    self.lose("the page closed its browser")
                elif params["targetId"] in self.tabs:
                    self.tabs.remove(params["targetId"])
                    self.listener.page_replaced()
            case "Runtime.executionContextCreated" if params["context"].get("auxData", {}).get("isDefault"):
                assert session is not None
                frame = params["context"]["auxData"]["frameId"]
                self._contexts[frame] = session, params["context"]["id"], self._tab_of.get(session, "")
            case "Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared":
                gone = params.get("executionContextId")
                self._contexts = {
                    f: c for f, c in self._contexts.items() if c[0] != session or gone not in (None, c[1])
                }

    async def _on_request(self, params: Message) -> None:
        paused = {"requestId": params["requestId"]}
        request = self._request(
            params.get("networkId", ""), params, params["resourceType"], "redirectedRequestId" in params
        )
        verdict = await self.listener.admit(request)
        if verdict is None:
            await self.send("Fetch.failRequest", paused | {"errorReason": "Aborted"})
        elif isinstance(verdict, bytes):
            page = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": "text/html"}]}
            await self.send("Fetch.fulfillRequest", paused | page | {"body": base64.b64encode(verdict).decode()})
        else:
            # Headers given here last for one hop, so a redirect to another host doesn't carry them.
            merged = {name.lower(): value for name, value in (*params["request"]["headers"].items(), *verdict.items())}
            headers = {"headers": [{"name": name, "value": value} for name, value in merged.items()]}
            await self.send("Fetch.continueRequest", paused | (headers if verdict else {}))

    async def _on_response(self, params: Message) -> None:
        paused = {"requestId": params["requestId"]}
        if "responseStatusCode" in params and params["frameId"] in self.tabs:
            headers = {header["name"].lower(): header["value"] for header in params.get("responseHeaders", ())}
            url, status = params["request"]["url"], params["responseStatusCode"]
            if not await self.listener.page_answered(url, status, headers, partial(self._body, paused)):
                await self.send("Fetch.failRequest", paused | {"errorReason": "Aborted"})
                return
        await self.send("Fetch.continueRequest", paused)

    async def _body(self, paused: Message, limit: int) -> bytes:
        stream = {"handle": (await self.send("Fetch.takeResponseBodyAsStream", paused))["stream"]}
        body = bytearray()
        chunk: Message = {}
        while len(body) <= limit and not chunk.get("eof"):
            chunk = await self.send("IO.read", stream | {"size": 1 << 20}, wait=60)
            body += base64.b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
        await self.send("IO.close", stream)
        return bytes(body)

    async def _on_challenge(self, params: Message) -> None:
        answer: dict[str, Any] = {"response": "CancelAuth"}
        if params["authChallenge"].get("source") == "Proxy" and self.proxy_login:
            answer = {"response": "ProvideCredentials", **self.proxy_login}
        await self.send("Fetch.continueWithAuth", {"requestId": params["requestId"], "authChallengeResponse": answer})

    async def navigate(self, url: str, referrer: str | None, wait: float) -> None:
        self.spawn(self._in_page("Page.navigate", {"url": url} | ({"referrer": referrer} if referrer else {}), wait))

    async def evaluate(self, expression: str, frame: str | None, wait: float) -> str:
        params = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        if frame is None:
            answer = await self._in_page("Runtime.evaluate", params, wait)
        elif context := self._contexts.get(frame):
            answer = await self.send("Runtime.evaluate", params | {"contextId": context[1]}, context[0], wait)
        else:
            raise Rejected("the frame is gone")
        if details := answer.get("exceptionDetails"):
            thrown = details.get("exception", {})
            raise ScriptFailed(str(thrown.get("description") or thrown.get("value") or details["text"]))
        return str(answer["result"].get("value"))

    async def frames(self) -> list[str]:
        tab = self.tabs[-1]
        return [f for f, (session, _, owner) in self._contexts.items() if owner == tab != f and session in self._tab_of]

    async def point(self, x: float, y: float, *, click: bool) -> None:
        button = {"button": "left", "clickCount": 1}
        events: list[Message] = [{"type": "mouseMoved"}]
        events += (
            [{"type": "mousePressed", "buttons": 1, **button}, {"type": "mouseReleased", **button}] if click else []
        )
        await self._input("Input.dispatchMouseEvent", [event | {"x": x, "y": y} for event in events])

    async def keys(self, chords: list[list[Key]]) -> None:
        events: list[Message] = []
        for chord in chords:
            modifiers = sum(_MODIFIERS.get(key.name, 0) for key in chord)
            presses = [{"key": k.name, "windowsVirtualKeyCode": k.virtual_code, "modifiers": modifiers} for k in chord]
            for key, press in zip(chord, presses, strict=True):
                press["code"] = f"Key{key.name.upper()}" if len(key.name) == 1 and key.name.isalpha() else key.name
                text = "\r" if key.name == "Enter" else key.name if len(key.name) == 1 else ""
                typed = text and modifiers in (0, _MODIFIERS["Shift"])
                events.append(press | ({"type": "keyDown", "text": text} if typed else {"type": "rawKeyDown"}))
            events += [press | {"type": "keyUp"} for press in reversed(presses)]
        await self._input("Input.dispatchKeyEvent", events)

    async def _input(self, method: str, events: list[Message]) -> None:
        with contextlib.suppress(Rejected):  # the input may have closed its tab
            await asyncio.gather(*(self._in_page(method, event) for event in events))

    async def cookies(self) -> frozenset[Cookie]:
        return frozenset(
            Cookie(
                c["domain"], c["path"], c["name"], c["value"], c["secure"], c["httpOnly"], c.get("sameSite", "").lower()
            )
            for c in (await self.send("Storage.getCookies", {}))["cookies"]
            if "partitionKey" not in c
        )

    async def replace_cookies(self, cookies: Iterable[Cookie]) -> None:
        await self.send("Storage.clearCookies", {})
        rows = [
            {"domain": c.domain, "path": c.path, "name": c.name, "value": c.value, "secure": c.secure}
            | {"httpOnly": c.http_only}
            | ({"sameSite": c.same_site.title()} if c.same_site in ("lax", "strict", "none") else {})
            for c in cookies
        ]
        if rows:
            await self.send("Storage.setCookies", {"cookies": rows})

    async def screenshot(self, box: dict[str, float] | None) -> bytes:
        params = {"clip": box | {"scale": 1}, "captureBeyondViewport": True} if box else {}
        return base64.b64decode((await self._in_page("Page.captureScreenshot", params))["data"])

    async def glimpse(self) -> bytes:
        params = {"format": "jpeg", "quality": 85, "optimizeForSpeed": True}
        return base64.b64decode((await self._in_page("Page.captureScreenshot", params))["data"])

    async def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        await self._in_page("Emulation.setDeviceMetricsOverride", size)

    async def close_popups(self) -> None:
        while len(self.tabs) > 1:
            with contextlib.suppress(Rejected):
                await self.send("Target.closeTarget", {"targetId": self.tabs.pop()})
