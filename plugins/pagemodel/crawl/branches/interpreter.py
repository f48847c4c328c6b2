"""Runs one branch to its next array command, and its children as far as reading takes them."""

import asyncio
import contextlib
from typing import Any

from pagemodel.crawl.branches.branch import LINK_TEXT, Branch, Move
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.outcome import Entry, Failure, Note, Outcome
from pagemodel.crawl.branches.samples import Drafts
from pagemodel.crawl.commands import command_for
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.likeness import kind_of_element, kind_of_value
from pagemodel.crawl.engines.logins import Logins
from pagemodel.crawl.engines.tab import LoggedOut, Login, Tab
from pagemodel.crawl.engines.tabs import Tabs
from pagemodel.crawl.strategy import Frontier
from pagemodel.model import steps
from pagemodel.model.locators import shapes_in
from pagemodel.model.usage import own_references
from pagemodel.page.document import Conduct, Element
from pagemodel.page.errors import BrowserLost, Hopeless, PageError, SecondLook
from pagemodel.page.interface import View

MAX_COLLECTED = 100_000
_EVIDENCE_SECONDS = 10


class BranchFailed(Exception):
    def __init__(self, error: PageError, failure: Failure) -> None:
        super().__init__(failure.cause)
        self.error, self.failure = error, failure


async def play(tab: Tab, move: Move) -> object:
    timeout = tab.context.model.timeout
    if move.node < 0:  # a page opened in plain replay
        url, _, referrer = move.argument.partition(" ")
        await tab.open(url, tab.view.state, timeout, referrer or None)
        return None
    step = tab.context.program.nodes[move.node].step
    if on_step := tab.context.surroundings.on_step:
        on_step(f"    acting: {step}" + (f" in “{move.place[-1].label}”" if move.place else ""))
    return await command_for(step).play(step, tab, move, step.timeout or timeout)


