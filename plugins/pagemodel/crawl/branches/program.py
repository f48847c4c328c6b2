"""A model's steps as a graph: each knows what comes after it, through forks and collects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pagemodel.model import Model, steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.usage import flat_steps, parts_of

MAX_STAGES = 5

_CLASS_OR_ID = re.compile(r"[.#\[]\w")
_TELLING_FIELDS = 3


@dataclass(eq=False)
class Node:
    """A step in its place. A stored branch names its next step by `id`."""

    id: int
    step: steps.Step
    next: "Node | None"
    paths: "tuple[Node | None, ...]" = ()  # the ways of a fork, or the one of a collect

    @property
    def following(self) -> int | None:
        return self.next.id if self.next else None

    @property
    def successors(self) -> "list[Node]":
        """Where a branch can go on from here."""
        starts = self.paths if self.step.ways else (self.next,)
        return [start for start in starts if start]

    def onwards(self) -> "Iterator[Node]":
        """This node and those after it, but not into their ways."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.next

    def later(self) -> "Iterator[Node]":
        """The nodes after this one."""
        if self.next:
            yield from self.next.onwards()

    @cached_property
    def has_strict_readers(self) -> bool:
        """Whether the later steps only read, need all that they read, and so fail on any page of another kind."""
        later = [node.step for node in self.later()]
        if not all(step.field_specs or step.emits for step in later):
            return False
        specs = [spec for step in later for spec in _located_fields(step)]
        if any(spec.may_be_absent or spec.all for spec in specs):
            return False
        return _count_particular(specs) >= _TELLING_FIELDS

    @cached_property
    def fans_out(self) -> bool:
        """Whether this command's branches need a page of their own, and so are worth a stage of tasks."""
        if not self.step.offers_choices or self.step.turns_pages:
            return False
        return self.step.opens_page or any(map(_acts_before_forking, self.successors))


def _located_fields(step: steps.Step) -> list[FieldSpec]:
    return [part for part in parts_of(step) if isinstance(part, FieldSpec) and part.written]


def _count_particular(specs: list[FieldSpec]) -> int:
    """How many selectors name a class, an id or an attribute."""
    return len({spec.css for spec in specs if spec.css and _CLASS_OR_ID.search(spec.css)})


def _acts_before_forking(start: Node) -> bool:
    for node in start.onwards():
        if node.step.acts:
            return True
        if node.step.offers_choices:
            return False
    return False


class Program:
    """A model's steps, numbered and linked."""

    def __init__(self, model: Model) -> None:
        self.nodes: list[Node] = []
        self.setup = self._chain(model.setup, None)
        start = self._whole(model.steps)
        assert start is not None
        self.start = start

    def add(self, *sequence: steps.Step) -> Node:
        """Steps apart from the model's, which end where they end. The nodes that there are keep their numbers."""
        first = self._chain(sequence, None)
        assert first is not None
        return first

    def _whole(self, sequence: steps.Steps) -> Node | None:
        """Steps that are a model of their own. Without a `yield`, they yield at their end."""
        if any(step.emits for step in flat_steps(sequence)):
            return self._chain(sequence, None)
        at_the_end = steps.Yield()
        if sequence:  # the editor's draft may have no steps yet
            at_the_end._line = sequence[-1].line
        return self._chain((*sequence, at_the_end), None)

    def _chain(self, sequence: steps.Steps, rest: Node | None) -> Node | None:
        for step in reversed(sequence):
            paths = tuple(self._chain(way, rest) for way in step.ways)
            if step.inner_steps:
                paths = (self._whole(step.inner_steps),)
            rest = Node(len(self.nodes), step, rest, paths)
            self.nodes.append(rest)
        return rest

    def lines_up_with(self, other: "Program") -> bool:
        """Whether a branch of one can run in the other: the same commands, whatever their selectors and options."""

        def outline(program: Program) -> list[object]:
            return [(type(node.step), node.following) for node in program.nodes]

        return outline(self) == outline(other)

    def stages(self) -> list[str]:
        """What each stage of tasks crawls: the inputs, then each level of array commands that fan out."""
        names: list[dict[str, None]] = [{"input": None}]
        waiting = [(self.start, 0)]
        met = set()
        while waiting:
            node, level = waiting.pop()
            if node.fans_out and level + 1 < MAX_STAGES:
                level += 1
                if level == len(names):
                    names.append({})
                names[level][str(node.step)] = None
            for following in node.successors:
                if (following.id, level) not in met:
                    met.add((following.id, level))
                    waiting.append((following, level))
        return [" | ".join(level) for level in names]
