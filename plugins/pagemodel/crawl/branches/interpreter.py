"""Runs one branch to its next array command, and its children as far as reading takes them."""

import asyncio
import contextlib
from typing import Any

from pagemodel.crawl.branches import _quota
from pagemodel.crawl.branches._crashes import FATAL, Crashed, report_crash
from pagemodel.crawl.branches.branch import OPENING, Branch, Move, Route
from pagemodel.crawl.branches.choices import Choice, signature_of
from pagemodel.crawl.branches.cursor import Cursor, NothingListed, Skipped
from pagemodel.crawl.branches.kept_tokens import take_tokens_out, with_tokens
from pagemodel.crawl.branches.logging_in import archived, keep_tokens, replayed_login, step_of_setup, values_of
from pagemodel.crawl.branches.outcome import BranchState, Entry, Failure, Note, NoteKind, Outcome
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.branches.redaction import redact_outcome
from pagemodel.crawl.branches.samples import Drafts
from pagemodel.crawl.commands.base import Children, Command, command_for
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.likeness import kind_of_element, kind_of_value
from pagemodel.crawl.engines.logins import LoggedOut, Login, Logins
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.lists.endless import UnwalkedList, warn_of_endless_lists
from pagemodel.crawl.tokens import without_answered_tokens
from pagemodel.model.step import Step
from pagemodel.page.document import Conduct, Element
from pagemodel.page.errors import (
    BadStatus,
    BrowserLost,
    Hopeless,
    PageError,
    PostedThroughDeadProxy,
    ProxyDown,
    SecondLook,
)
from pagemodel.page.interface import View
from pagemodel.page.time_limit import step_timeout

_EVIDENCE_SECONDS = 10
_SIBLINGS_WITH_EVIDENCE = 3  # siblings mostly fail alike, and a few pictures of their one page are enough


class BranchFailed(Exception):
    """One try of a branch has failed. The error decides whether there is another, and the failure is what is stored."""

    def __init__(self, error: PageError, failure: Failure) -> None:
        super().__init__(failure.cause)
        self.error = error
        self.failure = failure

    @classmethod
    def at(cls, step: Step, branch: Branch, error: PageError, context: Context) -> "BranchFailed":
        redact = context.secrets.redact
        url = error.url or branch.url
        failure = Failure(
            line=step.line, step=str(step), url=url and redact(url), choices=branch.labels, cause=redact(str(error))
        )
        return cls(error, failure)


_EXPECTED = (Skipped, NothingListed, BranchFailed, *FATAL)


async def play(tab: Tab, move: Move) -> object:
    """Make a move, for the first time or in a replay."""
    timeout = tab.context.model.timeout
    if move.node == OPENING:
        url, _, referrer = move.argument.partition(" ")
        await tab.open(url, tab.view.state, timeout, referrer or None)
        return None
    step = tab.context.program.nodes[move.node].step
    if on_step := tab.context.surroundings.on_step:
        where = f" in “{move.place[-1].label}”" if move.place else ""
        on_step(f"    acting: {step}{where}")
    return await command_for(step).play(step, tab, move, step.timeout or timeout)


