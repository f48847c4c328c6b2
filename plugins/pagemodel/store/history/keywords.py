"""A model's keywords: which of its records count as recent, and how far a crawl that follows them may stray."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from pagemodel.content.keywords import READ_OF_A_TEXT, Keyword, keywords
from pagemodel.errors import UsageError
from pagemodel.model.input_sources import KeywordsSource
from pagemodel.model.shape import suggestion
from pagemodel.store.history.published import newest_run
from pagemodel.store.tables import records, runs, sightings

# In records.
ENOUGH_RECENT = 50
MOST_RECENT = 1000
MOST_READ = 5000


class _Texts(NamedTuple):
    """A field's texts, split so that the recent ones can be held against the others."""

    recent: list[str]
    earlier: list[str]


def model_keywords(engine: sa.Engine, source: KeywordsSource, seeds: Sequence[str] | None = None) -> list[Keyword]:
    """The keywords of a model's recent records.

    `seeds` are given where a model follows its own keywords: they are its other inputs.
    """
    model = source.keywords or ""
    with engine.connect() as connection:
        if seeds is not None and not _has_published(connection, model):
            return []
        newest_run(connection, model)  # raises if there is none
        if seeds:
            return _keywords_near(connection, model, source, seeds)
        texts = _read_texts(connection, model, source.field, inputs=None)
    return keywords(texts.recent, texts.earlier, source.top, source.stop)


def _has_published(connection: sa.Connection, model: str) -> bool:
    has_published = sa.exists().where(runs.c.model == model, runs.c.published_at.is_not(None))
    return bool(connection.scalar(sa.select(has_published)))


def _keywords_near(
    connection: sa.Connection, model: str, source: KeywordsSource, seeds: Sequence[str]
) -> list[Keyword]:
    """Those at most `depth` steps from the seeds. Each round reads what one more step has found."""
    stop = [*source.stop, *seeds]
    found: dict[str, Keyword] = {}
    for _ in range(source.depth):
        texts = _read_texts(connection, model, source.field, inputs=[*seeds, *found])
        best = keywords(texts.recent, texts.earlier, source.top, stop)
        new = {keyword.phrase: keyword for keyword in best if keyword.phrase not in found}
        if not new:
            break
        found |= new
    return list(found.values())[: source.top]


def _read_texts(connection: sa.Connection, model: str, field: str, inputs: Collection[str] | None) -> _Texts:
    """The field's texts in the model's records, or in those that these inputs found."""
    text = sa.func.left(records.c.data[field].astext, READ_OF_A_TEXT)
    query = sa.select(records.c.first_seen, text.label("text")).where(records.c.model == model, text != "")
    if inputs is not None:
        of_record = (sightings.c.model == model) & (sightings.c.key == records.c.key)
        by_these_inputs = sightings.c.input == sa.any_(sa.literal(inputs, ARRAY(sa.Text)))
        query = query.where(sa.exists().where(of_record, by_these_inputs))
    rows = connection.execute(query.order_by(records.c.first_seen.desc(), records.c.key).limit(MOST_READ)).all()
    if not rows:
        _check_field(connection, model, field)
    texts = [row.text for row in rows]
    recent = _count_recent([row.first_seen for row in rows])
    return _Texts(recent=texts[: min(recent, MOST_RECENT)], earlier=texts[recent:])


def _count_recent(first_seen: Sequence[datetime]) -> int:
    """How many records the latest runs added, of the newest first: enough to judge by, and not the larger part."""
    count = 0
    for _, of_one_run in groupby(first_seen):
        with_this_run = count + len(list(of_one_run))
        if count and (count >= ENOUGH_RECENT or with_this_run > len(first_seen) / 2):
            break
        count = with_this_run
    return count


def _check_field(connection: sa.Connection, model: str, field: str) -> None:
    some = connection.scalars(sa.select(records.c.data).where(records.c.model == model).limit(100))
    names = sorted({name for data in some for name in data})
    if names and field not in names:
        raise UsageError(
            f"the records of {model} have no field `{field}` to take keywords from; {suggestion(field, names)}"
        )
