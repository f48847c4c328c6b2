"""The connections of an HTTP client: through which proxy they go, and whose certificates they believe."""

import inspect
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
import aiohttp_socks
from aiohttp.connector import Connection
from yarl import URL

from pagemodel.model.proxy import Proxy
from pagemodel.page.http._heads import MAX_HEAD_BYTES, MendingRequest
from pagemodel.page.http.codings import ACCEPT_ENCODING
from pagemodel.page.http.message import Message
from pagemodel.page.interface import ACCEPT_LANGUAGE, Gate
from pagemodel.page.network.by_proxy import login_without_tunnel, proxy_arguments, socks_connector
from pagemodel.page.network.certificates import authorities, public_context, unchecked_context
from pagemodel.page.urls import address_of

SOCKS_ERRORS = (aiohttp_socks.ProxyError, aiohttp_socks.ProxyConnectionError, aiohttp_socks.ProxyTimeoutError)
NETWORK_ERRORS = (aiohttp.ClientError, OSError, *SOCKS_ERRORS)

_HEAD_LIMITS: dict[str, Any] = {"max_field_size": MAX_HEAD_BYTES, "max_line_size": MAX_HEAD_BYTES}
if "max_headers" in inspect.signature(aiohttp.ClientSession).parameters:  # before 3.13.4 it does not count them
    _HEAD_LIMITS["max_headers"] = MAX_HEAD_BYTES // len("a:\n")


class _Connected(Exception):
    """The handshake is done."""


class _Handshake(aiohttp.ClientRequest):
    """A request that ends before it is sent."""

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        raise _Connected


class Connections:
    """Sends single requests that the gate has admitted. It follows no redirect and keeps no cookie."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._session = self._session_on(aiohttp.TCPConnector(limit=0, resolver=gate.resolver, use_dns_cache=False))
        self._socks_sessions: dict[tuple[Proxy, str], aiohttp.ClientSession] = {}  # by proxy and its address

    def _session_on(self, connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            request_class=MendingRequest,
            auto_decompress=False,
            headers={
                "User-Agent": self._gate.user_agent,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Encoding": ACCEPT_ENCODING,
                "Accept-Language": ACCEPT_LANGUAGE,
            },
            **_HEAD_LIMITS,
        )

    async def _session_for(self, proxy: Proxy | None) -> aiohttp.ClientSession:
        if proxy is None or not proxy.is_socks:
            return self._session
        address = await self._gate.proxies.locate(proxy)
        if (proxy, address) not in self._socks_sessions:
            self._socks_sessions[proxy, address] = self._session_on(socks_connector(proxy, address))
        return self._socks_sessions[proxy, address]

    async def close(self) -> None:
        for session in (self._session, *self._socks_sessions.values()):
            await session.close()

    @asynccontextmanager
    async def request(
        self, url: str, proxy: Proxy | None, message: Message, timeout: aiohttp.ClientTimeout
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Gives the answer, with its body unread. Raises one of `NETWORK_ERRORS`."""
        session = await self._session_for(proxy)
        async with session.request(
            message.method,
            URL(url, encoded=True),
            headers={**message.headers, **login_without_tunnel(url, proxy)},
            data=message.body,
            allow_redirects=False,
            timeout=timeout,
            ssl=self._context_for(url, proxy) or True,
            **proxy_arguments(proxy),
        ) as answer:
            yield answer

    def _context_for(self, url: str, proxy: Proxy | None) -> ssl.SSLContext | None:
        if not (url.startswith("https:") or (proxy and proxy.scheme == "https")):
            return None
        if self._gate.is_insecure(url):
            return unchecked_context(address_of(url).host)
        return authorities().context

    async def shake_hands(self, origin: str, proxy: Proxy | None, seconds: float, *, public_only: bool) -> None:
        """Connects, and asks for nothing. Raises one of `NETWORK_ERRORS`, as for a certificate that is refused."""
        connector = (await self._session_for(proxy)).connector
        context = public_context() if public_only else authorities().context
        timeout = aiohttp.ClientTimeout(seconds)
        async with aiohttp.ClientSession(connector=connector, connector_owner=False, request_class=_Handshake) as own:
            with suppress(_Connected):
                await own.head(origin, ssl=context, timeout=timeout, **proxy_arguments(proxy))
