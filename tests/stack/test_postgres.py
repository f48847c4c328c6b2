import os
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest

from pagemodel.errors import UsageError
from pagemodel.stack._ports import is_listening
from pagemodel.stack.postgres import database_url, local_postgres

pytestmark = pytest.mark.slow

OTHER_USER = """
import sys
from pagemodel.stack.postgres import database_url
with database_url() as url:
    print(url, flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    return closed / "a home"


@contextmanager
def other_user(home):
    environment = {**os.environ, "PAGEMODEL_HOME": str(home), "PAGEMODEL_DATABASE_URL": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OTHER_USER], env=environment, text=True, **pipes) as process:
        yield process, process.stdout.readline().strip()


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def is_up(url):
    return is_listening(urlsplit(url).port)


def test_data_and_url_are_kept_between_starts(home):
    with local_postgres(home) as url, psycopg.connect(url) as connection:
        connection.execute("create table kept as select lower('ŽLUŤ') as word")
    assert not is_up(url)
    with local_postgres(home) as again:
        assert again == url
        assert ask(again, "select word from kept") == "žluť"


def test_only_loopback_with_the_password_gets_in(home):
    with local_postgres(home) as url:
        assert ask(url, "show listen_addresses") == "127.0.0.1"
        assert ask(url, "show unix_socket_directories") == ""
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(url, password="wrong")
    assert stat.S_IMODE((home / "postgres/server.json").stat().st_mode) == 0o600


def test_the_server_outlives_its_starter_and_stops_with_the_last_user(home):
    with other_user(home) as (starter, theirs), local_postgres(home) as ours:
        assert ours == theirs
        starter.communicate()
        assert ask(ours, "select 1") == 1
    assert not is_up(ours)


def test_users_may_arrive_together_at_a_new_home(tmp_path):
    def visit(_):
        with local_postgres(tmp_path) as url:
            return ask(url, "select current_database()")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(visit, range(8))) == ["pagemodel"] * 8
    assert not (tmp_path / "postgres/cluster/data/postmaster.pid").exists()


def test_the_server_stops_when_its_last_user_is_killed(home, eventually):
    with other_user(home) as (user, url):
        user.kill()
    eventually(lambda: not is_up(url))


def test_a_killed_server_is_restarted(home, eventually):
    with local_postgres(home) as url:
        started = ask(url, "select pg_postmaster_start_time()")
        os.kill(int((home / "postgres/cluster/data/postmaster.pid").read_text().split()[0]), signal.SIGKILL)
        eventually(lambda: "is restarted" in (home / "postgres/postgres.log").read_text())
        with local_postgres(home):
            assert ask(url, "select pg_postmaster_start_time()") > started


def test_another_port_is_taken_when_the_usual_one_is_busy(home):
    with local_postgres(home) as usual:
        pass
    with socket.create_server(("127.0.0.1", urlsplit(usual).port)), local_postgres(home) as url:
        assert url != usual
        assert ask(url, "select 1") == 1


def test_data_of_a_missing_version_names_what_to_install(tmp_path):
    (tmp_path / "postgres/cluster/data").mkdir(parents=True)
    (tmp_path / "postgres/cluster/data/PG_VERSION").write_text("99\n")
    (tmp_path / "postgres/server.json").write_text("{}")
    with pytest.raises(UsageError, match="postgresql-99"), local_postgres(tmp_path):
        pass


def test_a_chosen_database_needs_no_private_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path))
    monkeypatch.setenv("PAGEMODEL_DATABASE_URL", "postgresql://db.example/crawls")
    with database_url() as url:
        assert url == "postgresql://db.example/crawls"
    assert not list(tmp_path.iterdir())
