"""Keeps what a release stores: `PYTHONPATH=tests/support:RELEASE/plugins python tests/releases/record.py FOLDER URL`.

URL is that of an empty Postgres database. With `sifted` after it, the runs of that site are added to FOLDER.
"""

import gzip
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import sifted
from furniture import INTERRUPTED_AT, ROUTES, open_site, start_run
from sites import Reply


def interrupt(name, site, home, url):
    def hanging(route):
        return lambda visit: Reply(delay=600) if visit.target == INTERRUPTED_AT[name] else route(visit)

    site.visits.clear()
    site.routes = {path: hanging(route) if callable(route) else route for path, route in ROUTES.items()}
    run = start_run(name, home, url, "--save")
    while not any(visit.target == INTERRUPTED_AT[name] for visit in site.visits):
        time.sleep(0.1)
    run.terminate()
    assert "was interrupted" in run.communicate()[1]


def keep_database(url, file):
    dump = subprocess.check_output(["pg_dump", "--no-owner", "--inserts", url], text=True)
    statements = "".join(line for line in dump.splitlines(keepends=True) if not line.startswith("\\"))
    file.write_bytes(gzip.compress(statements.encode()))


def record(folder, url, home):
    site = open_site()
    for name in ("paged", "incremental", "archived"):
        assert start_run(name, home, url, "--save").wait() == 0
    for name in INTERRUPTED_AT:
        interrupt(name, site, home, url)
    site.close()
    folder.mkdir()
    keep_database(url, folder / "database.sql.gz")
    [archive] = (home / "archives" / "archived").iterdir()
    shutil.copytree(archive, folder / "archive")


def record_sifted(folder, url, home):
    with closing(sifted.open_site()):
        for name in sifted.MODELS:
            assert start_run(name, home, url, "--save", "--date", "2025-01-10", models=sifted.MODELS).wait() == 0
    keep_database(url, folder / "sifted.sql.gz")


recorder = record_sifted if sys.argv[3:] == ["sifted"] else record
with tempfile.TemporaryDirectory() as scratch:
    recorder(Path(sys.argv[1]), sys.argv[2], Path(scratch))
