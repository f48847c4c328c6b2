"""Ends the feeds of models whose files have left the models folder, however that came about."""

from datetime import datetime, timedelta
from pathlib import Path

import sqlalchemy as sa

from pagemodel.model.loader import model_files
from pagemodel.store.delivery.subscriptions import followed_models, unsubscribe_all
from pagemodel.store.tables import runs
from pagemodel.studio.host import Host

# An ended feed cannot be brought back, and a deployment or a checkout may take a file away for a moment.
LONGEST_ABSENCE = timedelta(minutes=10)


class FeedEnder:
    """Ends the feeds of a model once its file has stayed away."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._away_since: dict[str, datetime] = {}

    def look(self, now: datetime) -> None:
        self._away_since = {model: self._away_since.get(model, now) for model in self._followed_but_away()}
        for model, since in self._away_since.items():
            if now - since >= LONGEST_ABSENCE:
                end_feeds(self._host, model)

    def _followed_but_away(self) -> list[str]:
        present = _present_models(self._host)
        if not present:  # as in a volume that is not mounted
            return []
        with self._host.database().connect() as connection:
            absent = followed_models(connection) - present
        return [model for model in absent if not _runs_from_elsewhere(self._host, model)]


def is_deleted(host: Host, model: str) -> bool:
    return model not in _present_models(host) and not _runs_from_elsewhere(host, model)


def end_feeds(host: Host, model: str) -> None:
    with host.database().begin() as connection:
        unsubscribe_all(connection, model)


def _present_models(host: Host) -> set[str]:
    return {file.stem for file in model_files(host.models_folder())}


def _runs_from_elsewhere(host: Host, model: str) -> bool:
    """Whether its file need not be in the folder, as for a user's own DAG or `pagemodel run --save`."""
    newest_first = sa.select(*runs.c["dag_id", "model_file"]).order_by(runs.c.started_at.desc())
    with host.database().connect() as connection:
        last = connection.execute(newest_first.where(runs.c.model == model).limit(1)).first()
    if last is None or last.dag_id == host.dag_id(model):
        return False
    return Path(last.model_file).resolve().parent != host.models_folder().resolve()
