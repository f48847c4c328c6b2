"""A branch: its path of choices, its variables, and how to get its page back. It is plain JSON."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from pagemodel.model.locators import Selector
from pagemodel.page.state import State

NO_STATE = State()
LINK_TEXT = "link text"  # in a choice. It may hold an age or a count, so it does not tell choices apart


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).hexdigest()


class Mark(NamedTuple):
    """What tells an item from the others in its list. Each text is a digest."""

    text: str
    links: str
    attributes: str
    ids: str
    rank: int = 0  # among the items with the same text and links
    twins: int = 1  # how many those are
    unique: str = ""  # which of `t`ext, `l`inks, `a`ttributes and `i`ds no other item shared


class Pick(NamedTuple):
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


class Route(NamedTuple):
    """The way to a page: a URL opened with a state, then moves."""

    url: str | None  # none: where `setup` ended
    state: State = NO_STATE
    referrer: str | None = None
    moves: tuple[Move, ...] = ()

    def then(self, move: Move) -> "Route":
        return self._replace(moves=(*self.moves, move))

    def first(self, count: int) -> "Route":
        return self._replace(moves=self.moves[:count])

    def shared_moves(self, other: "Route | None") -> int:
        """How far two routes go together; -1 if they start apart."""
        if other is None or self[:3] != other[:3]:
            return -1
        pairs = zip(self.moves, other.moves, strict=False)
        return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(self.moves), len(other.moves)))


@dataclass(slots=True)
class Branch:
    """Copies share their mappings, so a mapping is replaced, never changed."""

    id: str  # of the path of choices, by content
    order: tuple[int, ...]  # of the same path, by position
    input: str
    node: int | None  # the next step
    labels: tuple[str, ...] = ()
    choice: dict[str, Any] | None = None  # set until the array command at `node` has entered this branch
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
        return (self.choice or {}).get("url")

    def copy(self) -> "Branch":
        return Branch(
            *(self.id, self.order, self.input, self.node, self.labels, self.choice, self.variables, self.fields),
            *(self.route, self.url, self.state, self.scope, self.named, self.stage, self.yields, self.tries),
        )

    @property
    def label(self) -> str:
        return " › ".join(self.labels) or "start"

    @property
    def states(self) -> tuple[State, ...]:
        return (self.state, self.route.state) if self.route else (self.state,)

    def to_json(self) -> str:
        """States go by their digest, since siblings share them."""
        route = self.route and [
            *(self.route.url, self.route.state.digest, self.route.referrer),
            [[move, len(list(repeats))] for move, repeats in groupby(self.route.moves)],
        ]
        plain = [self.id, self.order, self.input, self.node, self.labels, self.choice, self.variables, self.fields]
        return json.dumps([*plain, route, self.url, self.state.digest, self.scope, self.named, self.stage, self.yields])

    @classmethod
    def from_json(cls, text: str | bytes, state_of: Callable[[str], State]) -> "Branch":
        id_, order, input_, node, labels, choice, variables, fields, *rest = json.loads(text)
        route, url, state, scope, named, stage, yields = rest
        if route:
            moves = (move for row, count in route[3] for move in [_move(*row)] * count)
            route = Route(route[0], state_of(route[1]), route[2], tuple(moves))
        return cls(
            *(id_, tuple(order), input_, node, tuple(labels), choice, variables, tuple(fields), route, url),
            state=state_of(state),
            scope=place_from(scope),
            named={name: place and place_from(place) for name, place in named.items()},
            stage=stage,
            yields=yields,
        )


def place_from(rows: Any) -> Place:
    return tuple(Pick(Selector(*selector), mark and Mark(*mark), label) for selector, mark, label in rows)


def _move(node: int, place: Any, selector: Any, argument: str) -> Move:
    return Move(node, place_from(place), selector and Selector(*selector), argument)


def order_bytes(order: tuple[int, ...]) -> bytes:
    """Sorts as the tuple does."""
    return b"".join(bytes((n,)) if n < 255 else b"\xff" + n.to_bytes(4) for n in order)
