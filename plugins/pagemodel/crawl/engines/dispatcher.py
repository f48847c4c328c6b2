"""Runs a branch on an engine. `auto` uses HTTP wherever samples and audits show that it gives what a browser gives."""

import asyncio
import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import LINK_TEXT, Branch, Route, digest
from pagemodel.crawl.branches.interpreter import BranchFailed, Interpreter, play
from pagemodel.crawl.branches.outcome import Outcome
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.likeness import page_kind
from pagemodel.crawl.engines.logins import Logins
from pagemodel.crawl.engines.scripts import Scripts, Sources
from pagemodel.crawl.engines.tab import LoggedOut, Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.plan import ARCHIVE
from pagemodel.model.blocks import Blocks
from pagemodel.model.locators import FieldSpec
from pagemodel.page.browser.browser import Browsers
from pagemodel.page.browser.page import BrowserPage
from pagemodel.page.browser.session import Needs
from pagemodel.page.errors import BadStatus, NeedsBrowser, Refused, Unavailable
from pagemodel.page.http.page import HttpPage
from pagemodel.page.interface import Page, View

SAMPLES = 3
SAMPLES_WITHOUT_SCRIPTS = 1
AUDIT_EVERY = 128  # and more often at first: after 8, 16, 32 and 64 pages
_LOSING_STREAK = 8  # HTTP tries in a row that were for nothing, after which only one page in `_PROBE_EVERY` is tried
_PROBE_EVERY = 25
# How an engine came by its records, which may differ where the records do not.
_INCIDENTAL_CHOICES = (LINK_TEXT, "met", "walk")
_INCIDENTAL_NOTES = ("warning", "list", "unsteady", "reread", "uncovered")


@dataclass
class _Proof:
    """What is known of one kind of page at one step."""

    scripts: Scripts
    agreed: int = 0
    sampling: list[set[str]] = field(default_factory=list)  # for each sample under way: what is new about it
    trusted: int = 0
    features: set[str] = field(default_factory=set)
    sampled: asyncio.Event = field(default_factory=asyncio.Event)


class _Trial(NamedTuple):
    """What a branch gave over HTTP."""

    outcome: Outcome
    kind: str
    features: set[str]
    scripted: set[View]  # its pages, if they have scripts

    def news_for(self, proof: _Proof) -> set[str]:
        """What no page had that a browser has confirmed."""
        doubts = proof.scripts.doubts_about(self.scripted) if self.scripted else set()
        return doubts | (self.features - proof.features)