class Interpreter:
    """One try of one branch, on one engine."""

    def __init__(self, context: Context, tabs: Tabs, logins: Logins | None = None) -> None:
        """With `logins`, the tabs cannot run `setup`, and take over what a browser's `setup` left."""
        self.context, self._tabs, self._logins = context, tabs, logins
        self.features: set[str] = set()
        self.styled: set[str] = set()
        self.views: set[View] = set()
        self.conducts: list[Conduct] = []
        self._tab: Tab | None = None
        self._branch_id = ""
        self._tries = 0
        self._judged = logins is not None and context.plan.engine == "auto"
        self._drafts: Drafts = {}

    async def run(self, branch: Branch) -> Outcome:
        """Raises `BranchFailed`."""
        outcome = Outcome(Entry(branch, "done"))
        self._branch_id = branch.id
        self._tries, self._drafts = branch.tries, self.context.sampler.begin(branch.id)
        try:
            await self.advance(Cursor(self, branch.copy(), outcome))
        except Skipped as skipped:
            outcome = Outcome(Entry(branch, "skipped", str(skipped)))
        except BranchFailed as failed:
            if self._tab and isinstance(failed.error, LoggedOut):
                self._forget_login(branch, self._tab)
            if self._tab and isinstance(failed.error, SecondLook):
                self._tab.route = None
            elif self._tab and (isinstance(failed.error, Hopeless) or branch.tries >= self.context.model.retries):
                await self._add_evidence(failed)
            if self._tab and isinstance(failed.error, BrowserLost):
                self._tab.route = self._tab.login = None
            raise
        finally:
            if tab := self._tab:
                self.views.update(tab.loads)
                outcome.engine = tab.page.engine
                outcome.notes += [Note("warning", self.context.secrets.redact(text)) for text in tab.warnings]
                wanted = any(entry.branch.route == tab.route for entry in outcome.children if entry.branch.route)
                self._tabs.give_back(tab, wanted_again=wanted)
        return outcome

    async def advance(self, cursor: Cursor) -> None:
        branch, on_step = cursor.branch, self.context.surroundings.on_step
        while branch.node is not None:
            node = cursor.node
            command = command_for(node.step)
            if cursor.inline and (command.acts(node.step, branch) or not self.context.surroundings.shortcuts):
                self._park(cursor, leaves=command.leaves(node.step, branch))
                return
            if on_step:
                on_step(f"line {node.step.line}: {node.step}")
            try:
                choice, branch.choice = branch.choice, None
                running = command.enter(node.step, cursor, choice) if choice else command.run(node.step, cursor)
                if node.id in self.context.sampler.wanted:
                    running = self.context.sampler.watch(running, cursor, self._drafts, entering=bool(choice))
                children = await running
            except PageError as error:
                raise self._failed(cursor, node.step, error) from None
            if children is not None:
                for child in children:
                    await self._advance_child(cursor, child)
                break
            branch.node = node.following
        cursor.outcome.finished += cursor.inline

    def _park(self, cursor: Cursor, *, leaves: bool) -> None:
        branch = cursor.branch
        choice = {key: value for key, value in (branch.choice or {}).items() if key != LINK_TEXT}
        cursor.note_read(choice or [pick.mark and pick.mark[:2] for pick in branch.scope])
        if leaves and self.context.surroundings.shortcuts:
            branch.route, branch.scope = None, ()
        cursor.outcome.children.append(Entry(branch))

    async def _advance_child(self, parent: Cursor, child: Branch) -> None:
        outcome, position = parent.outcome, parent.outcome.position()
        try:
            await self.advance(Cursor(self, child.copy(), outcome, parent.view, True, parent.nested, parent.page))
        except Skipped as skipped:
            outcome.rewind(position)
            parent.skip(child, str(skipped))
        except BranchFailed as failed:
            if parent.nested or failed.error.is_ours:
                raise
            outcome.rewind(position)
            parent.note_read([pick.mark and pick.mark[:2] for pick in child.scope])
            if isinstance(failed.error, Hopeless) or not self.context.model.retries:
                # Siblings mostly fail alike, and a few pictures of their one page are enough.
                if sum(entry.state == "failed" for entry in outcome.children) < 3:
                    await self._add_evidence(failed)
                outcome.children.append(Entry(child, "failed", failure=failed.failure))
            else:
                child.tries = 1
                outcome.children.append(Entry(child))

    async def run_apart(self, cursor: Cursor, branch: Branch) -> list[dict[str, Any]]:
        """Run a branch and all that it leads to, one after the other, and give their records."""
        whole = Outcome(Entry(branch))
        frontier = Frontier(self.context.surroundings.strategy)
        frontier.add(branch)
        waiting: dict[str, Entry] = {}
        known = {branch.id}
        while frontier:
            tab = self._tab
            following = frontier.pop([tab.route] if tab and tab.route else [])
            view = cursor.view if following is branch else None
            with contextlib.suppress(Skipped):
                await self.advance(Cursor(self, following.copy(), whole, view, nested=True))
            for entry in whole.children:
                if entry.state == "skipped" and entry.branch.id not in known:
                    cursor.outcome.children.append(entry)
                if entry.state == "waiting":
                    rival = waiting.get(entry.branch.id, entry)
                    waiting[entry.branch.id] = min(rival, entry, key=lambda entry: entry.branch.order)
                    continue
                known.add(entry.branch.id)
                if entry.state == "pending":
                    frontier.add(entry.branch)
            whole.children.clear()
            if not frontier and (waiting := {id_: entry for id_, entry in waiting.items() if id_ not in known}):
                level = min(entry.level for entry in waiting.values())
                for entry in (entry for entry in waiting.values() if entry.level == level):
                    known.add(entry.branch.id)
                    frontier.add(entry.branch)
            if len(known) + len(whole.records) > MAX_COLLECTED:
                raise Hopeless(f"`collect` takes {MAX_COLLECTED:,} branches and records at most")
        # A `max_pages` in here shortens one field, not the run.
        cursor.outcome.notes += [note for note in whole.notes if note.kind != "cut"]
        return [record.data for record in sorted(whole.records, key=lambda record: (record.order, record.number))]

    def note_element(self, field: str, element: Element) -> None:
        if self._judged:
            self.features.add(f"{field} {kind_of_element(element)}")

    def note_values(self, line: int, values: dict[str, Any]) -> None:
        if self._judged:
            self.features.update(f"{line} {name} {kind_of_value(value)}" for name, value in values.items())

    async def tab(self, branch: Branch) -> Tab:
        if self._tab is None:
            tab = self._tab = await self._tabs.take(branch.route)
            tab.branch = self._branch_id
            tab.tries, tab.loads, tab.warnings = self._tries, [], []
            if self.context.program.setup:
                await self._log_in(tab, branch)
        return self._tab

    async def _log_in(self, tab: Tab, branch: Branch) -> None:
        context = self.context
        per_input = any(n.startswith("input") for part in shapes_in(context.model.setup) for n in own_references(part))
        wanted = branch.input if per_input else None
        if self._logins is not None:
            login = await self._logins.get(wanted, branch)
            tab.route, tab.login = tab.route if tab.login == login else None, login
        elif tab.login is None or tab.login.input != wanted:
            assert context.program.setup is not None
            variables = {"input": branch.variables.get("input")}
            setup = Branch("setup", (), branch.input, context.program.setup.id, branch.labels, variables=variables)
            tab.login, tab.route, tab.in_setup = None, None, True
            try:
                await self.advance(Cursor(self, setup, Outcome(Entry(setup)), nested=True))
            except Skipped as skipped:
                raise Hopeless(f"`setup` opens a page that is ruled out: {skipped}") from None
            finally:
                tab.in_setup = False
            tab.login, tab.route = Login(wanted, tab.view.state, tab.view.url), None

    async def hand_over(self, branch: Branch) -> Login:
        """Log in, and give the login away for good: a site may count its uses."""
        try:
            tab = await self.tab(branch)
            assert tab.login is not None
            login, tab.login = tab.login, None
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

    def _failed(self, cursor: Cursor, step: steps.Step, error: PageError) -> BranchFailed:
        redact, branch = self.context.secrets.redact, cursor.branch
        url = error.url or branch.url
        return BranchFailed(
            error, Failure(step.line, str(step), url and redact(url), branch.labels, redact(str(error)))
        )

    async def _add_evidence(self, failed: BranchFailed) -> None:
        tab, secrets = self._tab, self.context.secrets
        if tab is None or tab.last_view is None:
            return
        failed.failure.html = secrets.redact(tab.last_view.document.markup)
        if tab.page.engine == "browser" and tab.last_view.document.kind == "html":
            with contextlib.suppress(PageError, TimeoutError):
                async with asyncio.timeout(_EVIDENCE_SECONDS):
                    failed.failure.screenshot = await tab.page.screenshot(conceal=secrets.texts)
