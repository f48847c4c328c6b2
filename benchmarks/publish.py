"""Times loading records through the ledger and publishing them, on a private Postgres that it makes and removes.

python benchmarks/publish.py [--records 500000]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import psutil
import sqlalchemy as sa

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.outcome import Entry, Outcome, Record
from pagemodel.crawl.ledger import Assignment
from pagemodel.crawl.plan import Plan
from pagemodel.model import parse_model
from pagemodel.runs.publication import judge_and_publish
from pagemodel.stack.postgres import local_postgres
from pagemodel.store.database import connect
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.runs import start_run
from pagemodel.store.ledger.sql_ledger import SqlLedger

MODEL = """
key: url
steps:
  - extract: {url: {get: url}, title: h1, price: {css: .price, type: number}, stock: {css: .stock, type: int}}
"""
PER_PAGE, PAGES_PER_SAVE = 100, 50
MOST_SECONDS, LEAST_RATE = 30, 20_000
SEAL = Seal(["benchmark"])


class Time(NamedTuple):
    wall: float = 0
    cpu: float = 0  # of this process and of Postgres

    @classmethod
    def now(cls) -> "Time":
        cpu = time.process_time()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                cpu += sum(process.cpu_times()[:4])
        return cls(time.perf_counter(), cpu)

    def plus_time_since(self, start: "Time") -> "Time":
        now = Time.now()
        return Time(self.wall + now.wall - start.wall, self.cpu + now.cpu - start.cpu)


def saves(root: Branch, count: int, edition: int) -> Iterator[list[Outcome]]:
    """Pages of records. Each edition changes the price of the same 1%."""
    for first in range(0, count, PER_PAGE * PAGES_PER_SAVE):
        outcomes = [Outcome(Entry(root, "done"))]
        for start in range(first, min(count, first + PER_PAGE * PAGES_PER_SAVE), PER_PAGE):
            page = Branch(digest(start), (0, start // PER_PAGE), "", None)
            outcomes[0].children.append(Entry(page))
            outcomes.append(Outcome(Entry(page, "done")))
            for n in range(start, min(count, start + PER_PAGE)):
                url, price = f"https://shop.example/item/{digest(n)}", n % 997 + 0.5 + edition * (n % 100 == 0)
                data = {"url": url, "title": f"A fine thing, number {n}", "price": price, "stock": n % 50}
                outcomes[-1].records.append(Record(digest(n, 1), 0, (*page.order, n - start), url, data))
        yield outcomes


def measure(engine: sa.Engine, name: str, count: int, edition: int, days_ago: int) -> tuple[Time, Time]:
    now, root = datetime.now(UTC), Branch("root", (0,), "", None)
    plan = Plan(f"run-{edition}", parse_model(MODEL, "things.yaml"), "http", now.date(), now, ())
    start_run(engine, plan, [root], SEAL, own_inputs=True, as_of=now - timedelta(days_ago))
    ledger, loading = SqlLedger(engine, plan, SEAL), Time()
    for outcomes in saves(root, count, edition):
        start = Time.now()
        ledger.save(Assignment(), outcomes, (), (), ())
        loading = loading.plus_time_since(start)
    start = Time.now()
    verdict = judge_and_publish(engine, plan)
    publishing = Time().plus_time_since(start)
    if (verdict.status, verdict.added, verdict.changed) != (
        "success",
        *((0, -(-count // 100)) if edition else (count, 0)),
    ):
        sys.exit(f"{name}: wrong result: {verdict.message}")
    print(
        f"{name:<12} load {loading.wall:5.1f} s ({loading.cpu:5.1f} CPU)"
        f"  publish {publishing.wall:5.1f} s ({publishing.cpu:5.1f} CPU)"
        f"  {count / (loading.wall + publishing.wall):7,.0f} records/s"
        f" ({count / (loading.cpu + publishing.cpu):,.0f} per CPU second)",
        flush=True,
    )
    return loading, publishing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=500_000)
    parser.add_argument("--backfill", action="store_true", help="also publish a run between the two")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, local_postgres(Path(home)) as url:
        engine = connect(url)
        first = measure(engine, "all new", options.records, 0, 2)
        _, second = measure(engine, "1% changed", options.records, 1, 0)
        if options.backfill:
            measure(engine, "a backfill", options.records, 2, 1)
        engine.dispose()
    met = second.wall < MOST_SECONDS and options.records / sum(part.wall for part in first) >= LEAST_RATE
    print(f"targets ({LEAST_RATE:,} new records/s; 1% changed in {MOST_SECONDS} s): {'met' if met else 'missed'}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
