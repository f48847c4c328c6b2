"""Runs a branch on an engine. `auto` uses HTTP wherever samples and audits show that it gives what a browser gives."""

import asyncio
import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import Branch, Route, digest
from pagemodel.crawl.branches.choices import CrawlPage, essence_of
from pagemodel.crawl.branches.interpreter import BranchFailed, Interpreter, play
from pagemodel.crawl.branches.outcome import BranchState, EngineReason, NoteKind, Outcome, SkipReason
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines._scripts import Scripts, Sources
from pagemodel.crawl.engines.likeness import page_kind
from pagemodel.crawl.engines.logins import LoggedOut, Logins
from pagemodel.crawl.engines.posts import posting_once
from pagemodel.crawl.engines.requests import reads_only_answers
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.lists.controls import Gesture
from pagemodel.crawl.plan import ARCHIVE
from pagemodel.model.fields import FieldSpec
from pagemodel.model.usage import all_steps
from pagemodel.page.browser.browser import Browsers
from pagemodel.page.browser.page import BrowserPage
from pagemodel.page.browser.session import Needs
from pagemodel.page.errors import BadStatus, NeedsBrowser, PageError, Refused, Unavailable
from pagemodel.page.http.page import HttpPage
from pagemodel.page.interface import Page, View

SAMPLES = 3
SAMPLES_WITHOUT_SCRIPTS = 1
AUDIT_EVERY = 128
_EARLY_AUDITS = (8, 16, 32, 64)
_LOSING_STREAK = 8  # HTTP tries in a row that were for nothing, after which only one page in `_PROBE_EVERY` is tried
_PROBE_EVERY = 25
_PATIENCE_SECONDS = 2  # of a sample or an audit with a busy browser, since starting another costs as much as ten pages
# How an engine came by its records, which may differ where the records do not.
_INCIDENTAL_NOTES = (
    NoteKind.ARTICLE,
    NoteKind.FILED,
    NoteKind.WARNING,
    NoteKind.LIST,
    NoteKind.EXTENT,
    NoteKind.UNSTEADY,
    NoteKind.REREAD,
    NoteKind.UNCOVERED,
    NoteKind.LISTING,
    NoteKind.UNDROPPED,
    NoteKind.DROPPED,
)


@dataclass
class _Proof:
    """What is known of one kind of page at one step."""

    scripts: Scripts
    agreed: int = 0
    sampling: list[set[str]] = field(default_factory=list)  # for each sample under way: what is new about it
    trusted: int = 0
    features: set[str] = field(default_factory=set)
    sampled: asyncio.Event = field(default_factory=asyncio.Event)

    def is_due_for_audit(self) -> bool:
        return self.trusted % AUDIT_EVERY == 0 or self.trusted in _EARLY_AUDITS


class _Trial(NamedTuple):
    """What a branch gave over HTTP."""

    outcome: Outcome
    kind: str
    features: set[str]
    scripted: set[View]  # its pages, if they have scripts

    @property
    def samples_needed(self) -> int:
        return SAMPLES if self.scripted else SAMPLES_WITHOUT_SCRIPTS

    @property
    def has_stumbled(self) -> bool:
        """Whether one of its children failed."""
        return any(entry.state == BranchState.FAILED or entry.branch.tries for entry in self.outcome.children)

    def news_for(self, proof: _Proof) -> set[str]:
        """What no page had that a browser has confirmed."""
        news = self.features - proof.features
        if self.scripted:
            news |= proof.scripts.doubts_about(self.scripted)
        return news


