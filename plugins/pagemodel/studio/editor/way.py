"""The steps that lead to a place in a model, in a row, each with the choice that is previewed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import digest
from pagemodel.model import Model, steps

# `steps` or `setup`, then positions. Two more lead into a step: the way of a fork (0 in a collect), and a position
# in that. In a place, the last number counts the steps that have run.
Path = tuple[Any, ...]
Choices = Mapping[str, str]  # by a step's name: the label of its choice


def name_of(path: Path) -> str:
    return ".".join(map(str, path))


class Leg(NamedTuple):
    """An array command has two: one lists its choices, and the next takes one."""

    path: Path
    step: steps.Step
    picks: bool = False
    choice: str | None = None  # none: the first
    leads_inside: bool = False  # of a fork or a collect, whose steps are the legs that follow

    def key_after(self, key: str) -> str:
        """Equal keys give the same page and variables."""
        return digest(key, self.step.command if self.leads_inside else repr(self.step), self.picks, self.choice)


def ways_of(step: steps.Step) -> Sequence[steps.Steps]:
    return step.paths if isinstance(step, steps.Fork) else [step.steps] if isinstance(step, steps.Collect) else []


def way_label(way: int) -> str:
    return f"way {way + 1}"


def legs(sequence: steps.Steps, path: Path, place: Path | None, choices: Choices) -> Iterator[Leg]:
    """Through a sequence at `path`, up to a place in it, or else to its end."""
    count, *deeper = place or (len(sequence),)
    for position, step in enumerate(sequence[: count + bool(deeper)]):
        here, ways = (*path, position), ways_of(step)
        choice = choices.get(name_of(here))
        if deeper and position == count and deeper[0] < len(ways):
            yield Leg(here, step, choice=way_label(deeper[0]), leads_inside=True)
            yield from legs(ways[deeper[0]], (*here, deeper[0]), tuple(deeper[1:]), choices)
        elif isinstance(step, steps.Fork):
            way = next((way for way in range(len(ways)) if way_label(way) == choice), 0)
            yield Leg(here, step, choice=way_label(way), leads_inside=True)
            yield from legs(ways[way], (*here, way), None, choices)
        else:
            yield Leg(here, step)
            if step.forks and not isinstance(step, steps.When):
                yield Leg(here, step, picks=True, choice=choice)


def way_to(model: Model, place: Path, choices: Choices) -> list[Leg]:
    if place[0] == "setup":
        return list(legs(model.setup, ("setup",), place[1:], choices))
    return [*legs(model.setup, ("setup",), None, choices), *legs(model.steps, ("steps",), place[1:], choices)]


def every_step(sequence: steps.Steps, path: Path) -> Iterator[tuple[Path, steps.Step]]:
    for position, step in enumerate(sequence):
        yield (*path, position), step
        for way, inner in enumerate(ways_of(step)):
            yield from every_step(inner, (*path, position, way))


def written_sequence(data: dict[str, Any], path: Path) -> list[Any]:
    """The list of steps at a path, in a model's plain data."""
    sequence: list[Any] = data.get(path[0]) or []
    data[path[0]] = sequence
    for position, way in zip(path[1::2], path[2::2], strict=True):
        step = sequence[position]
        sequence = step["fork"][way] if "fork" in step else step.get("steps") or step["collect"]["steps"]
    return sequence
