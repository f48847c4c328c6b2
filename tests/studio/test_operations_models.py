import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from databases import History, items
from pagemodel.runs.publication import judge_and_publish
from pagemodel.studio.host import LatestDagRun, Scheduled
from pagemodel.studio.operations import _triggers

TEXT = "# Žluťoučký\nsteps:\n  - goto: https://shop.example/\n  - extract: {title: h1}\n"


def save(studio, name, text=TEXT, revision=None):
    return studio.admin.put(f"/api/models/{name}", json={"text": text, "revision": revision})


def files(studio):
    return sorted(file.name for file in studio.host.folder.iterdir())


def test_a_save_never_overwrites_what_it_has_not_seen(studio):
    first = save(studio, "shop").json()
    assert first == studio.viewer.get("/api/models/shop").json()
    assert (first["file"], first["text"], first["writable"]) == ("shop.yaml", TEXT, True)
    assert save(studio, "shop", TEXT + "# new\n").status_code == 409

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: save(studio, "shop", f"{TEXT}# {n}\n", first["revision"]), range(8)))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    [winner] = [answer.json() for answer in answers if answer.is_success]
    assert (studio.host.folder / "shop.yaml").read_text() == winner["text"]
    assert (files(studio), studio.host.audited) == (["shop.yaml"], [("admin", "save", "shop")] * 2)

    studio.admin.delete("/api/models/shop")
    assert "deleted" in save(studio, "shop", TEXT, winner["revision"]).json()["detail"]


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.yml", "utf-8-sig"), ("a.YAML", "utf-16"), ("a.json", "utf-8")], ids=str
)
def test_a_file_keeps_its_name_encoding_and_mode(studio, name, encoding):
    file, text = studio.host.folder / name, '{"steps": [{"extract": {"název": "h1"}}]}\r\n'
    file.write_bytes(text.encode(encoding))
    file.chmod(0o640)
    read = studio.admin.get("/api/models/a").json()
    assert read["text"] == text
    assert save(studio, "a", text.replace("h1", "h2"), read["revision"]).json()["file"] == name
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (text.replace("h1", "h2").encode(encoding), 0o640)
    assert save(studio, "a").status_code == 409


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (TEXT.replace("extract", "extrakt"), "a.yaml:4: "),
        (TEXT + "schedule: {after: nobody}\n", "a.yaml:5: there is no model `nobody`"),
        ("", "a.yaml:1: "),
        (TEXT + "#" * 2_000_000, "1 MB"),
    ],
    ids=["typo", "after", "empty", "huge"],
)
def test_a_bad_text_is_refused_with_its_line(studio, text, told):
    answer = save(studio, "a", text)
    assert (answer.status_code, told in answer.json()["detail"], files(studio)) == (400, True, [])


def test_names_and_links_cannot_leave_the_folder(studio, tmp_path):
    for name in ("%2E%2E", "..%2Fout", "a%5Cb", ".hidden", "a%00", "a%0A", "a%20b", "a" * 201, "ž" * 150):
        assert save(studio, name).status_code in (400, 404, 422), name
    assert files(studio) == []

    (outside := tmp_path / "outside.yaml").write_text(TEXT)
    revision = save(studio, "same").json()["revision"]
    (studio.host.folder / "linked.yaml").symlink_to(outside)
    (studio.host.folder / "dangling.yaml").symlink_to(tmp_path / "new.yaml")
    assert studio.admin.get("/api/models/linked").status_code == 403
    assert save(studio, "linked", TEXT + "#", revision).status_code == 403
    assert save(studio, "dangling").status_code == 409
    assert studio.admin.delete("/api/models/linked").status_code == 204
    assert (outside.read_text(), (tmp_path / "new.yaml").exists()) == (TEXT, False)