class Engines:
    """A worker's tabs of each engine, and what it has learned about which pages need a browser."""

    def __init__(self, context: Context, pages: int, sessions: set[str]) -> None:
        self._context = context
        self._engine = context.plan.engine
        if self._engine != ARCHIVE and reads_only_answers(context.model):
            self._engine = "http"
        self.distrusted: set[str] = set()
        self._sources = Sources(context)
        self._proofs: defaultdict[str, _Proof] = defaultdict(lambda: _Proof(Scripts(self._sources)))
        self._losses: defaultdict[int | None, int] = defaultdict(int)
        self._needs_browser: set[int | None] = set()

        @cache
        def browsers() -> Browsers:
            def note(session: str, is_open: bool) -> None:
                if is_open:
                    sessions.add(session)
                else:
                    sessions.discard(session)

            return Browsers(context.surroundings.webdriver(), context.gate, _needs(context), note)

        most = min(pages, context.surroundings.browsers or max(4, 2 * (os.cpu_count() or 1)))
        self._browser = Tabs(lambda: Tab(_browser_page(context, browsers()), context, play), most)
        self._http = Tabs(lambda: Tab(_plain_page(context), context, play), 2 * pages)
        self._pages = pages
        self._lately_http = False
        # A `setup` of only requests has a tab of its own, and its one login serves the browsers too.
        self._for_setup = Tabs(lambda: Tab(_plain_page(context), context, play), 1)
        setup_tabs = self._browser if context.setup.needs_browser else self._for_setup
        self._logins = Logins(lambda branch: Interpreter(context, setup_tabs).hand_over(branch), context.gate.proxies)

    @property
    def open_routes(self) -> list[Route]:
        return self._http.open_routes + self._browser.open_routes

    async def idle_browser(self) -> Tab:
        """A tab as the last branch left it, to look at."""
        return await self._browser.take(None)

    @property
    def room(self) -> int:
        """How many branches may run. Over HTTP some queue for the site's slots, so none idles while a page is read."""
        if self._lately_http:
            return 2 * self._pages - 1  # so that a concurrency of 1 still means one branch at a time
        return self._pages

    async def close(self) -> None:
        await self._browser.close()
        await self._http.close()
        await self._for_setup.close()
        await self._sources.close()

    async def run(self, branch: Branch) -> Outcome:
        outcome = await self._run(branch)
        self._lately_http = outcome.engine == "http"
        self._note_first_look(branch, outcome)
        return outcome

    def _note_first_look(self, branch: Branch, outcome: Outcome) -> None:
        """A page that led on was no mishap, and a crawl's page cannot be taken back by itself."""
        second_looks = self._context.second_looks
        proof = second_looks.proof_for(branch.id)
        if not (outcome.children or isinstance(branch.choice, CrawlPage)):
            outcome.proof = outcome.proof or proof
        self.distrusted |= second_looks.doubted

    async def _run(self, branch: Branch) -> Outcome:
        if self._engine == "browser":
            return await self._in_browser(branch)
        if self._engine == ARCHIVE:
            return await self._from_archive(branch)
        if self._engine == "http":
            return await Interpreter(self._context, self._http, self._logins).run(branch)
        if why := self._reason_not_to_try(branch):
            return await self._in_browser(branch, why)
        with posting_once():
            return await self._try_http(branch)

    def _browser_interpreter(self, patience: float = 0) -> Interpreter:
        if self._context.setup.needs_browser:
            return Interpreter(self._context, self._browser, patience=patience)
        return Interpreter(self._context, self._browser, self._logins, patience=patience)

    async def _in_browser(self, branch: Branch, why: EngineReason | None = None) -> Outcome:
        outcome = await self._browser_interpreter().run(branch)
        outcome.why = why
        return outcome

    async def _from_archive(self, branch: Branch) -> Outcome:
        archived = Interpreter(self._context, self._http)
        outcome = await archived.run(branch)
        if any(view.document.hidden is None for view in archived.views):
            outcome.why = EngineReason.ARCHIVED_RESPONSE
        else:
            outcome.why = EngineReason.ARCHIVED_RENDERING
        return outcome

    # `auto`

    def _reason_not_to_try(self, branch: Branch) -> EngineReason | None:
        step = branch.node
        if step in self._needs_browser or _is_turned_by_script(branch.route, self._context):
            return EngineReason.STEP_NEEDS_BROWSER
        if branch.tries:
            return EngineReason.RETRY
        if self._losses[step] < _LOSING_STREAK:
            return None
        self._losses[step] += 1
        if self._losses[step] % _PROBE_EVERY == 0:
            return None
        return EngineReason.PAGES_NEED_BROWSER

    async def _try_http(self, branch: Branch) -> Outcome:
        http = Interpreter(self._context, self._http, self._logins)
        try:
            outcome = await http.run(branch)
        except BranchFailed as failed:
            if _browser_would_fail_too(failed.error) or self._is_of_shared_login(failed):
                raise
            return await self._in_browser(branch, self._note_loss(branch.node, failed.error))
        if _reads_the_same_in_a_browser(outcome, http.views):
            self._losses[branch.node] = 0
            outcome.why = EngineReason.NO_HTML
            return outcome
        return await self._judge(branch, _trial_of(branch, outcome, http))

    def _is_of_shared_login(self, failed: BranchFailed) -> bool:
        """Whether a login has failed or ended that a browser would only be handed as well."""
        if self._context.setup.needs_browser:
            return False
        lines_of_setup = [step.line for step in self._context.model.setup]
        return isinstance(failed.error, LoggedOut) or failed.failure.line in lines_of_setup

    def _note_loss(self, step: int | None, error: PageError) -> EngineReason:
        """Learn from a try over HTTP that was for nothing, and give the reason for the browser."""
        if isinstance(error, NeedsBrowser):
            self._needs_browser.add(step)
        if not isinstance(error, LoggedOut):
            self._losses[step] += 1
        if step in self._needs_browser:
            return EngineReason.STEP_NEEDS_BROWSER
        return EngineReason.PAGE_NEEDS_BROWSER

    async def _judge(self, branch: Branch, trial: _Trial) -> Outcome:
        """Take what HTTP gave on trust, or have a browser run the branch too."""
        proof = self._proofs[trial.kind]
        while trial.kind not in self.distrusted and _is_being_sampled(trial, proof):
            await proof.sampled.wait()
        if why := self._reason_to_reject(trial):
            self._losses[branch.node] += 1
            return await self._in_browser(branch, why)
        if proof.agreed < trial.samples_needed or trial.news_for(proof):
            return await self._compare(branch, trial, EngineReason.SAMPLE)
        proof.trusted += 1
        if proof.is_due_for_audit():
            return await self._compare(branch, trial, EngineReason.AUDIT)
        self._losses[branch.node] = 0
        trial.outcome.proof = trial.kind
        trial.outcome.why = EngineReason.TRUSTED
        return trial.outcome

    def _reason_to_reject(self, trial: _Trial) -> EngineReason | None:
        if trial.has_stumbled:
            return EngineReason.PAGE_NEEDS_BROWSER
        if trial.kind in self.distrusted:
            return EngineReason.RESULTS_DIFFER
        return None

    async def _compare(self, branch: Branch, trial: _Trial, why: EngineReason) -> Outcome:
        """Run the branch in a browser, whose outcome stands, and learn whether HTTP gave the same."""
        kind = trial.kind
        proof = self._proofs[kind]
        if proof.agreed or proof.sampling:
            self._losses[branch.node] = 0
        else:
            self._losses[branch.node] += 1  # where every page is of a new kind, HTTP never gains anything
        news = trial.news_for(proof)
        proof.sampling.append(news)
        browser = self._browser_interpreter(_PATIENCE_SECONDS)
        browser.may_hold_links = False  # HTTP holds none
        try:
            outcome = await browser.run(branch)
        except BranchFailed as failed:
            if not isinstance(failed.error, Unavailable | BadStatus | LoggedOut):
                self.distrusted.add(kind)
            raise
        else:
            outcome.why = why
            needs_data = proof.scripts.ask_about_each_page(trial.scripted, browser.conducts)
            if needs_data or _essence(outcome) != _essence(trial.outcome):
                self.distrusted.add(kind)
                return outcome
            if trial.scripted:
                await proof.scripts.confirm(trial.scripted, browser.conducts)
            proof.agreed += 1
            proof.features |= trial.features
            return outcome
        finally:
            proof.sampling.remove(news)
            proof.sampled.set()
            proof.sampled = asyncio.Event()


