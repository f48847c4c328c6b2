"""A small client of Airflow's REST API."""

import json
from collections.abc import Collection, Mapping
from datetime import datetime
from http import HTTPStatus
from itertools import count
from typing import Any
from urllib.parse import quote

import urllib3

Json = dict[str, Any]

_PAGE_SIZE = 100
# Some patience, as the API server may be in the middle of a restart.
_RETRIES = urllib3.Retry(total=8, backoff_factor=0.25)


class ApiError(Exception):
    """Airflow did not answer (`status` is None), or refused."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class AirflowApi:
    """A client that logs in at its first call, and again when its token expires. Answers are Airflow's own JSON."""

    def __init__(self, url: str, username: str, password: str) -> None:
        self._url = url.rstrip("/")
        self._login = {"username": username, "password": password}
        self._http = urllib3.PoolManager(retries=_RETRIES, timeout=60)
        self._token: str | None = None

    def token(self) -> str:
        """The bearer token of this user."""
        if self._token is None:
            self._token = str(self._send("POST", "/auth/token", self._login, {})["access_token"])
        return self._token

    def health(self) -> Json:
        return self.call("GET", "/monitor/health")

    def warm_up(self) -> None:
        """Have the server build the tasks' own API now. The first task would wait seconds for that."""
        self._send("GET", "/execution/health", None, {})

    def dags(self) -> list[Json]:
        return self._all("/dags", "dags")

    def parsed(self, dag_ids: Collection[str], *, since: datetime) -> set[str]:
        """Those of these DAGs that Airflow has parsed since then, and can run."""
        times = {dag["dag_id"]: dag["last_parsed_time"] for dag in self.dags() if dag["dag_id"] in dag_ids}
        fresh = [dag_id for dag_id, time in times.items() if time and datetime.fromisoformat(time) >= since]
        return {dag_id for dag_id in fresh if self._is_serialized(dag_id)}

    def _is_serialized(self, dag_id: str) -> bool:
        """Airflow 3.1.0 lists a new DAG a moment before it has stored its tasks."""
        try:
            self.call("GET", f"/dags/{dag_id}/tasks")
        except ApiError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        return True

    def import_errors(self) -> list[Json]:
        return self._all("/importErrors", "import_errors")

    def pools(self) -> dict[str, int]:
        """The slots of each pool."""
        return {pool["name"]: pool["slots"] for pool in self._all("/pools", "pools")}

    def unpause(self, dag_id: str) -> None:
        self.call("PATCH", f"/dags/{dag_id}", {"is_paused": False})

    def trigger(self, dag_id: str, conf: Mapping[str, object] | None = None) -> str:
        """Start a run and give its id."""
        return str(self.call("POST", _runs_path(dag_id), {"logical_date": None, "conf": conf or {}})["dag_run_id"])

    def runs(self, dag_id: str) -> list[Json]:
        return self._all(_runs_path(dag_id), "dag_runs")

    def run_state(self, dag_id: str, run_id: str) -> str:
        """`queued`, `running`, `success` or `failed`."""
        return str(self.call("GET", _run_path(dag_id, run_id))["state"])

    def task_instances(self, dag_id: str, run_id: str) -> list[Json]:
        return self._all(f"{_run_path(dag_id, run_id)}/taskInstances", "task_instances")

    def clear_failed(self, dag_id: str, run_id: str) -> list[Json]:
        """Have the failed tasks of a run done again, and give them."""
        body = {"dag_run_id": run_id, "only_failed": True, "dry_run": False}
        return list(self.call("POST", f"/dags/{dag_id}/clearTaskInstances", body)["task_instances"])

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Json:
        """Any other request; `path` follows `/api/v2`."""
        had_token = self._token is not None
        try:
            return self._send(method, f"/api/v2{path}", body, {"Authorization": f"Bearer {self.token()}"})
        except ApiError as error:
            if not (had_token and error.status in (401, 403)):
                raise
        self._token = None
        return self.call(method, path, body)

    def _all(self, path: str, key: str) -> list[Json]:
        items: list[Json] = []
        for offset in count(0, _PAGE_SIZE):
            page = self.call("GET", f"{path}?limit={_PAGE_SIZE}&offset={offset}")[key]
            items += page
            if len(page) < _PAGE_SIZE:
                break
        return items

    def _send(self, method: str, path: str, body: Mapping[str, object] | None, headers: dict[str, str]) -> Json:
        try:
            response = self._http.request(method, self._url + path, json=body, headers=headers)
        except urllib3.exceptions.HTTPError as error:
            raise ApiError(f"Airflow does not answer at {self._url}: {error}") from error
        if response.status >= 400:
            reason = response.data.decode(errors="replace")
            raise ApiError(f"Airflow answered {response.status} to {method} {path}: {reason}", response.status)
        return dict(json.loads(response.data or "{}"))


def _runs_path(dag_id: str) -> str:
    return f"/dags/{dag_id}/dagRuns"


def _run_path(dag_id: str, run_id: str) -> str:
    return f"{_runs_path(dag_id)}/{quote(run_id, safe='')}"
