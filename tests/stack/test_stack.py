"""What `up` decides before Airflow starts."""

import json
import socket
import stat
import threading

import pytest

from pagemodel.errors import UsageError
from pagemodel.stack._airflow_home import DAG_FILES, AirflowHome
from pagemodel.stack._airflow_settings import airflow_environment
from pagemodel.stack._models_folder import watching
from pagemodel.stack._ports import free_port
from pagemodel.stack.stack import default_workers, local_stack
from pagemodel.stack.stack_lock import sole_stack
from repository import REPOSITORY


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def refusal(models, port=None):
    with pytest.raises(UsageError) as raised, local_stack(models, port=port or free_port()):
        pass
    return str(raised.value)


def environment(home, database_url="postgresql://db.example/records", driver_url="http://127.0.0.1:9515"):
    urls = {"metadata_url": "postgresql://db.example/airflow", "database_url": database_url, "driver_url": driver_url}
    return airflow_environment(AirflowHome(home / "airflow"), models=home, port=8123, workers=24, **urls)


def test_a_missing_models_folder_is_refused(tmp_path):
    assert "--models" in refusal(tmp_path / "nowhere")


def test_a_busy_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(tmp_path, taken.getsockname()[1])


def test_a_second_stack_is_refused_and_leaves_the_first_alone(home, tmp_path):
    with sole_stack(home):
        (home / "stack.json").write_text("{}")
        assert "already up" in refusal(tmp_path)
        assert (home / "stack.json").exists()


def test_a_bad_database_url_is_refused_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_DATABASE_URL", "mysql://me:hunter2@db.example/records")
    message = refusal(tmp_path)
    assert "PAGEMODEL_DATABASE_URL" in message
    assert "hunter2" not in message


def test_secrets_are_kept_and_private(home):
    assert AirflowHome(home).secrets == AirflowHome(home).secrets
    assert {stat.S_IMODE(file.stat().st_mode) for file in home.glob("*.json")} == {0o600}


@pytest.mark.parametrize("name", DAG_FILES)
def test_the_dag_files_are_the_repositorys(home, name):
    assert (AirflowHome(home).dags / name).read_text() == (REPOSITORY / "dags" / name).read_text()


def test_a_database_url_becomes_a_connection(home):
    settings = environment(home, database_url="postgresql://me:p%40ss@db.example:6432/records?sslmode=require")
    assert json.loads(settings["AIRFLOW_CONN_PAGEMODEL_POSTGRES"]) == {
        "conn_type": "postgres",
        "host": "db.example",
        "port": "6432",
        "login": "me",
        "password": "p@ss",
        "schema": "records",
        "extra": {"sslmode": "require"},
    }


def test_a_remote_driver_is_not_told_of_the_local_browser(home):
    connection = environment(home, driver_url="http://grid.example:4444")["AIRFLOW_CONN_PAGEMODEL_WEBDRIVER"]
    assert json.loads(connection)["extra"] == {"capabilities": {}}


def test_the_users_environment_may_tune_but_not_expose(home, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME", "3")
    monkeypatch.setenv("AIRFLOW__API__HOST", "0.0.0.0")
    monkeypatch.setenv("PAGEMODEL_ALLOW_PRIVATE", "10.0.0.0/8")
    settings = environment(home)
    assert settings["AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME"] == "3"
    assert settings["AIRFLOW__API__HOST"] == "127.0.0.1"
    assert settings["PAGEMODEL_ALLOW_PRIVATE"] == "127.0.0.0/8,::1/128,10.0.0.0/8"


def test_one_dag_may_use_every_worker(home):
    assert environment(home)["AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG"] == "24"


def test_workers_follow_the_memory():
    assert [default_workers(gib * 2**30) for gib in (1, 4, 8, 64)] == [2, 4, 12, 20]


def test_a_new_model_is_noticed(tmp_path):
    changed = threading.Event()
    with watching(tmp_path, changed.set):
        (tmp_path / "new.yml").write_text("steps: []")
        assert changed.wait(60)
