"""Any query over a corpus, as records."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from pagemodel._errors import UsageError
from pagemodel.corpus._corpus import Corpus


@contextmanager
def queried(corpus: Corpus, query: str) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    """The columns and the rows, whose values are those of JSON."""
    with corpus.connect() as connection:
        try:
            if (relation := connection.sql(query)) is None:
                yield [], iter(())
                return
            distinct: Any = relation.query("answer", "select * from answer")  # numbers the names that repeat
            batches = distinct.to_arrow_reader(1000)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield distinct.columns, (json.loads(json.dumps(row, default=_plain), parse_constant=str) for row in rows)
        except duckdb.Error as error:
            raise UsageError(f"{error}\nThe tables are `pages` and `links`; try: describe pages") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat().replace("+00:00", "Z")
    if hasattr(value, "as_integer_ratio"):  # a decimal, as sums of whole numbers are too
        return int(value) if value == int(value) else float(value)
    return str(value)
