"""The folder of the local Airflow: its secrets, DAG files and logs."""

import json
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path

from cryptography.fernet import Fernet

from pagemodel.stack._bundled import bundled_text
from pagemodel.stack._private_files import private_folder, write_private_json

USERNAME = "admin"
DAG_FILES = ("pagemodel_errors.py", "pagemodel_dags.py")

# Tasks and parses are forks of the scheduler and of the DAG processor. What those have imported costs a fork nothing.
_PRELOADED = (
    "pagemodel_operator._batches",
    "pagemodel_operator._bundle",
    "pagemodel_operator._dags",
    "pagemodel_operator._start",
    "pagemodel_operator._ending",
    "pagemodel.store.migrations",
    "sqlalchemy.dialects.postgresql.psycopg",
    "tldextract",
    "selenium.webdriver.remote.webdriver",
)


@dataclass(frozen=True)
class Secrets:
    """The admin's password and the keys of the local Airflow."""

    password: str
    fernet_key: str
    jwt_secret: str
    api_secret: str


class AirflowHome:
    """The local Airflow's folder. What is missing in it is created; its secrets are made once and kept."""

    def __init__(self, path: Path) -> None:
        self.path = private_folder(path)
        self.dags = private_folder(path / "dags")
        self.logs = private_folder(path / "logs")
        self.preloading_plugins = private_folder(path / "preload")
        self.passwords_file = path / "passwords.json"
        self.secrets = _kept_secrets(path / "secrets.json")
        write_private_json(self.passwords_file, {USERNAME: self.secrets.password})
        for name in DAG_FILES:
            (self.dags / name).write_text(bundled_text(name))
        (self.preloading_plugins / "pagemodel_preload.py").write_text("".join(f"import {m}\n" for m in _PRELOADED))

    def new_log(self, name: str) -> Path:
        """An empty log. That of the start before is kept beside it."""
        log = self.logs / f"{name}.log"
        if log.exists():
            log.replace(log.with_suffix(".log.1"))
        return log

    def ask_for_parse(self) -> None:
        """Airflow parses a DAG file that has changed at once, and the others only now and then."""
        for name in DAG_FILES:
            (self.dags / name).touch()


def _kept_secrets(file: Path) -> Secrets:
    if not file.exists():
        made = Secrets(
            password=secrets.token_hex(10),
            fernet_key=Fernet.generate_key().decode(),
            jwt_secret=secrets.token_hex(64),
            api_secret=secrets.token_hex(32),
        )
        write_private_json(file, asdict(made))
    return Secrets(**json.loads(file.read_text()))
