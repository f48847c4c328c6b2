"""The locators of a model that can be repaired, each with its place in the file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from pagemodel.crawl.branches.program import Program
from pagemodel.model import Model, steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.key_lines import line_of_key
from pagemodel.model.lines import Inclusion, inclusion_of
from pagemodel.model.locators import ITSELF, MaybeLocator, Selector
from pagemodel.model.use import Used, as_written

Path = tuple[str | int, ...]


class Role(Enum):
    """What a locator is for, which decides how it is judged."""

    FIELD = auto()  # it gives a value
    LIST = auto()  # many elements
    PLACE = auto()  # one element
    CONTROL = auto()  # one that is acted on or looked for


@dataclass(frozen=True, eq=False)
class Slot:
    """One locator of a model."""

    path: Path  # the keys that lead to it in its file; in a shared one, after the number of that inclusion
    node: int  # its step's number in the program
    step: steps.Step
    name: str  # unique within its step
    locator: MaybeLocator
    role: Role
    parent: "Slot | None" = None  # of a nested field

    @property
    def shared_file(self) -> str | None:
        """The path of the file that has it, unless that is the model's own."""
        inclusion = inclusion_of(self.step.line)
        return inclusion.path if inclusion else None

    @property
    def keys(self) -> Path:
        """Those that lead to it in its file."""
        return self.path[1:] if self.shared_file else self.path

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
        own = kind not in ("json", "header") and "${" not in text and ">>>" not in text
        return own and "${" not in (getattr(self.locator, "regex", None) or "")

    def line_in(self, model: Model) -> int:
        """The line of its own key, which may stand well below its step's first."""
        of_its_step = max(position for position, key in enumerate(self.path) if isinstance(key, int))
        return line_of_key(model, self.step.line, [str(key) for key in self.path[of_its_step + 1 :]])

    def __str__(self) -> str:
        if isinstance(self.step, steps.Extract):
            return f"field `{self.name}`"
        return f"`{self.name}`"


def slots_of(model: Model) -> list[Slot]:
    """In the order in which a run meets them."""
    nodes = {id(node.step): node.id for node in Program(model).nodes}
    every_step = [*_steps_in(model.setup, ("setup",)), *_steps_in(model.steps, ("steps",))]
    return [slot for path, step in every_step for slot in _slots_in(step, nodes[id(step)], path)]


def _steps_in(sequence: steps.Steps, path: Path, within: Inclusion | None = None) -> Iterator[tuple[Path, steps.Step]]:
    """Each step with its path. A trait does not say under which keys inner steps stand, so commands are named."""
    for position, step in enumerate(as_written(sequence, within)):
        if isinstance(step, Used):
            yield from _steps_in(step.steps, (step.inclusion.number,), step.inclusion)
            continue
        here = (*path, position, step.command)
        yield here, step
        if isinstance(step, steps.Collect):
            yield from _steps_in(step.steps, (*here, "steps"), within)
        elif isinstance(step, steps.Fork):
            for number, way in enumerate(step.paths):
                yield from _steps_in(way, (*here, number), within)


def _slots_in(step: steps.Step, node: int, path: Path) -> Iterator[Slot]:
    if isinstance(step, steps.Extract):
        for name, spec in step.fields.items():
            slot = Slot(path=(*path, name), node=node, step=step, name=name, locator=spec, role=_role_of_field(spec))
            yield from _field_slots(slot, spec)
    elif isinstance(step, steps.Paginate):
        for key, locator, role in _pager_locators(step):
            yield Slot(path=(*path, key), node=node, step=step, name=f"paginate: {key}", locator=locator, role=role)
    elif isinstance(step, MaybeLocator) and step.written not in (None, ITSELF):
        yield Slot(path=path, node=node, step=step, name=step.command, locator=step, role=_role_of_step(step))


def _pager_locators(step: steps.Paginate) -> Iterator[tuple[str, MaybeLocator, Role]]:
    if step.next:
        yield "next", step.next, Role.CONTROL
    if step.more:
        yield "more", step.more, Role.CONTROL
    if step.total and step.total.written:
        yield "total", step.total.model_copy(update={"type": "int", "within": step.total.within or "page"}), Role.FIELD


def _role_of_step(step: steps.Step) -> Role:
    if isinstance(step, steps.Table):  # its choices are the rows of its one match
        return Role.PLACE
    if step.offers_choices or isinstance(step, steps.Wait):  # what is waited for is mostly a list's items
        return Role.LIST
    if step.names_element:
        return Role.PLACE
    return Role.CONTROL


def _role_of_field(spec: FieldSpec) -> Role:
    if spec.fields is None:
        return Role.FIELD
    return Role.LIST if spec.all else Role.PLACE


def _field_slots(slot: Slot, spec: FieldSpec) -> Iterator[Slot]:
    """The field's own slot, and those of the fields nested in it."""
    if spec.written or spec.fields:
        yield slot
    for name, inner in (spec.fields or {}).items():
        nested = replace(
            slot,
            path=(*slot.path, "fields", name),
            name=f"{slot.name}.{name}",
            locator=inner,
            role=_role_of_field(inner),
            parent=slot,
        )
        yield from _field_slots(nested, inner)
