"""The budget that workers share through Postgres. Each SharedBudget here stands for a process."""

import asyncio
import time
import uuid

import pytest
import sqlalchemy as sa

from pagemodel.crawl.manners.budget import Pace
from pagemodel.page.errors import Hopeless
from pagemodel.store.ledger import budget as budget_module
from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace


class Site:
    def __init__(self, database):
        self.database, self.name = database, uuid.uuid4().hex
        self.in_flight, self.most, self.turns = 0, 0, []

    def worker(self, run="run"):
        return SharedBudget(self.database, f"{self.name} {run}")

    async def visit(self, budget, pace, pages=1, seconds=0.0):
        for _ in range(pages):
            async with budget.turn(self.name, pace, spaced=True):
                self.turns.append((time.monotonic(), budget))
                self.in_flight += 1
                self.most = max(self.most, self.in_flight)
                await asyncio.sleep(seconds)
                self.in_flight -= 1

    async def crawl(self, pace, *, workers, pages, seconds=0.0, run="run"):
        budgets = [self.worker(run) for _ in range(workers)]
        await asyncio.gather(*(self.visit(budget, pace, pages, seconds) for budget in budgets))
        await asyncio.gather(*(budget.close() for budget in budgets))


@pytest.fixture
def site(database):
    return Site(database)


def test_workers_fill_the_concurrency_and_take_turns(site):
    asyncio.run(site.crawl(Pace(3, 0), workers=6, pages=8, seconds=0.1))
    assert site.most == 3
    assert len({budget for _, budget in site.turns[:24]}) == 6


def test_the_pages_of_one_worker_count_too(site):
    async def crawl():
        budget = site.worker()
        await asyncio.gather(*(site.visit(budget, Pace(2, 0), 3, 0.1) for _ in range(5)))
        await budget.close()

    asyncio.run(crawl())
    assert (site.most, len(site.turns)) == (2, 15)


def test_turns_are_spaced_over_all_workers(site):
    began = time.monotonic()
    asyncio.run(site.crawl(Pace(8, 0.05), workers=4, pages=5))
    assert all(moment - began >= number * 0.05 for number, (moment, _) in enumerate(site.turns))


def test_the_strictest_run_wins_until_it_ends(site, database):
    asyncio.run(site.crawl(Pace(1, 0), workers=1, pages=1, run="strict"))
    asyncio.run(site.crawl(Pace(4, 0), workers=4, pages=2, seconds=0.05))
    assert site.most == 1
    withdraw_pace(database, f"{site.name} strict")
    asyncio.run(site.crawl(Pace(4, 0), workers=4, pages=2, seconds=0.4))
    assert site.most == 4


def test_a_pause_reaches_a_worker_that_already_has_its_turn(site):
    async def crawl():
        waiting, rebuffed = site.worker(), site.worker()
        await site.visit(rebuffed, Pace(2, 1))
        visit = asyncio.create_task(site.visit(waiting, Pace(2, 1)))
        await asyncio.sleep(0.1)
        paused = time.monotonic()
        await rebuffed.pause(site.name, 1.5)
        await visit
        await asyncio.gather(waiting.close(), rebuffed.close())
        return site.turns[-1][0] - paused

    assert asyncio.run(crawl()) >= 1.5


def test_a_long_pause_is_reported_as_a_block(site):
    async def crawl():
        budget = site.worker()
        try:
            await budget.pause(site.name, 3600)
            await site.visit(budget, Pace(1, 0))
        finally:
            await budget.close()

    with pytest.raises(Hopeless, match="another 60 minutes"):
        asyncio.run(crawl())


def test_a_slow_page_keeps_its_place_and_a_dead_worker_loses_it(site, database, monkeypatch):
    monkeypatch.setattr(budget_module, "LEASE_SECONDS", 1.0)
    asyncio.run(site.crawl(Pace(1, 0), workers=2, pages=1, seconds=1.6))
    assert site.most == 1

    dead = "jsonb_build_object('dead.0', jsonb_build_array(0, date_part('epoch', clock_timestamp()) + 0.5))"
    began = time.monotonic()
    with database.begin() as connection:
        connection.execute(sa.text(f"update pagemodel.sites set leases = {dead} where site = :s"), {"s": site.name})
    asyncio.run(site.crawl(Pace(1, 0), workers=1, pages=1))
    assert site.turns[-1][0] - began >= 0.5


def test_a_lost_connection_is_made_again(site, database):
    async def crawl():
        budget = site.worker()
        await site.visit(budget, Pace(1, 0.2))
        with database.begin() as connection:
            connection.execute(sa.select(sa.func.pg_terminate_backend(budget._connection.info.backend_pid, 5000)))
        await site.visit(budget, Pace(1, 0.2), pages=2)
        await budget.close()

    asyncio.run(crawl())
    assert len(site.turns) == 3


def test_a_page_costs_one_round_trip(site, monkeypatch):
    statements, execute = [], SharedBudget._execute
    monkeypatch.setattr(SharedBudget, "_execute", lambda *arguments: statements.append(1) or execute(*arguments))
    asyncio.run(site.crawl(Pace(2, 0), workers=1, pages=200))
    assert len(statements) < 220
