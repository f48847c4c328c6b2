"""Brings the editor's browser to a place in a draft, and tells what a run would have there."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.cursor import Skipped
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.plan import first_branches, origins_of
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.usage import names_under
from pagemodel.page.errors import BrowserLost, PageError
from pagemodel.runs.inputs import read_inputs
from pagemodel.studio.editor.messages import Show
from pagemodel.studio.editor.stage import Stage, today
from pagemodel.studio.editor.walker import DeadEnd, Stop, Walk, Walker
from pagemodel.studio.editor.way import Leg, Path, name_of, way_to
from pagemodel.studio.host import Host

MOST_CHOICES = 300  # that are offered for one step
MOST_RECORDS = 200


def first_key(model: Model, start: Branch) -> str:
    """Besides the steps, this is all that decides what they read."""
    return digest(start.input, model.dismiss, model.locale, model.timezone)


@dataclass
class Shown:
    model: Model
    place: Path
    walk: Walk
    branch: Branch  # as it is on the page now


class Preview:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.program: Program | None = None
        self.given: dict[str, Stop] = {}
        self.given_inputs: list[Any] = []
        self.walker: Walker | None = None
        self.shown: Shown | None = None
        self._needs = ""
        self._inputs: tuple[object, list[Any]] = None, []

    @property
    def stage(self) -> Stage:
        assert self.walker is not None
        return self.walker.stage

    async def close(self) -> None:
        walker, self.walker, self.shown = self.walker, None, None
        if walker:
            await walker.stage.close()

    def _starts(self, model: Model, secrets: Secrets) -> tuple[list[Any], dict[str, Branch]]:
        if self._inputs[0] != (asked := (model.input, names_under(model, "input"))):
            own = [] if self.given_inputs and not model.input else read_inputs(model, self._host.sources(model))
            self._inputs = asked, own
        inputs = [*self.given_inputs, *self._inputs[1]]
        if not inputs:
            raise UsageError("The model's `input` gives no values, so there is nothing to open.")
        starts = first_branches(model, inputs[:MOST_CHOICES], secrets)
        return inputs, {start.label: start for start in starts}

    async def _walker_for(self, model: Model, inputs: list[Any], secrets: Secrets) -> Walker:
        origins = origins_of(model, inputs, today(model).date(), secrets)
        if self._needs != (needs := digest(model.site, origins, secrets.texts)):
            await self.close()
        if self.walker is None:
            assert self.program is not None
            self.walker, self._needs = Walker(Stage(self._host, model, origins, self.program), self.given), needs
        self.stage.adopt(model)
        return self.walker

    async def show(self, model: Model, asked: Show) -> dict[str, Any]:
        self.program, self.shown = self.program or Program(model), None
        secrets = Secrets(model, self._host.secret)
        inputs, starts = self._starts(model, secrets)
        walker = await self._walker_for(model, inputs, secrets)
        if asked.afresh or not self.stage.page.is_open:
            walker.forget()
        await self.stage.page.start()
        start = starts.get(asked.choices.get("input", "")) or next(iter(starts.values()))
        place = (asked.part, *asked.at)

        async def walk_along(legs: list[Leg]) -> Walk:
            return await walker.walk(first_key(model, start), start, legs, ends_in_setup=asked.part == "setup")

        walk = await walk_along(way_to(model, place, asked.choices))
        records, failures = await walker.records(walk)
        others = _other_pages(walk)
        for legs in islice(others, asked.pages - 1):
            found, causes = await walker.records(other := await walk_along(legs))
            records += [] if other.problem else found
            failures += [str(other.problem)] if other.problem else causes
        self.shown = Shown(model, place, walk, await self._turn_to(walk))
        choices = {"input": _offer(starts, start.label, len(inputs))} if len(starts) > 1 else {}
        branch = self.shown.branch
        return {
            "choices": choices | _choices_of(walk),
            "problem": _problem_of(walk),
            "variables": {name: value for name, value in branch.variables.items() if value != ""},
            "records": records[:MOST_RECORDS],
            "record_count": len(records),
            "failures": failures[:3],
            "failure_count": len(failures),
            "has_other_pages": len(others) >= asked.pages,
        }

    async def _turn_to(self, walk: Walk) -> Branch:
        assert self.walker is not None
        cursor, tab = self.walker.cursor_at(walk.last), self.stage.shown
        # Where a page failed to open, its error is what there is to see.
        if isinstance(walk.problem, PageError) and tab.route is None and tab.last_view:
            return cursor.branch
        try:
            await cursor.live()
            await tab.dismiss(self.stage.context.model.timeout)
        except BrowserLost:
            raise
        except PageError as error:
            tab.last_view = tab.last_view if cursor.branch.url else None
            walk.problem = walk.problem or (error if cursor.branch.url or tab.login else None)
        return cursor.branch


def _other_pages(walk: Walk) -> list[list[Leg]]:
    """The same way, but for another choice at the last step that opens pages."""
    for position in reversed(range(len(walk.stops) - 1)):
        if (stop := walk.stops[position + 1]) and stop.listed and not stop.only_read:
            before, leg, after = walk.legs[:position], walk.legs[position], walk.legs[position + 1 :]
            labels = islice((label for label in stop.listed.choices if label != stop.chosen), 20)
            return [[*before, leg._replace(choice=label), *after] for label in labels]
    return []


def _offer(choices: dict[str, Branch], chosen: str | None, count: int) -> dict[str, Any]:
    labels = list(islice(choices, MOST_CHOICES))
    return {"labels": labels if chosen in (None, *labels) else [*labels, chosen], "chosen": chosen, "count": count}


def _choices_of(walk: Walk) -> dict[str, Any]:
    offers = {}
    for position, leg in enumerate(walk.legs[: len(walk.stops)]):
        stop = walk.stops[position + 1] if position + 1 < len(walk.stops) else None
        listed = (stop and stop.listed) or walk.stops[position]
        if leg.picks and listed and listed.choices:
            chosen = stop.chosen if stop else leg.choice
            offers[name_of(leg.path)] = _offer(listed.choices, chosen, len(listed.choices))
        elif leg.picks and leg.choice:
            offers[name_of(leg.path)] = {"labels": [leg.choice], "chosen": leg.choice, "count": None}
    return offers


def _problem_of(walk: Walk) -> dict[str, Any] | None:
    if walk.problem is None:
        return None
    text = f"A run skips this: {walk.problem}." if isinstance(walk.problem, Skipped) else str(walk.problem)
    step = name_of(walk.stuck_at) if walk.stuck_at else None
    return {"step": step, "text": text, "fails": not isinstance(walk.problem, Skipped | DeadEnd)}