class Engines:
    def __init__(self, context: Context, pages: int, sessions: set[str]) -> None:
        self._context, self._engine = context, context.plan.engine
        self.distrusted: set[str] = set()
        self._sources = Sources(context)
        self._proofs: defaultdict[str, _Proof] = defaultdict(lambda: _Proof(Scripts(self._sources)))
        self._losses: defaultdict[int | None, int] = defaultdict(int)
        self._needs_browser: set[int | None] = set()

        @cache
        def browsers() -> Browsers:
            def note(session: str, is_open: bool) -> None:
                (sessions.add if is_open else sessions.discard)(session)

            return Browsers(context.surroundings.webdriver(), context.gate, _needs(context), note)

        most = min(pages, context.surroundings.browsers or max(4, 2 * (os.cpu_count() or 1)))
        self._browser = Tabs(lambda: Tab(_browser_page(context, browsers()), context, play), most)
        self._http = Tabs(lambda: Tab(_plain_page(context), context, play), 2 * pages)
        self._pages, self._lately_http = pages, False
        self._logins = Logins(lambda branch: Interpreter(context, self._browser).hand_over(branch))

    @property
    def open_routes(self) -> list[Route]:
        return self._http.open_routes + self._browser.open_routes

    async def idle_browser(self) -> Tab:
        """A tab as the last branch left it, to look at."""
        return await self._browser.take(None)

    @property
    def room(self) -> int:
        """How many branches may run. Over HTTP some queue for the site's slots, so none idles while a page is read."""
        return self._pages + self._pages // 2 * self._lately_http

    async def close(self) -> None:
        await self._browser.close()
        await self._http.close()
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
        if not (outcome.children or "crawl" in (branch.choice or ())):
            outcome.proof = outcome.proof or proof
        self.distrusted |= second_looks.doubted

    async def _run(self, branch: Branch) -> Outcome:
        if self._engine == "browser":
            return await self._in_browser(branch)
        if self._engine == ARCHIVE:
            archived = Interpreter(self._context, self._http)
            outcome = await archived.run(branch)
            as_responses = any(view.document.hidden is None for view in archived.views)
            outcome.why = "a response" if as_responses else "a rendered page"
            return outcome
        http = Interpreter(self._context, self._http, self._logins)
        if self._engine == "http":
            return await http.run(branch)
        step = branch.node
        if why := self._reason_not_to_try(branch):
            return await self._in_browser(branch, why)
        try:
            outcome = await http.run(branch)
        except BranchFailed as failed:
            error = failed.error
            busy = isinstance(error, BadStatus) and error.status in (429, 503)
            if busy or isinstance(error, Unavailable | Refused):
                raise  # a browser would meet the same, and must not hurry the site
            if isinstance(error, NeedsBrowser):
                self._needs_browser.add(step)
            self._losses[step] += not isinstance(error, LoggedOut)
            return await self._in_browser(branch, "a step needs it" if step in self._needs_browser else "HTTP failed")
        return await self._judge(branch, outcome, http)

    def _reason_not_to_try(self, branch: Branch) -> str | None:
        if branch.node in self._needs_browser:
            return "a step needs it"
        if branch.tries:
            return "a retry"
        if self._losses[branch.node] < _LOSING_STREAK:
            return None
        self._losses[branch.node] += 1
        return "HTTP kept failing at this step" if self._losses[branch.node] % _PROBE_EVERY else None

    async def _in_browser(self, branch: Branch, why: str | None = None) -> Outcome:
        outcome = await Interpreter(self._context, self._browser).run(branch)
        outcome.why = why
        return outcome

    async def _judge(self, branch: Branch, outcome: Outcome, http: Interpreter) -> Outcome:
        views = http.views
        # Only a browser can tell that scripts add no article to a page.
        unread = outcome.entry.state == "skipped" and outcome.entry.reason != "not an article"
        if unread or all(view.document.kind != "html" for view in views):
            self._losses[branch.node] = 0
            outcome.why = "no HTML"  # JSON and XML read the same in every engine
            return outcome
        scripts = sorted({part for view in views for part in page_kind(view.document)})
        kind = digest(branch.node, scripts)
        stumbled = any(entry.state == "failed" or entry.branch.tries for entry in outcome.children)
        # Without scripts only style sheets can differ, and a missing field is simply missing.
        features = http.styled | http.features if scripts else http.styled
        proof, needed = self._proofs[kind], SAMPLES if scripts else SAMPLES_WITHOUT_SCRIPTS
        trial = _Trial(outcome, kind, features, views if scripts else set())
        while kind not in self.distrusted and _is_being_sampled(trial, proof, needed):
            await proof.sampled.wait()
        if kind in self.distrusted or stumbled:
            self._losses[branch.node] += 1
            return await self._in_browser(
                branch, "HTTP failed" if stumbled else "HTTP gave other results on such pages"
            )
        if proof.agreed < needed or trial.news_for(proof):
            return await self._compare(branch, trial, "a sample")
        proof.trusted += 1
        count = proof.trusted
        if count % AUDIT_EVERY == 0 or (8 <= count < AUDIT_EVERY and count & (count - 1) == 0):
            return await self._compare(branch, trial, "an audit")
        self._losses[branch.node] = 0
        outcome.proof, outcome.why = kind, "on trust"
        return outcome

    async def _compare(self, branch: Branch, trial: _Trial, why: str) -> Outcome:
        kind = trial.kind
        proof = self._proofs[kind]
        # Where every page is of a new kind, HTTP never gains anything.
        self._losses[branch.node] = self._losses[branch.node] + 1 if not (proof.agreed or proof.sampling) else 0
        news = trial.news_for(proof)
        proof.sampling.append(news)
        browser = Interpreter(self._context, self._browser)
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


def _is_being_sampled(trial: _Trial, proof: _Proof, needed: int) -> bool:
    """Whether the samples under way may show all that is to be known about this trial."""
    if proof.agreed < needed:
        return proof.agreed + len(proof.sampling) >= needed
    if not proof.sampling:
        return False
    news = trial.news_for(proof)
    return bool(news) and news <= set().union(*proof.sampling)


def _essence(outcome: Outcome) -> Any:
    """What two engines must agree on: the records, and all that the later branches start from."""

    def start(branch: Branch) -> Any:
        # A session's value differs at every visit, so cookies go by name.
        names = sorted(entry[:3] for entry in (*branch.state.cookies, *branch.state.storage))
        choice = {key: value for key, value in (branch.choice or {}).items() if key not in _INCIDENTAL_CHOICES}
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
    return ArchivePage(context.gate.client, replay, Keys(context.secrets.redact), as_browser=as_browser)


def _needs(context: Context) -> Needs:
    model = context.model
    pictures = any(isinstance(part, FieldSpec) and part.get in ("rect", "screenshot") for part in model.parts)
    pictures |= any(isinstance(part, Blocks) for part in model.parts)
    scrolls = any(getattr(part, "scroll", None) for part in model.parts)  # pictures give a page its length
    return Needs(
        context.gate.user_agent,
        context.gate.proxy,
        pictures or scrolls,
        ">>>" in model.text,
        model.site.ignore_requests,
        model.timezone if "timezone" in model.model_fields_set else None,
    )
