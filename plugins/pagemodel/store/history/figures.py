"""The figures that a publish leaves behind, so that an overview of many models need not read their records."""

import sqlalchemy as sa

from pagemodel.store.database import upsert
from pagemodel.store.history.incoming import Publication
from pagemodel.store.tables import record_counts

_SAMPLE_SIZE = 2000
_MOST_READ = 50_000  # records; they fill about a thousand blocks, which is enough to spread the sample
_MOST_FIELDS = 200  # a table's headings are fields, and may be anything

# By a hash of the key: every run then looks at the same records, and no order of the pages can tilt the sample.
# Of a very large run, only some of the table's blocks are read.
_FILL = """
    WITH sample AS MATERIALIZED (
        SELECT data FROM incoming TABLESAMPLE SYSTEM (:percent) REPEATABLE (0) WHERE mod(hashtext(key), :one_in) = 0
    )
    SELECT field.key AS name,
        count(*) FILTER (WHERE field.value NOT IN ('null', '""', '[]', '{}'))
            / CAST((SELECT count(*) FROM sample) AS float) AS share
    FROM sample, jsonb_each(data) field
    GROUP BY name ORDER BY share DESC, name LIMIT :most
"""


def sampled_fill(publication: Publication, count: int) -> dict[str, float]:
    """For each field, the share of the `count` incoming records that have a value in it. Many are sampled."""
    percent = 100 * _MOST_READ / max(count, _MOST_READ)
    one_in = max(1, min(count, _MOST_READ) // _SAMPLE_SIZE)
    rows = publication.execute(_FILL, percent=percent, one_in=one_in, most=_MOST_FIELDS)
    return {row.name: row.share for row in rows}


def adjust_record_count(publication: Publication, growth: int) -> None:
    """Whatever adds rows to `records` or deletes them says so here, since counting them all is slow."""
    connection = publication.connection
    insert = upsert(connection, record_counts).values(model=publication.run.model, records=growth)
    grown = {"records": record_counts.c.records + growth}
    connection.execute(insert.on_conflict_do_update(index_elements=["model"], set_=grown))


def record_count(connection: sa.Connection, model: str) -> int:
    """The number of the model's current records."""
    return connection.scalar(sa.select(record_counts.c.records).where(record_counts.c.model == model)) or 0
