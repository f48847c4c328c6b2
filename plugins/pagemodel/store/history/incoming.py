"""The temporary table `incoming`: the records that a publish merges, each once, under its key and in page order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store._bulk import copy_rows
from pagemodel.store.judging.coverage import Coverage
from pagemodel.store.judging.report import Report
from pagemodel.store.ledger.staged_records import cutoff

# A digest of the JSONB column `data`.
CONTENT = """left(encode(sha256(convert_to(CAST(data AS text), 'UTF8')), 'hex'), 32) COLLATE "C" """

_STAGED = """
    SELECT key, input, data, position, number, branch
    FROM pagemodel.staged WHERE run = :run AND (CAST(:cutoff AS bytea) IS NULL OR position <= :cutoff)
"""
# Without `key`, a record is known by its content and its rank among its equals.
_BY_CONTENT = f"""
    SELECT content || '-' || row_number() OVER (PARTITION BY content ORDER BY position, number, branch) AS key,
        input, data, position, number, branch
    FROM (
        SELECT *, {CONTENT} AS content
        FROM (SELECT key, input, CAST(data AS jsonb), position, number, branch FROM ({_STAGED}) staged OFFSET 0) parsed
    ) hashed
"""
_DISTINCT = "SELECT *, ARRAY[input] AS inputs FROM ({rows}) found"
_WINNERS = """
    SELECT * FROM (SELECT DISTINCT ON (key) * FROM ({rows}) found ORDER BY key, position, number, branch) first
    JOIN (SELECT key, array_agg(DISTINCT input) AS inputs FROM ({rows}) found GROUP BY key) holders USING (key)
"""
_INCOMING = """
    CREATE TEMPORARY TABLE incoming ON COMMIT DROP AS
    SELECT key, CAST(data AS jsonb), inputs, position, CAST(NULL AS text) AS link,
        row_number() OVER (ORDER BY position, number, branch) AS place
    FROM ({rows}) winners ORDER BY position, number, branch LIMIT :limit
"""


@dataclass(frozen=True)
class Publication:
    """A run on its way into the history. Its statements may use `:model`, `:run`, `:as_of` and `:own_inputs`."""

    connection: sa.Connection
    plan: Plan
    run: sa.Row[Any]

    def execute(self, statement: str, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        return self._execute(sa.text(statement), values)

    def stream(self, query: str, **values: Any) -> Iterator[Any]:
        return iter(self._execute(sa.text(query).execution_options(yield_per=2000), values))

    def _execute(self, statement: sa.TextClause, values: dict[str, Any]) -> sa.CursorResult[*tuple[Any, ...]]:
        run = self.run
        usual = {"model": run.model, "run": run.id, "as_of": run.as_of, "own_inputs": run.own_inputs}
        return self.connection.execute(statement, usual | values)

    def load_pairs(self, table: str, pairs: Iterable[tuple[str, str]]) -> None:
        """Make a temporary table of `old` and `new`, in place of an earlier one of that name."""
        self.execute(f"DROP TABLE IF EXISTS pg_temp.{table}")
        self.execute(f'CREATE TEMPORARY TABLE {table} (old text COLLATE "C", new text COLLATE "C") ON COMMIT DROP')
        copy_rows(self.connection, table, ("old", "new"), pairs)
        self.execute(f"ANALYZE {table}")


def load_incoming(publication: Publication, report: Report, coverage: Coverage) -> None:
    """Fill the table from the run's staged records."""
    plan = publication.plan
    if not plan.model.key:
        rows = _DISTINCT.format(rows=_BY_CONTENT)
    # While branches are unfinished, a straggling worker may yet add a key that is there already.
    elif report.repeats or coverage.broken or plan.limit:
        rows = _WINNERS.format(rows=_STAGED)
    else:
        rows = _DISTINCT.format(rows=_STAGED)
    last_wanted = cutoff(publication.connection, plan)
    publication.execute(_INCOMING.format(rows=rows), limit=plan.limit, cutoff=last_wanted)
    publication.execute("ANALYZE incoming (key, inputs)")
