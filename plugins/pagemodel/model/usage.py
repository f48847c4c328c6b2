"""Which names a model uses, and which fields it gives."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pagemodel.model.fields import Typed
from pagemodel.model.locators import shapes_in
from pagemodel.model.shape import Holds, Shape
from pagemodel.model.step import Step
from pagemodel.model.templates import WATERMARK, references, regex_references

if TYPE_CHECKING:
    from pagemodel.model.definition import Model


def texts_in(value: Any) -> Iterator[str]:
    """Every text in plain data."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from texts_in(inner)


def own_references(part: Shape) -> list[str]:
    """The `${names}` in a part's own keys."""
    templates = [getattr(part, name) for name in part.fields_holding(Holds.TEMPLATES)]
    if isinstance(part, Typed):
        templates.append(part.default)
    patterns = [getattr(part, name) for name in part.fields_holding(Holds.PATTERNS)]
    names: list[str] = []
    for template in texts_in(templates):
        names += references(template)
    for pattern in texts_in(patterns):
        names += regex_references(pattern)
    if isinstance(part, Typed):
        names += part.further_references
    return names


def references_in(value: Any) -> list[str]:
    """The `${names}` in every part at or below this value."""
    return [name for part in shapes_in(value) for name in own_references(part)]


def with_prefix(prefix: str, names: Iterable[str]) -> list[str]:
    """Each NAME of `prefix.NAME`, once."""
    return list(dict.fromkeys(name.removeprefix(f"{prefix}.") for name in names if name.startswith(f"{prefix}.")))


def names_under(model: "Model", prefix: str) -> list[str]:
    """Each NAME of `${prefix.NAME}` in the model."""
    return with_prefix(prefix, (name for part in model.parts for name in own_references(part)))


def reads_watermarks(model: "Model") -> bool:
    """Whether the model uses `${run.since}` or `${run.highest.FIELD}`."""
    return any(map(WATERMARK.fullmatch, references_in(model.steps)))


def watermark_fields(steps: Sequence[Step]) -> list[str]:
    """Each FIELD of `${run.highest.FIELD}` in these steps."""
    matches = map(WATERMARK.fullmatch, references_in(steps))
    return list(dict.fromkeys(match["field"] for match in matches if match and match["field"]))


def all_steps(model: "Model") -> list[Step]:
    """Every step at any depth, those of `setup` too."""
    return [part for part in model.parts if isinstance(part, Step)]


def declared_names(model: "Model") -> set[str]:
    """Every field and `as` name that the model spells out."""
    return _names_of(all_steps(model))


def names_set_by(sequence: Sequence[Step]) -> set[str]:
    """The fields and `as` names of these steps, at any depth."""
    return _names_of(part for part in shapes_in(sequence) if isinstance(part, Step))


def _names_of(steps: Iterable[Step]) -> set[str]:
    names: set[str] = set()
    for step in steps:
        names.update(step.sets_fields)
        if step.sets_variable:
            names.add(step.sets_variable)
    return names


def flat_steps(sequence: Sequence[Step]) -> Iterator[Step]:
    """The steps of a model, through its forks but not into a `collect`."""
    for step in sequence:
        yield step
        for way in step.ways:
            yield from flat_steps(way)


def record_fields(model: "Model") -> dict[str, str]:
    """The fields that the model's records are known to have, in order, with their types."""
    known: dict[str, str] = {}
    yielded: dict[str, str] = {}
    for step in flat_steps(model.steps):
        for name, kind in step.sets_fields.items():
            if known.setdefault(name, kind) != kind:
                known[name] = "text"  # two steps disagree
        if step.emits:
            yielded |= {name: known.get(name, "text") for name in step.emitted_names or known}
    return yielded or known


def parts_of(step: Step) -> list[Shape]:
    """A step with its fields and locators, but without the steps nested in it."""
    if step.ways or step.inner_steps:
        return [step]
    return list(shapes_in(step))
