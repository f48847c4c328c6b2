from datetime import UTC, datetime

from corpora import write_warc
from pagemodel.corpus._corpus import Corpus
from scheduler import DagRun, started_airflow


def test_a_task_for_each_file_and_red_for_a_damaged_one(tmp_path, monkeypatch):
    write_warc(tmp_path / "a.warc.gz", range(3))
    cut = write_warc(tmp_path / "b.warc.gz", range(3, 6))
    cut.write_bytes(cut.read_bytes()[:-50])
    began, place = datetime.now(UTC), str(tmp_path / "corpora")
    with started_airflow(PAGEMODEL_CORPUS_URL=place, PAGEMODEL_CORPUS_SOURCES=str(tmp_path)) as airflow:
        airflow.wait_for_dags(["pagemodel-corpus-load"], began)
        body = {"logical_date": None, "conf": {"name": "web", "sources": [str(tmp_path)]}}
        run_id = airflow.api.call("POST", "/dags/pagemodel-corpus-load/dagRuns", body)["dag_run_id"]
        run = DagRun(airflow, "pagemodel-corpus-load", run_id)
        assert run.wait() == "failed"
        assert sorted(task["state"] for task in run.tasks("load")) == ["failed", "success"], run.log()
        assert "cut short" in run.log("load")
    monkeypatch.setenv("PAGEMODEL_CORPUS_URL", place)
    assert sum(receipt["tally"]["pages"] for receipt in Corpus.named("web").receipts()) == 5
