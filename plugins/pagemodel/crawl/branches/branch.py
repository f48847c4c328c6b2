"""A branch: its path of choices, its variables, and how to get its page back. It is plain JSON."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from pagemodel.crawl.branches.bulk import Bulk, no_bulk
from pagemodel.crawl.branches.choices import Choice, CrawlPage, Link, PageOfList, choice_from_json
from pagemodel.model.locators import Selector
from pagemodel.page.state import State

NO_STATE = State()
OPENING = -1  # in place of a move's node: a page was opened, in a run without shortcuts


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).hexdigest()


def skip_digest(label: str, reason: str) -> str:
    """What later runs know a skipped link by, on whichever page it stood. It is stored, so it never changes."""
    return digest(label.rpartition(" › ")[2], str(reason))


class Mark(NamedTuple):
    """What tells an item from the others in its list. Each text is a digest."""

    text: str
    links: str
    attributes: str
    ids: str
    rank: int = 0  # among the items with the same content
    twins: int = 1  # how many those are
    unique: str = ""  # the initials of those four parts that no other item shared

    @property
    def content(self) -> tuple[str, str]:
        return self.text, self.links

    def is_unique_by(self, part: str) -> bool:
        """`part` is the name of one of the four."""
        return part[0] in self.unique


class Pick(NamedTuple):
    """One of a selector's matches."""

    selector: Selector
    mark: Mark | None  # none: the first match
    label: str = ""


Place = tuple[Pick, ...]  # an element, from the page down; empty for the page itself


class Move(NamedTuple):
    """Something done to a page. The command of its step knows how to do it again."""

    node: int
    place: Place = ()
    selector: Selector | None = None
    argument: str = ""


class Sending(NamedTuple):
    """A request of the model's, as a branch keeps it: without its secrets, which may also change meanwhile."""

    node: int  # of the step that gives it
    values: str  # of its other variables, as JSON
    base: str | None  # that a relative URL is resolved against
    next_url: str | None = None  # of a later page, which is asked for in its place, with its headers


class Route(NamedTuple):
    """The way to a page: a URL opened or a request sent with a state, then moves."""

    url: str | None  # none: where `setup` ended
    state: State = NO_STATE
    referrer: str | None = None
    moves: tuple[Move, ...] = ()
    request: Sending | None = None

    def then(self, move: Move) -> "Route":
        return self._replace(moves=(*self.moves, move))

    def first(self, count: int) -> "Route":
        return self._replace(moves=self.moves[:count])

    @property
    def _start(self) -> tuple[object, ...]:
        return self.url, self.state, self.referrer, self.request

    def shared_moves(self, other: "Route | None") -> int:
        """How far two routes go together; -1 if they start apart."""
        if other is None or self._start != other._start:
            return -1
        for count, (mine, theirs) in enumerate(zip(self.moves, other.moves, strict=False)):
            if mine != theirs:
                return count
        return min(len(self.moves), len(other.moves))