def test_a_copy_of_a_repository_is_left_alone_and_says_why(studio):
    revision = save(studio, "a").json()["revision"]
    studio.host.read_only_notice = "Commit it."
    assert studio.admin.get("/api/models").json()["why_read_only"] == "Commit it."
    assert studio.admin.get("/api/models/a").json()["writable"] is False
    answers = [save(studio, "a", TEXT + "#", revision), save(studio, "b"), studio.admin.delete("/api/models/a")]
    assert {(answer.status_code, answer.json()["detail"]) for answer in answers} == {(423, "Commit it.")}
    assert {file.name: file.read_text() for file in studio.host.folder.iterdir()} == {"a.yaml": TEXT}


@pytest.mark.parametrize("locked", [".", "a.yaml"])
def test_what_is_read_only_is_left_alone(studio, locked):
    revision = save(studio, "a").json()["revision"]
    (studio.host.folder / locked).chmod(0o555)
    assert studio.admin.get("/api/models/a").json()["writable"] is False
    assert save(studio, "a", TEXT + "#", revision).status_code == 423
    assert studio.admin.delete("/api/models/a").status_code == 423
    assert save(studio, "b").status_code == (423 if locked == "." else 200)
    (studio.host.folder / locked).chmod(0o755)


def test_the_list_tells_each_models_state_and_trend(studio, database):
    for name, top in {"daily": "schedule: '@daily'", "often": "schedule: 15m", "gone": "", "bad": "key: [["}.items():
        studio.write(name, f"{TEXT}{top}")
    for name in ("daily", "gone"):
        history = History(database, name)
        history.run(items(1, 2))
        history.run(items(1, 2, 3))
        history.run(items(1), limit=1)
    studio.admin.put("/api/models/often/paused", json={"paused": True})
    studio.admin.delete("/api/models/gone")

    listed = studio.viewer.get("/api/models").json()
    assert [(model["name"], model["state"], model["schedule"], model["trend"]) for model in listed["models"]] == [
        ("bad", "broken", None, []),
        ("daily", "active", "@daily (UTC)", [2, 3]),
        ("gone", "deleted", None, [2, 3]),
        ("often", "paused", "Every 15 min", []),
    ]
    assert listed["models"][0]["problem"].startswith("bad.yaml:")
    assert (listed["models"][1]["last_run"]["records"], listed["may_create"]) == (1, False)
    assert len(studio.viewer.get("/api/models/gone/runs").json()["runs"]) == 3
    assert len(studio.viewer.get("/api/models/gone/download?format=json").json()) == 3
    assert studio.viewer.get("/api/models/never/overview").status_code == 404


def test_the_list_follows_a_dag_run_that_the_ledger_knows_nothing_of(studio, database):
    def shown(dag_run_id, state):
        studio.host.latest_dag_runs["a"] = LatestDagRun(dag_run_id, state, datetime.now(UTC))
        [model] = studio.viewer.get("/api/models").json()["models"]
        return model["last_run"]["status"], model["unbegun"] and model["unbegun"]["state"]

    judge_and_publish(database, studio.start("a", TEXT, dag_run_id="first"))
    assert shown("first", "failed") == ("failed", None)
    assert shown("first", "queued") == ("running", None)
    assert shown("second", "failed") == ("failed", "failed")


def test_more_models_take_no_more_queries(studio, database):
    def queries():
        made = []
        sa.event.listen(database, "before_cursor_execute", note := lambda *call: made.append(call[2]))
        count = len(studio.admin.get("/api/models").json()["models"])
        sa.event.remove(database, "before_cursor_execute", note)
        return count, len(made)

    studio.write("first", TEXT)
    _, for_one = queries()
    for number in range(99):
        studio.write(f"m{number}", TEXT)
    assert queries() == (100, for_one)


