import csv
import json
import signal
import threading
from pathlib import Path

import sqlalchemy as sa

from inboxes import mail_server
from sites import Reply


def test_saved_runs_are_exported_in_page_order_with_their_changes(pagemodel, shop):
    model = pagemodel.model(shop.model())
    first = pagemodel("run", model, "--save")
    assert first.column("name") == ["c", "a", "b"]
    assert "3 added, 0 changed, 0 removed" in first.err
    shop.prices = {"d": 4, "b": 20, "c": 3}
    assert "1 added, 1 changed, 1 removed" in pagemodel("run", model, "--save").err

    assert pagemodel("export", pagemodel.name).out.splitlines()[0] == '{"price": 4, "name": "d"}'
    assert pagemodel("export", pagemodel.name, "--output", "now.csv").status == 0
    rows = csv.reader(Path("now.csv").read_text(encoding="utf-8-sig").splitlines())
    assert list(rows) == [["price", "name"], ["4", "d"], ["20", "b"], ["3", "c"]]
    assert pagemodel("export", pagemodel.name, "--changes").records == [
        {"change": "added", "key": "d", "before": None, "after": {"price": 4, "name": "d"}},
        {"change": "changed", "key": "b", "before": {"price": 2, "name": "b"}, "after": {"price": 20, "name": "b"}},
        {"change": "removed", "key": "a", "before": {"price": 1, "name": "a"}, "after": None},
    ]
    run = first.word_after("\nrun ")
    assert pagemodel("export", pagemodel.name, "--run", run[:-1]).records == first.records
    assert pagemodel("export", pagemodel.name, "--run", run, "--changes").column("change") == ["added"] * 3

    listed = pagemodel("runs", pagemodel.name)
    assert listed.out.count("success") == 2
    assert "3 records\n    4 branches: 4 done, 0 failed" in listed.out
    [latest] = pagemodel("runs", pagemodel.name, "--json", "--last", "1").records
    assert (latest["removed"], latest["account"]["records"]) == (1, 3)

    for arguments, words in [
        (["export", f"{pagemodel.name}x"], "has published nothing"),
        (["export", "other", "--run", run], f"is of the model `{pagemodel.name}`"),
        (["export", pagemodel.name, "--run", "nope"], "there is no run"),
        (["export", pagemodel.name, "--run", "2"], "several runs"),
        (["export", pagemodel.name, "-o", "x.txt"], "suffix"),
        (["accept", run], "published already"),
        (["debug", run, "0"], "none of them failed"),
    ]:
        refused = pagemodel(*arguments)
        assert (refused.status, words in refused.err) == (2, True), refused.err


def test_a_held_run_waits_for_accept(pagemodel, shop):
    model = pagemodel.model(shop.model("key: name\nchecks: {min_fill: {price: 90%}}"))
    pagemodel("run", model, "--save")
    shop.prices = {"c": 0, "a": 0, "b": 2}
    held = pagemodel("run", model, "--save")
    assert held.column("price", status=1) == [None, None, 2]
    assert "price was filled in 100% of records, now 33%" in held.err
    current = pagemodel("export", pagemodel.name)
    assert (current.column("price"), "is held" in current.err) == ([3, 1, 2], True)
    assert pagemodel("export", pagemodel.name, "--changes").records == []

    assert pagemodel("accept", held.word_after("pagemodel accept ")).status == 0
    assert pagemodel("export", pagemodel.name).column("price") == [None, None, 2]
    assert "success (accepted)" in pagemodel("runs", pagemodel.name).out


def test_a_backfill_leaves_newer_records_alone(pagemodel, shop):
    model = pagemodel.model(shop.model())
    pagemodel("run", model, "--save")
    shop.prices = {"a": 7, "z": 9}
    assert pagemodel("run", model, "--save", "--date", "2020-02-03").status == 0
    assert pagemodel("export", pagemodel.name).column("price") == [3, 1, 2]
    changes = {row["key"]: row["change"] for row in pagemodel("export", pagemodel.name, "--changes").records}
    assert changes == {"a": "changed", "b": "added", "c": "added", "z": "removed"}
    assert pagemodel("run", model, "--save", "--date", "2999-01-01").status == 0
    shop.prices = {"a": 8}
    pagemodel("run", model, "--save")
    assert pagemodel("export", pagemodel.name).column("price") == [8]


def test_a_killed_run_is_resumed_by_the_same_call_only(pagemodel, shop, database):
    shop.prices, go_on = {f"n{number}": number for number in range(1, 13)}, threading.Event()
    item = shop.site.routes["/item/*"]
    shop.site.routes["/item/n9"] = lambda visit: go_on.wait(120) and item(visit)
    model = pagemodel.model(shop.model())
    model.write_text(
        model.read_text().replace("timeout: 2s", "timeout: 100s").replace("concurrency: 2", "concurrency: 6")
    )

    def staged():
        query = "select count(*) from pagemodel.staged join pagemodel.runs on id = run where model = :model"
        with database.connect() as connection:
            return connection.scalar(sa.text(query), {"model": pagemodel.name})

    process = pagemodel.start("run", model, "--save")
    pagemodel.wait_for(lambda: staged() == 11)
    process.send_signal(signal.SIGTERM)
    out, err = process.communicate()
    assert (process.returncode, len(out.splitlines()), "The same command resumes it" in err) == (1, 11, True)

    process = pagemodel.start("run", model, "--save")
    pagemodel.wait_for(lambda: len(shop.site.asked("/item/n9")) == 2)
    process.kill()
    assert "resuming run" in process.communicate()[1]
    assert "running" in pagemodel("runs", pagemodel.name).out
    go_on.set()

    assert "resuming" not in pagemodel("run", model, "--save", "--limit", "1").err
    shop.site.visits.clear()
    resumed = pagemodel("run", model, "--save")
    assert resumed.column("price") == list(range(1, 13))
    assert [visit.path for visit in shop.site.asked("/item")] == ["/item/n9"]
    assert len(pagemodel("export", pagemodel.name).records) == 12
    assert "resuming" not in pagemodel("run", model, "--save").err


