# ruff: noqa: F811
import json
import re

import pytest

from buckets import bucket, endpoint  # noqa: F401
from pagemodel import extras
from repository import REPOSITORY
from warehouses import select

LAKE = "key: name\ndeliver: {folder: lake}"


def test_the_guide_s_first_example(pagemodel, shop, bucket, monkeypatch, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/guides/delivery.md").read_text(), re.DOTALL)[1]
    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE", f"{bucket.url}/crawls")
    monkeypatch.setenv("PAGEMODEL_WAREHOUSE_DWH", url := f"duckdb:///{tmp_path}/crawls.duckdb")
    result = pagemodel("run", pagemodel.model(shop.model(example)), "--save", "--date", "2026-03-01")
    assert result.status == 0, result.err
    run = result.word_after("delivered run ")
    assert [file.key for file in bucket.objects.all()] == [f"crawls/{pagemodel.name}/2026-03-01/{run}.parquet"]
    assert select(url, f"select sum(price) from pagemodel.{pagemodel.name}") == [(6,)]


def test_an_unsaved_run_says_that_it_delivers_nothing(pagemodel, shop):
    result = pagemodel("run", pagemodel.model(shop.model(LAKE)))
    assert (result.status, "nothing was delivered" in result.err) == (0, True)


@pytest.mark.parametrize(
    ("entry", "url", "advice"),
    [
        ("{folder: other}", "/tmp", "set PAGEMODEL_FOLDER_OTHER"),
        ("{folder: lake}", "nosuch://bucket", "Protocol not known"),
        ("{folder: lake}", "s3:/bucket", "a full path or a URL"),
        ("{warehouse: lake}", "oracle://ann:hunter2@localhost/x", "must start with one of"),
        ("{warehouse: lake}", "snowflake://ann:a@hunter2@localhost/x", "write that as %40"),
        ("{warehouse: lake}", "duckdb:///crawls.duckdb", "needs a full path"),
        ("{warehouse: lake}", "snowflake://ann:hunter2@localhost/x", "pip install 'dlt[snowflake]'"),
    ],
)
def test_what_is_not_set_up_is_told_before_the_crawl(pagemodel, shop, monkeypatch, entry, url, advice):
    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE", url)
    monkeypatch.setenv("PAGEMODEL_WAREHOUSE_LAKE", url)
    result = pagemodel("run", pagemodel.model(shop.model(f"deliver: {entry}")), "--save")
    assert (result.status, advice in result.err, "hunter2" in result.err, shop.site.visits) == (2, True, False, [])


def test_a_missing_extra_is_told_before_the_crawl(pagemodel, shop, monkeypatch):
    monkeypatch.setitem(extras._MODULES, "warehouse", ("not_installed",))
    monkeypatch.setenv("PAGEMODEL_WAREHOUSE_DWH", "duckdb:////tmp/crawls.duckdb")
    result = pagemodel("run", pagemodel.model(shop.model("deliver: {warehouse: dwh}")), "--save")
    assert (result.status, ".[warehouse]" in result.err, shop.site.visits) == (2, True, [])


def test_a_failed_delivery_is_told_and_made_up_for(pagemodel, shop, serve, bucket, monkeypatch):
    hook = serve({"/": "thanks"})
    monkeypatch.setenv("PAGEMODEL_WEBHOOK_TEAM", hook.url)
    monkeypatch.setenv("PAGEMODEL_WEBHOOK_TEAM_SECRET", "signing")
    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE", "s3://no-such-bucket")
    result = pagemodel("run", pagemodel.model(shop.model(f"{LAKE}\nnotify: {{webhook: team, on: failure}}")), "--save")
    assert (result.status, "bucket does not exist" in result.err) == (1, True), result.err
    assert json.loads(hook.visits[0].body)["events"] == ["failure"]
    assert "bucket does not exist" in pagemodel("deliver", pagemodel.name, "--list").out
    assert pagemodel("deliver", pagemodel.name).status == 1

    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE", bucket.url)
    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE_OPTIONS", '{"secret_key": "hunter2"}')
    assert "'secret_key'; check the destination's options" in pagemodel("deliver", pagemodel.name).err
    monkeypatch.delenv("PAGEMODEL_FOLDER_LAKE_OPTIONS")
    assert pagemodel("deliver", pagemodel.name).status == 0
    [file] = bucket.objects.all()
    assert file.get()["Body"].read().decode() == result.out
    assert pagemodel("deliver", pagemodel.name).err == "nothing is owed\n"


def test_an_accepted_run_is_delivered_or_given_up(pagemodel, shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEMODEL_FOLDER_LAKE", str(tmp_path / "lake"))
    model = pagemodel.model(shop.model(f"{LAKE}\nchecks: {{min_records: 9}}"))
    first, second = (pagemodel("run", model, "--save").word_after("pagemodel accept ") for _ in range(2))
    assert not (tmp_path / "lake").exists()
    assert pagemodel("accept", first).status == 0
    monkeypatch.delenv("PAGEMODEL_FOLDER_LAKE")
    assert pagemodel("accept", second).status == 1
    assert "--list" in pagemodel("deliver", pagemodel.name, "--give-up", "pond").err
    assert second in pagemodel("deliver", pagemodel.name, "--give-up", "lake").word_after("gave up: run ")
    assert [file.stem for file in (tmp_path / "lake").rglob("*.jsonl")] == [first]
