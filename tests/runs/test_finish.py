import json

import pytest

from databases import SEAL, items
from pagemodel.runs import control
from pagemodel.runs.finish import finish
from pagemodel.runs.run import Run
from pagemodel.store.delivery.webhooks import Webhook
from sites import Reply


@pytest.fixture
def finished(history):
    def run(plan, hook=None):
        run = Run(plan=plan, database=history.engine, seal=SEAL)
        return finish(
            run,
            webdriver=None,
            recipients=lambda _: Webhook(name="team", url=hook.url, secret="secret"),
            destinations=None,
        )

    return run


def test_a_webhook_hears_of_a_run_once_its_archive_and_its_records_are_there(
    history, finished, serve, tmp_path, monkeypatch
):
    monkeypatch.setenv("PAGEMODEL_FILES_URL", str(tmp_path))
    seen = []

    def note(visit):
        seen.append((json.loads(visit.body)["added"], history.keys, len(list(tmp_path.rglob("*.warc.gz")))))
        return Reply()

    plan = history.start(items("a"), top="key: id\narchive: true\nnotify: {webhook: team}")
    assert finished(plan, serve({"/": note})).is_good
    assert seen == [(1, "a", 1)]


def test_problems_around_a_run_do_not_keep_its_records_back(history, finished, serve, tmp_path, monkeypatch):
    (tmp_path / "taken").touch()
    monkeypatch.setenv("PAGEMODEL_FILES_URL", str(tmp_path / "taken"))
    monkeypatch.setenv("PAGEMODEL_KEEP_DAYS", "a month")
    plan = history.start(items("a"), top="key: id\narchive: true\nnotify: {webhook: team}")
    ending = finished(plan, serve({"/": Reply(status=403)}))
    assert (ending.verdict.status, history.keys, ending.is_good) == ("success", "a", False)
    archive, webhook, pruning = ending.problems
    assert "stays in Postgres" in archive
    assert "HTTP 403" in webhook
    assert "not pruned" in pruning


def test_a_request_to_stop_is_named_and_spent(history, finished):
    plan = history.start([*items("a"), "pending"])
    control.request_stop(history.engine, plan.run)
    assert finished(plan).verdict.message.startswith("it was stopped")
    assert history.sql("select stop_requested from pagemodel.runs where model = :model") == [(False,)]