def _is_turned_by_script(route: Route | None, context: Context) -> bool:
    """Whether a pager is on the route. One whose Next is a plain link would have started the route anew."""
    if route is None or not context.surroundings.shortcuts:
        return False
    turns = (move for move in route.moves if context.program.nodes[move.node].step.turns_pages)
    return any(move.argument != Gesture.SCROLL_PAST for move in turns)


def _browser_would_fail_too(error: PageError) -> bool:
    """A browser must not hurry a site that is busy, either."""
    is_busy = isinstance(error, BadStatus) and error.status in (429, 503)
    return is_busy or isinstance(error, Unavailable | Refused)


def _reads_the_same_in_a_browser(outcome: Outcome, views: set[View]) -> bool:
    """JSON and XML do, and so does a page that was not read."""
    entry = outcome.entry
    # Only a browser can tell that scripts add no article to a page.
    is_unread = entry.state == BranchState.SKIPPED and entry.reason != SkipReason.NOT_AN_ARTICLE
    return is_unread or all(view.document.kind != "html" for view in views)


def _trial_of(branch: Branch, outcome: Outcome, http: Interpreter) -> _Trial:
    scripts = sorted({part for view in http.views for part in page_kind(view.document)})
    kind = digest(branch.node, scripts)
    if scripts:
        return _Trial(outcome, kind, features=http.styled | http.features, scripted=http.views)
    # Without scripts only style sheets can differ, and a missing field is simply missing.
    return _Trial(outcome, kind, features=http.styled, scripted=set())


