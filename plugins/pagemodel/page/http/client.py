"""Requests made without a browser: pages for the HTTP engine, downloads, and robots.txt."""

from collections.abc import Callable, Mapping
from datetime import datetime
from email.message import Message as MimeHeaders
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from pagemodel.page.errors import BadStatus, PageError, Unavailable
from pagemodel.page.http.codings import ACCEPT_ENCODING, BadCoding, decoded
from pagemodel.page.http.message import PAGE_LOAD, Message
from pagemodel.page.interface import ACCEPT_LANGUAGE, File, Gate, Purpose
from pagemodel.page.parser import MAX_FILE_BYTES, MAX_PAGE_BYTES, is_html, may_be_readable, not_a_page, too_large
from pagemodel.page.state import State
from pagemodel.page.urls import absolute, address_of, is_web

MAX_REDIRECTS = 20
_LONGEST_NAME = 150
_SLOWEST_TRANSFER = 60  # in timeouts: a response may trickle, but not for ever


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
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=gate.resolver, use_dns_cache=False),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            max_field_size=65536,
            max_line_size=65536,
            headers={
                "User-Agent": gate.user_agent,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Encoding": ACCEPT_ENCODING,
                "Accept-Language": ACCEPT_LANGUAGE,
            },
        )

    async def close(self) -> None:
        await self._session.close()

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
        for _ in range(MAX_REDIRECTS):
            if check_url:
                check_url(url)
            headers = CIMultiDict(await self._gate.admit(url, purpose))
            headers.update(sent.headers)
            if message:
                headers.setdefault("Accept", "*/*")
            if cookies := state.cookie_header(url):
                headers["Cookie"] = "; ".join(filter(None, (headers.get("Cookie"), cookies)))
            if referrer:
                headers.setdefault("Referer", _referer_header(referrer, url))
            response = await self._hop(url, state, sent._replace(headers=headers), timeout, any_file)
            if not _redirects(response.status, response.headers):
                return response
            target = _redirected(response.url, response.headers["Location"])
            if message and is_web(target):
                sent = sent.redirected(response.status, url, target)
            url = target
            state = response.state
        raise PageError(f"more than {MAX_REDIRECTS} redirects", url)

    async def _hop(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        deadline = aiohttp.ClientTimeout(timeout * _SLOWEST_TRANSFER, sock_connect=timeout, sock_read=timeout)
        try:
            async with self._session.request(
                message.method,
                URL(url, encoded=True),
                headers=message.headers,
                data=message.body,
                allow_redirects=False,
                timeout=deadline,
                proxy=self._gate.proxy,
            ) as answer:
                state = state.after_response(url, answer.headers.getall("Set-Cookie", ()))
                await self._gate.answered(url, answer.status, answer.headers.get("Retry-After"))
                body = b""
                if not _redirects(answer.status, answer.headers):
                    body = await _body(answer, url, any_file)
                return Response(url, answer.status, answer.headers, body, state, method=message.method)
        except TimeoutError:
            raise Unavailable(f"the site did not answer within {timeout:g}s", url) from None
        except aiohttp.ClientResponseError as error:  # its text would show the proxy's password
            raise Unavailable(f"the request failed: {error.status} {error.message}", url) from None
        except BadCoding as error:
            raise Unavailable(f"the response cannot be read: {error}", url) from None
        except (aiohttp.ClientError, OSError) as error:
            raise Unavailable(f"the request failed: {error or type(error).__name__}", url) from None

    async def download(self, url: str, state: State, timeout: float, referrer: str | None) -> tuple[File, Response]:
        response = await self.fetch(url, state, timeout, referrer, any_file=True)
        if response.status >= 400:
            raise BadStatus(response.status, response.url)
        name = file_name(response.url, response.headers.get("Content-Disposition", ""))
        return File(name, response.body), response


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
