"""Airflow, Postgres and a WebDriver, started together on loopback."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

import psutil
import psycopg

from pagemodel.errors import UsageError
from pagemodel.settings import settings
from pagemodel.stack._airflow import Airflow
from pagemodel.stack._airflow_home import USERNAME, AirflowHome
from pagemodel.stack._airflow_settings import airflow_environment
from pagemodel.stack._api import AirflowApi
from pagemodel.stack._models_folder import are_parsed, watching
from pagemodel.stack._ports import LOOPBACK, is_free, is_listening
from pagemodel.stack._private_files import write_private_json
from pagemodel.stack._service import Service
from pagemodel.stack.driver import local_driver
from pagemodel.stack.postgres import database_url, ensure_database, local_postgres
from pagemodel.stack.stack_lock import sole_stack

_GIB = 2**30


@dataclass(frozen=True)
class Stack:
    """A running stack, and how to reach it."""

    url: str
    username: str
    password: str
    database_url: str
    models: Path
    access_file: Path
    logs: Path
    api: AirflowApi
    services: Sequence[Service]

    def serve_forever(self) -> NoReturn:
        """Block until interrupted, or until a part is gone beyond restarting."""
        while True:
            time.sleep(1)
            for service in self.services:
                service.check()


@contextmanager
def local_stack(models: Path, *, port: int, workers: int | None = None) -> Iterator[Stack]:
    """Start everything and wait until the DAGs of `models` can be triggered. Leaving stops it all."""
    if not models.is_dir():
        raise UsageError(f"There is no folder {models}. Create it, or name the folder of your models with --models.")
    models = models.resolve()
    home = settings.home
    access_file = home / "stack.json"
    with ExitStack() as running:
        lock = running.enter_context(sole_stack(home))
        access_file.unlink(missing_ok=True)
        if not is_free(port):
            raise UsageError(f"Port {port} is in use, or not open to you. Choose another with --port.")
        driver_url = settings.webdriver_url or running.enter_context(local_driver())
        records_url = _reachable(running.enter_context(database_url()))
        metadata_url = ensure_database(running.enter_context(local_postgres(home)), "airflow")

        airflow_home = AirflowHome(home / "airflow")
        environment = airflow_environment(
            airflow_home,
            models=models,
            port=port,
            workers=workers or default_workers(psutil.virtual_memory().total),
            metadata_url=metadata_url,
            database_url=records_url,
            driver_url=driver_url,
        )
        airflow = Airflow(airflow_home, environment, lock)
        airflow.migrate(metadata_url)

        began = datetime.now(UTC)
        running.enter_context(watching(models, airflow_home.ask_for_parse))
        api_server = running.enter_context(airflow.api_server(leftovers=[str(access_file)]))
        scheduler = running.enter_context(airflow.scheduler())
        dag_processor = running.enter_context(airflow.dag_processor())
        services = (api_server, scheduler, dag_processor)
        for service in services:
            running.callback(service.ask_to_stop)  # so that they stop side by side

        url = f"http://{LOOPBACK}:{port}"
        password = airflow_home.secrets.password
        api = AirflowApi(url, USERNAME, password)
        api_server.wait_until(lambda: is_listening(port), interval=0.1)
        api.warm_up()
        scheduler.wait_until(lambda: _has_beaten(api, "scheduler", since=began), interval=0.2)
        dag_processor.wait_until(
            lambda: _has_beaten(api, "dag_processor", since=began) and are_parsed(api, models, since=began),
            interval=0.2,
        )

        access = {"url": url, "username": USERNAME, "password": password, "database_url": records_url}
        running.callback(access_file.unlink, missing_ok=True)
        write_private_json(access_file, access)
        yield Stack(
            **access, models=models, access_file=access_file, logs=airflow_home.logs, api=api, services=services
        )


def default_workers(memory_bytes: int) -> int:
    """Enough workers for a concurrency of 16 beside other tasks, where memory allows half a GiB for each browser."""
    return max(2, min(20, (memory_bytes - 2 * _GIB) // (_GIB // 2)))


def _reachable(url: str) -> str:
    """The URL as libpq reads it. A mistake in it is better told now than by every task."""
    url = re.sub(r"^postgresql\+\w+:", "postgresql:", url)
    try:
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.ProgrammingError:  # its message may quote the password
        raise UsageError("PAGEMODEL_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.") from None
    except psycopg.OperationalError as error:
        raise UsageError(f"Cannot reach PAGEMODEL_DATABASE_URL. Correct it, or unset it.\n{error}") from None
    return url


def _has_beaten(api: AirflowApi, part: str, *, since: datetime) -> bool:
    """Whether that part of Airflow has sent a heartbeat since then."""
    heartbeat = api.health()[part][f"latest_{part}_heartbeat"]
    return bool(heartbeat) and datetime.fromisoformat(heartbeat) >= since
