"""Runs the services of docker-compose.yaml as processes on loopback, each in a folder of its own."""

import secrets
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from cluster.compose import REPOSITORY, filled_in_dotenv, read_services
from cluster.grid import Grid, start_hub_and_nodes
from cluster.programs import plain_environment, start
from pagemodel.stack._api import AirflowApi
from pagemodel.stack._cluster import SUPERUSER, server_program
from pagemodel.stack._ports import LOOPBACK, free_port, is_listening
from pagemodel.stack._service import Service
from pagemodel.stack.postgres import _answers

WORKERS = ("worker-1", "worker-2")
# With one task a worker and one browser a node, two tasks that run at once must be on both of each.
_SIZE = {"TASKS_PER_WORKER": "1", "SESSIONS_PER_NODE": "1"}
_PROGRAMS = Path(sys.executable).parent


@dataclass
class Cluster:
    folder: Path
    services: dict
    grid: Grid

    @property
    def models(self):
        return self.folder / "models"

    @property
    def url(self):
        return self.services["api-server"]["environment"]["AIRFLOW__API__BASE_URL"]

    @property
    def database_url(self):
        return self.services["api-server"]["environment"]["PAGEMODEL_DATABASE_URL"]

    @property
    def api(self):
        settings = self.services["migrate"]["environment"]
        return AirflowApi(self.url, settings["_AIRFLOW_WWW_USER_USERNAME"], settings["_AIRFLOW_WWW_USER_PASSWORD"])

    def environment(self, service):
        home = str(self.folder / service)
        return plain_environment() | self.services[service]["environment"] | {"AIRFLOW_HOME": home, "HOME": home}

    def execute(self, service, program, *arguments):
        """Like `docker compose exec`."""
        command = [_PROGRAMS / program, *arguments]
        return subprocess.run(
            command, cwd=self.folder / service, env=self.environment(service), capture_output=True, text=True
        )

    def task_logs(self, worker, run, task_id="*"):
        folder = self.folder / worker / "logs" / f"dag_id={run.dag_id}" / f"run_id={run.id}"
        return "".join(file.read_text() for file in sorted(folder.glob(f"task_id={task_id}/**/*.log")))


@contextmanager
def started_cluster(folder):
    postgres, redis, api, hub = (free_port() for _ in range(4))
    dotenv = filled_in_dotenv(AIRFLOW_PORT=str(api), PAGEMODEL_ALLOW_PRIVATE="127.0.0.0/8", **_SIZE)
    swaps = {
        "@postgres/": f"@{LOOPBACK}:{postgres}/",
        "@postgres:5432": f"@{LOOPBACK}:{postgres}",
        "@redis:6379": f"@{LOOPBACK}:{redis}",
        "//api-server:8080": f"//{LOOPBACK}:{api}",
        "//localhost:": f"//{LOOPBACK}:",
        "//grid:4444": f"//{LOOPBACK}:{hub}",
        "/opt/airflow/models": str(folder / "models"),
    }
    cluster = Cluster(folder, read_services(dotenv, swaps), Grid(hub))
    cluster.models.mkdir()
    with ExitStack() as running, ExitStack() as browsers, ThreadPoolExecutor(1) as meanwhile:
        grid_services = {"hub": cluster.services["grid"], "node": cluster.services["chromium"]}
        grid_started = meanwhile.submit(start_hub_and_nodes, browsers, folder, cluster.grid, **grid_services)
        _start_postgres(running, cluster, postgres)
        _start_redis(running, cluster, redis)
        _migrate(cluster)
        _start_airflow(running, cluster, api)
        grid_started.result()
        yield cluster


def _start_postgres(running, cluster, port):
    settings, password = cluster.services["postgres"]["environment"], secrets.token_hex(16)
    log = cluster.folder / "postgres.log"
    with server_program(cluster.folder / "postgres", port=port, password=password, log=log) as program:
        service = running.enter_context(Service(program))
    first, admin = (f"postgresql://{user}:{password}@{LOOPBACK}:{port}/postgres" for user in (SUPERUSER, "postgres"))
    service.wait_until(lambda: _answers(first), interval=0.2)
    # The script needs our superuser's name for an ordinary user, and only another superuser may rename it.
    with psycopg.connect(first) as connection:
        connection.execute(f"create role postgres superuser login password '{password}'")
    with psycopg.connect(admin) as connection:
        connection.execute(f"alter role {SUPERUSER} rename to founder")
    script = REPOSITORY / "docker/create-databases.sql"
    command = ["psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", f"--file={script}", admin]
    subprocess.run(command, env=plain_environment() | settings, check=True)


def _start_redis(running, cluster, port):
    folder = cluster.folder / "redis"
    command = [*cluster.services["redis"]["command"], "--bind", LOOPBACK, "--port", port, "--dir", folder]
    start(running, folder, command).wait_until(lambda: is_listening(port))


def _migrate(cluster):
    """What the entry point of Airflow's image does, and then the service's own command."""
    (cluster.folder / "migrate").mkdir()
    service = cluster.services["migrate"]
    user, password = (service["environment"][f"_AIRFLOW_WWW_USER_{part}"] for part in ("USERNAME", "PASSWORD"))
    person = "--firstname Airflow --lastname Admin --email admin@example.com --role Admin"
    for command in ("db migrate", f"users create --username {user} --password {password} {person}", service["command"]):
        result = cluster.execute("migrate", "airflow", *command.split())
        assert result.returncode == 0, result.stdout + result.stderr


def _start_airflow(running, cluster, port):
    addresses = {
        "AIRFLOW__API__HOST": LOOPBACK,
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_HOST": LOOPBACK,
        "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_PORT": str(free_port()),
    }
    started = {}
    for name in ("api-server", "scheduler", "dag-processor", *WORKERS):
        shutil.copytree(REPOSITORY / "dags", cluster.folder / name / "dags")
        command = [_PROGRAMS / "airflow", *cluster.services[name]["command"].split()]
        # A worker's log server can only listen on every interface.
        command += ["--celery-hostname", f"celery@{name}", "--skip-serve-logs"] if name in WORKERS else []
        started[name] = start(running, cluster.folder / name, command, cluster.environment(name) | addresses)
    started["api-server"].wait_until(lambda: is_listening(port), interval=0.5)
    cluster.api.warm_up()
    for name in WORKERS:
        output = cluster.folder / name / "output.log"
        started[name].wait_until(lambda output=output: " ready." in output.read_text(), interval=0.5)
    for service in started.values():
        service.check()
