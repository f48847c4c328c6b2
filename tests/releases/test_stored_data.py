"""A database, interrupted runs and an archive that a release has written open whole."""

import json
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from databases import empty_url, postgres  # noqa: F401
from furniture import INTERRUPTED_AT, RECORDS, open_site, restore, start_run

pytestmark = pytest.mark.xdist_group("the port of the stored runs")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("version_*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, empty_url):  # noqa: F811
    restore(release / "database.sql.gz", empty_url)
    with psycopg.connect(empty_url) as connection:
        # A run is resumed only within `limits.time`.
        connection.execute("update pagemodel.runs set started_at = now() where status = 'running'")
    return empty_url


@pytest.fixture
def site():
    with closing(open_site()) as site:
        yield site


def finished(run):
    out, report = run.communicate(timeout=120)
    assert run.returncode == 0, report
    return [json.loads(line) for line in out.splitlines()], report


def changes_of(model, url):
    with psycopg.connect(url) as connection:
        query = "select change, count(*) from pagemodel.changes where model = %s group by change"
        return dict(connection.execute(query, [model]).fetchall())


@pytest.mark.parametrize("model", INTERRUPTED_AT)
def test_an_interrupted_run_goes_on_where_it_was(stored, site, tmp_path, model):
    records, report = finished(start_run(model, tmp_path, stored, "--save"))
    assert "resuming run" in report
    assert records == RECORDS
    assert "/" not in [visit.target for visit in site.visits]
    assert changes_of(model, stored) == {"added": 9}


def test_what_was_seen_stays_seen(stored, site, tmp_path):
    records, _ = finished(start_run("incremental", tmp_path, stored, "--save"))
    assert records == []
    assert [visit.target for visit in site.asked("/")] == ["/robots.txt", "/"]


@pytest.mark.slow
def test_an_archive_is_replayed_without_the_site(release, tmp_path):
    records, _ = finished(start_run("archived", tmp_path, "", "--archive", release / "archive"))
    assert records == RECORDS
