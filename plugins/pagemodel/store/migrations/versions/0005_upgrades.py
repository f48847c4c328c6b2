"""Format versions, unsteady lists, and records that move to another key."""

from alembic import op

revision = "0005"
down_revision = "0004"

# Every default is a constant, so no table is written again.
_SCHEMA = """
ALTER TABLE pagemodel.runs
    ADD format_version INTEGER NOT NULL DEFAULT 1,
    ADD reread JSONB,
    ADD unsteady BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE pagemodel.run_inputs
    ADD unsteady BOOLEAN NOT NULL DEFAULT false,
    ADD uncovered BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE pagemodel.records
    ADD first_key TEXT COLLATE "C",
    ADD link TEXT COLLATE "C";
ALTER TABLE pagemodel.changes ADD upgrade BOOLEAN NOT NULL DEFAULT false;
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
