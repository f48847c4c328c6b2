"""What is owed to folders, and how it gets there."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from databases import items
from pagemodel.formats.outputs import OUTPUTS
from pagemodel.runs.acceptance import accept_run
from pagemodel.runs.publication import judge_and_publish
from pagemodel.store.delivery import outbox
from pagemodel.store.delivery.courier import deliver_for
from pagemodel.store.delivery.destinations import Destination
from pagemodel.store.ledger.retention import prune

RECORDS = "key: id\ndeliver: {folder: lake, path: '${run.id}.jsonl'}"
CHANGES = "key: id\nchecks: {min_records: 0}\ndeliver: {folder: lake, path: '${run.id}.jsonl', send: changes}"


class Lake:
    def __init__(self, history, root):
        self.history = history
        self.root = root
        self.folder = root / history.name

    def deliver(self):
        return deliver_for(self.history.engine, self.history.plan.model, lambda *_: Destination(str(self.root)))

    def read(self, stem=None):
        file = self.folder / f"{stem or self.history.plan.run}.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()]


@pytest.fixture
def lake(history, tmp_path):
    return Lake(history, tmp_path / "lake")


def test_every_format_gets_a_dated_file(history, lake):
    entries = [{"folder": "lake", "path": f"day=${{run.date-1:%Y%m%d}}/${{run.id}}.{suffix}"} for suffix in OUTPUTS]
    history.run(items("b", "a"), top=f"deliver: {json.dumps(entries)}")
    assert lake.deliver().problems == []
    assert {file.name for file in lake.folder.glob("day=20260101/*")} == {f"{history.plan.run}.{s}" for s in OUTPUTS}
    assert lake.read(f"day=20260101/{history.plan.run}") == items("b", "a")


def test_parquet_files_share_the_model_s_types(history, lake):
    records = "{folder: lake, path: 'records/${run.date}/${run.id}.parquet'}"
    changes = "{folder: lake, path: 'changes/${run.date}/${run.id}.parquet', send: changes}"
    for price in (5, 5.5, None):
        history.run(items("a", price=price), top=f"key: id\ndeliver: [{records}, {changes}]")
    assert lake.deliver().problems == []
    with duckdb.connect() as reader:
        assert reader.sql(f"select price from '{lake.folder}/records/*/*.parquet'").fetchall() == [
            (5,),
            (5.5,),
            (None,),
        ]
        changed = reader.sql(f"select before.price, after.price from '{lake.folder}/changes/*/*.parquet' order by id")
        assert changed.fetchall() == [(None, 5), (5, 5.5), (5.5, None)]


def test_a_path_that_is_valid_never_stops_a_publish(history, lake):
    stem = "x" * 190
    assert history.run(items("a"), top=f"deliver: {{folder: lake, path: '{stem}${{run.id}}.jsonl'}}").published
    lake.deliver()
    assert lake.read(stem + history.plan.run) == items("a")


def test_each_entry_gets_every_change_though_they_share_a_folder(history, lake):
    history.run(items("a"), top=CHANGES)
    other = "{folder: lake, path: 'other/${run.id}.jsonl', send: changes}"
    history.run(items("a", "b"), top=CHANGES.replace("deliver: ", f"deliver: [{other}, ") + "]")
    lake.deliver()
    assert [change["key"] for change in lake.read()] == ["b"]
    assert [change["key"] for change in lake.read(f"other/{history.plan.run}")] == ["a", "b"]


def test_a_held_run_is_sent_once_it_is_accepted_and_only_once(history, lake):
    history.run(items("a"), top=RECORDS + "\nchecks: {min_records: 2}")
    assert (lake.deliver().remarks, lake.root.exists()) == ([], False)
    accept_run(history.engine, history.plan)
    with ThreadPoolExecutor() as pool:
        remarks = [remark for sent in pool.map(Lake.deliver, [lake] * 4) for remark in sent.remarks]
    assert (len(remarks), lake.read()) == (1, items("a"))
    judge_and_publish(history.engine, history.plan)
    assert lake.deliver().remarks == []


def test_what_is_made_up_for_is_what_each_run_published(history, lake, monkeypatch):
    lake.root.write_text("in the way")
    runs = []
    for price in (1, 2):
        history.run(items("a", price=price), top=RECORDS.replace("lake", "lake, send: current"))
        runs.append(history.plan.run)
        [problem] = lake.deliver().problems
    assert runs[0] in problem and problem.endswith("and so will 1 that came after it")
    history.sql("update pagemodel.runs set finished_at = now() - interval '1 year' where model = :model")
    assert prune(history.engine) >= 2
    lake.root.unlink()
    assert [remark.split()[2] for remark in lake.deliver().remarks] == runs
    assert [lake.read(run) for run in runs] == [items("a", price=1), items("a", price=2)]
    copies = "select count(*) from pagemodel.owed_rows join pagemodel.deliveries on id = delivery where model = :model"
    assert history.sql(copies) == [(0,)]


def test_a_late_run_does_not_overwrite_a_newer_one(history, lake):
    top = "key: id\ndeliver: {folder: lake, path: latest.jsonl, overwrite: true}"
    for day in (2, 3, 1):
        history.run(items("a", price=day), top=top, on=day)
    assert "holds a newer run" in lake.deliver().remarks[-1]
    assert lake.read("latest") == items("a", price=3)


def test_a_mended_run_completes_its_records_and_adds_a_file_of_changes(history, lake):
    top = (
        "key: id\ndeliver: [{folder: a, path: '${run.id}.jsonl'}, {folder: b, path: 'c${run.id}.jsonl', send: changes}]"
    )
    assert history.run({"x": items("a"), "y": ["fail"]}, top=top).status == "failed"
    lake.deliver()
    assert lake.read() == items("a")
    history.mend(history.plan, {"y": items("b")})
    judge_and_publish(history.engine, history.plan)
    lake.deliver()
    assert lake.read() == items("a", "b")
    files = [lake.read(f"c{history.plan.run}{ending}") for ending in ("", "-2")]
    assert [[change["key"] for change in file] for file in files] == [["a"], ["b"]]


@pytest.mark.parametrize("seed", range(3))
def test_files_of_changes_add_up_to_the_current_records(history, lake, seed):
    """Though runs come late, the entry comes and goes, and deliveries are given up."""
    chance = random.Random(seed)
    copy = {}
    for day in chance.sample(range(8), 8):
        found = [{"id": key, "price": chance.randrange(2)} for key in chance.sample("abcde", chance.randrange(1, 5))]
        fate = chance.choice(["sent", "sent", "not named", "given up"])
        history.run(found, top="key: id" if fate == "not named" else CHANGES, on=day)
        if fate == "given up":
            with history.engine.begin() as connection:
                assert len(outbox.give_up(connection, history.name, "lake")) == 1
        elif fate == "sent":
            lake.deliver()
            copy |= {change["key"]: change["after"] for change in lake.read()}
            assert {key: record for key, record in copy.items() if record} == history.current
    in_any_order = [change for file in lake.folder.iterdir() for change in lake.read(file.stem)]
    by_id = sorted(in_any_order, key=lambda change: change["id"])
    assert copy and {change["key"]: change["after"] for change in by_id} == copy


def test_an_entry_that_has_left_the_model_is_still_served_but_fails_no_run(history, lake):
    lake.root.write_text("in the way")
    history.run(items("a"), top=RECORDS)
    owing = history.plan.run
    history.run(items("b"))
    sent = lake.deliver()
    assert (sent.problems, "has left `deliver`" in sent.remarks[0]) == ([], True)
    lake.root.unlink()
    lake.deliver()
    assert lake.read(owing) == items("a")
