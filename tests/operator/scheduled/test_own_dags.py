"""A model inside its user's own DAG."""

import re
import textwrap
from datetime import UTC, datetime

from repository import REPOSITORY
from scheduler import DagRun, until
from sites import html, links

DOCS = REPOSITORY / "docs/operate/airflow.md"


def add_dags(airflow, name, text, *dag_ids):
    began = datetime.now(UTC)
    (airflow.home / "airflow" / "dags" / f"{name}.py").write_text(textwrap.dedent(text))
    airflow.wait_for_dags(dag_ids, began)


def test_the_documented_dags_run(airflow, serve):
    site = serve({"/in/*": lambda visit: links([f"/flat{visit.path}"]), "/flat/*": lambda v: f"<h1>{v.path}</h1>"})
    steps = f'steps: [goto: "{site.url}in/${{input}}", follow: a, extract: {{path: h1}}]'
    airflow.add(flats=f"engine: http\nsite: {{rate: 100/s}}\nkey: path\n{steps}")
    examples = [code for code in re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL) if "with DAG" in code]
    add_dags(airflow, "documented", "\n".join(examples), "flats_by_town", "flats_sample", "after_flats")

    grouped, single = airflow.trigger("flats_by_town", prefix=""), airflow.trigger("flats_sample", prefix="")
    assert "2 records" in grouped.succeeds().log("report")
    assert single.succeeds().xcom("crawl")["records"] == 1
    towns = {record["path"].rpartition("/")[2] for record in airflow.records("flats")}
    assert towns == {"Praha", "Brno", "Ostrava"}
    first = until(lambda: airflow.api.runs("after_flats"))[0]
    assert " added" in DagRun(airflow, "after_flats", first["dag_run_id"]).succeeds().log()


def test_a_timeout_closes_the_browser_and_private_addresses_need_leave(airflow, serve):
    stuck, private = serve({"/": html("<h1>never</h1>", delay=600)}), serve({"/": "<h1>private</h1>"})
    airflow.write("stuck", f"engine: browser\ntimeout: 500s\nsteps: [goto: {stuck.url}, extract: {{title: h1}}]")
    airflow.write("private", f"engine: http\nsteps: [goto: {private.url}, extract: {{title: h1}}]")
    dag = """
        import os
        from datetime import timedelta
        from airflow.sdk import DAG
        from pagemodel_operator import CrawlOperator

        with DAG("guarded"):
            CrawlOperator(task_id="stuck", model="stuck.yaml", execution_timeout=timedelta(seconds=10))
            CrawlOperator(
                task_id="private", model="private.yaml", pre_execute=lambda _: os.environ.pop("PAGEMODEL_ALLOW_PRIVATE")
            )
    """
    add_dags(airflow, "guarded", dag, "guarded")
    run = airflow.trigger("guarded", prefix="")
    until(airflow.browsers)

    assert run.wait() == "failed"
    assert "AirflowTaskTimeout" in run.log("stuck")
    until(lambda: not airflow.browsers())
    assert "PAGEMODEL_ALLOW_PRIVATE" in run.log("private")
    assert private.visits == []
    until(lambda: airflow.sql("select status from pagemodel.runs where model = 'stuck'") == [("failed",)])
