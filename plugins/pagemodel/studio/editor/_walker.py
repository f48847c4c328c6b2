"""Walks one branch of a draft, and remembers every stop, so that an edit repeats only the steps after it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.choices import CrawlPage
from pagemodel.crawl.branches.cursor import Cursor, ListPage, Skipped
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.logging_in import step_of_setup, values_of
from pagemodel.crawl.branches.outcome import BranchState, Entry, Outcome
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.commands.base import Children, command_for
from pagemodel.crawl.engines.logins import Login
from pagemodel.crawl.tokens import tokens_in_answer
from pagemodel.model import steps
from pagemodel.model.setup import SetupTraits
from pagemodel.model.step import ListStep
from pagemodel.page.errors import BrowserLost, PageError, ProxyDown
from pagemodel.page.interface import View
from pagemodel.studio.editor._facts import Facts, facts_of_list, facts_of_target
from pagemodel.studio.editor._scrolling import with_scrolling_tried
from pagemodel.studio.editor._way import Leg, Path
from pagemodel.studio.editor.stage import Stage

_MOST_STOPS = 200  # each may hold the snapshot of a page


@dataclass(eq=False)
class Stop:
    """A branch after a leg."""

    branch: Branch
    view: View | None = None
    only_read: bool = False  # whether the leg could be made again, for every item, on the same snapshot
    choices: dict[str, Branch] = field(default_factory=dict)
    chosen: str | None = None
    listed: "Stop | None" = None  # whose choice this is
    entered: set[str] = field(default_factory=set)
    pager: steps.Step | None = None  # whose page this is, until a step has listed its items
    facts: Facts | None = None  # of the leg

    def list_page(self) -> ListPage:
        """For the next list to describe itself in."""
        return ListPage(later=False, scrolls=bool(self.pager and self.pager.scrolled_css))

    def offer(self, branches: list[Branch]) -> None:
        known = {branch.id for branch in self.choices.values()}
        uses = Counter(branch.labels[-1:] for branch in self.choices.values())
        for branch in branches:
            if branch.id in known:
                continue
            uses[branch.labels[-1:]] += 1
            has_label = len(branch.labels) > len(self.branch.labels)
            label = branch.labels[-1] if has_label else "(no text)"
            if label in self.choices:
                label = f"{label} ({uses[branch.labels[-1:]]})"
            self.choices[label] = branch

    def offer_after(self, label: str, branches: list[Branch]) -> None:
        """What entering a choice has led to. Entering it again gives the same under other ids."""
        if label not in self.entered:
            self.entered.add(label)
            self.offer(branches)

    @property
    def first_choice(self) -> str:
        """The first that the later steps run on, if any does."""
        wanted = (label for label, branch in self.choices.items() if not _only_leads_on(branch))
        return next(wanted, next(iter(self.choices)))


def _only_leads_on(branch: Branch) -> bool:
    return isinstance(branch.choice, CrawlPage) and not branch.choice.is_wanted


class DeadEnd(Exception):
    """The branch ends here, though nothing failed."""


@dataclass
class Walk:
    """How far a branch has come along some legs."""

    legs: list[Leg]
    stops: list[Stop | None]  # before the first leg, then after each. None where a run's branch saved the way
    problem: Exception | None = None
    failed_field: str | None = None  # if the problem is with one

    @property
    def last(self) -> Stop:
        return next(stop for stop in reversed(self.stops) if stop)

    @property
    def next_leg(self) -> Leg | None:
        """The first that has not been made."""
        if len(self.stops) > len(self.legs):
            return None
        return self.legs[len(self.stops) - 1]

    @property
    def made_legs(self) -> list[Leg]:
        return self.legs[: len(self.stops) - 1]

    def facts(self) -> Iterator[tuple[Leg, Facts]]:
        for leg, stop in zip(self.legs, self.stops[1:], strict=False):
            if stop and stop.facts:
                yield leg, stop.facts

    def before(self, path: Path) -> "Walk":
        """The part of it that leads to a step."""
        count = next((position for position, leg in enumerate(self.legs) if leg.path == path), len(self.legs))
        return Walk(self.legs[:count], self.stops[: count + 1])

    def from_first_choice(self) -> tuple[Stop, list[steps.Step]]:
        """The stop before the first array command of the model, or of the `collect` that it is in, and the steps on."""
        begin = 0
        for position, leg in enumerate(self.legs):
            if leg.path[0] == "setup" or (leg.leads_inside and leg.step.inner_steps):
                begin = position + 1
        while begin < len(self.made_legs) and self.stops[begin + 1] and not self.legs[begin].step.offers_choices:
            begin += 1
        return self.stops[begin] or self.last, _steps_of(self.legs[begin:])

    @property
    def stuck_at(self) -> Path | None:
        return self.next_leg.path if self.next_leg else None

    def last_reading(self) -> tuple[Stop, list[steps.Step]]:
        """The stop since which the walk has only read, and the steps that it has read with."""
        end = len(self.stops) - 1
        if self.next_leg and self.next_leg.picks:
            end -= 1  # a list with nothing to pick adds no records
        begin = end
        while not self._begins_reading(begin):
            begin -= 1
        return self.stops[begin] or self.last, _steps_of(self.legs[begin:end])

    def legs_on_last_page(self) -> list[tuple[Leg, Stop]]:
        """The steps that it has made since then, each with the stop before it."""
        start, _ = self.last_reading()
        pairs = list(zip(self.made_legs, self.stops, strict=False))[self.stops.index(start) :]
        return [(leg, before) for leg, before in pairs if before and not leg.picks]

    def _begins_reading(self, position: int) -> bool:
        if (stop := self.stops[position]) is None:
            return False
        return position == 0 or not stop.only_read or self.stops[position - 1] is None


def _steps_of(legs: list[Leg]) -> list[steps.Step]:
    return [leg.step for leg in legs if not (leg.picks or leg.leads_inside)]


def keys_along(key: str, legs: list[Leg]) -> list[str]:
    return list(accumulate(legs, lambda key, leg: leg.key_after(key), initial=key))


class Walker:
    """Makes legs in the editor's browser, and keeps their stops by key."""

    def __init__(self, stage: Stage, given: dict[str, Stop]) -> None:
        """`given` are stops that a run has made."""
        self.stage = stage
        self._given = given
        self._stops: dict[str, Stop] = {}
        self._login_key = self._wanted_login = ""

    @property
    def _program(self) -> Program:
        return self.stage.context.program

    def forget(self) -> None:
        self._stops.clear()
        self.stage.shown.route = None

    async def walk(self, key: str, start: Branch, legs: list[Leg], *, ends_in_setup: bool) -> Walk:
        setup = [leg for leg in legs if leg.path[0] == "setup"]
        self.stage.context.setup = SetupTraits.of(self.stage.context.model)  # the draft may have changed
        keys = keys_along(key, legs)
        walk = Walk(legs, [Stop(start)])
        proxies = self.stage.context.gate.proxies
        proxies_before = len(proxies.in_use)
        try:
            self._log_in("", None)
            await self._go(walk, keys[: len(setup) + 1])
            if setup and not ends_in_setup:
                self._log_in(keys[len(setup)], walk.last)
                walk.stops[-1] = Stop(start, facts=walk.last.facts)
            await self._go(walk, keys)
        except (PageError, BranchFailed, Skipped, DeadEnd) as problem:
            walk.problem = problem.error if isinstance(problem, BranchFailed) else problem
            if isinstance(walk.problem, BrowserLost):
                raise walk.problem from None
        if isinstance(walk.problem, ProxyDown):
            self.forget()  # the login too, which was made through that proxy
            if len(proxies.in_use) < proxies_before and not walk.problem.may_have_posted:
                return await self.walk(key, start, legs, ends_in_setup=ends_in_setup)
        while len(self._stops) > _MOST_STOPS:
            del self._stops[next(iter(self._stops))]
        return walk

    def _log_in(self, key: str, end_of_setup: Stop | None) -> None:
        """A route means another page under another login."""
        self.stage.shown.login = None
        if end_of_setup:
            branch = end_of_setup.branch
            url = branch.url if self.stage.context.setup.needs_browser else None
            self.stage.shown.login = Login(None, branch.state, url, values=values_of(branch))
        self._wanted_login = key

    async def _go(self, walk: Walk, keys: list[str]) -> None:
        done = len(walk.stops)
        known = [self._stops.pop(key, None) or self._given.get(key) for key in keys[done:]]
        self._stops.update((key, stop) for key, stop in zip(keys[done:], known, strict=True) if stop)
        while known and known[-1] is None:
            known.pop()
        walk.stops += known
        for key in keys[len(walk.stops) :]:
            leg = walk.legs[len(walk.stops) - 1]
            self._use_login()
            if leg.picks:
                stop = await self._pick(leg, walk.last)
            else:
                stop = await self._run(leg, walk)
            self._stops[key] = stop
            walk.stops.append(stop)

    def _use_login(self) -> None:
        if self._login_key != self._wanted_login:
            self._login_key = self._wanted_login
            self.stage.shown.route = None

    def cursor_at(self, stop: Stop, branch: Branch | None = None) -> Cursor:
        self._use_login()
        branch = (branch or stop.branch).copy()
        return Cursor(self.stage, branch, Outcome(Entry(branch)), stop.view)

    async def _run(self, leg: Leg, walk: Walk) -> Stop:
        step = leg.step
        before = walk.last
        cursor = self.cursor_at(before)
        if leg.leads_inside:
            if step.inner_steps:
                cursor.branch.fields = ()  # they are a model of their own
            return Stop(cursor.branch, before.view, only_read=not step.inner_steps, pager=before.pager)
        cursor.branch.node = self._program.add(step).id
        command = command_for(step)
        acts = command.acts(step, cursor.branch) or step.acts_on_element
        if isinstance(step, ListStep):
            cursor.page = before.list_page()
        try:
            facts = await facts_of_target(step, cursor)
            if leg.path[0] == "setup":
                children = await _run_in_setup(step, cursor)
            else:
                children = await command.run(step, cursor)
        except PageError:
            walk.failed_field = cursor.failed_field
            raise
        if step.is_condition and children is not None:
            raise DeadEnd("The condition does not hold for this choice. Pick another one above.")
        stop = Stop(cursor.branch, cursor.view, only_read=not acts, facts=facts)
        stop.offer([*(children or ()), *_queued(cursor.outcome)])
        if isinstance(step, ListStep):
            is_meant = before.pager or step.partial or cursor.is_inside_an_item
            facts = facts_of_list(step, cursor, len(stop.choices), may_go_on=not is_meant)
            assert cursor.page is not None
            stop.facts = await with_scrolling_tried(facts, cursor.page, self.cursor_at(stop))
        elif not step.opens_page:
            stop.pager = before.pager
        return stop

    async def _pick(self, leg: Leg, listed: Stop) -> Stop:
        if not listed.choices:
            raise DeadEnd("There is nothing to choose from here.")
        if leg.choice and leg.step.turns_pages:
            await self._turn_pages_to(leg, listed)
        if leg.choice and leg.choice in listed.choices:
            return await self._enter(leg, listed, leg.choice)
        return await self._enter(leg, listed, listed.first_choice)

    async def _turn_pages_to(self, leg: Leg, listed: Stop) -> None:
        """A later page is known only once the one before it has been seen."""
        while leg.choice not in listed.choices:
            last = next(reversed(listed.choices))
            if last in listed.entered:
                return
            await self._enter(leg, listed, last)

    async def _enter(self, leg: Leg, listed: Stop, label: str) -> Stop:
        cursor = self.cursor_at(listed, listed.choices[label])
        choice = cursor.branch.choice
        acts = bool(choice) and command_for(leg.step).acts(leg.step, cursor.branch)
        cursor.branch.choice = None
        if choice is None:
            listed.offer_after(label, [])
        else:
            cursor.branch.node = self._program.add(leg.step).id
            self.stage.arrived = None
            children = await command_for(leg.step).enter(leg.step, cursor, choice)
            listed.offer_after(label, _queued(cursor.outcome))
            if children is not None and self.stage.arrived is None:
                raise DeadEnd("This choice leads to no page that the later steps run on. Pick another one.")
            cursor = self.stage.arrived or cursor
        cursor.branch.node = self._program.add(leg.step).id  # whose timeout holds for getting back here
        pager = leg.step if leg.step.turns_pages else None
        return Stop(cursor.branch, cursor.view, only_read=not acts, chosen=label, listed=listed, pager=pager)


async def _run_in_setup(step: steps.Step, cursor: Cursor) -> Children:
    """The editor shows a login's answer before anything is extracted from it, so its tokens are masked at once."""
    async with step_of_setup(step, cursor):
        children = await command_for(step).run(step, cursor)
    if cursor.view and cursor.view.document.kind != "html" and step.acts:
        context = cursor.context
        context.secrets.add_tokens(tokens_in_answer(cursor.view.document.markup), got_with=context.setup.secrets)
    return children


def _queued(outcome: Outcome) -> list[Branch]:
    return [entry.branch for entry in outcome.children if entry.state in BranchState.unfinished()]
