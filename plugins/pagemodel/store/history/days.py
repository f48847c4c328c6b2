"""How many articles a model has of each day, and how long they are."""

from datetime import date, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from pagemodel.store.tables import records


class Day(NamedTuple):
    """A model's articles of one day."""

    day: date
    articles: int
    mean_words: int | None


def articles_per_day(connection: sa.Connection, model: str, zone: str, last: date, count: int) -> list[Day]:
    """The `count` days up to `last`. An article is dated by its page, or else by the day when it was found."""
    first = last - timedelta(days=count - 1)
    text = records.c.data["text"].astext
    # Nothing is found before it is published, but for a day or so of time zones.
    is_recent = records.c.first_seen >= first - timedelta(days=2)
    articles = (
        sa.select(_day_of_article(zone).label("day"), _word_count(text).label("words"))
        .where(records.c.model == model, is_recent, text != "")
        .subquery()
    )
    query = sa.select(articles.c.day, sa.func.count(), sa.func.avg(articles.c.words)).group_by(articles.c.day)
    known = {day: (number, round(mean)) for day, number, mean in connection.execute(query)}
    days = []
    for offset in range(count):
        day = first + timedelta(days=offset)
        number, mean_words = known.get(day.isoformat(), (0, None))
        days.append(Day(day, articles=number, mean_words=mean_words))
    return days


def _day_of_article(zone: str) -> sa.ColumnElement[str]:
    stated = sa.func.substring(records.c.data["published"].astext, r"^\d{4}-\d\d-\d\d")
    found = sa.func.to_char(sa.func.timezone(zone, records.c.first_seen), "YYYY-MM-DD")
    return sa.func.coalesce(stated, found)


def _word_count(text: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
    one_line = sa.func.replace(sa.func.replace(text, "\n\n", " "), "\n", " ")
    return sa.func.cardinality(sa.func.string_to_array(one_line, " "))
