"""How fsspec reads a source from a web server: as a stream, through the environment's proxy, and with patience."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

import aiohttp

from pagemodel.corpus.patience import asks_to_wait, pause_asked_for, retrying
from pagemodel.model.proxy import Proxy
from pagemodel.page.network.by_proxy import login_without_tunnel, proxy_arguments, socks_connector
from pagemodel.page.network.certificates import authorities
from pagemodel.page.network.routes import Routes

Result = TypeVar("Result")

_PATIENCE_SECONDS = 120
_BROKEN_OFF = (
    aiohttp.ClientPayloadError,
    aiohttp.ServerDisconnectedError,
    aiohttp.SocketTimeoutError,
    ConnectionResetError,
)


class _Busy(OSError):
    """The server asks for another try later."""


def http_options(url: str) -> dict[str, Any]:
    """Those of fsspec's file system for that URL."""
    proxy = Routes.of_environment().proxy_for(url)
    return {
        "block_size": 0,
        "get_client": partial(_client, proxy),
        "headers": login_without_tunnel(url, proxy),
        "ssl": authorities().context,
        **proxy_arguments(proxy),
    }


async def _client(proxy: Proxy | None, loop: asyncio.AbstractEventLoop) -> aiohttp.ClientSession:
    connector = None
    if proxy and proxy.is_socks:
        connector = socks_connector(proxy, proxy.host)
    return aiohttp.ClientSession(
        connector=connector,
        timeout=aiohttp.ClientTimeout(sock_connect=_PATIENCE_SECONDS, sock_read=_PATIENCE_SECONDS),
        headers={"User-Agent": f"pagemodel/{version('pagemodel')}"},
        raise_for_status=_refuse_all_but_content,
    )


async def _refuse_all_but_content(response: Any) -> None:
    if response.status < 300:
        return
    response.release()
    answer = f"the server answers {response.status}"
    if not asks_to_wait(response.status, str(response.url)):
        raise OSError(answer)
    await asyncio.sleep(pause_asked_for(response.headers))
    raise _Busy(f"{answer}; try again later")


def patiently(attempt: Callable[[], Result]) -> Result:
    """The result of an attempt to read a source, which is tried again while its server is busy or breaks off."""
    return retrying(attempt, _may_pass)


def _may_pass(error: BaseException | None) -> bool:
    if error is None:
        return False
    return isinstance(error, (_Busy, *_BROKEN_OFF)) or _may_pass(error.__cause__)  # fsspec wraps them
