from datetime import UTC, datetime

from pagemodel.stack._api import AirflowApi
from sites import as_json


def test_a_dag_is_parsed_once_it_is_listed_anew_and_has_its_tasks(serve):
    times = {"ready": "2026-01-02", "half_stored": "2026-01-02", "old": "2025-12-31"}
    dags = [{"dag_id": dag_id, "last_parsed_time": f"{day}T00:00:00Z"} for dag_id, day in times.items()]
    airflow = serve(
        {
            "/auth/token": as_json({"access_token": "token"}),
            "/api/v2/dags": as_json({"dags": dags}),
            "/api/v2/dags/ready/tasks": as_json({}),
            "/api/v2/dags/old/tasks": as_json({}),
            "/api/v2/dags/half_stored/tasks": as_json({}, status=404),
        }
    )
    api = AirflowApi(airflow.url, "admin", "password")
    assert api.parsed([*times, "unknown"], since=datetime(2026, 1, 1, tzinfo=UTC)) == {"ready"}
