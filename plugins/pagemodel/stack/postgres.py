"""A private Postgres under the home, shared by all who use it and stopped when the last one leaves.

Three lock files say who is there. Every user holds `users.lock`, shared. The server's keeper holds `server.lock`, and
stops the server once it can have `users.lock` alone. `door.lock` lets one user at a time arrive or leave.
"""

import fcntl
import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import psycopg
from psycopg import sql

from pagemodel.errors import UsageError
from pagemodel.settings import settings
from pagemodel.stack._cluster import SUPERUSER, server_program
from pagemodel.stack._ports import LOOPBACK, free_port
from pagemodel.stack._private_files import private_folder, write_private_json
from pagemodel.stack._service import START_TIMEOUT_SECONDS, Service


@contextmanager
def database_url() -> Iterator[str]:
    """The URL of the user's database: PAGEMODEL_DATABASE_URL, or else the private one."""
    if chosen := settings.database_url:
        yield chosen
    else:
        with local_postgres(settings.home) as url:
            yield url


@contextmanager
def local_postgres(home: Path) -> Iterator[str]:
    """Start or join the Postgres under `home`, and give the URL of its database `pagemodel`."""
    folder = private_folder(home.absolute() / "postgres")
    with (folder / "users.lock").open("a") as presence:
        try:
            with _locked(folder / "door.lock"):
                fcntl.flock(presence, fcntl.LOCK_SH)
                url = ensure_database(_join_or_start(folder), "pagemodel")
            yield url
        finally:
            with _locked(folder / "door.lock"):
                fcntl.flock(presence, fcntl.LOCK_UN)
                _wait_for_stop_if_last(folder, presence)


def ensure_database(url: str, name: str) -> str:
    """Create a database on the private server at `url`, unless it is there, and give its URL."""
    with psycopg.connect(url, autocommit=True) as connection:
        if not connection.execute("select 1 from pg_database where datname = %s", [name]).fetchone():
            connection.execute(sql.SQL("create database {}").format(sql.Identifier(name)))
    return f"{url.rpartition('/')[0]}/{name}"


def _join_or_start(folder: Path) -> str:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    with (folder / "server.lock").open("a") as server_lock:
        while not _try_lock(server_lock):
            access = json.loads((folder / "server.json").read_text())
            url = _url(access["port"], access["password"])
            if _answers(url):
                return url
            if time.monotonic() > deadline:
                raise UsageError(f"The private Postgres does not answer. See {folder / 'postgres.log'}.")
            time.sleep(0.1)  # it is being restarted
        return _start(folder, server_lock)


def _start(folder: Path, server_lock: IO[str]) -> str:
    access_file = folder / "server.json"
    cluster = folder / "cluster"
    if (cluster / "data").exists() and not access_file.exists():
        raise UsageError(f"{access_file} held the database's password. Put it back, or delete {folder} to start anew.")
    known = json.loads(access_file.read_text()) if access_file.exists() else {}
    # The port stays the same where it can, as users paste the URL into their own tools.
    port = free_port(known.get("port", 0))
    password = known.get("password") or secrets.token_hex(24)
    if port != known.get("port"):
        write_private_json(access_file, {"port": port, "password": password})
    with (
        server_program(cluster, port=port, password=password, log=folder / "postgres.log") as program,
        (folder / "users.lock").open("a") as lifeline,
    ):
        service = Service(program, lifeline=lifeline, locks=[server_lock.fileno()])
    threading.Thread(target=service.wait, daemon=True).start()  # or the keeper would linger as a zombie
    url = _url(port, password)
    service.wait_until(lambda: _answers(url))
    return url


def _wait_for_stop_if_last(folder: Path, presence: IO[str]) -> None:
    """Wait, as the last user, until the files are at rest, so that it may move or delete them."""
    if _try_lock(presence):
        fcntl.flock(presence, fcntl.LOCK_UN)
        with _locked(folder / "server.lock"):
            return
    # Either other users hold it, and this passes at once, or the keeper does, until it has stopped the server.
    fcntl.flock(presence, fcntl.LOCK_SH)
    fcntl.flock(presence, fcntl.LOCK_UN)


def _url(port: int, password: str) -> str:
    return f"postgresql://{SUPERUSER}:{password}@{LOOPBACK}:{port}/postgres"


def _answers(url: str) -> bool:
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.OperationalError as error:
        if "password authentication failed" in str(error):
            raise UsageError("The private Postgres refuses its password. Correct it in postgres/server.json.") from None
        return False
    return True


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
