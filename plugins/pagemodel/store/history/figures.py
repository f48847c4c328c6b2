"""The figures that a publish leaves behind, so that an overview of many models need not read their records."""

import sqlalchemy as sa

from pagemodel.store.database import upsert
from pagemodel.store.history.incoming import Publication
from pagemodel.store.tables import record_counts, records

_SAMPLE_SIZE = 2000
_MOST_FIELDS = 200  # a table's headings are fields, and may be anything

# By a hash of the key: every run then looks at the same records, and no order of the pages can tilt the sample.
_FILL = """
    WITH sample AS MATERIALIZED (SELECT data FROM incoming WHERE mod(hashtext(key), :one_in) = 0)
    SELECT field.key AS name,
        count(*) FILTER (WHERE field.value NOT IN ('null', '""', '[]', '{}'))
            / CAST((SELECT count(*) FROM sample) AS float) AS share
    FROM sample, jsonb_each(data) field
    GROUP BY name ORDER BY share DESC, name LIMIT :most
"""


def sampled_fill(publication: Publication, count: int) -> dict[str, float]:
    """For each field, the share of the `count` incoming records that have a value in it. Many are sampled."""
    rows = publication.execute(_FILL, one_in=max(1, count // _SAMPLE_SIZE), most=_MOST_FIELDS)
    return {row.name: row.share for row in rows}


def recount_records(connection: sa.Connection, model: str) -> None:
    """Note how many current records the model has. The caller holds the lock on publishing."""
    count = sa.select(sa.func.count()).where(records.c.model == model).scalar_subquery()
    insert = upsert(connection, record_counts).values(model=model, records=count)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["model"], set_={"records": insert.excluded.records})
    )


def record_count(connection: sa.Connection, model: str) -> int:
    """The number of the model's current records."""
    return connection.scalar(sa.select(record_counts.c.records).where(record_counts.c.model == model)) or 0