def test_items_that_slide_back_during_an_interruption_are_not_removed(pagemodel, shop):
    shop.prices = dict.fromkeys("abcdefghijkl", 1)
    shop.per_page = 3
    model = pagemodel.model(shop.model(listing="- paginate: {next: a.next}\n- follow: a.item"))
    model.write_text(model.read_text().replace("2s", "100s"))
    assert pagemodel("run", model, "--save").status == 0

    go_on = threading.Event()
    listing = shop.site.routes["/"]
    shop.site.routes["/"] = lambda visit: (visit.query.get("page") != "3" or go_on.wait(100)) and listing(visit)
    shop.site.visits.clear()
    process = pagemodel.start("run", model, "--save")
    pagemodel.wait_for(lambda: any(visit.query.get("page") == "3" for visit in shop.site.visits))
    process.send_signal(signal.SIGTERM)
    process.communicate()
    shop.listed = "cdefghijkl"
    go_on.set()

    resumed = pagemodel("run", model, "--save")
    assert "resuming run" in resumed.err
    assert "g" not in resumed.column("name")
    assert sorted(pagemodel("export", pagemodel.name).column("name")) == list("abcdefghijkl")
    assert "0 added, 0 changed, 2 removed" in pagemodel("run", model, "--save").err


def test_a_webhook_comes_from_the_environment(pagemodel, shop, serve, monkeypatch):
    model = pagemodel.model(shop.model("key: name\nnotify: {webhook: team}"))
    refused = pagemodel("run", model, "--save")
    assert (refused.status, "PAGEMODEL_WEBHOOK_TEAM_SECRET" in refused.err, shop.site.visits) == (2, True, [])
    hook = serve({"/": Reply()})
    monkeypatch.setenv("PAGEMODEL_WEBHOOK_TEAM", hook.url)
    monkeypatch.setenv("PAGEMODEL_WEBHOOK_TEAM_SECRET", "s3")
    assert pagemodel("run", model, "--save").status == 0
    assert json.loads(hook.visits[0].body)["added"] == 3
    hook.routes["/"], shop.prices["a"] = Reply(status=403), 5
    undelivered = pagemodel("run", model, "--save")
    assert (undelivered.status, "HTTP 403" in undelivered.err) == (1, True)
    assert pagemodel("export", pagemodel.name).column("price") == [3, 5, 2]


def test_an_address_for_people_comes_from_the_environment(pagemodel, shop, monkeypatch):
    model = pagemodel.model(shop.model("key: name\nnotify: {to: team}"))
    refused = pagemodel("run", model, "--save")
    assert (refused.status, "PAGEMODEL_NOTIFY_TEAM" in refused.err, shop.site.visits) == (2, True, [])
    shop.broken = {"a"}
    with mail_server() as mailbox:
        monkeypatch.setenv("PAGEMODEL_NOTIFY_TEAM", mailbox.address())
        assert pagemodel("run", model, "--save").status == 1
    [mail] = mailbox.mails
    assert mail["Subject"] == f"{pagemodel.name}: the run failed, 2 added"
    assert f"on {shop.site.url}" in mail.get_content()


def test_debug_replays_one_branch_and_changes_nothing(pagemodel, shop, webdriver, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    shop.broken = {"a"}
    failed = pagemodel("run", pagemodel.model(shop.model()), "--save")
    assert failed.column("name", status=1) == ["c", "b"]
    run, branch = failed.err.partition("pagemodel debug ")[2].split()[:2]
    before = pagemodel("runs", pagemodel.name, "--json").out
    shop.site.visits.clear()

    again = pagemodel("debug", run, branch[:10])
    assert again.status == 1
    assert again.err.index("follow") < again.err.index("extract") < again.err.index("FAILED")
    assert Path(again.word_after("saved:")).read_bytes().startswith(b"\x89PNG")
    assert {visit.path for visit in shop.site.visits} <= {"/item/a", "/robots.txt", "/favicon.ico"}

    mended = pagemodel("debug", run, branch, "--model", pagemodel.model(shop.model().replace("h1", "h2"), "edited"))
    assert mended.column("name") == ["a"]
    assert mended.err.count("saved:") == 2
    longer = pagemodel("debug", run, branch, "--model", pagemodel.model(shop.model() + "- wait: p", "longer"))
    assert (longer.status, "steps were added" in longer.err) == (2, True)
    unknown = pagemodel("debug", run, "zz")
    assert (unknown.status, branch in unknown.err) == (2, True)
    assert pagemodel("runs", pagemodel.name, "--json").out == before
    assert pagemodel("export", pagemodel.name, "--run", run).column("name") == ["c", "b"]
