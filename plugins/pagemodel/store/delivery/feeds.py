"""A model's newest records as an Atom feed (RFC 4287), in pages (RFC 5005)."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from lxml import etree
from lxml.builder import ElementMaker

from pagemodel.model.templates import as_text
from pagemodel.store.delivery.topics import Interest
from pagemodel.store.tables import changes, records

PAGE_SIZE = 200
MOST_SCANNED = 20_000  # for one page, so that a rare keyword costs no more than this

_ATOM = "http://www.w3.org/2005/Atom"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_E = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})


def atom_feed(
    connection: sa.Connection,
    model: str,
    interest: Interest,
    before: int | None = None,
    page_url: Callable[[int | None], str] | None = None,
) -> bytes:
    """`before` is a place in the feed, as `page_url` is given one. Without `page_url` there are no links."""
    entries: dict[str, Any] = {}
    following, updated = None, datetime.fromtimestamp(0, UTC)
    with closing(_additions(connection, model, before)) as rows:
        for scanned, row in enumerate(rows):
            if len(entries) == PAGE_SIZE or scanned == MOST_SCANNED:
                following = row.id + 1
                break
            if interest.takes(row.data):
                entries.setdefault(row.key, _entry(model, row))
                updated = max(updated, row.first_seen)
    title = " · ".join(filter(None, (model, *interest)))
    links = {"self": page_url(before), "next": following and page_url(following)} if page_url else {}
    feed = _E.feed(
        _E.id(_urn(model, *interest)),
        _E.title(_clean(title)),
        _E.updated(updated.isoformat()),
        _E.author(_E.name(model)),
        *(_E.link(rel=rel, href=href) for rel, href in links.items() if href),
        *entries.values(),
    )
    return bytes(etree.tostring(feed, xml_declaration=True, encoding="utf-8", pretty_print=True))


def _additions(connection: sa.Connection, model: str, before: int | None) -> Any:
    """The current records, the last one published first."""
    of_record = (records.c.model == changes.c.model) & (records.c.key == changes.c.key)
    is_news = (changes.c.change == "added") & ~changes.c.upgrade
    query = sa.select(changes.c.id, *records.c["key", "first_key", "data", "first_seen"]).join(records, of_record)
    query = query.where(changes.c.model == model, is_news, changes.c.id < (before or 2**63 - 1))
    return connection.execute(query.order_by(changes.c.id.desc()).execution_options(yield_per=PAGE_SIZE))


def _clean(value: Any) -> str:
    return _NOT_XML.sub("", as_text(value))


def _urn(*parts: str | None) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, repr(("pagemodel", *parts))).urn


def _entry(model: str, row: sa.Row[Any]) -> Any:
    """Everything is of Atom's type `text`, so no reader takes crawled markup for its own."""
    data = {name: value for name, value in row.data.items() if value not in (None, "")}
    text = data.get("text") or "\n".join(f"{name}: {as_text(value)}" for name, value in data.items())
    title = data.get("title") or data.get("name") or row.key
    name = _urn(model, row.first_key or row.key)  # so that a record which has moved to another key is not new
    entry = _E.entry(_E.id(name), _E.title(_clean(title)), _E.updated(row.first_seen.isoformat()))
    entry.extend(_optional_parts(data))
    entry.append(_E.content(_clean(text)))
    return entry


def _optional_parts(data: dict[str, Any]) -> Iterator[Any]:
    if str(data.get("url")).startswith(("http://", "https://")):
        yield _E.link(href=_clean(data["url"]))
    if "author" in data:
        yield _E.author(_E.name(_clean(data["author"])))
    try:
        published = datetime.fromisoformat(str(data.get("published")))
    except ValueError:
        return
    yield _E.published(published.replace(tzinfo=published.tzinfo or UTC).isoformat())
