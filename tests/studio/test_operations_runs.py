import csv
import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from databases import History, items
from pagemodel.crawl.worker import RunStopped
from pagemodel.runs.publication import judge_and_publish
from scheduler import until
from sites import links


def rows(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def test_a_run_is_followed_stopped_and_downloaded(studio, database, serve):
    released = threading.Event()

    def item(visit):
        if visit.number >= 3:
            released.wait(60)
        return f"<h1>{visit.number}</h1>"

    site = serve({"/": links(f"/item/{n}" for n in range(6)), "/item/*": item})
    text = "site: {concurrency: 1, rate: 1000/s}\nsteps: [{goto: '${input}'}, {follow: a}, {extract: {n: h1}}]"
    plan = studio.start("slow", text, site)
    path = f"/api/runs/{plan.run}"
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(studio.work, plan)
        try:
            until(lambda: studio.viewer.get(path).json()["progress"]["records"] == 3, 0.05)
            assert studio.viewer.get(path).json()["progress"]["waiting"] == 3
            so_far = studio.viewer.get(f"{path}/download")
            assert rows(so_far) == [{"n": "0"}, {"n": "1"}, {"n": "2"}]
            assert so_far.headers["Content-Disposition"].endswith("-partial.csv")
            assert studio.admin.post(f"{path}/accept").status_code == 409
            assert studio.admin.post(f"{path}/stop").status_code == 204
            assert studio.viewer.get(path).json()["stopping"]
            with pytest.raises(RunStopped):
                working.result(30)
        finally:
            released.set()
    judge_and_publish(database, plan)
    run = studio.viewer.get(path).json()
    assert (run["status"], run["live"], run["progress"]["waiting"]) == ("failed", False, 3)
    assert rows(studio.viewer.get(f"{path}/download")) == rows(so_far)
    assert studio.admin.post(f"{path}/stop").status_code == 409

    studio.host.dag_runs[f"manual__{plan.run}"] = "running"
    assert studio.viewer.get(path).json()["live"]


def test_every_format_holds_the_records(studio, database):
    history, found = History(database, "žlutý"), [{"id": "=1+1", "price": 2}, {"id": "é", "price": 3}]
    assert studio.viewer.get("/api/models/žlutý/download").status_code == 404
    history.run(items(1))
    history.run(found)
    for path in ("/api/models/žlutý/download", f"/api/runs/{history.plan.run}/download"):

        def download(suffix, path=path, **more):
            return studio.viewer.get(path, params={"format": suffix, **more})

        assert download("json").json() == found
        assert [json.loads(line) for line in download("jsonl").text.splitlines()] == found
        assert rows(download("csv")) == [{"id": "'=1+1", "price": "2"}, {"id": "é", "price": "3"}]
        with zipfile.ZipFile(io.BytesIO(download("xlsx").content)) as workbook:
            assert any("é".encode() in workbook.read(part) for part in workbook.namelist())
        assert download("parquet").content.startswith(b"PAR1")
        assert sorted(row["change"] for row in rows(download("csv", changes=True))) == ["added", "added", "removed"]
        assert download("exe").status_code == 422


def test_the_first_records_keep_to_the_runs_limit(studio, database):
    plan = History(database).start(items(*range(30)), limit=4)
    first = studio.viewer.get(f"/api/runs/{plan.run}/records").json()
    assert first == {"columns": ["id", "price"], "records": items(0, 1, 2, 3)}


def test_a_held_run_is_accepted_once(studio, database):
    history = History(database)
    history.run(items(*range(30)))
    assert history.run(items(1), top="key: id\nnotify: {webhook: team, on: [changes]}").status == "held"
    path = f"/api/runs/{history.plan.run}"
    assert studio.viewer.get(path).json()["acceptable"]
    accepted = studio.admin.post(f"{path}/accept").json()
    assert ("29 removed" in accepted["message"], "pagemodel_webhook_team" in accepted["warning"]) == (True, True)
    assert (history.keys, studio.viewer.get(path).json()["acceptable"]) == ("1", False)
    assert "published already" in studio.admin.post(f"{path}/accept").json()["detail"]