@dataclass(slots=True)
class Branch:
    """One path of choices through a model. Copies share their mappings, so a mapping is replaced, never changed."""

    id: str  # of the path of choices, by content
    order: tuple[int, ...]  # of the same path, by position
    input: str
    node: int | None  # the next step
    labels: tuple[str, ...] = ()
    choice: Choice | None = None  # set until the array command at `node` has entered this branch
    variables: dict[str, Any] = field(default_factory=dict)
    fields: tuple[str, ...] = ()
    route: Route | None = None  # none until a page is open, and once the next step leaves it anyway
    url: str | None = None
    state: State = NO_STATE  # beyond what `setup` left
    scope: Place = ()
    named: dict[str, Place | None] = field(default_factory=dict)
    stage: int = 0
    yields: int = 0
    tries: int = 0

    @property
    def link(self) -> str | None:
        """The URL that it has yet to open, if its choice is a link."""
        if isinstance(self.choice, Link | CrawlPage):
            return self.choice.url
        return None

    @property
    def label(self) -> str:
        return " › ".join(self.labels) or "start"

    @property
    def states(self) -> tuple[State, ...]:
        return (self.state, self.route.state) if self.route else (self.state,)

    @property
    def trail_parts(self) -> list[Bulk]:
        if isinstance(self.choice, PageOfList):
            return [part for parts in self.choice.parts.values() for part in parts]
        return []

    @property
    def scope_contents(self) -> list[tuple[str, str] | None]:
        """What tells its current element from a sibling's."""
        return [pick.mark and pick.mark.content for pick in self.scope]

    def set(self, values: Mapping[str, Any], *, fields: bool = False) -> None:
        """Set variables. With `fields`, they are fields of the record too."""
        self.variables = {**self.variables, **values}
        if fields:
            self.fields = tuple(dict.fromkeys((*self.fields, *values)))

    def copy(self) -> "Branch":
        # By position, in the order of the fields: every item of a list is copied, and keywords take twice as long.
        return Branch(
            self.id,
            self.order,
            self.input,
            self.node,
            self.labels,
            self.choice,
            self.variables,
            self.fields,
            self.route,
            self.url,
            self.state,
            self.scope,
            self.named,
            self.stage,
            self.yields,
            self.tries,
        )

    def to_json(self, large: Mapping[str, Bulk] | None = None) -> str:
        """States, the parts of trails and the `large` variables go by their digest, since siblings share them."""
        variables = self.variables
        digests = []
        if large:
            variables = variables | dict.fromkeys(large)
            digests = [{name: bulk.digest for name, bulk in large.items()}]
        return json.dumps(
            [
                self.id,
                self.order,
                self.input,
                self.node,
                self.labels,
                self.choice and self.choice.to_json(),
                variables,
                self.fields,
                self.route and _route_as_json(self.route),
                self.url,
                self.state.digest,
                self.scope,
                self.named,
                self.stage,
                self.yields,
                *digests,
            ]
        )

    @classmethod
    def from_json(
        cls, text: str | bytes, state_of: Callable[[str], State], bulk_of: Callable[[str], Bulk] = no_bulk
    ) -> "Branch":
        id_, order, input_, node, labels, choice, variables, fields, *rest = json.loads(text)
        route, url, state, scope, named, stage, yields, *large = rest
        if large:
            variables |= {name: bulk_of(named).value for name, named in large[0].items()}
        return cls(
            id=id_,
            order=tuple(order),
            input=input_,
            node=node,
            labels=tuple(labels),
            choice=choice and choice_from_json(choice, bulk_of),
            variables=variables,
            fields=tuple(fields),
            route=route and _route_from(route, state_of),
            url=url,
            state=state_of(state),
            scope=place_from(scope),
            named={name: place and place_from(place) for name, place in named.items()},
            stage=stage,
            yields=yields,
        )


def _route_as_json(route: Route) -> list[Any]:
    """A list may take the same click hundreds of times, so equal moves are counted."""
    counted = [[move, len(list(repeats))] for move, repeats in groupby(route.moves)]
    stored = [route.url, route.state.digest, route.referrer, counted]
    if route.request:
        return [*stored, route.request]
    return stored


def _route_from(stored: list[Any], state_of: Callable[[str], State]) -> Route:
    url, state, referrer, counted, *request = stored
    moves: list[Move] = []
    for (node, place, selector, argument), count in counted:
        moves += [Move(node, place_from(place), selector and Selector(*selector), argument)] * count
    return Route(url, state_of(state), referrer, tuple(moves), *map(Sending._make, request))


def place_from(rows: Any) -> Place:
    return tuple(Pick(Selector(*selector), mark and Mark(*mark), label) for selector, mark, label in rows)


def order_bytes(order: tuple[int, ...]) -> bytes:
    """Sorts as the tuple does."""
    return b"".join(map(_number_bytes, order))


@lru_cache(maxsize=1024)
def _number_bytes(number: int) -> bytes:
    if number < 255:
        return bytes((number,))
    return b"\xff" + number.to_bytes(4)
