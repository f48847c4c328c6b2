"""Pages and the labels of their blocks."""

from alembic import op

revision = "0002"
down_revision = "0001"

_SCHEMA = """
CREATE TABLE pagemodel.labelled_pages (
    id TEXT COLLATE "C" PRIMARY KEY,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    title TEXT NOT NULL,
    opened_by TEXT NOT NULL,
    opened_at TIMESTAMPTZ NOT NULL,
    picture BYTEA NOT NULL,
    feature_version INTEGER NOT NULL,
    blocks JSONB NOT NULL
);

CREATE TABLE pagemodel.block_labels (
    page TEXT COLLATE "C" NOT NULL REFERENCES pagemodel.labelled_pages (id) ON DELETE CASCADE,
    block INTEGER NOT NULL,
    content BOOLEAN NOT NULL,
    PRIMARY KEY (page, block)
);
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
