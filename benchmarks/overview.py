"""How long the studio takes to list fifty models that have a year of runs each.

It uses the tests' light host: the real studio and Postgres on loopback, without Airflow around them.
"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from databases import History
from pagemodel.stack.postgres import local_postgres
from pagemodel.store.database import connect
from pagemodel.store.tables import runs
from studios import LightHost, served_studio

MODELS = 50
REQUESTS = 9
SCHEDULES = {"daily": timedelta(days=1), "hourly": timedelta(hours=1)}
RECORDS = [{"id": str(number)} | {f"field_{field}": number for field in range(12)} for number in range(40)]


def repeat_for_a_year(history, period):
    """Copies the model's one real run into the past, in place of any earlier copies."""
    kept = ", ".join(column.name for column in runs.c if column.name not in ("id", "as_of", "started_at"))
    history.sql("DELETE FROM pagemodel.runs WHERE model = :model AND id <> :run", run=history.plan.run)
    copies = f"""
        INSERT INTO pagemodel.runs (id, as_of, started_at, {kept})
        SELECT id || '-' || n, as_of - n * :period, started_at - n * :period, {kept}
        FROM pagemodel.runs, generate_series(1, CAST(:count AS int)) n WHERE id = :run
    """
    history.sql(copies, run=history.plan.run, period=period, count=timedelta(days=365) // period - 1)


def seconds_to_list(studio):
    began = time.perf_counter()
    studio.viewer.get("/api/models").raise_for_status()
    return time.perf_counter() - began


def main():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        host = LightHost(connect(stack.enter_context(local_postgres(home))), None)
        host.reset(home)
        studio = stack.enter_context(served_studio(host))
        histories = [History(host.engine, f"shop_{number}") for number in range(MODELS)]
        for history in histories:
            studio.write(history.name, "steps: [{extract: {id: h1}}]")
            history.run(RECORDS)
        for schedule, period in SCHEDULES.items():
            for history in histories:
                repeat_for_a_year(history, period)
            histories[0].sql("ANALYZE pagemodel.runs")
            seconds = statistics.median(seconds_to_list(studio) for _ in range(REQUESTS))
            print(f"{MODELS} models, {schedule}: {seconds * 1000:,.0f} ms")


if __name__ == "__main__":
    main()