def _is_being_sampled(trial: _Trial, proof: _Proof) -> bool:
    """Whether the samples under way may show all that is to be known about this trial."""
    if proof.agreed < trial.samples_needed:
        return proof.agreed + len(proof.sampling) >= trial.samples_needed
    if not proof.sampling:
        return False
    news = trial.news_for(proof)
    return bool(news) and news <= set().union(*proof.sampling)


def _essence(outcome: Outcome) -> Any:
    """What two engines must agree on: the records, and all that the later branches start from."""

    def start(branch: Branch) -> Any:
        # A session's value differs at every visit, so cookies go by name.
        names = sorted(entry[:3] for entry in (*branch.state.cookies, *branch.state.storage))
        choice = branch.choice and essence_of(branch.choice)
        return branch.id, branch.order, branch.variables, choice, branch.route and branch.route.url, names

    children = [(entry.state, start(entry.branch)) for entry in outcome.children]
    notes = [note for note in outcome.notes if note.kind not in _INCIDENTAL_NOTES]
    return outcome.entry.state, outcome.records, children, notes


def _browser_page(context: Context, browsers: Browsers) -> Page:
    if context.recorder is None:
        return BrowserPage(browsers, context.gate.client)
    from pagemodel.page.archive.recorded import RecordingPage

    return RecordingPage(browsers, context.gate.client, context.recorder)


def _plain_page(context: Context) -> Page:
    if (replay := context.surroundings.replay) is None:
        return HttpPage(context.gate.client, as_browser=context.plan.engine == "auto")
    from pagemodel.page.archive.keys import Keys
    from pagemodel.page.archive.page import ArchivePage

    as_browser = context.model.engine != "http"
    return ArchivePage(context.gate.client, replay, Keys(context.secrets.redact_whole), as_browser=as_browser)


def _needs(context: Context) -> Needs:
    model = context.model
    reads_layout = any(isinstance(part, FieldSpec) and part.get in ("rect", "screenshot") for part in model.parts)
    # Pictures give a page its length, so scrolling needs them too.
    needs_pictures = any(step.needs_pictures or step.scrolled_css for step in all_steps(model))
    whole_pages = context.surroundings.whole_pages
    return Needs(
        context.gate.user_agent,
        pictures=whole_pages or reads_layout or needs_pictures,
        frames=whole_pages or ">>>" in model.whole_text,
        ignored_requests=model.site.ignore_requests,
        timezone=model.timezone if "timezone" in model.model_fields_set else None,
        options=model.browser,
        kept_answers=context.kept_answers,
    )
