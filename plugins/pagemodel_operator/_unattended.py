"""Ends the runs that no task is going to judge, as things stand in Airflow."""

from enum import Enum

import sqlalchemy as sa
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from airflow.utils.state import DagRunState, TaskInstanceState

from pagemodel.runs.control import give_up
from pagemodel.store.ledger.stages import is_at_work
from pagemodel.store.tables import RUNNING, runs
from pagemodel_operator import _connections


class Halt(Enum):
    """Why Airflow runs no further task of a DAG run, in the words of the run's message."""

    ENDED = "its DAG run ended before `load` had judged it"
    DELETED = "its DAG run was deleted"
    PAUSED = "its DAG was paused; it goes on if that is resumed"
    NO_DAG = "its model was deleted or is broken; it goes on if the model comes back"


def halt_of(dag_id: str, dag_run_id: str) -> Halt | None:
    has_busy_task = sa.exists().where(
        TaskInstance.dag_id == dag_id,
        TaskInstance.run_id == dag_run_id,
        TaskInstance.state.in_([TaskInstanceState.QUEUED, TaskInstanceState.RUNNING]),
    )
    query = sa.select(DagRun.state, DagModel.is_paused, DagModel.is_stale, has_busy_task.label("is_busy"))
    query = query.join(DagModel, DagModel.dag_id == DagRun.dag_id)
    with create_session(scoped=False) as session:
        found = session.execute(query.where(DagRun.dag_id == dag_id, DagRun.run_id == dag_run_id)).first()
    if found is None:
        return Halt.DELETED
    if found.state in (DagRunState.FAILED, DagRunState.SUCCESS):
        return Halt.ENDED
    if found.is_busy:
        return None
    if found.is_stale:
        return Halt.NO_DAG
    if found.is_paused:
        return Halt.PAUSED
    return None


def end_unattended_runs(database: sa.Engine) -> None:
    query = sa.select(runs.c.id, runs.c.dag_id, runs.c.dag_run_id)
    with database.connect() as connection:
        unjudged = connection.execute(query.where(RUNNING, runs.c.dag_id.is_not(None))).all()
    for run, dag_id, dag_run_id in unjudged:
        halt = halt_of(dag_id, dag_run_id)
        # An unknown DAG run may be that of another Airflow on the same records.
        if halt is None or (halt is Halt.DELETED and is_at_work(database, run)):
            continue
        give_up(database, run, halt.value, _connections.webdriver)
