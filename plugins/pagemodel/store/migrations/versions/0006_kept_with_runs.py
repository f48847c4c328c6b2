"""What a run keeps beside its model's text: the files that it draws on, and where the last good run ended."""

from alembic import op

revision = "0006"
down_revision = "0005"

_SCHEMA = """
ALTER TABLE pagemodel.runs
    ADD model_parts JSONB,
    ADD watermarks JSONB;
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
