"""A model's keywords: which of its records count as recent, and how far a crawl that follows them may stray."""

from collections.abc import Collection, Sequence
from itertools import accumulate, groupby

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from pagemodel.content.keywords import READ_OF_A_TEXT, Keyword, keywords
from pagemodel.errors import UsageError
from pagemodel.model.definition import Source
from pagemodel.model.shape import suggestion
from pagemodel.store.history.published import newest_run
from pagemodel.store.tables import records, runs, sightings

ENOUGH_RECENT, MOST_RECENT, MOST_READ = 50, 1000, 5000  # records


def model_keywords(engine: sa.Engine, source: Source, seeds: Sequence[str] | None = None) -> list[Keyword]:
    """`seeds` are given where a model follows its own keywords: they are its other inputs."""
    name, stop = source.keywords or "", [*source.stop, *(seeds or ())]
    with engine.connect() as connection:
        has_published = sa.exists().where(runs.c.model == name, runs.c.published_at.is_not(None))
        if seeds is not None and not connection.scalar(sa.select(has_published)):
            return []
        newest_run(connection, name)
        found: dict[str, Keyword] = {}
        # Each round reads what one more step away from the seeds has found, and there are only so many rounds.
        for _ in range(source.depth if seeds else 1):
            recent, earlier = _texts(connection, name, source.field, [*seeds, *found] if seeds else None)
            new = {one.phrase: one for one in keywords(recent, earlier, source.top, stop) if one.phrase not in found}
            if not new:
                break
            found |= new
    return list(found.values())[: source.top]


def _texts(connection: sa.Connection, model: str, field: str, inputs: Collection[str] | None) -> list[list[str]]:
    """The recent ones are those of the latest runs that added any: enough to judge by, and not the larger part."""
    text = sa.func.left(records.c.data[field].astext, READ_OF_A_TEXT)
    query = sa.select(records.c.first_seen, text).where(records.c.model == model, text != "")
    if inputs is not None:
        of_record = (sightings.c.model == model) & (sightings.c.key == records.c.key)
        query = query.where(
            sa.exists().where(of_record, sightings.c.input == sa.any_(sa.literal(inputs, ARRAY(sa.Text))))
        )
    rows = connection.execute(query.order_by(records.c.first_seen.desc(), records.c.key).limit(MOST_READ)).all()
    if not rows:
        _check_field(connection, model, field)
    count = 0
    for with_next in accumulate(len(list(run)) for _, run in groupby(rows, lambda row: row[0])):
        if count and (count >= ENOUGH_RECENT or with_next > len(rows) / 2):
            break
        count = with_next
    return [[text for _, text in part] for part in (rows[: min(count, MOST_RECENT)], rows[count:])]


def _check_field(connection: sa.Connection, model: str, field: str) -> None:
    some = connection.scalars(sa.select(records.c.data).where(records.c.model == model).limit(100))
    if (names := sorted({name for data in some for name in data})) and field not in names:
        raise UsageError(
            f"the records of {model} have no field `{field}` to take keywords from; {suggestion(field, names)}"
        )
