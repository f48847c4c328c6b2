"""A feed's address works no longer than its model is there."""

import pytest

from databases import History, items
from pagemodel.studio.news.deleted_models import end_feeds_of_deleted_models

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


def test_deleting_the_model_ends_its_feed_for_good(studio, address):
    studio.admin.delete("/api/models/daily").raise_for_status()
    assert studio.admin.post("/api/models/daily/subscriptions", json={}).status_code == 404
    studio.write("daily", MODEL)
    assert status(studio, address) == 401


def test_a_reader_finds_the_feed_of_a_removed_file_ended(studio, address, file):
    file.unlink()
    assert status(studio, address) == 401
    studio.write("daily", MODEL)
    assert status(studio, address) == 401


def test_the_upkeep_ends_it_though_nobody_asks(studio, address, file):
    file.unlink()
    end_feeds_of_deleted_models(studio.host)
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
    end_feeds_of_deleted_models(studio.host)
    away = studio.host.folder.rename(tmp_path / "away")
    end_feeds_of_deleted_models(studio.host)
    away.rename(studio.host.folder)
    assert status(studio, address) == 200


def test_a_model_that_runs_from_elsewhere_keeps_its_feed(studio, database):
    History(database, "daily").run(items(1))
    address = subscribe(studio)
    end_feeds_of_deleted_models(studio.host)
    assert status(studio, address) == 200


def test_ending_a_feed_is_confirmed_first(studio, address, browser):
    browser.open("/models/daily/articles")
    browser.click("End…")
    browser.sees("cannot be brought back")
    assert status(studio, address) == 200
    browser.click("End the feed")
    browser.sees("Nobody follows it yet")
    assert status(studio, address) == 401
