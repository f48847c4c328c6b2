"""Pages that were opened for labelling, and the labels of their blocks."""

import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from pagemodel.page.urls import site_of
from pagemodel.store.database import upsert
from pagemodel.store.tables import block_labels, labelled_pages

if TYPE_CHECKING:
    from pagemodel.content.blocks.examples import Examples

_pages = labelled_pages.c
_labels = block_labels.c


def add_page(database: sa.Engine, url: str, **columns: Any) -> str:
    """Store a page, and give its id."""
    page = uuid.uuid4().hex
    with database.begin() as connection:
        row = {"id": page, "url": url, "site": site_of(url), "opened_at": sa.func.now(), **columns}
        connection.execute(sa.insert(labelled_pages).values(row))
    return page


def list_pages(database: sa.Engine) -> Sequence[sa.Row[*tuple[Any, ...]]]:
    """Every page, the newest first, with the number of its `blocks`, those `labelled`, and those that are `content`."""
    counts = (
        sa.select(
            _labels.page,
            sa.func.count().label("labelled"),
            sa.func.count().filter(_labels.content).label("content"),
        )
        .group_by(_labels.page)
        .subquery()
    )
    query = sa.select(
        *_pages["id", "url", "site", "title", "opened_by", "opened_at"],
        sa.func.jsonb_array_length(_pages.blocks).label("blocks"),
        sa.func.coalesce(counts.c.labelled, 0).label("labelled"),
        sa.func.coalesce(counts.c.content, 0).label("content"),
    ).outerjoin_from(labelled_pages, counts, counts.c.page == _pages.id)
    with database.connect() as connection:
        return connection.execute(query.order_by(_pages.opened_at.desc())).all()


def read_page(database: sa.Engine, page: str, *columns: str) -> sa.Row[Any] | None:
    with database.connect() as connection:
        return connection.execute(sa.select(*_pages[columns]).where(_pages.id == page)).first()


def read_labels(database: sa.Engine, page: str) -> dict[int, bool]:
    """For each labelled block, whether it is content."""
    query = sa.select(_labels.block, _labels.content).where(_labels.page == page).order_by(_labels.block)
    with database.connect() as connection:
        return {row.block: row.content for row in connection.execute(query)}


def set_labels(database: sa.Engine, page: str, labels: dict[int, bool | None]) -> None:
    """Label some blocks; `None` takes a label away. The others keep theirs, so that two people can work on a page."""
    cleared = [block for block, label in labels.items() if label is None]
    given = [
        {"page": page, "block": block, "content": label} for block, label in sorted(labels.items()) if label is not None
    ]
    with database.begin() as connection:
        if not connection.scalar(sa.select(_pages.id).where(_pages.id == page).with_for_update()):
            return
        connection.execute(sa.delete(block_labels).where(_labels.page == page, _labels.block.in_(cleared)))
        if given:
            insert = upsert(connection, block_labels)
            change = {"content": insert.excluded.content}
            connection.execute(insert.on_conflict_do_update(index_elements=["page", "block"], set_=change), given)


def delete_page(database: sa.Engine, page: str) -> None:
    with database.begin() as connection:
        connection.execute(sa.delete(labelled_pages).where(_pages.id == page))


def stored_examples(database: sa.Engine) -> tuple[list["Examples"], int]:
    """The labelled blocks, and how many pages are left out because their features are another release's."""
    import numpy as np

    from pagemodel.content.blocks.examples import Examples
    from pagemodel.content.blocks.features import VERSION

    examples = []
    outdated = 0
    for listed in reversed(list_pages(database)):
        labels = read_labels(database, listed.id)
        page = read_page(database, listed.id, "feature_version", "blocks")
        if not labels or page is None:
            continue
        if page.feature_version != VERSION:
            outdated += 1
            continue
        blocks = [page.blocks[number] for number in labels]
        words = np.array([max(1, block["words"]) for block in blocks])
        features = np.array([block["features"] for block in blocks])
        content_words = words * np.array(list(labels.values()))
        examples.append(Examples(listed.site, features, words, content_words))
    return examples, outdated