class Interpreter:
    """One try of one branch, on one engine."""

    def __init__(self, context: Context, tabs: Tabs, logins: Logins | None = None, *, patience: float = 0) -> None:
        """With `logins`, the tabs do not run `setup`, but take over what it left in another tab.

        `patience` is the seconds to wait for a busy tab before another is started.
        """
        self.context = context
        self.features: set[str] = set()
        self.styled: set[str] = set()
        self.views: set[View] = set()
        self.conducts: list[Conduct] = []
        self.may_hold_links = True
        self.unwalked: list[UnwalkedList] = []
        self._tabs = tabs
        self._logins = logins
        self._patience = patience
        self._tab: Tab | None = None
        self._branch_id = ""
        self._tries = 0
        self._is_judged = logins is not None and context.plan.engine == "auto"
        self._drafts: Drafts = {}

    async def run(self, branch: Branch) -> Outcome:
        """Raises `BranchFailed`."""
        outcome = Outcome(Entry(branch, BranchState.DONE))
        self._branch_id = branch.id
        self._tries = branch.tries
        self._drafts = self.context.sampler.begin(branch.id)
        try:
            await self.advance(Cursor(self, await self._runnable(branch), outcome))
            if self._tab and self.unwalked:
                await warn_of_endless_lists(self._tab, self.unwalked)
        except Skipped as skipped:
            entry = Entry(branch, BranchState.SKIPPED, skipped.reason)
            # A `crawl` goes on through a page that a later step skips.
            outcome = Outcome(entry, children=outcome.children, notes=list(skipped.notes))
        except BranchFailed as failed:
            if self._tab:
                await self._clean_up_after(failed, branch, self._tab)
            raise
        finally:
            if self._tab:
                self._give_back(self._tab, outcome)
        if self.context.setup.is_confidential:
            take_tokens_out(outcome, self.context.secrets)
        redact_outcome(outcome, self.context.secrets)
        return outcome

    async def _runnable(self, branch: Branch) -> Branch:
        """A copy of the branch for this try. Where it may need a login's values, it logs in before its first step."""
        if branch.node is None or not self.context.setup.is_confidential:
            return branch.copy()
        try:
            login = (await self.tab(branch)).login
            assert login is not None
            return with_tokens(branch.copy(), login)
        except PageError as error:
            raise BranchFailed.at(self.context.program.nodes[branch.node].step, branch, error, self.context) from None

    async def _clean_up_after(self, failed: BranchFailed, branch: Branch, tab: Tab) -> None:
        error = failed.error
        if isinstance(error, LoggedOut):
            error.is_of_new_login = tab.login is None or tab.login.made_for == branch.id
            self._forget_login(branch, tab)
        if self._is_last_try(branch, error):
            await self._add_evidence(failed)
        if isinstance(error, SecondLook | ProxyDown | BrowserLost | Crashed):
            tab.route = None
        if isinstance(error, BrowserLost):
            tab.login = None

    def _is_last_try(self, branch: Branch, error: PageError) -> bool:
        is_out_of_tries = isinstance(error, Hopeless) or branch.tries >= self.context.model.retries
        return is_out_of_tries and not isinstance(error, SecondLook | ProxyDown)

    def _give_back(self, tab: Tab, outcome: Outcome) -> None:
        self.views.update(tab.loads)
        outcome.engine = tab.page.engine
        outcome.notes += [Note(NoteKind.WARNING, text) for text in tab.warnings]
        is_wanted = any(entry.branch.route == tab.route for entry in outcome.children if entry.branch.route)
        self._tabs.give_back(tab, wanted_again=is_wanted)

    # Steps

    async def advance(self, cursor: Cursor) -> None:
        """Run a branch's steps until it ends, forks, or has to wait for a turn of its own."""
        branch = cursor.branch
        surroundings = self.context.surroundings
        while branch.node is not None:
            node = cursor.node
            command = command_for(node.step)
            if cursor.inline and (command.acts(node.step, branch) or not surroundings.shortcuts):
                self._park(cursor, leaves=command.leaves(node.step, branch))
                return
            if surroundings.on_step:
                surroundings.on_step(f"line {node.step.line}: {node.step}")
            children = await self._run_step(command, node, cursor)
            if surroundings.on_page and cursor.view:
                surroundings.on_page(branch, cursor.view.document)
            if children is not None:
                await self._advance_children(cursor, children)
                break
            branch.node = node.following
        cursor.outcome.finished += cursor.inline

    async def _run_step(self, command: Command[Any], node: Node, cursor: Cursor) -> Children:
        branch = cursor.branch
        choice = branch.choice
        branch.choice = None
        step_timeout.set(node.step.timeout or self.context.model.timeout)
        try:
            if self._is_in_setup:
                async with step_of_setup(node.step, cursor):
                    return await self._run_command(command, node, cursor, choice)
            return await self._run_command(command, node, cursor, choice)
        except PageError as error:
            raise BranchFailed.at(node.step, branch, self._meaning_of(error), self.context) from None
        except _EXPECTED:
            raise
        except Exception as error:
            crash = report_crash(error, branch, self.context.secrets)
            raise BranchFailed.at(node.step, branch, crash, self.context) from None

    async def _run_command(self, command: Command[Any], node: Node, cursor: Cursor, choice: Choice | None) -> Children:
        running = command.enter(node.step, cursor, choice) if choice else command.run(node.step, cursor)
        if node.id in self.context.sampler.wanted:
            running = self.context.sampler.watch(running, cursor, self._drafts, entering=choice is not None)
        if excerpt := self.context.surroundings.excerpt:
            running = excerpt.crop(running, cursor)
        return await running

    def _meaning_of(self, error: PageError) -> PageError:
        """A 401 is the end of a login, where there is a `setup` to make another. A dead proxy may rule out a retry."""
        if isinstance(error, ProxyDown) and not self._is_in_setup:
            has_posted = self._tab is not None and self._tab.has_posted
            return PostedThroughDeadProxy(error) if has_posted or error.may_have_posted else error
        has_login = self.context.model.setup and not self._is_in_setup
        if has_login and isinstance(error, BadStatus) and error.status == 401:
            return LoggedOut.by_status(error)
        return error

    def _park(self, cursor: Cursor, *, leaves: bool) -> None:
        """List the branch as pending."""
        branch = cursor.branch
        if cursor.page:
            cursor.note_read(signature_of(branch.choice) if branch.choice else branch.scope_contents)
        if leaves and self.context.surroundings.shortcuts:
            branch.route = None
            branch.scope = ()
        cursor.outcome.children.append(Entry(branch))

    async def _advance_children(self, parent: Cursor, children: list[Branch]) -> None:
        for done, child in enumerate(children):
            if _quota.is_met(parent, children, done):
                parent.outcome.notes.append(Note(NoteKind.UNREAD, "", len(children) - done))
                return
            await self._advance_child(parent, child)

    async def _advance_child(self, parent: Cursor, child: Branch) -> None:
        outcome = parent.outcome
        position = outcome.position()
        cursor = Cursor(self, child.copy(), outcome, parent.view, inline=True, nested=parent.nested, page=parent.page)
        try:
            await self.advance(cursor)
        except Skipped as skipped:
            outcome.rewind(position)
            outcome.notes += skipped.notes
            parent.skip(child, skipped.reason)
        except BranchFailed as failed:
            if parent.nested or failed.error.is_ours:
                raise
            outcome.rewind(position)
            parent.note_read(child.scope_contents)
            outcome.children.append(await self._entry_after(failed, child, outcome.children))

    async def _entry_after(self, failed: BranchFailed, child: Branch, siblings: list[Entry]) -> Entry:
        """A child that failed in its parent's turn has its further tries in a turn of its own."""
        if self.context.model.retries and not isinstance(failed.error, Hopeless):
            child.tries = 1
            return Entry(child)
        if sum(entry.state == BranchState.FAILED for entry in siblings) < _SIBLINGS_WITH_EVIDENCE:
            await self._add_evidence(failed)
        return Entry(child, BranchState.FAILED, failure=failed.failure)

    async def _add_evidence(self, failed: BranchFailed) -> None:
        tab = self._tab
        if tab is None or tab.last_view is None or failed.failure.html:
            return
        secrets = self.context.secrets
        markup = tab.last_view.document.markup
        if tab.login is None and self.context.setup.is_confidential:  # the page is one of `setup`
            markup = without_answered_tokens(markup)
        failed.failure.html = secrets.redact(markup)
        if tab.page.engine == "browser" and tab.last_view.document.kind == "html":
            with contextlib.suppress(PageError, TimeoutError):
                async with asyncio.timeout(_EVIDENCE_SECONDS):
                    failed.failure.screenshot = await tab.page.screenshot(conceal=secrets.to_conceal(markup))

    # What `auto` judges by

    def note_element(self, field: str, element: Element) -> None:
        if self._is_judged:
            self.features.add(f"{field} {kind_of_element(element)}")

    def note_values(self, line: int, values: dict[str, Any]) -> None:
        if self._is_judged:
            self.features.update(f"{line} {name} {kind_of_value(value)}" for name, value in values.items())

    # The tab and its login

    @property
    def open_routes(self) -> list[Route]:
        if self._tab and self._tab.route:
            return [self._tab.route]
        return []

    @property
    def _is_in_setup(self) -> bool:
        return self._tab is not None and self._tab.in_setup

    async def tab(self, branch: Branch) -> Tab:
        """The tab of this try, which is taken and logged in when it is first needed."""
        if self._tab is None:
            setup = self.context.program.setup
            if setup and self._logins:
                await self._logins.get(self._login_input(branch), branch)  # no browser starts for a login that fails
            tab = self._tab = await self._tabs.take(branch.route, patience=self._patience)
            tab.branch = self._branch_id
            tab.tries = self._tries
            tab.loads = []
            tab.has_posted = False
            tab.warnings = []
            if setup:
                await self._log_in(tab, branch, setup)
            self.context.work_on(tab)
        return self._tab

    async def log_in_again(self, branch: Branch) -> None:
        """For a branch that is stepped through outside a run, where no new try would do it."""
        if setup := self.context.program.setup:
            tab = await self.tab(branch)
            self._forget_login(branch, tab)
            await self._log_in(tab, branch, setup)

    def _login_input(self, branch: Branch) -> str | None:
        return branch.input if self.context.setup.is_per_input else None

    async def _log_in(self, tab: Tab, branch: Branch, setup: Node) -> None:
        input_ = self._login_input(branch)
        login = tab.login
        if self._logins is not None:
            login = await self._logins.get(input_, branch)
        elif login is None or login.input != input_ or self.context.gate.proxies.is_aside(login.state):
            login = replayed_login(input_, self.context) or await self._run_setup(tab, branch, setup)
        if login != tab.login:
            tab.route = None
            keep_tokens(dict(login.values), self.context)
        tab.login = login

    async def _run_setup(self, tab: Tab, branch: Branch, first: Node) -> Login:
        variables = {"input": branch.variables.get("input")}
        setup = Branch(id="setup", order=(), input=branch.input, node=first.id, labels=branch.labels)
        setup.set(variables)
        setup.state = self.context.gate.proxies.for_login(self._login_input(branch))
        tab.login = tab.route = None
        tab.in_setup = True
        self.context.work_on(tab)
        try:
            await self.advance(Cursor(self, setup, Outcome(Entry(setup)), nested=True))
        except Skipped as skipped:
            raise Hopeless(f"`setup` opens a page that is ruled out: {skipped}") from None
        finally:
            tab.in_setup = False
        url = None if tab.view.is_answer else tab.view.url
        login = Login(self._login_input(branch), tab.view.state, url, made_for=branch.id, values=values_of(setup))
        return archived(login, self.context)

    async def hand_over(self, branch: Branch) -> Login:
        """Log in, and give the login away for good: a site may count its uses."""
        try:
            tab = await self.tab(branch)
            login = tab.login
            assert login is not None
            tab.login = None
            return login
        except BranchFailed as failed:
            if self._is_last_try(branch, failed.error):
                await self._add_evidence(failed)
            raise
        finally:
            if self._tab:
                self._tabs.give_back(self._tab)

    def _forget_login(self, branch: Branch, tab: Tab) -> None:
        """The cookies that the old login went on to set must not override the next one's."""
        branch.state = branch.state.without_names_of(tab.base)
        if branch.route:
            branch.route = branch.route._replace(state=branch.route.state.without_names_of(tab.base))
        if self._logins is not None:
            self._logins.expired(tab.login)
        tab.login = tab.route = None
