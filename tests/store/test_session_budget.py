"""The share of a site's budget that pages outside a run take."""

import asyncio
import uuid

import sqlalchemy as sa

from pagemodel.crawl.manners.budget import Pace
from pagemodel.store.ledger.session_budget import SessionBudget
from pagemodel.store.tables import sites


def test_a_sessions_pace_binds_others_only_until_it_closes(database):
    site = uuid.uuid4().hex

    def paces():
        with database.connect() as connection:
            return connection.scalar(sa.select(sites.c.paces).where(sites.c.site == site))

    async def visit():
        budget = SessionBudget(database)
        async with budget.turn(site, Pace(concurrency=1, interval=0), spaced=True):
            assert len(paces()) == 1
        await budget.close()

    asyncio.run(visit())
    assert paces() == {}
