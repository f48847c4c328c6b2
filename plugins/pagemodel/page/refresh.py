"""Where a page forwards its visitor by a `Refresh` header or a `<meta>` tag."""

import re
from typing import NamedTuple

from pagemodel.page.document import Document
from pagemodel.page.urls import absolute, address_of, is_web, without_anchor

_REFRESH = re.compile(r"""\s*(\d{1,9})(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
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
    """None also for a page that only reloads itself."""
    may_have_one = document.kind == "html" and document.may_hold("efresh", "EFRESH")
    meta = document.tree.css_first(_META) if may_have_one else None
    match = _REFRESH.match(document.headers.get("refresh") or (meta and meta.attrs.get("content")) or "")
    url = match and document.root.url(match[2].strip())
    if not match or not url or not is_web(url) or without_anchor(url) == without_anchor(document.url):
        return None
    return Refresh(int(match[1]), url)


def new_address(document: Document) -> str | None:
    """The target of a page that is only a notice that it has moved."""
    refresh = refresh_of(document)
    if refresh is None or refresh.seconds > _LINKED_NOTICE_SECONDS:
        return None
    if refresh.seconds <= _NOTICE_SECONDS:
        return refresh.url
    links = (absolute(link.attrs["href"] or "", document.base) for link in document.tree.css("a[href]"))
    return refresh.url if address_of(refresh.url).path != "/" and refresh.url in links else None
