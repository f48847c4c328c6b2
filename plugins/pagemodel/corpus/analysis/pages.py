"""Which pages a corpus has."""

from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from pagemodel.corpus.queries import rows_of

_PAGES = r"""
    SELECT DISTINCT ON (url) url, title, language, captured FROM latest_pages
    WHERE $phrase = ''
        OR contains(regexp_replace(lower(concat_ws(' ', title, text)), '[\s\pZ]+', ' ', 'g'), lower($phrase))
    ORDER BY captured DESC NULLS LAST, url
"""


def pages_with(connection: DuckDBPyConnection, phrase: str) -> Iterator[dict[str, Any]]:
    """Those whose title or text has the phrase, whatever its case and spacing; the latest capture first."""
    return rows_of(connection.sql(_PAGES, params={"phrase": " ".join(phrase.split())}))


def count_pages(connection: DuckDBPyConnection) -> int:
    """How many addresses have a good capture."""
    [(count,)] = connection.execute("SELECT count(*) FROM latest").fetchall()
    return int(count)
