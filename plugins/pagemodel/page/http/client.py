"""Requests made without a browser: pages for the HTTP engine, downloads, and robots.txt."""

import os
import ssl
from collections.abc import Callable, Mapping
from datetime import datetime
from email.message import Message as MimeHeaders
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import aiohttp
import aiohttp_socks
from multidict import CIMultiDict

from pagemodel.page.errors import BadStatus, PageError, ProxyDown, Unavailable
from pagemodel.page.http.codings import BadCoding, decoded
from pagemodel.page.http.connections import NETWORK_ERRORS, SOCKS_ERRORS, Connections
from pagemodel.page.http.message import PAGE_LOAD, Message
from pagemodel.page.interface import File, Gate, Purpose
from pagemodel.page.network.certificates import flaw_in
from pagemodel.page.parser import MAX_FILE_BYTES, MAX_PAGE_BYTES, is_html, may_be_readable, not_a_page, too_large
from pagemodel.page.proxies import Sign
from pagemodel.page.referrers import referer_header
from pagemodel.page.state import State
from pagemodel.page.urls import absolute, address_of, is_web, site_of

MAX_REDIRECTS = 20
_LONGEST_NAME = 150
_SLOWEST_TRANSFER = 60  # in timeouts: a response may trickle, but not for ever
_SHORT_OF_THE_SITE = (aiohttp.ClientProxyConnectionError, aiohttp.ClientConnectorDNSError)
_BEFORE_SENDING = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    *SOCKS_ERRORS,
)


