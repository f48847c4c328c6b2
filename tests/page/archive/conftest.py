import tempfile
import textwrap
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.ledger import Assignment
from pagemodel.crawl.loop import run_briskly
from pagemodel.crawl.plan import ARCHIVE, Plan, first_branches, origins_of
from pagemodel.crawl.secrets import Secret, Secrets, stand_in
from pagemodel.crawl.worker import Worker
from pagemodel.model import parse_model
from pagemodel.page.archive.files import WarcFiles
from pagemodel.page.archive.replay import Replay
from pagemodel.store.database import scratch
from pagemodel.store.files import FolderFiles
from pagemodel.store.judging.report import read_failures
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.runs import start_run
from pagemodel.store.ledger.sql_ledger import SqlLedger
from pagemodel.store.ledger.staged_records import run_records
from pagemodel.store.tables import archive_parts

TOP = "archive: true\nsite: {concurrency: 2, rate: 1000/s}\n"


class Recording:
    """Crawls a site into `file`, closes the site, and runs models over the file."""

    def __init__(self, folder, webdriver):
        self.folder, self.webdriver, self.file = folder, webdriver, folder / "crawl.warc.gz"

    def record(self, text, site, engine="browser", secret=""):
        self.text, self.url = textwrap.dedent(text), site.url
        records, causes, parts = self._run(self.text, engine, secrets=lambda _: Secret(secret))
        assert records and not causes, causes
        self.file.write_bytes(b"".join(parts))
        site.close()
        return records

    def replay(self, text=None):
        files = WarcFiles([str(self.file)])
        replay = Replay(files, datetime.now(UTC), files)
        return self._run(f"retries: 0\n{textwrap.dedent(text or self.text)}", ARCHIVE, secrets=stand_in, replay=replay)[
            :2
        ]

    def _run(self, text, engine, **options):
        model, seal, day = parse_model(TOP + text), Seal(["test"]), date(2026, 3, 1)
        surroundings = Surroundings(lambda: self.webdriver, FolderFiles(str(self.folder / "files")), **options)
        secrets = Secrets(model, surroundings.secrets)
        plan = Plan("test", model, engine, day, datetime.now(UTC), origins_of(model, [self.url], day, secrets))
        database = scratch(Path(tempfile.mkdtemp(dir=self.folder)))
        start_run(database, plan, first_branches(model, [self.url], secrets), seal, own_inputs=True)
        run_briskly(Worker(plan, SqlLedger(database, plan, seal), surroundings, Assignment()).run())
        with database.connect() as connection:
            parts = list(connection.scalars(sa.select(archive_parts.c.content).order_by(archive_parts.c.number)))
        return list(run_records(database, plan)), [failure.cause for _, failure in read_failures(database, plan)], parts


@pytest.fixture
def recording(tmp_path, webdriver):
    return Recording(tmp_path, webdriver)
