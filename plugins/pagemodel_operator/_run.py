"""Opens the run that a task works on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pagemodel.runs.run import Run
from pagemodel.runs.start import Starter
from pagemodel_operator import _connections

log = logging.getLogger("pagemodel")


@contextmanager
def open_starter() -> Iterator[Starter]:
    """A starter of runs in the database of Airflow's connection."""
    database = _connections.open_records()
    try:
        yield Starter(database=database, seal=_connections.seal(), tell=log.info)
    finally:
        database.dispose()


@contextmanager
def joined_run(run_id: str) -> Iterator[Run]:
    """The run that `plan` began."""
    with open_starter() as starter:
        yield starter.join(run_id)
