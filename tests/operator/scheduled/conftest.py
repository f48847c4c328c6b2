from contextlib import ExitStack
from pathlib import Path

import pytest

from scheduler import started_airflow

_running = ExitStack()
_shared = []


@pytest.fixture
def airflow(tmp_path_factory):
    """One stack for all the tests in this folder."""
    if not _shared:
        variables = {"PAGEMODEL_SECRET_FROM_ENV": "env-s3cret-value", "UNRELATED": "none-of-its-business"}
        variables["PAGEMODEL_CORPUS_SOURCES"] = str(tmp_path_factory.getbasetemp())
        _shared.append(_running.enter_context(started_airflow(**variables)))
        _running.callback(_shared.clear)
    return _shared[0]


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    if nextitem is None or nextitem.path.parent != Path(__file__).parent:
        _running.close()


def pytest_sessionfinish():
    _running.close()
