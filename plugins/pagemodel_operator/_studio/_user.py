"""Someone who is logged in to Airflow, under whichever auth manager."""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

import sqlalchemy as sa
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.models.asset import AssetDagRunQueue
from airflow.models.dag import DagModel
from airflow.models.dagbag import DagPriorityParsingRequest
from airflow.models.dagrun import DagRun
from airflow.models.log import Log
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session

from pagemodel.errors import UsageError
from pagemodel.studio.host import LatestDagRun, Right, Scheduled
from pagemodel_operator._compat import team_argument, teams_of_dags
from pagemodel_operator._names import PREFIX, dag_id_of
from pagemodel_operator._studio._connection_names import connection_names
from pagemodel_operator._studio._rest import call
from pagemodel_operator._studio._secrets import may_replace_secret, replace_secret, store_secret
from pagemodel_operator._unattended import halt_of

_PERMISSIONS: dict[Right, tuple[Literal["GET", "POST", "PUT", "DELETE"], DagAccessEntity | None]] = {
    "view": ("GET", None),
    "inspect": ("GET", DagAccessEntity.TASK_LOGS),
    "run": ("POST", DagAccessEntity.RUN),
    "edit": ("PUT", None),
    "delete": ("DELETE", None),
}
_OF_A_MODEL = DagModel.dag_id.startswith(PREFIX)