class Response(NamedTuple):
    """An HTTP response, and the cookies as they are after it."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    state: State
    captured: datetime | None = None  # where it comes from an archive
    method: str = "GET"


def file_name(url: str, disposition: str = "") -> str:
    """A safe name for a download: the one that the site gives, or the last part of its URL."""
    message = MimeHeaders()
    message["Content-Disposition"] = disposition
    given = message.get_filename() or ""
    if not given and is_web(url):
        given = unquote(address_of(url).path)
    path = PurePosixPath(given.replace("\\", "/").replace("\0", ""))
    return path.name.strip(". ")[-_LONGEST_NAME:] or "download"


class Client:
    """An HTTP client whose every request passes the gate. It keeps no cookies: each call brings its own."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._connections = Connections(gate)

    async def close(self) -> None:
        await self._connections.close()

    async def fetch(
        self,
        url: str,
        state: State,
        timeout: float,
        referrer: str | None = None,
        *,
        purpose: Purpose = "page",
        any_file: bool = False,
        check_url: Callable[[str], None] | None = None,
        message: Message | None = None,
    ) -> Response:
        """The response after any redirects. Without a `message`, it is asked for as a browser asks for a page."""
        sent = message or PAGE_LOAD
        state = self._gate.proxies.assigned(state)
        has_posted = False
        asked = url
        for _ in range(MAX_REDIRECTS):
            if check_url:
                check_url(url)
            try:
                headers = CIMultiDict(await self._gate.admit(url, purpose, asked if purpose == "robots" else None))
                headers.update(sent.headers)
                if message:
                    headers.setdefault("Accept", "*/*")
                _add_context(headers, url, state, referrer)
                response = await self._hop(url, state, sent._replace(headers=headers), timeout, any_file)
            except ProxyDown as error:
                error.may_have_posted |= has_posted
                raise
            has_posted |= not sent.is_safe
            if not _redirects(response.status, response.headers):
                return response
            target = _redirected(response.url, response.headers["Location"])
            if message and is_web(target):
                sent = sent.redirected(response.status, url, target)
            state = response.state
            if purpose == "robots" and is_web(target) and site_of(target) != site_of(url):
                state = State(proxy=state.proxy)  # cookies ignore ports, and that site is not one of the crawl's
            url = target
        raise PageError(f"more than {MAX_REDIRECTS} redirects", url)

    async def _hop(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        proxies = self._gate.proxies
        try:
            response = await self._exchange(url, state, message, timeout, any_file)
        except BadCoding as error:
            raise Unavailable(f"the response cannot be read: {error}", url) from None
        except NETWORK_ERRORS as error:
            problem = network_problem(error, url, timeout)
            sign = _sign_in(error)
            may_have_posted = not (message.is_safe or isinstance(error, _BEFORE_SENDING))
        else:
            await proxies.verify_status(state, url, response.status)
            return response
        await proxies.verify(state, url, sign, may_have_posted=may_have_posted)
        raise Unavailable(problem, url)

    async def _exchange(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        proxy = self._gate.proxies.routes_of(state).proxy_for(url)
        limits = aiohttp.ClientTimeout(timeout * _SLOWEST_TRANSFER, sock_connect=timeout, sock_read=timeout)
        async with self._connections.request(url, proxy, message, limits) as answer:
            state = state.after_response(url, answer.headers.getall("Set-Cookie", ()))
            await self._gate.answered(url, answer.status, answer.headers.get("Retry-After"))
            body = b""
            if not _redirects(answer.status, answer.headers):
                body = await _body(answer, url, any_file)
            return Response(url, answer.status, answer.headers, body, state, method=message.method)

    async def download(self, url: str, state: State, timeout: float, referrer: str | None) -> tuple[File, Response]:
        response = await self.fetch(url, state, timeout, referrer, any_file=True)
        if response.status >= 400:
            raise BadStatus(response.status, response.url)
        name = file_name(response.url, response.headers.get("Content-Disposition", ""))
        return File(name, response.body), response


def network_problem(error: Exception, url: str, timeout: float) -> str:
    if flaw := flaw_in(error):
        return flaw.explained_for_site(url)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy opens no connection to the site: {error.status} {error.message}"
    if isinstance(error, TimeoutError | aiohttp_socks.ProxyTimeoutError):
        return f"the site did not answer within {timeout:g}s"
    if isinstance(error, aiohttp.ClientConnectorError) and not isinstance(error, _SHORT_OF_THE_SITE):
        return _why_no_connection(error)
    if isinstance(error, aiohttp.ClientResponseError):  # its text would show the whole URL
        return f"the request failed: {error.status} {error.message}"
    return f"the request failed: {error or type(error).__name__}"


def _why_no_connection(error: aiohttp.ClientConnectorError) -> str:
    """In place of aiohttp's text, which shows the Python objects that it has used."""
    cause = error.os_error
    # asyncio raises a bare `ConnectionResetError` for a peer that hangs up in the handshake.
    if isinstance(cause, ssl.SSLError | ConnectionResetError):
        reason = getattr(cause, "reason", None) or "it hung up"
        return f"{error.host} makes no secure connection ({reason}); if it has no HTTPS, begin the address with http://"
    reason = os.strerror(cause.errno) if cause.errno else cause
    return f"{error.host} takes no connection on port {error.port} ({reason})"


def _sign_in(error: Exception) -> Sign | None:
    if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
        return Sign.REFUSED_LOGIN
    return None


def _add_context(headers: CIMultiDict[str], url: str, state: State, referrer: str | None) -> None:
    if cookies := state.cookie_header(url):
        headers["Cookie"] = "; ".join(filter(None, (headers.get("Cookie"), cookies)))
    if referrer and (told := referer_header(referrer, url)):
        headers.setdefault("Referer", told)


def _redirects(status: int, headers: Mapping[str, str]) -> bool:
    return status in (301, 302, 303, 307, 308) and "Location" in headers


def _redirected(url: str, location: str) -> str:
    target = absolute(location.encode(errors="surrogateescape").decode(errors="replace"), url)
    if target is None:
        raise PageError(f"the site redirects to `{location}`, which is no URL", url)
    if "#" in target:
        return target
    _, mark, fragment = url.partition("#")
    return target + mark + fragment


async def _body(answer: aiohttp.ClientResponse, url: str, any_file: bool) -> bytes:
    if any_file:
        return await read_body(MAX_FILE_BYTES, answer, url)
    content_type = answer.headers.get("Content-Type", "")
    if not (is_html(content_type) or may_be_readable(content_type) or answer.status >= 400):
        raise not_a_page(content_type, url)
    return await read_body(MAX_PAGE_BYTES, answer, url)


async def read_body(limit: int, answer: aiohttp.ClientResponse, url: str) -> bytes:
    if (answer.content_length or 0) > limit:
        raise too_large(limit, url)
    body = bytearray()
    while chunk := await answer.content.readany():
        body += chunk
        if len(body) > limit:
            raise too_large(limit, url)
    plain = decoded(bytes(body), ",".join(answer.headers.getall("Content-Encoding", ())), limit)
    if len(plain) > limit:
        raise too_large(limit, url)
    return plain
