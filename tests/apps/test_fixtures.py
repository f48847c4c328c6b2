"""`pagemodel test` on other people's software: each app is recorded, shut down, and replayed."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from apps.cases import CASES
from apps.catalogue import PASSWORD

NAMES = [
    "django-admin",
    "django-rest",
    "datasette-json",
    "wordpress",
    "datatables-server",
    "ag-grid",
    "infinite-scroll",
]


@pytest.mark.parametrize("name", NAMES)
def test_an_app_is_replayed_without_it(name, tmp_path):
    case = CASES[name]
    model = shutil.copy(case.model, tmp_path)

    def run_test(*flags, **variables):
        command = [Path(sys.executable).with_name("pagemodel"), "test", model, *flags]
        env = os.environ | {"PAGEMODEL_HOME": str(tmp_path / "home"), **variables}
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    with case.started(tmp_path) as url:
        run_test("--record", "--input", url, PAGEMODEL_SECRET_PASSWORD=PASSWORD)
    run_test()
    fixture = tmp_path / "fixtures" / case.model_name
    records = json.loads((fixture / "expected.json").read_text())["records"]
    assert len(records) in (3, 6)
    assert all(record in case.expected for record in records)
    assert PASSWORD.encode() not in gzip.decompress((fixture / "archive.warc.gz").read_bytes())
