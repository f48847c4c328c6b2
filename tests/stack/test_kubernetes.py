"""deploy/ is never installed by a test, so it is held to docker-compose.yaml, which the cluster suite runs."""

import pytest
import yaml

from cluster.compose import filled_in_dotenv, read_services
from repository import REPOSITORY

COMPOSE = read_services(filled_in_dotenv(), {})
VALUES = yaml.safe_load((REPOSITORY / "deploy/helm-values.yaml").read_text())
GRID = list(yaml.safe_load_all((REPOSITORY / "deploy/grid.yaml").read_text()))


def spec_of(kind, name):
    [spec] = [one["spec"] for one in GRID if one["kind"] == kind and one["metadata"]["name"] == name]
    return spec


def variables(entries):
    return {entry["name"]: entry["value"] for entry in entries}


@pytest.mark.parametrize("name", ["grid", "chromium"])
def test_the_grid_is_that_of_compose(name):
    [container] = spec_of("Deployment", name)["template"]["spec"]["containers"]
    assert container["image"] == COMPOSE[name]["image"]
    assert variables(container["env"]) == COMPOSE[name]["environment"]


def test_airflows_settings_are_those_of_compose():
    settings = variables(VALUES["env"])
    for section, options in VALUES["config"].items():
        settings |= {f"AIRFLOW__{section}__{option}".upper(): str(value) for option, value in options.items()}
    of_compose = COMPOSE["api-server"]["environment"]
    assert "AIRFLOW__API__BASE_URL" in settings
    assert {name: value.lower() for name, value in settings.items()} == {
        name: of_compose[name].lower() for name in settings
    }


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("api-server", VALUES["apiServer"]),
        ("scheduler", VALUES["scheduler"]),
        ("dag-processor", VALUES["dagProcessor"]),
        ("worker-1", VALUES["workers"]["celery"]),
    ],
)
def test_the_models_are_mounted_as_in_compose(name, values):
    [mount] = values["extraVolumeMounts"]
    mode = ":ro" if mount.get("readOnly") else ""
    assert f"./models:{mount['mountPath']}{mode}" in COMPOSE[name]["volumes"]


def test_no_log_volume_is_left_at_the_charts_100_gi():
    assert VALUES["workers"]["celery"]["persistence"]["size"] == "5Gi"
    assert not VALUES["triggerer"]["enabled"]
