"""A real Airflow for the tests of one folder to share."""

import os
import shutil
import tempfile
import textwrap
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import psutil
import psycopg

import pgbouncers
from pagemodel.stack._ports import free_port
from pagemodel.stack.postgres import local_postgres
from pagemodel.stack.stack import local_stack

PATIENCE_SECONDS = 420


def until(condition, interval=0.3):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(interval)
    return result


@dataclass
class DagRun:
    airflow: "Airflow"
    dag_id: str
    id: str

    @property
    def path(self):
        return f"/dags/{self.dag_id}/dagRuns/{quote(self.id, safe='')}"

    def wait(self):
        """Gives the run's last state."""
        until(lambda: self.airflow.api.run_state(self.dag_id, self.id) in ("success", "failed"), 0.5)
        return self.airflow.api.run_state(self.dag_id, self.id)

    def succeeds(self):
        assert self.wait() == "success", "\n".join(self.log(task["task_id"]) for task in self.tasks(state="failed"))
        return self

    def tasks(self, task_id=None, state=None):
        tasks = self.airflow.api.task_instances(self.dag_id, self.id)
        return [task for task in tasks if task_id in (None, task["task_id"]) and state in (None, task["state"])]

    def log(self, task_id="*"):
        """Of every try, as the JSON lines that Airflow keeps."""
        folder = self.airflow.stack.logs / f"dag_id={self.dag_id}" / f"run_id={self.id}"
        return "".join(file.read_text() for file in sorted(folder.glob(f"task_id={task_id}/**/*.log")))

    def xcom(self, task_id, key="return_value"):
        return self.airflow.api.call("GET", f"{self.path}/taskInstances/{task_id}/xcomEntries/{key}")["value"]

    def link(self, task):
        path = f"{self.path}/taskInstances/{task['task_id']}/links?map_index={task['map_index']}"
        return until(lambda: self.airflow.api.call("GET", path)["extra_links"]["Failures"])

    def clear(self, *, only_failed):
        self.airflow.api.call("POST", f"{self.path}/clear", {"dry_run": False, "only_failed": only_failed})


class Airflow:
    def __init__(self, stack, home):
        self.stack, self.api, self.home = stack, stack.api, home

    def write(self, name, text):
        (self.stack.models / f"{name}.yaml").write_text(textwrap.dedent(text))

    def add(self, **models):
        """Writes models, and waits for their DAGs."""
        began = datetime.now(UTC)
        for name, text in models.items():
            self.write(name, text)
        self.wait_for_dags([f"pagemodel.{name}" for name in models], began)

    def wait_for_dags(self, dag_ids, since):
        until(lambda: self.api.parsed(dag_ids, since=since) == set(dag_ids))

    def trigger(self, name, logical_date=None, prefix="pagemodel.", **conf):
        body = {"logical_date": logical_date, "conf": conf}
        return DagRun(self, prefix + name, self.api.call("POST", f"/dags/{prefix}{name}/dagRuns", body)["dag_run_id"])

    def runs(self, name):
        return [DagRun(self, run["dag_id"], run["dag_run_id"]) for run in self.api.runs(f"pagemodel.{name}")]

    def sql(self, query, *values):
        with psycopg.connect(self.stack.database_url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def records(self, name):
        return [
            data for (data,) in self.sql("select data from pagemodel.records where model = %s order by place", name)
        ]

    def events(self, name):
        """What the model's Asset has announced."""
        events = self.api.call("GET", f"/assets/events?name_pattern=pagemodel.{name}&order_by=timestamp")
        return [event["extra"] for event in events["asset_events"] if event["name"] == f"pagemodel.{name}"]

    def processes(self):
        """Those of this stack alone, each with its command line."""
        for process in psutil.Process().children(recursive=True):
            try:
                if process.status() != psutil.STATUS_ZOMBIE:
                    yield process, " ".join(process.cmdline())
            except psutil.Error:
                continue

    def driver(self):
        [driver] = [
            process
            for process, command in self.processes()
            if command.partition(" ")[0].endswith("chromedriver") and str(self.home) in str(process.environ())
        ]
        return driver

    def browsers(self):
        """The keeper of the driver adopts what the driver loses, so a browser that was left behind is here too."""
        family = self.driver().parent().children(recursive=True)
        return [process for process, command in self.processes() if process in family and "--headless" in command]


@contextmanager
def started_airflow(**variables):
    with ExitStack() as running:
        folder = Path(tempfile.mkdtemp(prefix="pagemodel-test-"))
        running.callback(shutil.rmtree, folder)
        (folder / "models").mkdir()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGEMODEL_")}
        if pgbouncers.IS_ASKED_FOR:
            direct = running.enter_context(local_postgres(folder / "home"))
            environment["PAGEMODEL_DATABASE_URL"] = running.enter_context(pgbouncers.pooled(direct))
        with mock.patch.dict(
            os.environ, environment | {"PAGEMODEL_HOME": str(folder / "home"), **variables}, clear=True
        ):
            stack = running.enter_context(local_stack(folder / "models", port=free_port(), workers=6))
        yield Airflow(stack, folder / "home")
