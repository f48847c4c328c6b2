"""What a WAT record says of a page: all but its text."""

import json
from datetime import datetime
from html import unescape

from pagemodel.corpus.reading.links import follows_none, link_to, resolver
from pagemodel.corpus.reading.page import Page


def read_wat(url: str, content: bytes) -> Page | None:
    envelope = json.loads(content)["Envelope"]
    response = envelope.get("Payload-Metadata", {}).get("HTTP-Response-Metadata", {})
    if (html := response.get("HTML-Metadata")) is None:
        return None
    head = html.get("Head", {})
    resolve = resolver(url, head.get("Base"))
    page = Page(url, datetime.fromisoformat(envelope["WARC-Header-Metadata"]["WARC-Date"]))
    page.status = int(response["Response-Message"]["Status"])
    page.title = " ".join(unescape(head.get("Title", "")).split()) or None
    for name, values in response.get("Headers", {}).items():
        page.headers += [(name.lower(), value) for value in (values if isinstance(values, list) else [values])]
    for meta in head.get("Metas", ()):
        if name := meta.get("name") or meta.get("property"):
            page.meta.append((name.lower(), meta.get("content", "")))
    unfollowed = follows_none(page)
    for link in (*head.get("Scripts", ()), *html.get("Links", ())):
        # Older WAT files leave character references as they were written.
        if "url" not in link or not (target := resolve(link["url"].replace("&amp;", "&"))):
            continue
        if link.get("path") in ("A@/href", "AREA@/href"):
            anchor = unescape(link.get("text") or link.get("alt", ""))
            page.links.append(link_to(target, anchor, link.get("rel", ""), unfollowed=unfollowed))
        elif link.get("path") == "SCRIPT@/src":
            page.scripts.append(target)
    return page
