"""Requests made without a browser: pages for the HTTP engine, downloads, and robots.txt."""

from collections.abc import Callable, Mapping
from datetime import datetime
from email.message import Message as MimeHeaders
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import aiohttp
import aiohttp_socks
from multidict import CIMultiDict
from yarl import URL

from pagemodel.model.proxy import Proxy
from pagemodel.page.errors import BadStatus, PageError, ProxyDown, Unavailable
from pagemodel.page.http.codings import ACCEPT_ENCODING, BadCoding, decoded
from pagemodel.page.http.message import PAGE_LOAD, Message
from pagemodel.page.interface import ACCEPT_LANGUAGE, File, Gate, Purpose
from pagemodel.page.parser import MAX_FILE_BYTES, MAX_PAGE_BYTES, is_html, may_be_readable, not_a_page, too_large
from pagemodel.page.proxies import Sign
from pagemodel.page.state import State
from pagemodel.page.urls import absolute, address_of, is_web

MAX_REDIRECTS = 20
_LONGEST_NAME = 150
_SLOWEST_TRANSFER = 60  # in timeouts: a response may trickle, but not for ever
_SOCKS_ERRORS = (aiohttp_socks.ProxyError, aiohttp_socks.ProxyConnectionError, aiohttp_socks.ProxyTimeoutError)
_BEFORE_SENDING = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    *_SOCKS_ERRORS,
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
        self._session = self._session_on(aiohttp.TCPConnector(limit=0, resolver=gate.resolver, use_dns_cache=False))
        self._socks_sessions: dict[tuple[Proxy, str], aiohttp.ClientSession] = {}  # by proxy and its address

    def _session_on(self, connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            max_field_size=65536,
            max_line_size=65536,
            headers={
                "User-Agent": self._gate.user_agent,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Encoding": ACCEPT_ENCODING,
                "Accept-Language": ACCEPT_LANGUAGE,
            },
        )

    async def _session_for(self, proxy: Proxy | None) -> aiohttp.ClientSession:
        if proxy is None or not proxy.is_socks:
            return self._session
        address = await self._gate.proxies.locate(proxy)
        if (proxy, address) not in self._socks_sessions:
            connector = aiohttp_socks.ProxyConnector(
                address, proxy.port, username=proxy.user, password=proxy.password, rdns=True, limit=0
            )
            self._socks_sessions[proxy, address] = self._session_on(connector)
        return self._socks_sessions[proxy, address]

    async def close(self) -> None:
        for session in (self._session, *self._socks_sessions.values()):
            await session.close()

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
        for _ in range(MAX_REDIRECTS):
            if check_url:
                check_url(url)
            try:
                headers = CIMultiDict(await self._gate.admit(url, purpose))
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
            url = target
            state = response.state
        raise PageError(f"more than {MAX_REDIRECTS} redirects", url)

    async def _hop(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        proxies = self._gate.proxies
        try:
            response = await self._exchange(url, state, message, timeout, any_file)
        except BadCoding as error:
            raise Unavailable(f"the response cannot be read: {error}", url) from None
        except (aiohttp.ClientError, OSError, *_SOCKS_ERRORS) as error:
            problem = _problem(error, timeout)
            sign = _sign_in(error)
            may_have_posted = not (message.is_safe or isinstance(error, _BEFORE_SENDING))
        else:
            await proxies.verify_status(state, url, response.status)
            return response
        await proxies.verify(state, url, sign, may_have_posted=may_have_posted)
        raise Unavailable(problem, url)

    async def _exchange(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        proxy = self._gate.proxies.of(state)
        session = await self._session_for(proxy)
        async with session.request(
            message.method,
            URL(url, encoded=True),
            headers=message.headers,
            data=message.body,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(timeout * _SLOWEST_TRANSFER, sock_connect=timeout, sock_read=timeout),
            proxy=proxy.url if proxy and not proxy.is_socks else None,
        ) as answer:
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


def _problem(error: Exception, timeout: float) -> str:
    if isinstance(error, TimeoutError | aiohttp_socks.ProxyTimeoutError):
        return f"the site did not answer within {timeout:g}s"
    if isinstance(error, aiohttp.ClientResponseError):  # its text would show the proxy's password
        return f"the request failed: {error.status} {error.message}"
    return f"the request failed: {error or type(error).__name__}"


def _sign_in(error: Exception) -> Sign | None:
    if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
        return Sign.REFUSED_LOGIN
    return None


def _add_context(headers: CIMultiDict[str], url: str, state: State, referrer: str | None) -> None:
    if cookies := state.cookie_header(url):
        headers["Cookie"] = "; ".join(filter(None, (headers.get("Cookie"), cookies)))
    if referrer:
        headers.setdefault("Referer", _referer_header(referrer, url))


def _referer_header(referrer: str, url: str) -> str:
    """The referring page, of which another origin learns only the origin."""
    origin = address_of(referrer).origin
    if url.startswith(origin):
        return referrer.partition("#")[0]
    return f"{origin}/"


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
        return await _read_up_to(MAX_FILE_BYTES, answer, url)
    content_type = answer.headers.get("Content-Type", "")
    if not (is_html(content_type) or may_be_readable(content_type) or answer.status >= 400):
        raise not_a_page(content_type, url)
    return await _read_up_to(MAX_PAGE_BYTES, answer, url)


async def _read_up_to(limit: int, answer: aiohttp.ClientResponse, url: str) -> bytes:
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
