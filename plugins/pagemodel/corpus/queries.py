"""Any query over a corpus, as records."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from pagemodel.corpus.corpus import Corpus
from pagemodel.errors import UsageError


@contextmanager
def queried(corpus: Corpus, query: str) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    """The columns and the rows, whose values are those of JSON."""
    with corpus.connect() as connection:
        try:
            yield answer_to(connection, query)
        except duckdb.Error as error:
            raise UsageError(f"{error}\nThe tables are `pages` and `links`; try: describe pages") from None


def answer_to(connection: duckdb.DuckDBPyConnection, query: str) -> tuple[list[str], Iterator[dict[str, Any]]]:
    """The columns and the rows of a query. A statement that is no query has neither."""
    relation = connection.sql(query)
    if relation is None:
        return [], iter(())
    distinct: Any = relation.query("answer", "select * from answer")  # numbers the names that repeat
    return distinct.columns, rows_of(distinct)


def rows_of(result: Any) -> Iterator[dict[str, Any]]:
    """The rows of a DuckDB result, as a stream, with the values of JSON."""
    rows = (row for batch in result.to_arrow_reader(1000) for row in batch.to_pylist())
    return (json.loads(json.dumps(row, default=_plain), parse_constant=str) for row in rows)


def _plain(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat().replace("+00:00", "Z")
    if hasattr(value, "as_integer_ratio"):  # a decimal, as sums of whole numbers are too
        return int(value) if value == int(value) else float(value)
    return str(value)
