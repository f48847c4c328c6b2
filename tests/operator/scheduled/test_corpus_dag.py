from corpora import write_warc
from pagemodel.corpus.corpus import Corpus


def test_a_task_for_each_file_and_red_for_a_damaged_one(airflow, tmp_path, monkeypatch):
    write_warc(tmp_path / "a.warc.gz", range(3))
    cut = write_warc(tmp_path / "b.warc.gz", range(3, 6))
    cut.write_bytes(cut.read_bytes()[:-50])
    run = airflow.trigger("corpus-load", prefix="pagemodel-", sources=[str(tmp_path)])
    assert run.wait() == "failed"
    assert sorted(task["state"] for task in run.tasks("load")) == ["failed", "success"], run.log()
    assert "cut short" in run.log("load")
    monkeypatch.setenv("PAGEMODEL_CORPUS_URL", str(airflow.home / "corpora"))
    assert sum(receipt["tally"]["pages"] for receipt in Corpus.named("corpus").receipts()) == 5