def test_a_run_waits_for_the_parse_of_the_saved_text(studio, monkeypatch):
    monkeypatch.setattr(_triggers, "_POLL_SECONDS", 0.001)
    old = {"a": Scheduled(True, None, datetime.fromtimestamp(time.time() - 60, UTC))}
    save(studio, "a")
    answers = [{}, old, old, {"a": Scheduled(True, None, datetime.now(UTC))}]
    studio.host.users["admin"].scheduled = lambda: answers.pop(0) if answers else {}
    started = studio.admin.post("/api/models/a/runs", json={"input": "Brno", "limit": 5}).json()
    assert (answers, studio.host.calls[-2:]) == ([], [("pause", "a", False), ("trigger", "a", ["Brno"], 5)])
    assert studio.admin.get(studio.origin + started["page"]).status_code == 200

    monkeypatch.setattr(_triggers, "NEW_DAG_SECONDS", 0)
    assert "DAG processor" in studio.admin.post("/api/models/a/runs").json()["detail"]


def test_a_run_that_the_schedule_begins_can_stand_for_the_first(studio, monkeypatch):
    monkeypatch.setattr(_triggers, "_POLL_SECONDS", 0.001)
    save(studio, "a")
    now = datetime.now(UTC)
    hour = timedelta(hours=1)
    admin = studio.host.users["admin"]
    of_a_namesake = {"a": LatestDagRun("old", "success", now - hour)}
    by_schedule = {"a": LatestDagRun("scheduled", "running", now)}

    def started(next_run, *sightings, unless_begun=True):
        left = list(sightings)
        admin.scheduled = lambda: {"a": Scheduled(True, next_run, now)}
        admin.latest_dag_runs = lambda _: left.pop(0) if left else {}
        answer = studio.admin.post("/api/models/a/runs", json={"unless_begun": unless_begun})
        return answer.json()["dag_run_id"].partition("__")[0]

    assert started(now, {}, of_a_namesake, by_schedule) == "scheduled"
    assert started(None, by_schedule) == "scheduled"
    assert studio.host.calls[1:] == [("pause", "a", False)] * 2
    assert started(now + hour, of_a_namesake, by_schedule) == "manual"
    assert started(now, by_schedule, unless_begun=False) == "manual"
    monkeypatch.setattr(_triggers, "_DUE_RUN_SECONDS", 0)
    assert started(now) == "manual"


def test_a_run_that_cannot_work_is_not_triggered(studio):
    studio.write("bad", "steps: 1")
    studio.write("a", TEXT)
    studio.host.paused.add("a")
    studio.host.add_user("runner", {"view", "run"})
    assert studio.admin.post("/api/models/bad/runs").json()["detail"].startswith("bad.yaml:1")
    assert studio.admin.post("/api/models/none/runs").status_code == 404
    for wish in ({"limit": 0}, {"input": []}, {"inputs": ["a"]}, {"limit": 1, "unless_begun": True}):
        assert studio.admin.post("/api/models/a/runs", json=wish).status_code == 422
    assert studio.client("runner").post("/api/models/a/runs").status_code == 403
    assert studio.host.calls == []


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("0 6 * * *", "At 06:00, every day (UTC)"),
        ("30 7 * * 1-5", "At 07:30, Monday through Friday (UTC)"),
        ("*/15 * * * *", "Every 15 minutes (UTC)"),
        ("@weekly", "At 00:00, only on Sunday (UTC)"),
        ("@once", "Once"),
        ("2h", "Every 2 h"),
    ],
)
def test_a_schedule_is_spelled_out(studio, schedule, words):
    studio.write("shop", f"{TEXT}schedule: '{schedule}'")
    assert studio.viewer.get("/api/models/shop/overview").json()["schedule_in_words"] == words


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("https://shop.example/lamps?new", "https://shop.example/lamps?new"),
        ("https://ann:word@shop.example/search?q=${input}", "https://shop.example/"),
        ("${input}", "https://first.example/a"),
        ("https://${input}.example/", None),
    ],
)
def test_the_address_of_a_model_has_no_password_and_no_variable(studio, url, address):
    studio.write("shop", f"input: ['https://first.example/a']\nsteps: [{{goto: '{url}'}}, {{extract: {{text: p}}}}]")
    overview = studio.viewer.get("/api/models/shop/overview").json()
    assert (overview["address"], overview["has_articles"]) == (address, True)
