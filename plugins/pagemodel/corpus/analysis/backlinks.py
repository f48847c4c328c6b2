"""Who links to a page or a site."""

from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from pagemodel.corpus.analysis.targets import plain, plain_sql, typed_url
from pagemodel.corpus.queries import rows_of
from pagemodel.page.urls import address_of


def backlinks(connection: DuckDBPyConnection, target: str, *, internal: bool = False) -> Iterator[dict[str, Any]]:
    """The links to a URL, or to a bare name with its subdomains. Their links to each other are `internal`."""
    url = typed_url(target)
    if "/" in target:
        wanted = plain(url)
        condition = f"{plain_sql('target')} = $1 AND {plain_sql('url')} <> $1"
    else:
        wanted = f".{address_of(url).host.removeprefix('www.')}"
        condition = "ends_with('.' || target_host, $1)"
        if not internal:
            condition += " AND NOT ends_with('.' || host, $1)"
    query = f"""
        SELECT DISTINCT url, target, anchor, nofollow, captured FROM links JOIN latest USING (url, captured)
        WHERE {condition} ORDER BY ALL
    """
    return rows_of(connection.sql(query, params=[wanted]))
