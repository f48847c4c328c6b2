"""Runs a model on a sample: it walks a list page by page, and opens only the items that it is asked for."""

from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.outcome import BranchState, Outcome
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input, Terms
from pagemodel.crawl.secrets import Secrets
from pagemodel.crawl.session import Session
from pagemodel.model import Model
from pagemodel.page.document import Document
from pagemodel.page.fetched import Fate, Fetched
from pagemodel.suggest.faster._outline import NoOffer

Order = tuple[int, ...]


@dataclass
class Item:
    """One item of a list or, in a model without a list, one input's page."""

    pending: list[Branch] = field(default_factory=list)  # what has to run before it gives its record
    records: list[dict[str, Any]] = field(default_factory=list)
    variables: dict[str, Any] = field(default_factory=dict)
    answers: Sequence[Fetched] = ()  # that its last page had fetched


@dataclass
class Listed:
    """What one input's list has given so far."""

    input: Input
    by_order: dict[Order, Item] = field(default_factory=dict)
    answers: list[Fetched] = field(default_factory=list)  # that the list's pages fetched
    language: str | None = None
    pages: int = 0  # that brought new items
    first_page: int = 0  # how many items that had
    has_ended: bool = False

    @property
    def items(self) -> list[Item]:
        return [self.by_order[order] for order in sorted(self.by_order)]


class Sampler:
    """A session that reads a model's lists and items one at a time. Any failure raises `NoOffer`."""

    def __init__(self, terms: Terms, surroundings: Surroundings, depth: int, name: str) -> None:
        """An item is `depth` choices deep. `name` is what messages call the model."""
        if terms.engine == "browser":
            surroundings = replace(surroundings, on_page=self._note_page)
        self.session = Session(terms, surroundings)
        self._depth = depth
        self._name = name
        self._listed = Listed("")
        self._seen: dict[Order, tuple[dict[str, Any], list[Fetched]]] = {}  # in this turn, by item

    async def walk(self, value: Input, goes_on: Callable[[Listed], bool]) -> Listed:
        listed = self._listed = Listed(value)
        pages = deque(self.session.first_branches([value]))
        while pages and (not listed.by_order or goes_on(listed)):
            known = len(listed.by_order)
            pages += await self._run(pages.popleft())
            listed.pages += len(listed.by_order) > known
            listed.first_page = listed.first_page or len(listed.by_order)
        listed.has_ended = not pages
        return listed

    async def open(self, listed: Listed, items: Iterable[Item]) -> None:
        self._listed = listed
        for item in items:
            while item.pending:
                await self._run(item.pending.pop(0))
            if len(item.records) != 1:
                raise NoOffer(f"{self._name} gives {len(item.records)} records for one item")

    async def _run(self, branch: Branch) -> list[Branch]:
        """Gives the branches that it has made above the items."""
        self._seen = {}
        outcome = await self.session.run_with_retries(branch)
        self._refuse_mishaps(outcome)
        for record in outcome.records:
            item = self._item_at(record.order)
            item.records.append(record.data)
            item.variables, item.answers = self._seen.get(record.order[: self._depth], ({}, []))
        children = [entry.branch for entry in outcome.children]
        for child in children:
            if len(child.order) >= self._depth:
                self._item_at(child.order).pending.append(child)
        return [child for child in children if len(child.order) < self._depth]

    def _item_at(self, order: Order) -> Item:
        return self._listed.by_order.setdefault(order[: self._depth], Item())

    def _refuse_mishaps(self, outcome: Outcome) -> None:
        for entry in (outcome.entry, *outcome.children):
            if entry.failure:
                raise NoOffer(f"{self._name} fails at `{entry.failure.step}`: {entry.failure.cause}")
            if entry.state == BranchState.SKIPPED:
                raise NoOffer(f"{self._name} skips a page ({entry.reason})")

    def _note_page(self, branch: Branch, document: Document) -> None:
        listed = self._listed
        listed.language = listed.language or document.language
        answers = [answer for answer in document.fetched or () if answer.fate is Fate.JSON]
        if len(branch.order) >= self._depth:
            self._seen[branch.order[: self._depth]] = branch.variables, answers
        else:
            listed.answers += [answer for answer in answers if answer not in listed.answers]


@asynccontextmanager
async def sampling(
    model: Model, engine: str, inputs: Sequence[Input], surroundings: Surroundings, *, depth: int, name: str
) -> AsyncIterator[Sampler]:
    terms = Terms.from_now(model, engine, inputs, Secrets(model, surroundings.secrets))
    sampler = Sampler(terms, surroundings, depth, name)
    async with sampler.session:
        yield sampler


def spread(places: range, most: int) -> list[int]:
    """Some of the places, evenly apart, with the first and the last."""
    if len(places) <= most:
        return list(places)
    return [places[n * (len(places) - 1) // (most - 1)] for n in range(most)]


def keeping_answers(surroundings: Surroundings) -> Surroundings:
    """Surroundings in which a snapshot has the answers that its page fetched."""
    return replace(surroundings, on_page=lambda *_: None)


def may_have_an_api(document: Document) -> bool:
    """Whether the page has fetched a list, so that samples are worth their time."""
    return any(len(answer.entries) > 1 for answer in document.fetched or ())
