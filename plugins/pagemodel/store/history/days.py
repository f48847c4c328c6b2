"""How many articles a model has of each day, and how long they are."""

from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

import sqlalchemy as sa

from pagemodel.store.tables import records

_EARLIEST_ZONE = timezone(timedelta(hours=14))  # where each day begins first
_LENGTH_OF_A_DATE = len("2026-01-31")


class Day(NamedTuple):
    """A model's articles of one day."""

    day: date
    articles: int
    mean_words: int | None


def articles_per_day(connection: sa.Connection, model: str, now: datetime, count: int) -> list[Day]:
    """The last `count` days, in the time zone of `now`.

    They end today, or on a later day that has articles and has already begun in the zone of some site.
    """
    articles: Counter[date] = Counter()
    words: Counter[date] = Counter()
    # Nothing is found before it is published, but for a day or so of time zones.
    for group in connection.execute(_groups_found_since(model, now - timedelta(days=count + 2))):
        day = _day_of(group.published, group.first_seen, now.tzinfo)
        articles[day] += group.articles
        words[day] += group.words
    latest_today = now.astimezone(_EARLIEST_ZONE).date()
    last = max([now.date(), *(day for day in articles if day <= latest_today)])
    days = []
    for days_before in reversed(range(count)):
        day = last - timedelta(days=days_before)
        mean_words = round(words[day] / articles[day]) if articles[day] else None
        days.append(Day(day, articles=articles[day], mean_words=mean_words))
    return days


def _groups_found_since(model: str, since: datetime) -> sa.Executable:
    text = records.c.data["text"].astext
    published = records.c.data["published"].astext.label("published")
    sums = [sa.func.count().label("articles"), sa.func.sum(_word_count(text)).label("words")]
    query = sa.select(published, records.c.first_seen, *sums)
    query = query.where(records.c.model == model, records.c.first_seen >= since, text != "")
    return query.group_by(published, records.c.first_seen)


def _day_of(published: str | None, found: datetime, zone: tzinfo | None) -> date:
    """An article is dated by its page, or else by when it was found. A date with no zone stays as it is stated."""
    published = published or ""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(published)
        if moment.tzinfo:
            return moment.astimezone(zone).date()
    with suppress(ValueError):
        return date.fromisoformat(published[:_LENGTH_OF_A_DATE])
    return found.astimezone(zone).date()


def _word_count(text: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
    one_line = sa.func.replace(sa.func.replace(text, "\n\n", " "), "\n", " ")
    return sa.func.cardinality(sa.func.string_to_array(one_line, " "))
