"""The editor's browser, and the crawl's own interpreter held to one step at a time."""

from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.interpreter import BranchFailed, Interpreter
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.plan import Terms
from pagemodel.crawl.session import Session
from pagemodel.model import Model
from pagemodel.model.usage import all_steps
from pagemodel.page.browser.browser import Browsers
from pagemodel.page.browser.pointable import PointablePage
from pagemodel.page.browser.session import Needs
from pagemodel.store.ledger.session_budget import SessionBudget
from pagemodel.studio.host import Host


class _PreviewFiles:
    """A store that keeps only the latest download, for a step that uploads it."""

    def __init__(self) -> None:
        self._latest: dict[str, bytes] = {}

    def put(self, name: str, sha256: str, content: bytes) -> str:
        self._latest = {sha256: content}
        return "(not stored in a preview)"

    def get(self, name: str, sha256: str) -> bytes | None:
        return self._latest.get(sha256)


def today(model: Model) -> datetime:
    return datetime.now(UTC).astimezone(ZoneInfo(model.timezone))


def studio_surroundings(host: Host) -> Surroundings:
    """Gives no more rights than a run has, within the budget that running crawls share."""
    return Surroundings(
        webdriver=host.webdriver,
        files=_PreviewFiles(),
        secrets=host.secret,
        private_networks=host.private_networks(),
        budget=partial(SessionBudget, host.database()),
    )


def studio_session(host: Host, model: Model, origins: tuple[str, ...]) -> Session:
    now = today(model)
    terms = Terms(model=model, engine="browser", day=now.date(), started=now, origins=origins)
    return Session(terms, studio_surroundings(host))


def fetched_urls(model: Model) -> tuple[str, ...]:
    return tuple(pattern for step in all_steps(model) for pattern in step.fetched_urls)


def pointable_page(context: Context) -> PointablePage:
    """Gives a page in a browser of its own, which loads all that a person would see."""
    gate = context.gate
    needs = Needs(
        gate.user_agent,
        pictures=True,
        frames=True,
        ignored_requests=context.model.site.ignore_requests,
        options=context.model.browser,
        kept_answers=fetched_urls(context.model),
    )
    browsers = Browsers(context.surroundings.webdriver(), gate, needs, lambda *_: None)
    return PointablePage(browsers, gate.client)


class Stage(Interpreter):
    """The interpreter on the editor's one tab. It lasts while the browser, hosts and secrets stay the same."""

    def __init__(self, host: Host, model: Model, origins: tuple[str, ...], program: Program) -> None:
        self._session = studio_session(host, model, origins)
        context = self._session.context
        context.program = program
        context.sampler.wanted = set()
        self.page = pointable_page(context)
        self.shown = self._session.tab_on(self.page)
        super().__init__(context, Tabs(lambda: self.shown, 1))
        self.may_hold_links = False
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
        await self._session.close()
