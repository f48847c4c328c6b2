"""Where a page forwards its visitor by a `Refresh` header or a `<meta>` tag."""

import re
from typing import NamedTuple

from pagemodel.page.document import Document
from pagemodel.page.urls import absolute, address_of, is_web, without_anchor

_REFRESH = re.compile(
    r"""\s*(?P<seconds>\d{1,9})(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?['"]?(?P<url>[^'"]+)""", re.IGNORECASE
)
_META = "meta[http-equiv=refresh i]:not(noscript *)"
_PROMPT_SECONDS = 2
_NOTICE_SECONDS = 15  # time to read that a page has moved; a session's timeout is far longer
_LINKED_NOTICE_SECONDS = 60


class Refresh(NamedTuple):
    """A page's order to open another."""

    seconds: int
    url: str

    @property
    def is_prompt(self) -> bool:
        return self.seconds <= _PROMPT_SECONDS


def refresh_of(document: Document) -> Refresh | None:
    """The page's order to open another. None also for a page that only reloads itself."""
    order = _REFRESH.match(document.headers.get("refresh") or _order_in_markup(document))
    if order is None:
        return None
    url = document.root.url(order["url"].strip())
    if not url or not is_web(url) or without_anchor(url) == without_anchor(document.url):
        return None
    return Refresh(seconds=int(order["seconds"]), url=url)


def _order_in_markup(document: Document) -> str:
    if document.kind != "html":
        return ""
    if _META not in document.cache:
        meta = document.tree.css_first(_META)
        document.cache[_META] = meta and meta.attrs.get("content")
    return document.cache[_META] or ""


def new_address(document: Document) -> str | None:
    """The target of a page that is only a notice that it has moved."""
    refresh = refresh_of(document)
    if refresh is None or refresh.seconds > _LINKED_NOTICE_SECONDS:
        return None
    if refresh.seconds <= _NOTICE_SECONDS:
        return refresh.url
    links = (absolute(link.attrs["href"] or "", document.base) for link in document.tree.css("a[href]"))
    leads_home = address_of(refresh.url).path == "/"
    if leads_home or refresh.url not in links:
        return None
    return refresh.url