class AirflowUser:
    """The studio's `User`, by Airflow's auth manager, its database and its REST API."""

    def __init__(self, user: BaseUser) -> None:
        self._user = user

    @property
    def name(self) -> str:
        return self._user.get_name()

    def may(self, right: Right, model: str | None, dag_id: str | None = None) -> bool:
        if dag_id := dag_id or (model and dag_id_of(model)):
            return self._may(right, DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id)))
        # With no DAG named, auth managers let a reader of one DAG read, but only an editor of all DAGs edit.
        return self._may("edit", DagDetails()) and self._may(right, DagDetails())

    def _may(self, right: Right, details: DagDetails) -> bool:
        method, entity = _PERMISSIONS[right]
        manager = get_auth_manager()
        return manager.is_authorized_dag(method=method, access_entity=entity, details=details, user=self._user)

    def permitted(self, right: Right, models: Collection[str]) -> set[str]:
        method, entity = _PERMISSIONS[right]
        dag_ids = [dag_id_of(model) for model in models]
        teams = teams_of_dags(dag_ids)
        by_team: dict[str | None, set[str]] = defaultdict(set)
        for dag_id in dag_ids:
            by_team[teams.get(dag_id)].add(dag_id)
        allowed: set[str] = set()
        for team, ids in by_team.items():
            if entity:  # auth managers filter by the rights to whole DAGs only
                allowed |= {dag_id for dag_id in ids if self._may(right, DagDetails(id=dag_id, team_name=team))}
            else:
                manager = get_auth_manager()
                allowed |= manager.filter_authorized_dag_ids(
                    dag_ids=ids, user=self._user, method=method, **team_argument(team)
                )
        return {dag_id.removeprefix(PREFIX) for dag_id in allowed}

    def scheduled(self) -> dict[str, Scheduled]:
        times = DagModel.next_dagrun_create_after, DagModel.last_parsed_time, DagModel.last_parse_duration
        asked = sa.select(sa.func.min(AssetDagRunQueue.created_at))
        asked = asked.where(AssetDagRunQueue.target_dag_id == DagModel.dag_id)
        query = sa.select(
            DagModel.dag_id, DagModel.is_paused, DagModel.timetable_description, *times, asked.scalar_subquery()
        )
        # Airflow 3.1.0 lists a new DAG a moment before it has stored its tasks, and cannot run it until then.
        is_serialized = sa.exists().where(SerializedDagModel.dag_id == DagModel.dag_id)
        with create_session(scoped=False) as session:
            dags = session.execute(query.where(_OF_A_MODEL, ~DagModel.is_stale, is_serialized)).all()
        return {
            dag_id.removeprefix(PREFIX): Scheduled(
                paused=paused,
                next_run=due,
                parsed_at=parsed and parsed - timedelta(seconds=took or 0),
                cron_in_words=words,
                asked_at=asked_at,
            )
            for dag_id, paused, words, due, parsed, took, asked_at in dags
        }

    def latest_dag_runs(self, models: Collection[str]) -> dict[str, LatestDagRun]:
        theirs = DagRun.dag_id.in_([dag_id_of(model) for model in models])
        latest = sa.select(sa.func.max(DagRun.id)).where(theirs).group_by(DagRun.dag_id)
        since = sa.func.coalesce(DagRun.start_date, DagRun.queued_at, DagRun.run_after)
        query = sa.select(DagRun.dag_id, DagRun.run_id, DagRun.state, since).where(DagRun.id.in_(latest))
        with create_session(scoped=False) as session:
            rows = session.execute(query).all()
        return {dag_id.removeprefix(PREFIX): LatestDagRun(run, state, at) for dag_id, run, state, at in rows}

    def reparse(self, model: str) -> None:
        """One file makes the DAGs of all models. Until there is a first, only the periodic parse knows which."""
        query = sa.select(DagModel.bundle_name, DagModel.relative_fileloc).where(_OF_A_MODEL).distinct()
        with create_session(scoped=False) as session:
            files = session.execute(query).all()
        for bundle, file in files:
            with suppress(sa.exc.IntegrityError), create_session(scoped=False) as session:  # asked for already
                session.add(DagPriorityParsingRequest(bundle, file or ""))

    def pause(self, model: str, *, paused: bool) -> None:
        call(self._user, "PATCH", f"/dags/{dag_id_of(model)}?update_mask=is_paused", {"is_paused": paused})

    def trigger(self, model: str, inputs: list[str] | None = None, limit: int | None = None) -> str:
        conf = {key: value for key, value in (("input", inputs), ("limit", limit)) if value}
        run = call(self._user, "POST", f"/dags/{dag_id_of(model)}/dagRuns", {"logical_date": None, "conf": conf})
        return str(run["dag_run_id"])

    def dag_run_state(self, dag_id: str, dag_run_id: str) -> str | None:
        with create_session(scoped=False) as session:
            state = session.scalar(sa.select(DagRun.state).where(DagRun.dag_id == dag_id, DagRun.run_id == dag_run_id))
        return state and str(state)

    def is_going_on(self, dag_id: str, dag_run_id: str) -> bool:
        return halt_of(dag_id, dag_run_id) is None

    def retry(self, dag_id: str, dag_run_id: str) -> None:
        """A task that runs again finishes its own subtree, so only `load` has to follow, even if it was green."""
        path = f"/dags/{dag_id}/clearTaskInstances"
        run = {"dag_run_id": dag_run_id}
        failed = call(self._user, "POST", path, run | {"dry_run": True, "only_failed": True})["task_instances"]
        if not failed:
            raise UsageError("No task of this run has failed, so there is nothing to try again.")
        tasks = [_task_reference(task) for task in failed]
        loads = {task["task_id"].rpartition("replay_")[0] + "load" for task in failed if "replay_" in task["task_id"]}
        call(self._user, "POST", path, run | {"dry_run": False, "only_failed": False, "task_ids": [*tasks, *loads]})

    def store_secret(self, name: str, value: str, hosts: list[str]) -> None:
        store_secret(self._user, name, value, hosts)

    def may_replace_secret(self, name: str) -> bool:
        return may_replace_secret(self._user, name)

    def replace_secret(self, name: str, value: str) -> None:
        replace_secret(self._user, name, value)

    def connection_names(self, prefix: str) -> list[str]:
        return connection_names(self._user, prefix)

    def audit(self, deed: str, model: str | None, **details: str) -> None:
        dag_id = model and dag_id_of(model)
        with create_session(scoped=False) as session:
            session.add(Log(f"pagemodel_{deed}", owner=self.name, dag_id=dag_id, extra=json.dumps(details)))


def _task_reference(task: dict[str, Any]) -> Any:
    """As Airflow's REST API names a task to clear: a mapped one with its index."""
    if task["map_index"] < 0:
        return task["task_id"]
    return [task["task_id"], task["map_index"]]
