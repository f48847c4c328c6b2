"""The Parquet index: many domains and crawls in one query, which fetches only the row groups that can hold them."""

import gzip
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from pagemodel.corpus.commoncrawl.cdx import Entry
from pagemodel.corpus.commoncrawl.service import byte_range, opened, patiently
from pagemodel.errors import UsageError
from pagemodel.page.archive.index import url_key
from pagemodel.page.errors import Hopeless
from pagemodel.page.urls import absolute
from pagemodel.settings import settings

_COLUMNS = (
    *("url_surtkey", "url", "fetch_time", "fetch_status", "content_mime_type", "content_languages", "content_digest"),
    *("warc_filename", "warc_record_offset", "warc_record_length"),
)
_MATCHING = """
    SELECT url, strftime(fetch_time, '%Y-%m-%dT%H:%M:%S+00:00'), fetch_status, content_mime_type, content_languages,
        content_digest, ?, warc_filename, warc_record_offset, warc_record_length
    FROM rows SEMI JOIN wanted ON url_surtkey >= low AND url_surtkey <= high ORDER BY url_surtkey, fetch_time
"""
_LAST = "\x7f"  # after every character of a key


def key_ranges(pattern: str) -> list[tuple[str, str]]:
    """The same patterns as the CDX API's, as ranges of the keys that the index is sorted by."""
    bare = pattern.removeprefix("*.").removesuffix("*")
    if (url := absolute(bare if "://" in bare else f"http://{bare}")) is None:
        raise UsageError(f"`{pattern}` is no URL or domain; write it like *.example.org or example.org/news/*")
    key = url_key(url)
    if pattern.startswith("*."):
        return [(start, start + _LAST) for start in (key.partition(")")[0] + mark for mark in "),:")]
    if not pattern.endswith("*"):
        return [(key, key)]
    folder = f"{key}/" if bare.endswith("/") and not key.endswith("/") else key
    return [(key, key), (folder, folder + _LAST)]


class _RemoteFile(io.RawIOBase):
    def __init__(self, path: str) -> None:
        self._path, self._position = path, 0
        url = f"{settings.commoncrawl_data_url}/{path}"

        def size() -> int:
            with opened(url, {"Range": "bytes=0-0"}) as answer:
                if answer.status != 206:
                    raise Hopeless(f"HTTP {answer.status} in answer to a request for a range", url)
                return int(answer.headers["Content-Range"].rpartition("/")[2])

        self._size = patiently(url, size)

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1) -> bytes:
        length = self._size - self._position if size < 0 else min(size, self._size - self._position)
        self._position += length
        return byte_range(self._path, self._position - length, length) if length else b""


def _paths(crawl: str) -> list[str]:
    """The folder cannot be listed, so each crawl has a file of its paths."""
    url = f"{settings.commoncrawl_data_url}/crawl-data/{crawl}/cc-index-table.paths.gz"

    def attempt() -> list[str]:
        with opened(url) as answer:
            if answer.status != 200:
                raise Hopeless(f"{crawl} has no Parquet index (HTTP {answer.status}); use --index cdx", url)
            return gzip.decompress(answer.read()).decode().split()

    return [path for path in patiently(url, attempt) if "subset=warc" in path]


def _row_groups(file: Any, ranges: Sequence[tuple[str, str]]) -> list[int]:
    column = file.schema.names.index("url_surtkey")
    groups = []
    for number in range(file.num_row_groups):
        known = file.metadata.row_group(number).column(column).statistics
        if not (known and known.has_min_max) or any(low <= known.max and known.min <= high for low, high in ranges):
            groups.append(number)
    return groups


def find(crawl_ids: Sequence[str], patterns: Sequence[str]) -> Iterator[Entry]:
    """Only pages that were fetched with success: errors and redirects are in other subsets."""
    ranges = [span for pattern in patterns for span in key_ranges(pattern)]
    with duckdb.connect() as connection, ThreadPoolExecutor(4) as threads:
        connection.execute("SET TimeZone = 'UTC'")
        connection.register("wanted", pa.table(list(map(list, zip(*ranges, strict=True))), names=["low", "high"]))
        for crawl in crawl_ids:
            for file in threads.map(lambda path: pq.ParquetFile(_RemoteFile(path)), _paths(crawl)):
                present = [name for name in _COLUMNS if name in file.schema.names]
                for group in _row_groups(file, ranges):
                    for batch in file.iter_batches(100_000, [group], present):
                        rows = pa.Table.from_batches([batch])
                        for name in set(_COLUMNS) - set(present):  # older crawls lack some
                            rows = rows.append_column(name, pa.nulls(len(rows), pa.string()))
                        connection.register("rows", rows)
                        yield from map(Entry._make, connection.execute(_MATCHING, [crawl]).fetchall())
