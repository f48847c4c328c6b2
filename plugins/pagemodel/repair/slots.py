"""The locators of a model that can be repaired, each with its place in the file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pagemodel.crawl.branches.program import Program
from pagemodel.model import Model, steps
from pagemodel.model.locators import ITSELF, FieldSpec, MaybeLocator, Selector

Path = tuple[str | int, ...]
# A `field` gives a value, a `list` many elements, a `place` one, and a `control` is acted on or looked for.
Role = Literal["field", "list", "place", "control"]


@dataclass(frozen=True, eq=False)
class Slot:
    path: Path
    node: int
    step: steps.Step
    name: str  # unique within its step
    locator: MaybeLocator
    role: Role
    parent: "Slot | None" = None  # of a nested field

    @property
    def selector(self) -> Selector:
        return self.locator.written or ITSELF

    @property
    def optional(self) -> bool:
        return bool(getattr(self.locator, "may_be_absent", False) or getattr(self.locator, "optional", False))

    @property
    def leads_on(self) -> bool:
        """Whether it decides which pages and elements the later steps get."""
        return not isinstance(self.locator, FieldSpec)

    @property
    def within_reach(self) -> bool:
        """Whether a saved page is all that it takes to tell what the locator matches."""
        kind, text = self.selector
        own = kind != "json" and "${" not in text and ">>>" not in text
        return own and "${" not in (getattr(self.locator, "regex", None) or "")

    def __str__(self) -> str:
        return f"field `{self.name}`" if isinstance(self.step, steps.Extract) else f"`{self.name}`"


def slots_of(model: Model) -> list[Slot]:
    """In the order in which a run meets them."""
    nodes = {id(node.step): node.id for node in Program(model).nodes}
    every_step = [*_steps_in(model.setup, ("setup",)), *_steps_in(model.steps, ("steps",))]
    return [slot for path, step in every_step for slot in _slots_in(step, nodes[id(step)], path)]


def _steps_in(sequence: steps.Steps, path: Path) -> Iterator[tuple[Path, steps.Step]]:
    for position, step in enumerate(sequence):
        here = (*path, position, step.command)
        yield here, step
        if isinstance(step, steps.Collect):
            yield from _steps_in(step.steps, (*here, "steps"))
        for number, way in enumerate(step.paths if isinstance(step, steps.Fork) else ()):
            yield from _steps_in(way, (*here, number))


def _slots_in(step: steps.Step, node: int, path: Path) -> Iterator[Slot]:
    if isinstance(step, steps.Extract):
        for name, spec in step.fields.items():
            yield from _field_slots(Slot((*path, name), node, step, name, spec, _role_of(spec)))
    elif isinstance(step, steps.Paginate):
        for key, control in (("next", step.next), ("more", step.more)):
            if control:
                yield Slot((*path, key), node, step, f"paginate: {key}", control, "control")
        if step.total and step.total.written:
            total = step.total.model_copy(update={"type": "int", "within": step.total.within or "page"})
            yield Slot((*path, "total"), node, step, "paginate: total", total, "field")
    elif isinstance(step, MaybeLocator) and step.written not in (None, ITSELF):
        is_list = isinstance(step, steps.Each | steps.Follow | steps.Wait)
        role: Role = "list" if is_list else "place" if isinstance(step, steps.Find | steps.Table) else "control"
        yield Slot(path, node, step, step.command, step, role)


def _role_of(spec: FieldSpec) -> Role:
    return "field" if spec.fields is None else "list" if spec.all else "place"


def _field_slots(slot: Slot) -> Iterator[Slot]:
    spec = slot.locator
    assert isinstance(spec, FieldSpec)
    if spec.written or spec.fields:
        yield slot
    for name, inner in (spec.fields or {}).items():
        path = (*slot.path, "fields", name)
        yield from _field_slots(Slot(path, slot.node, slot.step, f"{slot.name}.{name}", inner, _role_of(inner), slot))
