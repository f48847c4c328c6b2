"""The processes of the local Airflow."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import psycopg
from psycopg import sql

from pagemodel.stack._airflow_home import AirflowHome
from pagemodel.stack._keeper import Program
from pagemodel.stack._service import Service


@dataclass(frozen=True)
class Airflow:
    """Starts Airflow's commands. Each holds `lock` until it has stopped."""

    home: AirflowHome
    environment: Mapping[str, str]
    lock: int

    def migrate(self, metadata_url: str) -> None:
        """Create or upgrade Airflow's tables. That takes seconds, so a comment on the database says when it is done."""
        done = f"Migrated for Airflow {version('apache-airflow-core')}"
        with psycopg.connect(metadata_url, autocommit=True) as connection:
            query = "select shobj_description(oid, 'pg_database') from pg_database where datname = current_database()"
            if connection.execute(query).fetchone() == (done,):
                return
            with self._start("db", "migrate") as migration:
                if migration.wait():
                    raise migration.failure("failed")
            database = sql.Identifier(connection.info.dbname)
            connection.execute(sql.SQL("comment on database {} is {}").format(database, done))

    def api_server(self, *, leftovers: Sequence[str]) -> Service:
        return self._start("api-server", is_quiet=True, leftovers=leftovers)

    def scheduler(self) -> Service:
        # Its log server would listen on every interface, and the API server reads the files itself.
        return self._start("scheduler", "--skip-serve-logs", preloads=True)

    def dag_processor(self) -> Service:
        return self._start("dag-processor", is_quiet=True, preloads=True)

    def _start(
        self, *arguments: str, is_quiet: bool = False, preloads: bool = False, leftovers: Sequence[str] = ()
    ) -> Service:
        environment = dict(self.environment)
        if is_quiet:
            environment.setdefault("AIRFLOW__LOGGING__LOGGING_LEVEL", "WARNING")
        if preloads:
            environment.setdefault("AIRFLOW__CORE__PLUGINS_FOLDER", str(self.home.preloading_plugins))
        program = Program(
            name=f"airflow {arguments[0]}",
            command=[sys.executable, "-P", "-m", "airflow", *arguments],
            log=str(self.home.new_log(arguments[0])),
            grace_seconds=2,
            leftovers=list(leftovers),
        )
        return Service(program, environment=environment, locks=[self.lock])
