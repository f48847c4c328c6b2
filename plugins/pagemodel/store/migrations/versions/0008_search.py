"""What makes a search of records quick. Each model's next publish fills the table."""

from alembic import op

revision = "0008"
down_revision = "0007"

# A block stays whole and uncompressed on its page, where it is read fastest.
_SCHEMA = """
CREATE TABLE pagemodel.search_blocks (
    model TEXT COLLATE "C" NOT NULL,
    appended BOOLEAN NOT NULL,
    keys TEXT NOT NULL,
    lines TEXT COLLATE "C" NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE pagemodel.search_blocks ALTER lines SET STORAGE EXTERNAL;
CREATE INDEX search_blocks_by_model ON pagemodel.search_blocks (model, appended);

CREATE INDEX changes_removals ON pagemodel.changes (model, key) WHERE change = 'removed';
"""


def upgrade() -> None:
    op.execute(_SCHEMA)
