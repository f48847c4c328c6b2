"""Archives, downloads and corpora on S3, as moto serves it."""

# ruff: noqa: F811
import json

import pytest

from buckets import bucket, endpoint  # noqa: F401
from corpora import write_warc
from pagemodel.corpus.corpus import Corpus
from sites import Reply, html

MODEL = """
archive: true
engine: http
steps:
  - goto: ${input}
  - extract: {name: h1}
  - download: {css: a, as: file}
"""
NO_CREDENTIALS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}


@pytest.fixture
def site(serve, tmp_path):
    (tmp_path / "shop.yaml").write_text(MODEL)
    return serve({"/": html("<h1>Lamp</h1><a href=/manual.txt>Manual</a>"), "/manual.txt": Reply("Plug it in")})


def test_a_run_is_recorded_there_and_replayed_by_name_or_url(cli, bucket, site):
    live = cli("run", "shop.yaml", "--input", site.url, PAGEMODEL_FILES_URL=bucket.url)
    assert live.returncode == 0, live.stderr
    site.close()
    key = json.loads(live.stdout)["file"]["uri"].removeprefix(f"{bucket.url}/")
    assert bucket.Object(key).get()["Body"].read() == b"Plug it in"
    for source in ("shop", f"{bucket.url}/archives/shop"):
        again = cli("run", "shop.yaml", "--archive", source, PAGEMODEL_FILES_URL=bucket.url)
        assert (again.returncode, again.stdout) == (0, live.stdout), again.stderr


@pytest.mark.long
def test_a_process_that_stays_up_sees_what_others_load(cli, bucket, tmp_path, monkeypatch):
    for n in range(2):
        bucket.upload_file(write_warc(tmp_path / "a.warc.gz", range(3 * n, 3 * n + 3)), f"crawl/{n}.warc.gz")
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PAGEMODEL_CORPUS_URL", bucket.url)
    for names in (["one"], ["one", "two"]):
        loaded = cli("corpus", "load", names[-1], f"{bucket.url}/crawl", PAGEMODEL_CORPUS_URL=bucket.url)
        assert (loaded.returncode, loaded.stderr.splitlines()[-1]) == (0, "6 pages in 2 files")
        with Corpus.named(names[-1]).connect(confined=True) as connection:
            assert connection.sql("select count(distinct url) from pages").fetchall() == [(6,)]
        assert Corpus.names() == names


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("run shop.yaml --input {site}", "PAGEMODEL_FILES_URL"),
        ("run shop.yaml --archive {bucket}/crawl", "{bucket}/crawl"),
        ("corpus pages {bucket}/crawl", "{bucket}/crawl"),
        ("corpus list", "PAGEMODEL_CORPUS_URL"),
    ],
)
def test_missing_credentials_are_named_before_any_work(cli, bucket, site, command, place):
    places = {"PAGEMODEL_FILES_URL": bucket.url, "PAGEMODEL_CORPUS_URL": bucket.url}
    done = cli(*command.format(site=site.url, bucket=bucket.url).split(), **places, **NO_CREDENTIALS)
    message = f"{place.format(bucket=bucket.url)} cannot be read: Unable to locate credentials\n"
    assert (done.returncode, done.stderr, site.visits) == (2, message, [])
