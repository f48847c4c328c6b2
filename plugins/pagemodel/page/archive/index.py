"""The index of a WARC or ARC file, as CDXJ: a sorted line per record, with a URL's key, a time and JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, Any, NamedTuple

from warcio.archiveiterator import ArchiveIterator

from pagemodel.page.urls import absolute, address_of, is_web

_OWN = ("Key", "Status", "Visit", "Looks")


class Line(NamedTuple):
    url_key: str
    captured: datetime
    facts: dict[str, str]  # url, mime, status, digest, offset, length, and the Pagemodel- fields in lower case


def url_key(url: str) -> str:
    """A SURT, as other tools sort by: the same for http and https, with and without `www.`, and in any letter case."""
    if not is_web(url):
        return url
    _, host, port, _ = address_of(url)
    path, _, query = re.sub(r"^\w+://[^/]*", "", url).partition("#")[0].lower().partition("?")
    place = ",".join(reversed(host.removeprefix("www.").split("."))) + (
        "" if str(port) in ("80", "443") else f":{port}"
    )
    return f"{place}){path.rstrip('/') or '/'}" + (f"?{'&'.join(sorted(query.split('&')))}" if query else "")


def scan(stream: IO[bytes]) -> Iterator[Line]:
    """Raises warcio's errors, after the lines before the damage. An answer to a POST gets a `method`, maybe late."""
    records = ArchiveIterator(stream, arc2warc=True)
    last: tuple[set[str], Line | None, bool] = set(), None, False
    for record in records:
        ids = {record.rec_headers.get_header(name) for name in ("WARC-Record-ID", "WARC-Concurrent-To")} - {None}
        posts = record.rec_type == "request" and bool(record.http_headers) and record.http_headers.protocol != "GET"
        line = _line(record, records)
        # A request stands before its response or after it.
        if ids & last[0] and (response := last[1] if posts else line if last[2] else None):
            response.facts["method"] = "POST"
        last = ids, line, posts
        if line:
            yield line


def _line(record: Any, records: Any) -> Line | None:
    header, http = record.rec_headers.get_header, record.http_headers
    url = absolute((header("WARC-Target-URI") or "").strip("<>"))
    if not url or not (record.rec_type in ("response", "revisit", "resource") or header("Pagemodel-Key")):
        return None
    mime = (http.get_header("Content-Type") if http else header("Content-Type")) or ""
    facts = {"url": url, "mime": "warc/revisit" if record.rec_type == "revisit" else mime.partition(";")[0].strip()}
    facts |= {"status": http.get_statuscode() if http else "200", "digest": header("WARC-Payload-Digest") or ""}
    facts |= {name.lower(): text for name in (*_OWN, "Rendered") if (text := header(f"Pagemodel-{name}"))}
    facts |= {"type": record.rec_type, "offset": str(records.get_record_offset())}
    facts |= {"length": str(records.get_record_length())}
    return Line(url_key(url), datetime.fromisoformat(header("WARC-Date")).astimezone(UTC), facts)


def as_cdxj(lines: Iterable[Line], filename: str) -> Iterator[str]:
    """Our notes get a key of their own, so that no other tool takes one for the page."""
    texts = (
        f"{'urn:pagemodel' if line.facts['type'] == 'metadata' else line.url_key} {line.captured:%Y%m%d%H%M%S} "
        + json.dumps(line.facts | {"filename": filename})
        for line in lines
    )
    return (f"{text}\n" for text in sorted(texts))


def from_cdxj(texts: Iterable[str]) -> Iterator[Line]:
    for text in texts:
        key, moment, facts = text.split(" ", 2)
        yield Line(key, datetime.strptime(moment, "%Y%m%d%H%M%S").replace(tzinfo=UTC), json.loads(facts))
