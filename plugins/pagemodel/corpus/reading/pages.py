"""The pages among an archive's records."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from fastwarc.warc import WarcRecord
from w3lib.encoding import html_to_unicode

from pagemodel.corpus.reading.language import language_of
from pagemodel.corpus.reading.markup import read_markup
from pagemodel.corpus.reading.page import Page
from pagemodel.corpus.reading.records import MAX_RECORD_BYTES, Records
from pagemodel.corpus.reading.tally import Tally
from pagemodel.corpus.reading.wat import read_wat

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_STARTS = (b"<!doctype html", b"<html")
_PAGELESS = ("warcinfo", "request", "revisit", "metadata", "resource", "conversion", "continuation")


def read_pages(read: Callable[[int], bytes], tally: Tally, *, in_detail: bool = False) -> Iterator[Page]:
    """Raises `UsageError` if the bytes are no archive."""
    for content in Records(read, tally):
        url = "a record"
        try:
            headers = (record := WarcRecord.from_bytes(content)).headers
            url = (headers.get("WARC-Target-URI") or url).strip("<>")  # Wget adds the brackets
            page = _page(record, content, url, in_detail=in_detail)
            if page and "WARC-Target-URI" not in headers:
                raise ValueError("it has no URL")
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            tally.skip(f"{url} cannot be read: {error}")
            continue
        if page:
            tally.pages += 1
            tally.shortened += "WARC-Truncated" in headers
            yield page


def _page(record: Any, content: bytes, url: str, *, in_detail: bool) -> Page | None:
    kind, content_type = record.headers.get("WARC-Type", "").lower(), record.headers.get("Content-Type", "")
    if kind == "response":
        if not url.lower().startswith("http") and "WARC-Target-URI" in record.headers:
            return None  # such as DNS
        page, block = Page(url, _date(record)), content[len(content) - record.content_length :]
        if block.startswith(b"HTTP/"):
            record.is_http = True
            record.parse_http("none", max_header_len=1 << 20, quirks_mode=True)
            page.status = int(block[:100].split()[1])
            page.headers = [(name.lower(), value) for name, value in record.http_headers.to_tuples()]
        content_type, body = dict(page.headers).get("content-type", ""), record.reader.read()
        if content_type and not content_type.lower().startswith(_HTML_TYPES):
            return None
        if body and any(name in ("content-encoding", "transfer-encoding") for name, _ in page.headers):
            body = _decoded(content, body, is_shortened="WARC-Truncated" in record.headers)
        if not content_type and not body[:200].lstrip().lower().startswith(_HTML_STARTS):
            return None
    elif kind == "resource" and content_type.lower().startswith(_HTML_TYPES):
        page, body = Page(url, _date(record), 200), record.reader.read()
    elif kind == "conversion" and content_type.startswith("text/plain"):
        text = html_to_unicode("text/plain; charset=utf-8", record.reader.read())[1].strip()
        return Page(url, _date(record), text=text, language=language_of(text))
    elif kind == "metadata" and content_type.startswith("application/json") and b'"Envelope"' in content:
        return read_wat(url, record.reader.read()) if "WARC-Refers-To" in record.headers else None
    elif kind in _PAGELESS:
        return None
    else:
        raise ValueError(f"its type is {kind!r}")
    read_markup(page, html_to_unicode(content_type, body)[1], in_detail=in_detail)
    return page


def _date(record: Any) -> datetime:
    date = datetime.fromisoformat(record.headers.get("WARC-Date", ""))
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)


def _decoded(content: bytes, stored: bytes, *, is_shortened: bool) -> bytes:
    """Many crawlers undo the chunks, or the compression too, and yet keep the headers that announce them."""
    if stored[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return stored
    is_chunked = stored[:20].partition(b"\n")[0].partition(b";")[0].strip().isalnum()
    record = WarcRecord.from_bytes(content)
    record.is_http = True
    record.parse_http("all" if is_chunked else "content", max_header_len=1 << 20, quirks_mode=True)
    body = bytearray()
    try:
        while len(body) <= MAX_RECORD_BYTES and (piece := record.reader.read(1 << 14)):
            body += piece
    except OSError:
        if not (is_shortened and body):
            raise
    if len(body) > MAX_RECORD_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_RECORD_BYTES // 10**6} MB")
    return bytes(body)
