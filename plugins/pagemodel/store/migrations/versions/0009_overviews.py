"""A run's time at work, each model's number of records, and indexes for the jobs that watch the runs."""

from alembic import op

revision = "0009"
down_revision = "0008"

_SCHEMA = """
ALTER TABLE pagemodel.runs
    ADD took FLOAT,
    ADD worked_at TIMESTAMPTZ;
CREATE INDEX runs_by_publishing ON pagemodel.runs (published_at);
CREATE INDEX runs_running ON pagemodel.runs (id) WHERE status = 'running';

CREATE TABLE pagemodel.record_counts (
    model TEXT COLLATE "C" PRIMARY KEY,
    records BIGINT NOT NULL
);
INSERT INTO pagemodel.record_counts SELECT model, count(*) FROM pagemodel.records GROUP BY model;
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
