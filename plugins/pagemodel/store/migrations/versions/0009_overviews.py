"""What the studio's overviews need: a run's time at work, each model's number of records, and changes by their kind."""

from alembic import op

revision = "0009"
down_revision = "0008"

_SCHEMA = """
ALTER TABLE pagemodel.runs
    ADD took FLOAT,
    ADD worked_at TIMESTAMPTZ;
CREATE INDEX runs_accepted ON pagemodel.runs (accepted_at) WHERE accepted_at IS NOT NULL;

CREATE TABLE pagemodel.record_counts (
    model TEXT COLLATE "C" PRIMARY KEY,
    records BIGINT NOT NULL
);
INSERT INTO pagemodel.record_counts SELECT model, count(*) FROM pagemodel.records GROUP BY model;

DROP INDEX pagemodel.changes_by_run;
CREATE INDEX changes_by_run ON pagemodel.changes (run, change, upgrade, id);
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
