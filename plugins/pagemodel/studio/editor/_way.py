"""The steps that lead to a place in a model, in a row, each with the choice that is previewed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import digest
from pagemodel.model import Model, steps
from pagemodel.model.step import COMMANDS
from pagemodel.model.use import Use, Used, as_written

# `steps` or `setup`, then positions. Two more lead into a step: the way of a fork (0 in a collect), and a position
# in that. In a place, the last number counts the steps that have run. A step from a shared file has the path of its
# `use`, then that word and its position; no place lies in there.
Path = tuple[Any, ...]
Choices = Mapping[str, str]  # by a step's name: the label of its choice


def name_of(path: Path) -> str:
    return ".".join(map(str, path))


def own_part(path: Path) -> Path:
    """The path of a step, or for one from a shared file that of its `use`."""
    if Use.command in path:
        return path[: path.index(Use.command)]
    return path


def place_after(path: Path) -> Path:
    """The place after a step, or after the `use` that brought it."""
    *above, position = own_part(path)
    return (*above, position + 1)


def _with_paths(sequence: steps.Steps, path: Path) -> Iterator[tuple[Path, steps.Step]]:
    is_shared = Use.command in path
    for position, entry in enumerate(sequence if is_shared else as_written(sequence)):
        if isinstance(entry, Used):
            yield from _with_paths(entry.steps, (*path, position, Use.command))
        else:
            yield (*path, position), entry


class Leg(NamedTuple):
    """One stretch of the way. An array command has two: one lists its choices, and the next takes one."""

    path: Path
    step: steps.Step
    picks: bool = False
    choice: str | None = None  # none: the first
    leads_inside: bool = False  # of a fork or a collect, whose steps are the legs that follow

    def key_after(self, key: str) -> str:
        """Equal keys give the same page and variables."""
        # What is inside a step has legs of its own, so an edit there keeps the stop before it.
        step = self.step.command if self.leads_inside else repr(self.step)
        if self.step.arguments:
            step += repr(self.step.arguments)
        return digest(key, step, self.picks, self.choice)


def ways_of(step: steps.Step) -> Sequence[steps.Steps]:
    """The lists of steps in a step."""
    return [step.inner_steps] if step.inner_steps else step.ways


def way_label(way: int) -> str:
    return f"way {way + 1}"


def legs(sequence: steps.Steps, path: Path, place: Path | None, choices: Choices) -> Iterator[Leg]:
    """Through a sequence at `path`, up to a place in it, or else to its end."""
    count, *deeper = place or (len(sequence),)
    for here, step in _with_paths(sequence, path):
        position = here[len(path)]
        if position >= count + bool(deeper):
            return
        ways = ways_of(step)
        choice = choices.get(name_of(here))
        if deeper and position == count and deeper[0] < len(ways):
            yield from _legs_inside(step, here, deeper[0], tuple(deeper[1:]), choices)
        elif step.ways:
            yield from _legs_inside(step, here, _way_labelled(choice, len(ways)), None, choices)
        else:
            yield Leg(here, step)
            if step.offers_choices:
                yield Leg(here, step, picks=True, choice=choice)


def _way_labelled(label: str | None, count: int) -> int:
    return next((way for way in range(count) if way_label(way) == label), 0)


def _legs_inside(step: steps.Step, path: Path, way: int, place: Path | None, choices: Choices) -> Iterator[Leg]:
    yield Leg(path, step, choice=way_label(way), leads_inside=True)
    yield from legs(ways_of(step)[way], (*path, way), place, choices)


def way_to(model: Model, place: Path, choices: Choices) -> list[Leg]:
    if place[0] == "setup":
        return list(legs(model.setup, ("setup",), place[1:], choices))
    return [*legs(model.setup, ("setup",), None, choices), *legs(model.steps, ("steps",), place[1:], choices)]


def every_step(sequence: steps.Steps, path: Path) -> Iterator[tuple[Path, steps.Step]]:
    for here, step in _with_paths(sequence, path):
        yield here, step
        for way, inner in enumerate(ways_of(step)):
            yield from every_step(inner, (*here, way))


def written_sequence(data: dict[str, Any], path: Path) -> list[Any]:
    """The list of steps at a path, in a model's plain data."""
    sequence: list[Any] = data.get(path[0]) or []
    data[path[0]] = sequence
    for position, way in zip(path[1::2], path[2::2], strict=True):
        sequence = _written_ways(sequence[position])[way]
    return sequence


def _written_ways(step: dict[str, Any]) -> list[list[Any]]:
    """`ways_of`, for a step as it is written: its whole value, or its key `steps` under or beside the command."""
    if "steps" in step:
        return [step["steps"]]
    value = next(value for key, value in step.items() if key in COMMANDS)
    if isinstance(value, list):
        return value
    return [value["steps"]]
