"""Writes pages as the rows of a corpus's tables, a bounded group at a time."""

from collections.abc import Iterable
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from pagemodel.corpus._layout import LINKS, PAGES
from pagemodel.corpus.reading import Page
from pagemodel.page.urls import address_of, registrable_domain

_GROUP_BYTES = 16_000_000
_ROW_BYTES = 200  # beside its texts


class _Table:
    """A Parquet file that takes rows, each in the order of its schema."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self._writer = pq.ParquetWriter(file, schema, compression="zstd")
        self._schema = schema
        self._rows: list[tuple[Any, ...]] = []
        self._size = 0

    def add(self, row: tuple[Any, ...], size: int) -> None:
        self._rows.append(row)
        self._size += size + _ROW_BYTES
        if self._size > _GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._rows:
            columns = list(zip(*self._rows, strict=True))
            self._writer.write_table(pa.table(columns, schema=self._schema))
        self._rows = []
        self._size = 0

    def __enter__(self) -> "_Table":
        return self

    def __exit__(self, *_: object) -> None:
        with self._writer:
            self._flush()


def _host_and_domain(url: str) -> tuple[str, str]:
    try:
        host = address_of(url).host
    except ValueError:
        return "", ""
    return host, registrable_domain(host)


def write_tables(pages: Iterable[Page], source: str, pages_file: IO[bytes], links_file: IO[bytes]) -> None:
    with _Table(pages_file, PAGES) as page_rows, _Table(links_file, LINKS) as link_rows:
        for page in pages:
            capture = (page.url, *_host_and_domain(page.url), page.captured)  # the first columns of both tables
            _add_page(page_rows, capture, page, source)
            _add_links(link_rows, capture, page)


def _add_page(table: _Table, capture: tuple[Any, ...], page: Page, source: str) -> None:
    headers = [(name, value) for name, value in page.headers if name != "set-cookie"]
    cookies = [_cookie(value) for name, value in page.headers if name == "set-cookie"]
    content = (page.status, page.title, page.text, page.language)
    details = (headers, cookies, page.meta, page.scripts, page.html, source)
    size = len(page.text or "") + len(page.html or "") + _ROW_BYTES * (len(headers) + len(page.meta))
    table.add((*capture, *content, *details), size)


def _cookie(header: str) -> tuple[str, str]:
    """The name and the value in a Set-Cookie header."""
    name, _, value = header.partition(";")[0].partition("=")
    return name.strip(), value.strip()


def _add_links(table: _Table, capture: tuple[Any, ...], page: Page) -> None:
    distinct = dict.fromkeys((url.partition("#")[0], anchor, nofollow) for url, anchor, nofollow in page.links)
    for target, anchor, nofollow in distinct:
        table.add((*capture, target, *_host_and_domain(target), anchor, nofollow), len(target) + len(anchor))
