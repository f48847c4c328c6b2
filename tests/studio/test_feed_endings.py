"""A feed's address works no longer than its model is there."""

import pytest

from databases import History, day, items
from pagemodel.studio.news.deleted_models import LONGEST_ABSENCE, FeedEnder

MODEL = "steps: [{goto: 'https://news.example/'}, {extract: {id: h1}}]"


def subscribe(studio):
    return studio.origin + studio.admin.post("/api/models/daily/subscriptions", json={}).json()["path"]


@pytest.fixture
def address(studio):
    studio.start("daily", MODEL)
    address = subscribe(studio)
    assert status(studio, address) == 200
    return address


@pytest.fixture
def file(studio):
    return studio.host.folder / "daily.yaml"


def status(studio, address):
    return studio.anonymous.get(address).status_code


def keep_up_for_long(studio):
    ender = FeedEnder(studio.host)
    ender.look(day(0))
    ender.look(day(0) + LONGEST_ABSENCE)


def test_deleting_the_model_ends_its_feed_for_good(studio, address):
    studio.admin.delete("/api/models/daily").raise_for_status()
    assert studio.admin.post("/api/models/daily/subscriptions", json={}).status_code == 404
    studio.write("daily", MODEL)
    assert status(studio, address) == 401


def test_the_feed_of_a_file_that_is_away_for_a_moment_pauses(studio, address, file):
    studio.write("other", MODEL)
    ender = FeedEnder(studio.host)
    for moment in (day(0), day(1)):
        file.unlink()
        ender.look(moment)
        assert status(studio, address) == 404
        studio.write("daily", MODEL)
        ender.look(moment)
        assert status(studio, address) == 200


def test_the_feed_of_a_file_that_stays_away_ends(studio, address, file):
    file.rename(file.with_stem("other"))
    keep_up_for_long(studio)
    studio.write("daily", MODEL)
    assert status(studio, address) == 401


def test_a_new_model_of_the_same_name_starts_without_feeds(studio, address, file):
    file.unlink()
    studio.admin.put("/api/models/daily", json={"text": MODEL}).raise_for_status()
    assert status(studio, address) == 401


def test_it_outlives_an_edit_a_broken_file_and_a_folder_that_is_away(studio, address, file, tmp_path):
    revision = studio.admin.get("/api/models/daily").json()["revision"]
    studio.admin.put("/api/models/daily", json={"text": f"# new\n{MODEL}", "revision": revision}).raise_for_status()
    file.write_text("steps: 1")
    keep_up_for_long(studio)
    away = studio.host.folder.rename(tmp_path / "away")
    keep_up_for_long(studio)
    away.rename(studio.host.folder)
    assert status(studio, address) == 200


def test_a_model_that_runs_from_elsewhere_keeps_its_feed(studio, database):
    studio.write("other", MODEL)
    History(database, "daily").run(items(1))
    address = subscribe(studio)
    keep_up_for_long(studio)
    assert status(studio, address) == 200


def test_ending_a_feed_is_confirmed_first(studio, address, browser):
    browser.open("/models/daily/articles")
    browser.click("End…")
    browser.sees("cannot be brought back")
    assert status(studio, address) == 200
    browser.click("End the feed")
    browser.sees("Nobody follows it yet")
    assert status(studio, address) == 401
