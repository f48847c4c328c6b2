"""How many articles a model has of each day, and how long they are."""

from datetime import date, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from pagemodel.store.tables import records


class Day(NamedTuple):
    day: date
    articles: int
    mean_words: int | None


def articles_per_day(connection: sa.Connection, model: str, zone: str, last: date, count: int) -> list[Day]:
    """An article counts on the day that its page states, or else on the day when it was found."""
    first, text = last - timedelta(days=count - 1), records.c.data["text"].astext
    stated = sa.func.substring(records.c.data["published"].astext, r"^\d{4}-\d\d-\d\d")
    day = sa.func.coalesce(stated, sa.func.to_char(sa.func.timezone(zone, records.c.first_seen), "YYYY-MM-DD"))
    words = sa.func.cardinality(
        sa.func.string_to_array(sa.func.replace(sa.func.replace(text, "\n\n", " "), "\n", " "), " ")
    )
    # Nothing is found before it is published, but for a day or so of time zones.
    found_since = records.c.first_seen >= first - timedelta(days=2)
    dated = sa.select(day.label("day"), words.label("words")).where(records.c.model == model, found_since, text != "")
    each = dated.subquery()
    query = sa.select(each.c.day, sa.func.count(), sa.func.avg(each.c.words)).group_by(each.c.day)
    known = {day: (articles, round(mean)) for day, articles, mean in connection.execute(query)}
    days = (first + timedelta(days=n) for n in range(count))
    return [Day(day, *known.get(day.isoformat(), (0, None))) for day in days]
