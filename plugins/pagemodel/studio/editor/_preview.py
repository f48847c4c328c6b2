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
from pagemodel.model.lines import inclusion_of
from pagemodel.model.usage import names_under
from pagemodel.page.errors import BrowserLost, PageError
from pagemodel.runs.inputs import read_inputs
from pagemodel.studio.editor._messages import Show
from pagemodel.studio.editor._walker import DeadEnd, Stop, Walk, Walker
from pagemodel.studio.editor._way import Leg, Path, name_of, own_part, way_to
from pagemodel.studio.editor.stage import Stage, fetched_urls, studio_surroundings, today
from pagemodel.studio.host import Host
from pagemodel.suggest.faster import NoOffer, faster_model

MOST_CHOICES = 300  # that are offered for one step
MOST_RECORDS = 200


def first_key(model: Model, start: Branch) -> str:
    """Besides the steps, this is all that decides what they read."""
    return digest(start.input, model.dismiss, model.locale, model.timezone)


@dataclass
class Shown:
    """A place in a draft that the editor's browser is at."""

    model: Model
    place: Path
    walk: Walk
    branch: Branch  # as it is on the page now


class Preview:
    """One editor's browser, and the walks that it has made."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.program: Program | None = None
        self.given: dict[str, Stop] = {}
        self.given_inputs: list[Any] = []
        self.walker: Walker | None = None
        self.shown: Shown | None = None
        self._needs = ""
        self._inputs: list[Any] = []  # the model's own
        self._inputs_key: object = None  # all that decides those

    @property
    def stage(self) -> Stage:
        assert self.walker is not None
        return self.walker.stage

    async def close(self) -> None:
        walker = self.walker
        self.walker = self.shown = None
        if walker:
            await walker.stage.close()

    def _starts(self, model: Model, secrets: Secrets) -> tuple[list[Any], dict[str, Branch]]:
        key = (model.input, names_under(model, "input"))
        if key != self._inputs_key:
            has_only_given = self.given_inputs and not model.input
            self._inputs = [] if has_only_given else read_inputs(model, self._host.sources(model))
            self._inputs_key = key
        inputs = [*self.given_inputs, *self._inputs]
        if not inputs:
            raise UsageError("The model's `input` gives no values, so there is nothing to open.")
        starts = first_branches(model, inputs[:MOST_CHOICES], secrets)
        return inputs, {start.label: start for start in starts}

    async def faster_text(self) -> str:
        """The shown draft as a model of requests. It is sampled in a browser of its own."""
        assert self.shown is not None
        model = self.shown.model
        if model.file.lower().endswith(".json"):
            raise UsageError("The faster model is YAML, and this file is JSON. Use `pagemodel suggest --faster`.")
        try:
            offer = await faster_model(model, [*self.given_inputs, *self._inputs], studio_surroundings(self._host))
        except NoOffer as reason:
            raise UsageError(f"No faster model: {reason}.") from None
        return offer.text

    async def _walker_for(self, model: Model, inputs: list[Any], secrets: Secrets) -> Walker:
        origins = origins_of(model, inputs, today(model).date(), secrets)
        needs = digest(model.site, model.browser, fetched_urls(model), origins, secrets.texts)
        if self._needs != needs:
            await self.close()
        if self.walker is None:
            assert self.program is not None
            self.walker = Walker(Stage(self._host, model, origins, self.program), self.given)
            self._needs = needs
        self.stage.adopt(model)
        return self.walker

    async def show(self, model: Model, asked: Show) -> dict[str, Any]:
        self.program = self.program or Program(model)
        self.shown = None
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
            other = await walk_along(legs)
            if other.problem:
                failures.append(str(other.problem))
                continue
            found, causes = await walker.records(other)
            records += found
            failures += causes
        self.shown = Shown(model, place, walk, await self._turn_to(walk))
        return {
            "choices": _choice_of_input(starts, start, len(inputs)) | _choices_of(walk),
            "problem": _problem_of(walk),
            "variables": _variables_of(self.shown.branch),
            "records": records[:MOST_RECORDS],
            "record_count": len(records),
            "failures": failures[:3],
            "failure_count": len(failures),
            "has_other_pages": len(others) >= asked.pages,
        }

    async def _turn_to(self, walk: Walk) -> Branch:
        assert self.walker is not None
        cursor = self.walker.cursor_at(walk.last)
        tab = self.stage.shown
        # Where a page failed to open, its error is what there is to see.
        if isinstance(walk.problem, PageError) and tab.route is None and tab.last_view:
            return cursor.branch
        try:
            await cursor.live()
            await tab.dismiss(self.stage.context.model.timeout)
        except BrowserLost:
            raise
        except PageError as error:
            if not cursor.branch.url:
                tab.last_view = None
            has_a_page = cursor.branch.url or tab.login  # before the first `goto`, having none is no problem
            if has_a_page and not walk.problem:
                walk.problem = error
        return cursor.branch


def _other_pages(walk: Walk) -> list[list[Leg]]:
    """The same way, but for another choice at the last step that opens pages."""
    for position in reversed(range(len(walk.stops) - 1)):
        if (stop := walk.stops[position + 1]) and stop.listed and not stop.only_read:
            before = walk.legs[:position]
            leg, *after = walk.legs[position:]
            labels = islice((label for label in stop.listed.choices if label != stop.chosen), 20)
            return [[*before, leg._replace(choice=label), *after] for label in labels]
    return []


def _variables_of(branch: Branch) -> dict[str, Any]:
    return {name: value for name, value in branch.variables.items() if value != ""}


def _offer(choices: dict[str, Branch], chosen: str | None, count: int) -> dict[str, Any]:
    labels = list(islice(choices, MOST_CHOICES))
    if chosen is not None and chosen not in labels:
        labels.append(chosen)
    return {"labels": labels, "chosen": chosen, "count": count}


def _choice_of_input(starts: dict[str, Branch], start: Branch, count: int) -> dict[str, Any]:
    if len(starts) < 2:
        return {}
    return {"input": _offer(starts, start.label, count)}


def _choices_of(walk: Walk) -> dict[str, Any]:
    """What can be chosen at each array command that the walk has reached."""
    offers = {}
    for leg, before, after in zip(walk.legs, walk.stops, [*walk.stops[1:], None], strict=False):
        if not leg.picks:
            continue
        listed = (after and after.listed) or before
        if listed and listed.choices:
            chosen = after.chosen if after else leg.choice
            offers[name_of(leg.path)] = _offer(listed.choices, chosen, len(listed.choices))
        elif leg.choice:
            offers[name_of(leg.path)] = {"labels": [leg.choice], "chosen": leg.choice, "count": None}
    return offers


def _problem_of(walk: Walk) -> dict[str, Any] | None:
    if walk.problem is None:
        return None
    text = str(walk.problem)
    if isinstance(walk.problem, Skipped):
        text = f"A run skips this: {text}."
    step = name_of(own_part(walk.stuck_at)) if walk.stuck_at else None
    if walk.next_leg and inclusion_of(walk.next_leg.step.line):
        text = f"Line {walk.next_leg.step.line}: {text}"
    return {"step": step, "text": text, "fails": not isinstance(walk.problem, Skipped | DeadEnd)}
