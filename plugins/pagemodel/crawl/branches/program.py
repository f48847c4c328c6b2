"""A model's steps as a graph: each knows what comes after it, through forks and collects."""

import re
from dataclasses import dataclass
from functools import cached_property

from pagemodel.model import Model, steps
from pagemodel.model.locators import FieldSpec
from pagemodel.model.usage import flat_steps, parts_of

MAX_STAGES = 5

_CLASS_OR_ID = re.compile(r"[.#\[]\w")
_TELLING_FIELDS = 3
_ALWAYS_OPEN = (steps.Follow, steps.Crawl)
_ACTING = (
    *(steps.Goto, steps.Click, steps.Hover, steps.Fill, steps.Select, steps.Press),
    *(steps.Script, steps.Collect, steps.Paginate),
)


@dataclass(eq=False)
class Node:
    id: int
    step: steps.Step
    next: "Node | None"
    paths: "tuple[Node | None, ...]" = ()  # the ways of a fork, or the one of a collect

    @property
    def following(self) -> int | None:
        return self.next.id if self.next else None

    @cached_property
    def has_strict_readers(self) -> bool:
        """Whether the later steps only read, need all that they read, and so fail on any page of another kind."""
        specs: list[FieldSpec] = []
        node = self.next
        while node is not None:
            if not isinstance(node.step, steps.Extract | steps.Yield):
                return False
            specs += [part for part in parts_of(node.step) if isinstance(part, FieldSpec) and part.written]
            node = node.next
        if any(spec.optional or spec.all or "default" in spec.model_fields_set for spec in specs):
            return False
        particular = {spec.css for spec in specs if spec.css and _CLASS_OR_ID.search(spec.css)}
        return len(particular) >= _TELLING_FIELDS

    @property
    def fans_out(self) -> bool:
        """Whether this command's branches need a page of their own, and so are worth a stage of tasks."""
        if isinstance(self.step, _ALWAYS_OPEN):
            return True
        if not self.step.forks or isinstance(self.step, steps.Paginate | steps.When):
            return False
        return any(_acts_before_forking(start) for start in self.paths or (self.next,))


def _acts_before_forking(node: Node | None) -> bool:
    while node is not None:
        if isinstance(node.step, _ACTING):
            return True
        if node.step.forks and not isinstance(node.step, steps.When):
            return False
        node = node.next
    return False


class Program:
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
        if any(isinstance(step, steps.Yield) for step in flat_steps(sequence)):
            return self._chain(sequence, None)
        at_the_end = steps.Yield()
        at_the_end._line = sequence[-1].line if sequence else 0
        return self._chain((*sequence, at_the_end), None)

    def _chain(self, sequence: steps.Steps, rest: Node | None) -> Node | None:
        for step in reversed(sequence):
            paths: tuple[Node | None, ...] = ()
            if isinstance(step, steps.Fork):
                paths = tuple(self._chain(path, rest) for path in step.paths)
            elif isinstance(step, steps.Collect):
                paths = (self._whole(step.steps),)
            rest = Node(len(self.nodes), step, rest, paths)
            self.nodes.append(rest)
        return rest

    def lines_up_with(self, other: "Program") -> bool:
        """Whether a branch of one can run in the other: the same commands, whatever their selectors and options."""

        def outline(program: Program) -> list[object]:
            return [(type(node.step), node.next and node.next.id) for node in program.nodes]

        return outline(self) == outline(other)

    def stages(self) -> list[str]:
        """What each stage of tasks crawls: the inputs, then each level of array commands that fan out."""
        names: list[dict[str, None]] = [{"input": None}]
        waiting, met = [(self.start, 0)], set()
        while waiting:
            node, level = waiting.pop()
            if node.fans_out and level + 1 < MAX_STAGES:
                level += 1
                names += [{}] * (level == len(names))
                names[level][str(node.step)] = None
            for following in node.paths if isinstance(node.step, steps.Fork) else (node.next,):
                if following and (following.id, level) not in met:
                    met.add((following.id, level))
                    waiting.append((following, level))
        return [" | ".join(level) for level in names]
