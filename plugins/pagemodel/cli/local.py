"""The surroundings of a crawl that runs here, with its user's own rights."""

import asyncio
import json
import secrets
import signal
from collections.abc import Coroutine, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import sqlalchemy as sa

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.loop import run_briskly
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.definition import Source
from pagemodel.page import WebDriver
from pagemodel.settings import settings
from pagemodel.store.files import FolderFiles
from pagemodel.store.ledger.encryption import Seal, local_key

Result = TypeVar("Result")


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def seal() -> Seal:
    """It also opens what the Airflow of `pagemodel up` sealed."""
    home = settings.home
    keys = [key for key in local_key(home).split(",") if key.strip()]
    with suppress(OSError, ValueError, KeyError):
        keys.append(json.loads((home / "airflow" / "secrets.json").read_text())["fernet_key"])
    return Seal(keys)


def until_stopped(work: Coroutine[Any, Any, Result]) -> Result | None:
    """Gives None after Ctrl-C or SIGTERM, once the work has closed its browsers and saved what it had."""

    async def stoppable() -> Result:
        task = asyncio.current_task()
        assert task is not None
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await work

    usual = signal.getsignal(signal.SIGTERM)
    try:
        return run_briskly(stoppable())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return None
    finally:
        signal.signal(signal.SIGTERM, usual)


def open_database(stack: ExitStack) -> sa.Engine:
    from pagemodel.stack.postgres import database_url
    from pagemodel.store.database import connect

    try:
        engine = connect(stack.enter_context(database_url()))
    except sa.exc.OperationalError as error:
        reason = str(error.orig).splitlines()[0]
        raise UsageError(f"Postgres cannot be reached: {reason}. Check PAGEMODEL_DATABASE_URL.") from None
    stack.callback(engine.dispose)
    return engine


def surroundings(stack: ExitStack) -> Surroundings:
    @cache
    def webdriver() -> WebDriver:
        from pagemodel.stack.driver import local_capabilities, local_driver

        url = settings.webdriver_url or stack.enter_context(local_driver())
        if settings.webdriver_capabilities is not None:
            return WebDriver(url, settings.webdriver_capabilities)
        return WebDriver(url, local_capabilities() if _is_ours(url) else {})

    return Surroundings(webdriver, FolderFiles(settings.files_url or str(settings.home / "files")))


def _is_ours(url: str) -> bool:
    """Whether the driver runs this machine's browser: a Grid on loopback may have its nodes in containers."""
    if settings.webdriver_url is None:
        return True
    if urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1"):
        return False
    import urllib3

    try:
        return b"ChromeDriver" in urllib3.request("GET", f"{url.rstrip('/')}/status", timeout=3, retries=False).data
    except urllib3.exceptions.HTTPError:
        return False


class LocalSources:
    def __init__(self, model: Model, stack: ExitStack) -> None:
        self._folder, self._stack = Path(model.file).parent, stack

    def file(self, path: str) -> Path:
        return self._folder / Path(path).expanduser()

    def sql(self, query: str) -> list[dict[str, Any]]:
        from pagemodel.store.inputs import query_rows

        url = settings.inputs_url
        return query_rows(url or open_database(self._stack).url, query)

    def records(self, model: str) -> list[dict[str, Any]]:
        from pagemodel.store.inputs import model_rows

        return model_rows(open_database(self._stack), model)

    def keywords(self, source: Source, seeds: Sequence[str] | None) -> list[str]:
        from pagemodel.store.history.keywords import model_keywords

        return [keyword.phrase for keyword in model_keywords(open_database(self._stack), source, seeds)]
