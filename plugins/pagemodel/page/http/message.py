"""What a request has besides its URL and cookies, and how much of that follows a redirect."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from pagemodel.page.errors import Hopeless
from pagemodel.page.urls import address_of


class Message(NamedTuple):
    """A request's method, own headers and body."""

    method: str = "GET"
    headers: Mapping[str, str] = MappingProxyType({})
    body: bytes | None = None
    name: str = ""  # what tells it from a page's load at the same URL. It holds no secret

    @property
    def is_safe(self) -> bool:
        """Whether sending it twice does no harm."""
        return self.method in ("GET", "HEAD")

    def redirected(self, status: int, url: str, target: str) -> "Message":
        """The message for the URL that a redirect names."""
        message = self
        if (status == 303 and self.method != "HEAD") or (status in (301, 302) and self.method == "POST"):
            headers = {name: value for name, value in self.headers.items() if name.lower() != "content-type"}
            message = self._replace(method="GET", headers=headers, body=None)
        if may_share_headers(url, target):
            return message
        if message.body is not None:
            problem = f"the site redirects this {self.method} to {address_of(target).origin}, where no body follows"
            raise Hopeless(f"{problem}; if you trust that host, send the request there", url)
        accept = {name: value for name, value in message.headers.items() if name.lower() == "accept"}
        return message._replace(headers=accept)


PAGE_LOAD = Message()


def kept_secure(url: str, asked: str) -> str:
    """A link in the answer to `asked`. A server behind a proxy often names itself by HTTP, though it has HTTPS."""
    if url.startswith("http://") and asked.startswith("https://") and may_share_headers(url, asked):
        return url.replace("http://", "https://", 1)
    return url


def may_share_headers(url: str, other: str) -> bool:
    """Whether what was meant for a URL may go to the other: it has the same origin, or that origin's HTTPS."""
    origin = address_of(url).origin
    return address_of(other).origin in (origin, origin.replace("http://", "https://"))
