"""A model's newest records as an Atom feed (RFC 4287), in pages (RFC 5005)."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from lxml import etree
from lxml.builder import ElementMaker

from pagemodel.model.templates import as_text
from pagemodel.store.delivery.topics import Interest
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.tables import changes, records

PAGE_SIZE = 200
MOST_SCANNED = 20_000  # for one page, so that a rare keyword costs no more than this

_EPOCH = datetime.fromtimestamp(0, UTC)
_LARGEST_ID = 2**63 - 1
_ATOM = "http://www.w3.org/2005/Atom"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_E = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})


@dataclass
class FeedPage:
    """One page of a feed."""

    rows: dict[str, sa.Row[Any]] = field(default_factory=dict)  # of its records, by their keys
    updated: datetime = _EPOCH
    following: int | None = None  # the place at which the next page begins


def atom_feed(
    connection: sa.Connection,
    model: str,
    interest: Interest,
    before: int | None = None,
    page_url: Callable[[int | None], str] | None = None,
) -> bytes:
    """A page of the feed, as XML.

    `before` is a place in the feed, as `page_url` is given one. Without `page_url` there are no links.
    """
    page = read_page(connection, model, interest, before)
    title = " · ".join([model, *interest.topics])
    feed = _E.feed(
        _E.id(_feed_id(model, interest)),
        _E.title(_clean(title)),
        _E.updated(page.updated.isoformat()),
        _E.author(_E.name(model)),
    )
    if page_url:
        feed.append(_E.link(rel="self", href=page_url(before)))
        if page.following:
            feed.append(_E.link(rel="next", href=page_url(page.following)))
    feed.extend(_entry(model, row) for row in page.rows.values())
    return bytes(etree.tostring(feed, xml_declaration=True, encoding="utf-8", pretty_print=True))


def read_page(connection: sa.Connection, model: str, interest: Interest, before: int | None = None) -> FeedPage:
    page = FeedPage()
    with closing(_additions(connection, model, before)) as rows:
        for scanned, (row, is_taken) in enumerate(_sorted_out(connection, model, interest, rows)):
            if len(page.rows) == PAGE_SIZE or scanned == MOST_SCANNED:
                page.following = row.id + 1
                break
            if is_taken:
                page.rows.setdefault(row.key, row)
                page.updated = max(page.updated, row.first_seen)
    return page


def _sorted_out(
    connection: sa.Connection, model: str, interest: Interest, additions: sa.Result[Any]
) -> Iterator[tuple[sa.Row[Any], bool]]:
    """Each row, and whether the interest takes it."""
    for rows in additions.partitions():
        sections = interest.sections_of(connection, model, (row.data for row in rows))
        yield from ((row, interest.takes(row.data, sections)) for row in rows)


def _additions(connection: sa.Connection, model: str, before: int | None) -> Any:
    """The current records, the last one published first."""
    of_record = (records.c.model == changes.c.model) & (records.c.key == changes.c.key)
    is_news = (changes.c.change == ChangeKind.ADDED) & ~changes.c.upgrade
    query = sa.select(changes.c.id, *records.c["key", "first_key", "data", "first_seen"]).join(records, of_record)
    query = query.where(changes.c.model == model, is_news, changes.c.id < (before or _LARGEST_ID))
    return connection.execute(query.order_by(changes.c.id.desc()).execution_options(yield_per=PAGE_SIZE))


def _clean(value: Any) -> str:
    return _NOT_XML.sub("", as_text(value))


def _urn(*parts: str | None) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, repr(("pagemodel", *parts))).urn


def _feed_id(model: str, interest: Interest) -> str:
    if interest.match_case:
        return _urn(model, interest.section, interest.keyword, "match case")
    return _urn(model, interest.section, interest.keyword)


def _entry(model: str, row: sa.Row[Any]) -> Any:
    """A record as an entry. All of it is of Atom's type `text`, so no reader takes crawled markup for its own."""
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
