"""The environment that configures the local Airflow."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

from pagemodel.settings import settings
from pagemodel.stack._airflow_home import USERNAME, AirflowHome
from pagemodel.stack._ports import LOOPBACK
from pagemodel.stack.driver import local_capabilities
from pagemodel.store.ledger.encryption import local_key

_BUNDLES = [{"name": "dags-folder", "classpath": "pagemodel_operator.ModelsBundle", "kwargs": {}}]
_LOOPBACK_NETWORKS = "127.0.0.0/8,::1/128"


def airflow_environment(
    home: AirflowHome, *, models: Path, port: int, workers: int, metadata_url: str, database_url: str, driver_url: str
) -> dict[str, str]:
    """The user's own environment may change the tuning, but not which Airflow this is or where it listens."""
    url = f"http://{LOOPBACK}:{port}"
    identity = {
        "core.executor": "LocalExecutor",
        "core.parallelism": workers,
        "core.dags_folder": home.dags,
        "core.load_examples": False,
        "core.fernet_key": home.secrets.fernet_key,
        "core.execution_api_server_url": f"{url}/execution/",
        "core.auth_manager": "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager",
        "core.simple_auth_manager_users": f"{USERNAME}:admin",
        "core.simple_auth_manager_all_admins": False,
        "core.simple_auth_manager_passwords_file": home.passwords_file,
        "database.sql_alchemy_conn": metadata_url.replace("postgresql:", "postgresql+psycopg:", 1),
        "database.sql_alchemy_conn_async": metadata_url.replace("postgresql:", "postgresql+psycopg_async:", 1),
        "api.host": LOOPBACK,
        "api.port": port,
        "api.base_url": url,
        "api.secret_key": home.secrets.api_secret,
        "api_auth.jwt_secret": home.secrets.jwt_secret,
        "scheduler.enable_health_check": False,  # its server listens on every interface
        "dag_processor.dag_bundle_config_list": json.dumps(_BUNDLES),
    }
    return {
        **_variables(_tuning(workers)),
        **os.environ,
        **_variables(identity),
        "AIRFLOW_HOME": str(home.path),
        "AIRFLOW_CONFIG": str(home.path / "airflow.cfg"),
        "AIRFLOW_CONN_PAGEMODEL_POSTGRES": json.dumps(_postgres_connection(database_url)),
        "AIRFLOW_CONN_PAGEMODEL_WEBDRIVER": json.dumps(_webdriver_connection(driver_url)),
        "PAGEMODEL_HOME": str(home.path.parent),
        "PAGEMODEL_KEY": local_key(home.path.parent),  # so that `pagemodel debug` can open the tasks' branches
        "PAGEMODEL_CORPUS_URL": settings.corpus_url or str(home.path.parent / "corpora"),
        "PAGEMODEL_MODELS": str(models),
        "PAGEMODEL_ALLOW_PRIVATE": _joined(_LOOPBACK_NETWORKS, settings.allow_private),
        # Tasks call the API server, which a proxy cannot reach.
        "no_proxy": _joined(os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK),
    }


def _tuning(workers: int) -> dict[str, object]:
    return {
        "core.dags_are_paused_at_creation": False,
        "core.hostname_callable": "socket.gethostname",  # the default asks DNS, which may take seconds
        "api.instance_name": "pagemodel",
        # Only the workers and the sites' pools limit how many tasks run.
        "core.max_active_tasks_per_dag": workers,
        "core.default_pool_task_slot_count": max(workers, 128),
        "scheduler.max_tis_per_query": workers,
        # Every stage of a crawl waits for the scheduler to wake.
        "scheduler.scheduler_idle_sleep_time": 0.5,
        # Tasks that a stop or a crash cut short are started again soon.
        "scheduler.orphaned_tasks_check_interval": 10,
        "scheduler.task_instance_heartbeat_timeout": 120,
        # Browsers can keep every core busy, and the API server then answers slowly.
        "workers.execution_api_timeout": 30,
        "workers.execution_api_retries": 8,
        "workers.execution_api_retry_wait_max": 15,
        "workers.max_failed_heartbeats": 20,
        # A worker may notice that its task has ended only at the next heartbeat.
        "workers.min_heartbeat_interval": 2,
        # A changed model is parsed on request, so the periodic parse can be rare.
        "dag_processor.min_file_process_interval": 60,
        "core.min_serialized_dag_update_interval": 0,
        # A refresh creates the pools.
        "dag_processor.refresh_interval": 3,
        "dag_processor.bundle_refresh_check_interval": 1,
        # The DAG of a deleted model goes at the next parse that misses it.
        "dag_processor.stale_dag_threshold": 10,
        "scheduler.parsing_cleanup_interval": 5,
        "dag_processor.print_stats_interval": 0,
    }


def _postgres_connection(url: str) -> dict[str, object]:
    options = conninfo_to_dict(url)
    names = {"host": "host", "port": "port", "login": "user", "password": "password", "schema": "dbname"}
    fields = {field: options.pop(option) for field, option in names.items() if option in options}
    return {"conn_type": "postgres", **fields, "extra": options}


def _webdriver_connection(url: str) -> dict[str, object]:
    # The path of this machine's browser means nothing to a driver on another one.
    is_remote = not url.startswith((f"http://{LOOPBACK}:", "http://localhost:"))
    capabilities = {} if is_remote else local_capabilities()
    return {"conn_type": "generic", "host": url, "extra": {"capabilities": capabilities}}


def _variables(settings: Mapping[str, object]) -> dict[str, str]:
    return {f"AIRFLOW__{name.replace('.', '__').upper()}": str(value) for name, value in settings.items()}


def _joined(*lists: str | None) -> str:
    return ",".join(filter(None, lists))
