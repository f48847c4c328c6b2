"""The site's shared budget, for pages that are opened outside a run."""

import asyncio
import uuid

import sqlalchemy as sa

from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace


class SessionBudget(SharedBudget):
    """A crawl session's share of the budget. Its pace binds running crawls only until it is closed."""

    def __init__(self, database: sa.Engine) -> None:
        self._database = database
        self._holder = f"session-{uuid.uuid4().hex}"
        super().__init__(database, self._holder)

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            await asyncio.to_thread(withdraw_pace, self._database, self._holder)
