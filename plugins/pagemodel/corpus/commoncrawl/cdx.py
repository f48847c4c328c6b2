"""The CDX API: which crawls there are, and what each has of a URL or a pattern."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from pagemodel.corpus.commoncrawl.service import ask_index
from pagemodel.errors import UsageError
from pagemodel.page.errors import Hopeless


class Crawl(NamedTuple):
    id: str
    name: str
    began: datetime
    ended: datetime


class Entry(NamedTuple):
    """A capture, as either index lists it."""

    url: str
    captured: str  # ISO 8601
    status: int | None
    mime: str | None
    languages: str | None
    digest: str | None
    crawl: str
    filename: str
    offset: int
    length: int


def _utc(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def listing(path: str) -> list[dict[str, Any]]:
    """One of the service's lists, which have the newest first."""

    def read(status: int, body: bytes) -> list[dict[str, Any]]:
        if status != 200:
            raise Hopeless(f"HTTP {status} for {path}; check PAGEMODEL_COMMONCRAWL_INDEX_URL")
        return list(json.loads(body))

    return ask_index(path, read)


def crawls(wanted: str) -> list[Crawl]:
    """The earliest first. `wanted` is `latest`, `all`, an id, a year or `2019..2024`, or several with commas."""
    known = sorted(
        (Crawl(one["id"], one["name"], _utc(one["from"]), _utc(one["to"])) for one in listing("collinfo.json")),
        key=lambda crawl: crawl.began,
    )
    chosen: set[Crawl] = set()
    for part in re.split(r"[,\s]+", wanted.strip().upper()):
        if years := re.fullmatch(r"(\d{4})(?:\.\.(\d{4}))?", part):
            found = [crawl for crawl in known if int(years[1]) <= crawl.began.year <= int(years[2] or years[1])]
        else:
            found = {"ALL": known, "LATEST": known[-1:]}.get(part) or [crawl for crawl in known if crawl.id == part]
        if not found:
            latest = f", such as {known[-1].id}" if known else ""
            raise UsageError(f"no crawl is `{part.lower()}`; give latest, all, a year, 2019..2024 or an id{latest}")
        chosen.update(found)
    return [crawl for crawl in known if crawl in chosen]


def _lines(page: int, status: int, body: bytes) -> list[dict[str, str]] | None:
    """None past the last page. A 404 in other words than the API's is a wrong address, not a lack of captures."""
    if status == 404 and b"No Captures found" in body:
        return []
    if status == 400 and page and b"Last Page is" in body:
        return None
    if status != 200:
        raise Hopeless(f"the index answered HTTP {status}: {body[:200].decode(errors='replace')}")
    return [json.loads(line) for line in body.splitlines() if line.strip()]


def find(crawl: str, pattern: str) -> Iterator[Entry]:
    """`example.org/*` is a host or a folder, `*.example.org` a domain, and anything else one URL."""
    page = 0
    while True:
        query = urlencode({"url": pattern, "output": "json", "page": page})
        lines = ask_index(f"{crawl}-index?{query}", partial(_lines, page))
        yield from (_entry(crawl, line) for line in lines or ())
        # One URL's captures lie on one page, or at the end of one and the start of the next.
        if lines is None or (not lines and (page or "*" not in pattern)):
            return
        page += 1


def _entry(crawl: str, line: dict[str, str]) -> Entry:
    captured = datetime.strptime(line["timestamp"], "%Y%m%d%H%M%S").replace(tzinfo=UTC).isoformat()
    status = int(text) if (text := line.get("status", "")).isdecimal() else None
    facts = line.get("mime"), line.get("languages"), line.get("digest"), crawl, line["filename"]
    return Entry(line["url"], captured, status, *facts, int(line["offset"]), int(line["length"]))
