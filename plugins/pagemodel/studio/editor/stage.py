"""The editor's browser, and the crawl's own interpreter held to one step at a time."""

import asyncio
import uuid
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.interpreter import BranchFailed, Interpreter, play
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.plan import Plan
from pagemodel.model import Model
from pagemodel.page.browser.browser import Browsers
from pagemodel.page.browser.pointable import PointablePage
from pagemodel.page.browser.session import Needs
from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace
from pagemodel.studio.host import Host


class _NoFiles:
    def put(self, name: str, sha256: str, content: bytes) -> str:
        return "(not stored in a preview)"


async def _nothing_is_seen(_: object) -> set[str]:
    return set()


def today(model: Model) -> datetime:
    return datetime.now(UTC).astimezone(ZoneInfo(model.timezone))


class Stage(Interpreter):
    """It lasts for as long as the model's `site`, hosts and secrets stay the same."""

    def __init__(self, host: Host, model: Model, origins: tuple[str, ...], program: Program) -> None:
        database, now = host.database(), today(model)
        plan = Plan(f"editor-{uuid.uuid4().hex}", model, "browser", now.date(), now, origins)
        surroundings = Surroundings(host.webdriver, _NoFiles(), host.secret, host.private_networks())
        surroundings.budget = partial(SharedBudget, database, plan.run)
        context = Context(plan, surroundings, _nothing_is_seen)
        context.program, context.sampler.wanted = program, set()
        needs = Needs(context.gate.user_agent, context.gate.proxy, True, True, model.site.ignore_requests)
        self.page = PointablePage(Browsers(host.webdriver(), context.gate, needs, lambda *_: None), context.gate.client)
        self.shown = Tab(self.page, context, play)
        super().__init__(context, Tabs(lambda: self.shown, 1))
        self._database = database
        self.arrived: Cursor | None = None

    def adopt(self, model: Model) -> None:
        """A preview shows a login form or a record without its key, where a run would fail."""
        self.context.model = model.model_copy(update={"retries": 0, "key": (), "logged_out": None})

    async def tab(self, branch: Branch) -> Tab:
        return self.shown

    async def advance(self, cursor: Cursor) -> None:
        if cursor.page is not None and cursor.branch.node is None and not cursor.nested:
            self.arrived = cursor  # a `paginate` is on its page, and would now run the steps after it
        await super().advance(cursor)

    async def _add_evidence(self, failed: BranchFailed) -> None:
        """The page itself is in view."""

    async def close(self) -> None:
        await self.page.close()
        await self.context.close()
        await asyncio.to_thread(withdraw_pace, self._database, self.context.plan.run)
