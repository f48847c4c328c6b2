"""Walks one branch of a draft, and remembers every stop, so that an edit repeats only the steps after it."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import Entry, Outcome
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.commands import command_for
from pagemodel.crawl.engines.tab import Login
from pagemodel.model import steps
from pagemodel.page.errors import BrowserLost, PageError
from pagemodel.page.interface import View
from pagemodel.studio.editor.stage import Stage
from pagemodel.studio.editor.way import Leg, Path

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

    def offer(self, branches: list[Branch]) -> None:
        known = {branch.id for branch in self.choices.values()}
        uses = Counter(branch.labels[-1:] for branch in self.choices.values())
        for branch in (branch for branch in branches if branch.id not in known):
            uses[branch.labels[-1:]] += 1
            label = branch.labels[-1] if len(branch.labels) > len(self.branch.labels) else "(no text)"
            self.choices[f"{label} ({uses[branch.labels[-1:]]})" if label in self.choices else label] = branch


class DeadEnd(Exception):
    """The branch ends here, though nothing failed."""


@dataclass
class Walk:
    legs: list[Leg]
    stops: list[Stop | None]  # before the first leg, then after each. None where a run's branch saved the way
    problem: Exception | None = None

    @property
    def last(self) -> Stop:
        return next(stop for stop in reversed(self.stops) if stop)

    @property
    def stuck_at(self) -> Path | None:
        return self.legs[len(self.stops) - 1].path if len(self.stops) <= len(self.legs) else None


def keys_along(key: str, legs: list[Leg]) -> list[str]:
    return list(accumulate(legs, lambda key, leg: leg.key_after(key), initial=key))


class Walker:
    def __init__(self, stage: Stage, given: dict[str, Stop]) -> None:
        """`given` are stops that a run has made."""
        self.stage, self._given = stage, given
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
        keys = keys_along(key, legs)
        walk = Walk(legs, [Stop(start)])
        try:
            self._log_in("", None)
            await self._go(walk, keys[: len(setup) + 1])
            if setup and not ends_in_setup:
                self._log_in(keys[len(setup)], walk.last)
                walk.stops[-1] = Stop(start)
            await self._go(walk, keys)
        except (PageError, BranchFailed, Skipped, DeadEnd) as problem:
            walk.problem = problem.error if isinstance(problem, BranchFailed) else problem
            if isinstance(walk.problem, BrowserLost):
                raise walk.problem from None
        while len(self._stops) > _MOST_STOPS:
            del self._stops[next(iter(self._stops))]
        return walk

    def _log_in(self, key: str, end_of_setup: Stop | None) -> None:
        """A route means another page under another login."""
        end = end_of_setup.branch if end_of_setup else None
        self.stage.shown.login = Login(None, end.state, end.url) if end else None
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
            stop = self._stops[key] = await (self._pick if leg.picks else self._run)(leg, walk.last)
            walk.stops.append(stop)

    def _use_login(self) -> None:
        if self._login_key != self._wanted_login:
            self._login_key, self.stage.shown.route = self._wanted_login, None

    def cursor_at(self, stop: Stop, branch: Branch | None = None) -> Cursor:
        self._use_login()
        branch = (branch or stop.branch).copy()
        return Cursor(self.stage, branch, Outcome(Entry(branch)), stop.view)

    async def _run(self, leg: Leg, before: Stop) -> Stop:
        cursor, command = self.cursor_at(before), command_for(leg.step)
        if leg.leads_inside:
            is_fork = isinstance(leg.step, steps.Fork)
            cursor.branch.fields = cursor.branch.fields if is_fork else ()
            return Stop(cursor.branch, before.view, only_read=is_fork)
        cursor.branch.node = self._program.add(leg.step).id
        acts = command.acts(leg.step, cursor.branch) or isinstance(leg.step, steps.Download)
        children = await command.run(leg.step, cursor)
        if isinstance(leg.step, steps.When) and children is not None:
            raise DeadEnd("The condition does not hold for this choice. Pick another one above.")
        stop = Stop(cursor.branch, cursor.view, only_read=not acts)
        stop.offer([*(children or ()), *_queued(cursor.outcome)])
        return stop

    async def _pick(self, leg: Leg, listed: Stop) -> Stop:
        if not listed.choices:
            raise DeadEnd("There is nothing to choose from here.")
        # A later page is known only once the one before it has been seen.
        while isinstance(leg.step, steps.Paginate) and leg.choice and leg.choice not in listed.choices:
            if (last := next(reversed(listed.choices))) in listed.entered:
                break
            await self._enter(leg, listed, last)
        wanted = (label for label, branch in listed.choices.items() if (branch.choice or {}).get("wanted", True))
        first = next(wanted, next(iter(listed.choices)))
        return await self._enter(leg, listed, leg.choice if leg.choice and leg.choice in listed.choices else first)

    async def _enter(self, leg: Leg, listed: Stop, label: str) -> Stop:
        cursor, command = self.cursor_at(listed, listed.choices[label]), command_for(leg.step)
        choice, cursor.branch.choice = cursor.branch.choice, None
        listed.entered.add(label)
        if choice:
            cursor.branch.node, self.stage.arrived = self._program.add(leg.step).id, None
            children = await command.enter(leg.step, cursor, choice)
            listed.offer(_queued(cursor.outcome))
            if children is not None and self.stage.arrived is None:
                raise DeadEnd("This choice leads to no page that the later steps run on. Pick another one.")
            cursor = self.stage.arrived or cursor
        return Stop(cursor.branch, cursor.view, only_read=not choice, chosen=label, listed=listed)

    async def records(self, walk: Walk) -> tuple[list[dict[str, Any]], list[str]]:
        """Of every item on the page that the walk ended on, and the causes of those that fail."""
        stops, end = walk.stops, len(walk.stops) - 1
        end -= end < len(walk.legs) and walk.legs[end].picks
        begin = max(
            n for n, stop in enumerate(stops[: end + 1]) if stop and not (n and stops[n - 1] and stop.only_read)
        )
        reading = [leg.step for leg in walk.legs[begin:end] if not (leg.picks or leg.leads_inside)]
        last = reading[-1] if reading and isinstance(reading[-1], steps.Yield) else steps.Yield()
        cursor = self.cursor_at(stops[begin] or walk.last)
        cursor.branch.node = self._program.add(*(s for s in reading if not isinstance(s, steps.Yield)), last).id
        try:
            await self.stage.advance(cursor)
        except BranchFailed as failed:
            return [], [failed.failure.cause]
        failures = [entry.failure for entry in cursor.outcome.children if entry.failure]
        causes = [
            f"{failure.choices[-1]}: {failure.cause}" if failure.choices else failure.cause for failure in failures
        ]
        return [record.data for record in cursor.outcome.records if record.data], causes


def _queued(outcome: Outcome) -> list[Branch]:
    return [entry.branch for entry in outcome.children if entry.state in ("pending", "waiting")]
