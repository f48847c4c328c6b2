"""Ends the feeds of models whose files have left the models folder, however that came about."""

from pathlib import Path

import sqlalchemy as sa

from pagemodel.model.loader import model_files
from pagemodel.store.delivery.subscriptions import followed_models, unsubscribe_all
from pagemodel.store.tables import runs
from pagemodel.studio.host import Host


def end_feeds_of_deleted_models(host: Host) -> None:
    with host.database().connect() as connection:
        followed = followed_models(connection)
    for model in followed - _names_in(host.models_folder()):
        end_feeds_if_deleted(host, model)


def end_feeds_if_deleted(host: Host, model: str) -> bool:
    """Says whether the model is deleted. A folder that is missing, as before it is mounted, says nothing of that."""
    folder = host.models_folder()
    if not folder.is_dir() or model in _names_in(folder):
        return False
    if _runs_from_elsewhere(host, model):
        return False
    end_feeds(host, model)
    return True


def end_feeds(host: Host, model: str) -> None:
    with host.database().begin() as connection:
        unsubscribe_all(connection, model)


def _names_in(folder: Path) -> set[str]:
    return {file.stem for file in model_files(folder)}


def _runs_from_elsewhere(host: Host, model: str) -> bool:
    """Whether its file need not be in the folder, as for a user's own DAG or `pagemodel run --save`."""
    newest_first = sa.select(*runs.c["dag_id", "model_file"]).order_by(runs.c.started_at.desc())
    with host.database().connect() as connection:
        last = connection.execute(newest_first.where(runs.c.model == model).limit(1)).first()
    if last is None or last.dag_id == host.dag_id(model):
        return False
    return Path(last.model_file).resolve().parent != host.models_folder().resolve()
