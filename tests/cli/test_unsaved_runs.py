import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import jsonschema
import psutil
import pytest

from sites import html

FOLLOW_ITEMS = "steps: [goto: '${input}', follow: a.item, extract: {name: h1}]"


def test_check_names_each_mistake(pagemodel, shop, tmp_path):
    good = pagemodel.model(shop.model())
    assert (pagemodel("check", good).status, shop.site.visits) == (0, [])
    pagemodel.model("stepz: []\nsteps: [{goto: 'https://shop.example'}]", "bad")
    checked = pagemodel("check", tmp_path)
    assert (checked.status, checked.out) == (2, f"{good}: ok\n")
    assert "bad.yaml:5" in checked.err
    assert pagemodel("check", "absent.yaml").status == 2


def test_schema_accepts_a_model_and_refuses_a_typo(pagemodel):
    validator = jsonschema.Draft202012Validator(json.loads(pagemodel("schema").out))
    assert validator.is_valid({"steps": [{"goto": "https://shop.example"}]})
    assert not validator.is_valid({"steps": [{"gotoo": "https://shop.example"}]})


@pytest.mark.parametrize(
    ("checks", "words"),
    [("{min_records: 4}", "3 records are fewer than `min_records` (4)"), ("{min_fill: {price: 0.7}}", "filled in 66%")],
)
def test_checks_apply_and_the_records_are_still_written(pagemodel, shop, checks, words):
    shop.prices["a"] = 0
    result = pagemodel("run", pagemodel.model(shop.model(f"checks: {checks}")))
    assert result.column("name", status=1) == ["c", "a", "b"]
    assert words in result.err


@pytest.mark.parametrize("flags", [["--engine", "lynx"], ["--limit", "0"], ["--date", "soon"], ["-o", "no/x.csv"]])
def test_a_bad_call_fetches_nothing(pagemodel, shop, flags):
    assert (pagemodel("run", pagemodel.model(shop.model()), *flags).status, shop.site.visits) == (2, [])


def test_a_bad_setting_fetches_nothing(pagemodel, shop, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_KEEP_DAYS", "a month")
    assert (pagemodel("run", pagemodel.model(shop.model()), "--save").status, shop.site.visits) == (2, [])
    monkeypatch.setenv("PAGEMODEL_DATABASE_URL", "mysql://127.0.0.1/x")
    assert "must be Postgres" in pagemodel("runs").err


def test_a_plain_run_loads_neither_postgres_nor_airflow(pagemodel, shop):
    code = "import atexit, sys; from pagemodel.cli import main; atexit.register(lambda: print(*sys.modules)); main()"
    command = [sys.executable, "-c", code, "run", pagemodel.model(shop.model()), "-o", "out.json"]
    modules = set(subprocess.check_output(command, text=True).split())
    assert "sqlalchemy" in modules
    assert not modules & {"psycopg", "alembic", "airflow", "pyarrow", "dateparser"}
    assert len(json.loads(Path("out.json").read_text())) == 3
    assert not Path("home/postgres").exists()


def test_inputs_come_from_files_queries_and_other_models(pagemodel, shop):
    pagemodel("run", pagemodel.model(shop.model()), "--save")
    Path("names.csv").write_text("name;note\n007;x\n")
    query = f"select name from pagemodel_data.{pagemodel.name} where price > 2"
    sources = f"[{{file: names.csv, column: name}}, {{sql: {query}}}, {{model: {pagemodel.name}, column: name}}]"
    steps = f"steps:\n- goto: {shop.url}item/${{input}}\n- extract: {{name: h1}}"
    model = pagemodel.model(f"input: {sources}\n{steps}", "second")
    assert pagemodel("run", model).column("name") == ["007", "c", "c", "a", "b"]
    assert pagemodel("run", model, "--input", "x", "-i", "y").column("name") == ["x", "y"]
    absent = pagemodel("run", pagemodel.model(f"input: {{model: nobody}}\n{steps}", "third"))
    assert (absent.status, "has published nothing" in absent.err) == (2, True)


def test_a_terminal_gets_a_progress_bar(pagemodel, shop):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = pagemodel.start("run", pagemodel.model(shop.model()), stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert len(process.communicate()[0].splitlines()) == 3
    assert "━" in shown.decode()
    assert "━" not in pagemodel("run", f"{pagemodel.name}.yaml").err


def test_sigterm_leaves_no_browser(pagemodel, shop):
    shop.site.routes["/"] = html("slow", delay=100)
    model = pagemodel.model(shop.model(), engine="browser")
    model.write_text(model.read_text().replace("timeout: 2s", "timeout: 100s"))
    process = pagemodel.start("run", model)
    pagemodel.wait_for(lambda: any(visit.path == "/" for visit in shop.site.visits))
    family = psutil.Process(process.pid).children(recursive=True)
    assert any("chrom" in member.name() and "driver" not in member.name() for member in family)
    process.send_signal(signal.SIGTERM)
    assert "interrupted" in process.communicate()[1]
    assert process.returncode == 1
    _, alive = psutil.wait_procs(family, timeout=10)
    assert [member for member in alive if member.status() != psutil.STATUS_ZOMBIE] == []


def test_version(pagemodel):
    shown = pagemodel("--version")
    assert (shown.status, shown.out) == (0, f"pagemodel {version('pagemodel')}\n")


def test_a_strategy_is_named_by_the_model_or_by_a_flag(pagemodel, shop):
    model = pagemodel.model(f"strategy: breadth_first\ninput: [{shop.url}, {shop.url}?again]\n" + FOLLOW_ITEMS)
    model.write_text(model.read_text().replace("concurrency: 2", "concurrency: 1"))

    def second_page(*flags):
        shop.site.visits.clear()
        assert pagemodel("run", model, *flags).column("name") == ["c", "a", "b"] * 2
        return [visit.path for visit in shop.site.visits if visit.path != "/robots.txt"][1]

    assert second_page() == "/"
    assert second_page("--strategy", "depth_first") == "/item/c"
    assert pagemodel("run", model, "--strategy", "sideways").status == 2
