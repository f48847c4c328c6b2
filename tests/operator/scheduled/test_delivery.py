# ruff: noqa: F811
import json

import pytest

from buckets import bucket, endpoint  # noqa: F401
from scheduler import until
from warehouses import select


@pytest.mark.long
def test_a_failed_delivery_fails_load_and_is_made_up_for_by_the_upkeep(airflow, serve, bucket, endpoint, tmp_path):
    site = serve({"/": "<h1>one</h1>"})
    lake = tmp_path / "lake"
    lake.write_text("a file is in the way")
    extra = json.dumps({"endpoint_url": endpoint})
    connections = {
        "folder_lake": {"host": str(lake)},
        "folder_s3": {"host": bucket.url, "login": "key", "password": "hunter2", "extra": extra},
        "warehouse_dwh": {"host": f"duckdb:///{tmp_path}/crawls.duckdb"},
    }
    for name, fields in connections.items():
        connection = {"connection_id": f"pagemodel_{name}", "conn_type": "generic", **fields}
        airflow.api.call("POST", "/connections", connection)
    steps = f"engine: http\nsteps: [goto: {site.url}, extract: {{title: h1}}]\n"
    entries = "deliver: [{folder: lake}, {folder: s3}, {warehouse: dwh}]"
    airflow.add(sent=steps + entries, unsent=steps + "deliver: {folder: other}")
    run = airflow.trigger("sent")
    refused = airflow.trigger("unsent")
    assert (run.wait(), refused.wait()) == ("failed", "failed")
    assert "no connection `pagemodel_folder_other`" in refused.log("plan")
    assert "The records are published, but the delivery" in run.log("load")
    assert "hunter2" not in run.log("load")
    assert [json.load(file.get()["Body"]) for file in bucket.objects.all()] == [{"title": "one"}]
    assert select(f"duckdb:///{tmp_path}/crawls.duckdb", "select title from pagemodel.sent") == [("one",)]
    assert len(until(lambda: airflow.events("sent"))) == 1

    lake.unlink()
    airflow.sql("update pagemodel.deliveries set updated_at = updated_at - interval '1 hour' returning id")
    [file] = until(lambda: list(lake.glob("sent/*/*.jsonl")))
    assert json.loads(file.read_text()) == {"title": "one"}
