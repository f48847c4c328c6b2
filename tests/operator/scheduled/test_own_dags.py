"""A model inside its user's own DAG."""

import json
import re
import textwrap
from datetime import UTC, datetime

import pytest
import urllib3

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


@pytest.mark.long
def test_accepting_in_the_studio_turns_runs_green_and_repeats_nothing(airflow, serve, tmp_path):
    site, hook = serve({"/": "<h1>one</h1>"}), serve({"/hook": "thanks"})
    places = {"webhook_desk": {"host": f"{hook.url}hook", "password": "key"}, "folder_shelf": {"host": str(tmp_path)}}
    for name, fields in places.items():
        connection = {"connection_id": f"pagemodel_{name}", "conn_type": "generic", **fields}
        airflow.api.call("POST", "/connections", connection)
    top = "engine: http\nchecks: {min_records: 2}\nnotify: {webhook: desk}\ndeliver: {folder: shelf}\n"
    airflow.add(**dict.fromkeys(("alone", "within"), f"{top}steps: [goto: {site.url}, extract: {{title: h1}}]"))
    dag = """
        from airflow.sdk import DAG, task
        from pagemodel_operator import CrawlOperator

        @task
        def then(counts):
            return counts["added"]

        with DAG("around"):
            then(CrawlOperator(task_id="crawl", model="within.yaml").output)
    """
    add_dags(airflow, "around", dag, "around")
    runs = {"alone": airflow.trigger("alone"), "within": airflow.trigger("around", prefix="")}
    assert [run.wait() for run in runs.values()] == ["failed", "failed"]

    def studio(method, path):
        headers = {"Authorization": f"Bearer {airflow.api.token()}"}
        return urllib3.request(method, f"{airflow.stack.url}/pagemodel/api{path}", headers=headers, timeout=60).json()

    for model, run in runs.items():
        held = studio("GET", f"/models/{model}/overview")
        assert [concern["kind"] for concern in held["concerns"]] == ["held"], run.log()
        assert studio("POST", f"/runs/{held['last_run']['id']}/accept")["warning"] is None
        until(lambda run=run: airflow.api.run_state(run.dag_id, run.id) == "success")
        accepted = studio("GET", f"/models/{model}/overview")
        assert (accepted["concerns"], accepted["last_run"]["took"]) == ([], held["last_run"]["took"])

    assert runs["within"].xcom("then") == 1
    for model, run in runs.items():
        told = [body["events"] for visit in hook.visits if (body := json.loads(visit.body))["model"] == model]
        assert (told, len(airflow.events(model))) == ([["held"], ["changes"]], 1)
        assert len(list(tmp_path.glob(f"{model}/*/*"))) == 1
        assert {(task["state"], task["try_number"]) for task in run.tasks()} == {("success", 1)}


@pytest.mark.long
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
