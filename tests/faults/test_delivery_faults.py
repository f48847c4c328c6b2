"""`pagemodel deliver` is killed on its way and started again in an empty folder. Each record must arrive once."""

# ruff: noqa: F811
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from buckets import bucket  # noqa: F401
from databases import database, empty_url, history, items, postgres  # noqa: F401
from scheduler import until
from warehouses import select

RECORDS = 5000
# What appears in dlt's working folder as a load goes on.
MOMENTS = {
    "extracting": "pipelines/*/normalize/*/*",
    "normalizing": "pipelines/*/load/new/*",
    "staging": "pipelines/*/load/normalized/*/started_jobs/m*.insert_values*",
    "merging": "pipelines/*/load/normalized/*/*_jobs/m*.sql",
    "merged": "pipelines/*/load/*/*/completed_jobs/m*.sql",
}


@pytest.fixture
def command(postgres, tmp_path):
    """Starts `pagemodel` as on another machine: with a new working folder, home and place for scratch files."""
    started = []

    def start(*arguments, **variables):
        folder = tempfile.mkdtemp(dir=tmp_path)
        variables |= dict.fromkeys(("HOME", "TMPDIR", "PAGEMODEL_HOME"), folder)
        process = subprocess.Popen(
            [Path(sys.executable).with_name("pagemodel"), *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PAGEMODEL_DATABASE_URL": postgres} | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        process.folder = Path(folder)
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


def succeeds(process):
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    return errors


class Saboteur:
    """Stands before moto, and kills its client at an upload: before the object is stored, or before the answer."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.victim = None
        self.is_stored_first = False

    def __call__(self, request, start_response):
        if not (self.victim and request["REQUEST_METHOD"] == "PUT"):
            return self.moto(request, start_response)
        if self.is_stored_first:
            self.moto(request, lambda *_: None)
        else:
            request["wsgi.input"].read(100)
        self.victim.kill()
        self.victim = None
        start_response("500 Killed", [])
        return []


@pytest.fixture
def saboteur():
    return Saboteur()


@pytest.fixture
def endpoint(saboteur):
    server = make_server("127.0.0.1", 0, saboteur, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.mark.parametrize("is_stored_first", [False, True])
def test_a_run_is_killed_during_its_upload(command, serve, bucket, saboteur, history, tmp_path, is_stored_first):
    site = serve({"/": "".join(f"<li>{number}</li>" for number in range(RECORDS))})
    model = tmp_path / f"{history.name}.yaml"
    steps = f"[goto: {site.url}, each: li, extract: {{id: .}}]"
    model.write_text(f"engine: http\ndeliver: {{folder: lake}}\nsteps: {steps}")
    saboteur.is_stored_first = is_stored_first
    run = saboteur.victim = command("run", model, "--save", PAGEMODEL_FOLDER_LAKE=bucket.url)
    assert run.wait() == -signal.SIGKILL
    assert len(list(bucket.objects.all())) == is_stored_first

    both = [command("deliver", history.name, PAGEMODEL_FOLDER_LAKE=bucket.url) for _ in range(2)]
    assert "".join(map(succeeds, both)).count("delivered run") == 1
    [file] = bucket.objects.all()
    assert [json.loads(line)["id"] for line in file.get()["Body"].iter_lines()] == list(map(str, range(RECORDS)))


@pytest.fixture(params=["duckdb", "postgres"])
def warehouse(request, tmp_path):
    if request.param == "duckdb":
        return f"duckdb:///{tmp_path}/crawls.duckdb"
    return request.getfixturevalue("empty_url")


def has_reached(process, pattern):
    with suppress(FileNotFoundError):
        return any(process.folder.glob(f"pagemodel-*/{pattern}"))


def kill_when(process, pattern):
    """Only the command is killed. Its loader has to end by itself, or it would load beside the next one."""

    def has_come():
        assert process.poll() is None, process.stderr.read()
        return has_reached(process, pattern)

    until(has_come, 0.002)
    loaders = psutil.Process(process.pid).children()
    process.kill()
    assert process.wait() == -signal.SIGKILL
    until(lambda: not any(map(is_at_work, loaders)), 0.05)


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        # Its first thread may be gone while the others still hold its files.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1


def assert_equal_to_the_history(warehouse, history, send):
    table = f"pagemodel.{history.name}"
    if send == "changes":
        changes = history.sql("select id, change from pagemodel.changes where model = :model order by id")
        assert select(warehouse, f"select _id, _change from {table}__changes order by _id") == changes
    else:
        current = sorted((key, record["price"]) for key, record in history.current.items())
        assert sorted(select(warehouse, f"select id, price from {table}")) == current


def states(history):
    return [
        state for (state,) in history.sql("select state from pagemodel.deliveries where model = :model order by id")
    ]


@pytest.mark.parametrize("send", ["records", "changes"])
def test_loads_are_killed_at_every_step(command, history, warehouse, send):
    def deliver():
        return command("deliver", history.name, PAGEMODEL_WAREHOUSE_DWH=warehouse)

    top = f"key: id\ndeliver: {{warehouse: dwh, send: {send}}}"
    for number in range(2):  # the first creates the table, and the second adds, changes and removes
        history.run(items(*range(500 * number, RECORDS + 500 * number), price=number), top=top)
        for moment, pattern in MOMENTS.items():
            killed = deliver()
            kill_when(killed, pattern)
            assert states(history)[-1] == "owed"
            if not moment.startswith("merg"):
                assert not has_reached(killed, MOMENTS["merged"])
        assert_equal_to_the_history(warehouse, history, send)  # so the next load is a second one of the same rows
        both = [deliver(), deliver()]
        assert "".join(map(succeeds, both)).count("delivered run") == 1
        assert_equal_to_the_history(warehouse, history, send)


@pytest.mark.parametrize("is_given_up", [False, True])
def test_the_refilling_of_a_dropped_table_is_killed(command, history, tmp_path, is_given_up):
    warehouse = f"duckdb:///{tmp_path}/crawls.duckdb"

    def deliver(*flags):
        return command("deliver", history.name, *flags, PAGEMODEL_WAREHOUSE_DWH=warehouse)

    def run():
        history.run(items(*range(RECORDS)), top="key: id\ndeliver: {warehouse: dwh}")

    run()
    succeeds(deliver())
    select(warehouse, f"drop table pagemodel.{history.name}")
    run()
    kill_when(deliver(), MOMENTS["staging"])
    assert select(warehouse, f"select count(*) from pagemodel.{history.name}") == [(0,)]
    if is_given_up:
        succeeds(deliver("--give-up", "dwh"))
        run()
    succeeds(deliver())
    assert_equal_to_the_history(warehouse, history, "records")


def test_a_load_that_hangs_fails_in_time(command, history, empty_url):
    def deliver(options):
        variables = {"PAGEMODEL_WAREHOUSE_DWH": empty_url, "PAGEMODEL_WAREHOUSE_DWH_OPTIONS": json.dumps(options)}
        return command("deliver", history.name, **variables)

    history.run(items("a"), top="key: id\ndeliver: {warehouse: dwh}")
    succeeds(deliver({}))
    history.run(items("a", "b"), top="key: id\ndeliver: {warehouse: dwh}")
    with psycopg.connect(empty_url) as reader:
        reader.execute(f"lock table pagemodel.{history.name}")
        _, errors = deliver({"load_seconds": 8}).communicate()
    assert ("took over 8 s" in errors, states(history)) == (True, ["delivered", "owed"]), errors
    succeeds(deliver({}))
    assert_equal_to_the_history(empty_url, history, "records")


def test_a_table_follows_a_late_run_a_new_type_and_its_own_loss(command, history, warehouse):
    top = "key: id\nchecks: {min_records: 0}\ndeliver: {warehouse: dwh}"
    table = f"pagemodel.{history.name}"

    def deliver_and_select(columns):
        succeeds(command("deliver", history.name, PAGEMODEL_WAREHOUSE_DWH=warehouse))
        return select(warehouse, f"select {columns} from {table} order by id")

    history.run([], top=top, on=0)
    assert deliver_and_select("id, price") == []
    history.run(items("a", price=3), top=top, on=3)
    history.run(items("a", "b", price=2), top=top, on=2)
    assert deliver_and_select("id, price") == [("a", 3)]
    retyped = {"top": top, "fields": "{id: .id, price: .price}"}
    history.run(items("a", price="three"), on=4, **retyped)
    assert deliver_and_select("id, price, price__v_text") == [("a", None, "three")]
    select(warehouse, f"drop table {table}")
    history.run(items("a", price="three"), on=5, **retyped)
    assert deliver_and_select("id, price") == [("a", "three")]


def test_a_refused_login_shows_no_password(command, history, empty_url):
    history.run(items("a"), top="deliver: {warehouse: dwh}")
    place = empty_url.rpartition("@")[2]
    refused = command("deliver", history.name, PAGEMODEL_WAREHOUSE_DWH=f"postgresql://nobody:hunter2@{place}")
    _, errors = refused.communicate()
    assert (refused.returncode, "nobody" in errors, "hunter2" in errors) == (1, True, False), errors
