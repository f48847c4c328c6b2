"""`pagemodel.records` and `pagemodel.changes`."""

import logging
from contextlib import ExitStack

from pagemodel.api import local
from pagemodel.api.rows import Records
from pagemodel.store.delivery.exports import select_export

log = logging.getLogger("pagemodel")


def records(name: str, *, run: str | None = None) -> Records:
    """A model's current records, or those of one run, as `pagemodel export` gives them.

    :param name: the model's name: its file's, without the suffix
    :param run: a run's id, or the start of it
    :raises UsageError: if the model has published nothing, or has no such run
    """
    return _read(name, run, of_changes=False)


def changes(name: str, *, run: str | None = None) -> Records:
    """What a model's latest run, or the given one, changed. Each row has `change`, `key`, `before` and `after`."""
    return _read(name, run, of_changes=True)


def _read(name: str, run: str | None, *, of_changes: bool) -> Records:
    with ExitStack() as stack, local.open_database(stack).connect() as connection:
        export = select_export(connection, name, run, changes=of_changes)
        for remark in export.remarks:
            log.warning("%s", remark)
        return Records(export.rows, export.columns)
