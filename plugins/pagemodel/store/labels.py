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

_pages, _labels = labelled_pages.c, block_labels.c


def add_page(database: sa.Engine, url: str, **columns: Any) -> str:
    page = uuid.uuid4().hex
    with database.begin() as connection:
        row = {"id": page, "url": url, "site": site_of(url), "opened_at": sa.func.now(), **columns}
        connection.execute(sa.insert(labelled_pages).values(row))
    return page


def list_pages(database: sa.Engine) -> Sequence[sa.Row[*tuple[Any, ...]]]:
    counts = sa.select(
        _labels.page, sa.func.count().label("labelled"), sa.func.count().filter(_labels.content).label("content")
    )
    counted = counts.group_by(_labels.page).subquery()
    query = sa.select(
        *_pages["id", "url", "site", "title", "opened_by", "opened_at"],
        sa.func.jsonb_array_length(_pages.blocks).label("blocks"),
        *(sa.func.coalesce(counted.c[name], 0).label(name) for name in ("labelled", "content")),
    ).outerjoin_from(labelled_pages, counted, counted.c.page == _pages.id)
    with database.connect() as connection:
        return connection.execute(query.order_by(_pages.opened_at.desc())).all()


def read_page(database: sa.Engine, page: str, *columns: str) -> sa.Row[Any] | None:
    with database.connect() as connection:
        return connection.execute(sa.select(*_pages[columns]).where(_pages.id == page)).first()


def read_labels(database: sa.Engine, page: str) -> dict[int, bool]:
    query = sa.select(_labels.block, _labels.content).where(_labels.page == page).order_by(_labels.block)
    with database.connect() as connection:
        return {row.block: row.content for row in connection.execute(query)}


def set_labels(database: sa.Engine, page: str, labels: dict[int, bool | None]) -> None:
    """`None` takes a label away. Other blocks keep theirs, so that two people can work on one page."""
    given = [{"page": page, "block": n, "content": label} for n, label in sorted(labels.items()) if label is not None]
    with database.begin() as connection:
        if not connection.scalar(sa.select(_pages.id).where(_pages.id == page).with_for_update()):
            return
        cleared = [n for n, label in labels.items() if label is None]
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

    examples, outdated = [], 0
    for listed in reversed(list_pages(database)):
        labels, page = read_labels(database, listed.id), read_page(database, listed.id, "feature_version", "blocks")
        if not labels or page is None:
            continue
        if page.feature_version != VERSION:
            outdated += 1
            continue
        words = np.array([max(1, page.blocks[n]["words"]) for n in labels])
        features = np.array([page.blocks[n]["features"] for n in labels])
        examples.append(Examples(listed.site, features, words, words * np.array(list(labels.values()))))
    return examples, outdated
