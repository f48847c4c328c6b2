"""Keeps `auto` from sending a POST twice. It tries a branch over HTTP, and may then run it again in a browser."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from pagemodel.page.errors import PageError
from pagemodel.page.http.client import Response


class _Sent(NamedTuple):
    """A request that the try over HTTP has sent."""

    identity: str
    result: Response | PageError


_SENT: ContextVar[list[_Sent] | None] = ContextVar("what the try over HTTP has posted", default=None)


@contextmanager
def posting_once() -> Iterator[None]:
    """Inside, a browser's tab gets the answers to what an HTTP tab has posted."""
    token = _SENT.set([])
    try:
        yield
    finally:
        _SENT.reset(token)


async def post(identity: str, send: Callable[[], Awaitable[Response]], *, in_browser: bool) -> Response:
    sent = _SENT.get()
    if sent is None:
        return await send()
    if not in_browser:
        try:
            response = await send()
        except PageError as error:
            sent.append(_Sent(identity, error))
            raise
        sent.append(_Sent(identity, response))
        return response
    earlier = next((one for one in sent if one.identity == identity), None)
    if earlier is None:
        return await send()
    sent.remove(earlier)
    if isinstance(earlier.result, PageError):
        raise earlier.result
    return earlier.result
