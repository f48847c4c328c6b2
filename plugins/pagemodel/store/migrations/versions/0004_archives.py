"""The WARC records of runs."""

from alembic import op

revision = "0004"
down_revision = "0003"

_SCHEMA = """
CREATE TABLE pagemodel.archive_parts (
    number BIGSERIAL PRIMARY KEY,
    run TEXT COLLATE "C" NOT NULL,
    content BYTEA NOT NULL
);
ALTER TABLE pagemodel.archive_parts ALTER content SET STORAGE EXTERNAL;  -- it is compressed already
CREATE INDEX archive_parts_by_run ON pagemodel.archive_parts (run, number);
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
