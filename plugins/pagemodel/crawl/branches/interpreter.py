"""Runs one branch to its next array command, and its children as far as reading takes them."""

import asyncio
import contextlib
from typing import Any

from pagemodel.crawl.branches._crashes import FATAL, Crashed, report_crash
from pagemodel.crawl.branches.branch import OPENING, Branch, Move, Route
from pagemodel.crawl.branches.choices import signature_of
from pagemodel.crawl.branches.cursor import Cursor, NothingListed, Skipped
from pagemodel.crawl.branches.outcome import BranchState, Entry, Failure, Note, NoteKind, Outcome
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.branches.samples import Drafts
from pagemodel.crawl.commands.base import Children, Command, command_for
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.likeness import kind_of_element, kind_of_value
from pagemodel.crawl.engines.logins import LoggedOut, Login, Logins
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.model.locators import shapes_in
from pagemodel.model.step import Step
from pagemodel.model.usage import own_references
from pagemodel.page.document import Conduct, Element
from pagemodel.page.errors import BrowserLost, Hopeless, PageError, SecondLook
from pagemodel.page.interface import View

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

    def __init__(self, context: Context, tabs: Tabs, logins: Logins | None = None) -> None:
        """With `logins`, the tabs cannot run `setup`, and take over what a browser's `setup` left."""
        self.context = context
        self.features: set[str] = set()
        self.styled: set[str] = set()
        self.views: set[View] = set()
        self.conducts: list[Conduct] = []
        self._tabs = tabs
        self._logins = logins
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
            await self.advance(Cursor(self, branch.copy(), outcome))
        except Skipped as skipped:
            outcome = Outcome(Entry(branch, BranchState.SKIPPED, skipped.reason))
        except BranchFailed as failed:
            if self._tab:
                await self._clean_up_after(failed, branch, self._tab)
            raise
        finally:
            if self._tab:
                self._give_back(self._tab, outcome)
        return outcome

    async def _clean_up_after(self, failed: BranchFailed, branch: Branch, tab: Tab) -> None:
        error = failed.error
        if isinstance(error, LoggedOut):
            self._forget_login(branch, tab)
        is_last_try = isinstance(error, Hopeless) or branch.tries >= self.context.model.retries
        if is_last_try and not isinstance(error, SecondLook):
            await self._add_evidence(failed)
        if isinstance(error, SecondLook | BrowserLost | Crashed):
            tab.route = None
        if isinstance(error, BrowserLost):
            tab.login = None

    def _give_back(self, tab: Tab, outcome: Outcome) -> None:
        self.views.update(tab.loads)
        outcome.engine = tab.page.engine
        outcome.notes += [Note(NoteKind.WARNING, self.context.secrets.redact(text)) for text in tab.warnings]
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
            if children is not None:
                for child in children:
                    await self._advance_child(cursor, child)
                break
            branch.node = node.following
        cursor.outcome.finished += cursor.inline

    async def _run_step(self, command: Command[Any], node: Node, cursor: Cursor) -> Children:
        branch = cursor.branch
        choice = branch.choice
        branch.choice = None
        try:
            running = command.enter(node.step, cursor, choice) if choice else command.run(node.step, cursor)
            if node.id in self.context.sampler.wanted:
                running = self.context.sampler.watch(running, cursor, self._drafts, entering=choice is not None)
            if excerpt := self.context.surroundings.excerpt:
                running = excerpt.crop(running, cursor)
            return await running
        except PageError as error:
            raise BranchFailed.at(node.step, branch, error, self.context) from None
        except _EXPECTED:
            raise
        except Exception as error:
            crash = report_crash(error, branch, self.context.secrets)
            raise BranchFailed.at(node.step, branch, crash, self.context) from None

    def _park(self, cursor: Cursor, *, leaves: bool) -> None:
        """List the branch as pending."""
        branch = cursor.branch
        if cursor.page:
            cursor.note_read(signature_of(branch.choice) if branch.choice else branch.scope_contents)
        if leaves and self.context.surroundings.shortcuts:
            branch.route = None
            branch.scope = ()
        cursor.outcome.children.append(Entry(branch))

    async def _advance_child(self, parent: Cursor, child: Branch) -> None:
        outcome = parent.outcome
        position = outcome.position()
        cursor = Cursor(self, child.copy(), outcome, parent.view, inline=True, nested=parent.nested, page=parent.page)
        try:
            await self.advance(cursor)
        except Skipped as skipped:
            outcome.rewind(position)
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
        if tab is None or tab.last_view is None:
            return
        secrets = self.context.secrets
        failed.failure.html = secrets.redact(tab.last_view.document.markup)
        if tab.page.engine == "browser" and tab.last_view.document.kind == "html":
            with contextlib.suppress(PageError, TimeoutError):
                async with asyncio.timeout(_EVIDENCE_SECONDS):
                    failed.failure.screenshot = await tab.page.screenshot(conceal=secrets.texts)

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

    async def tab(self, branch: Branch) -> Tab:
        """The tab of this try, which is taken and logged in when it is first needed."""
        if self._tab is None:
            tab = self._tab = await self._tabs.take(branch.route)
            tab.branch = self._branch_id
            tab.tries = self._tries
            tab.loads = []
            tab.warnings = []
            if setup := self.context.program.setup:
                await self._log_in(tab, branch, setup)
        return self._tab

    async def _log_in(self, tab: Tab, branch: Branch, setup: Node) -> None:
        names = (name for part in shapes_in(self.context.model.setup) for name in own_references(part))
        is_per_input = any(name.startswith("input") for name in names)
        input_ = branch.input if is_per_input else None
        if self._logins is not None:
            login = await self._logins.get(input_, branch)
            if tab.login != login:
                tab.route = None
            tab.login = login
        elif tab.login is None or tab.login.input != input_:
            await self._run_setup(tab, branch, setup)
            tab.login = Login(input_, tab.view.state, tab.view.url)
            tab.route = None

    async def _run_setup(self, tab: Tab, branch: Branch, first: Node) -> None:
        variables = {"input": branch.variables.get("input")}
        setup = Branch(id="setup", order=(), input=branch.input, node=first.id, labels=branch.labels)
        setup.set(variables)
        tab.login = tab.route = None
        tab.in_setup = True
        try:
            await self.advance(Cursor(self, setup, Outcome(Entry(setup)), nested=True))
        except Skipped as skipped:
            raise Hopeless(f"`setup` opens a page that is ruled out: {skipped}") from None
        finally:
            tab.in_setup = False

    async def hand_over(self, branch: Branch) -> Login:
        """Log in, and give the login away for good: a site may count its uses."""
        try:
            tab = await self.tab(branch)
            login = tab.login
            assert login is not None
            tab.login = None
            return login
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
