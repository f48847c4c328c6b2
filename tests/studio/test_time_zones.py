"""The charts and the tables tell the time of one zone."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from databases import History, day, items
from pagemodel.store.history.days import articles_per_day

FIELDS = "{id: h1, text: p, published: time}"


def publish(database, dates, found):
    stories = [{"id": str(n), "text": "a b", "published": published} for n, published in enumerate(dates)]
    History(database, "daily").run(stories, fields=FIELDS, on=(found - day(0)) / timedelta(days=1))


@pytest.mark.parametrize(
    ("zone", "now", "dates", "expected"),
    [
        # It is the 11th there already.
        ("Pacific/Auckland", "03-10T12:00", ["2026-03-10T11:30:00Z", "2026-03-10T10:30:00Z", None], {10: 1, 11: 2}),
        ("America/Los_Angeles", "03-11T02:00", ["2026-03-11T09:00:00+09:00", "2026-03-09"], {9: 1, 10: 1}),
        # The 29th has 23 hours: it begins at 23:00 UTC and ends at 22:00.
        (
            "Europe/Prague",
            "03-30T12:00",
            ["2026-03-28T22:30:00Z", "2026-03-28T23:30:00Z", "2026-03-29T21:30:00Z", "2026-03-29T22:30:00Z"],
            {28: 1, 29: 2, 30: 1},
        ),
        # A site further east has dated its articles tomorrow. No zone has reached the 12th.
        ("UTC", "03-10T20:00", ["2026-03-11", "2026-03-11T07:00:00", "2026-03-12", "2026-03-10"], {10: 1, 11: 2}),
        ("UTC", "03-10T20:00", ["2026-02-30", "yesterday", "0001-01-01T00:00:00+14:00"], {10: 2}),
    ],
)
def test_articles_count_on_the_day_of_the_zone(studio, database, zone, now, dates, expected):
    now = datetime.fromisoformat(f"2026-{now}Z")
    publish(database, dates, now)
    with database.connect() as connection:
        days = articles_per_day(connection, "daily", now.astimezone(ZoneInfo(zone)), 4)
    assert {one.day.day: one.articles for one in days if one.articles} == expected
    assert (len(days), days[-1].day.day) == (4, max(expected))


def test_an_unknown_zone_is_refused(studio):
    assert "Europe/Prague" in studio.viewer.get("/api/models/daily/days?zone=Prague").json()["detail"]


@pytest.fixture
def in_auckland(browser):
    browser.open("/sessions")
    browser.driver.execute_script("""localStorage.setItem("timezone", '"Pacific/Auckland"')""")
    yield browser
    browser.driver.execute_script("localStorage.clear()")


def test_the_charts_use_the_zone_that_is_chosen_in_airflow(database, in_auckland):
    browser = in_auckland
    history = History(database, "shop")
    for price, on in ((1, 92.5), (2, 94.5)):  # noon in UTC, before and after the clocks there go back
        history.run(items("a", price=price), on=on)
    browser.open("/models/shop/records?key=a")
    first = browser.find(".chart text[text-anchor=start]").text
    last = browser.all(".chart text")[-1].text
    assert (first.split(), last.split()) == (["Apr", "4,", "1:00", "AM"], ["Apr", "6,", "12:00", "AM"])
    assert browser.find(".timeline time").text.split() == ["Apr", "6,", "2026,", "12:00", "AM"]

    published = datetime.now(UTC).replace(hour=13) - timedelta(days=3)
    publish(database, [published.isoformat()], published)
    there = published + timedelta(days=1)
    browser.open("/models/daily/articles")
    assert browser.find("[title$=': 1 article']").get_attribute("title") == f"{there:%b} {there.day}: 1 article"
