"""The secret addresses of feeds."""

from alembic import op

revision = "0003"
down_revision = "0002"

_SCHEMA = """
CREATE TABLE pagemodel.subscriptions (
    id TEXT COLLATE "C" PRIMARY KEY,
    model TEXT NOT NULL,
    section TEXT,
    keyword TEXT,
    created_by TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
)
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
