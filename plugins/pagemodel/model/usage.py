"""Which names a model uses, and which fields it gives."""

from collections.abc import Iterator
from typing import Any

from pagemodel.model import steps
from pagemodel.model.blocks import Blocks
from pagemodel.model.definition import Model
from pagemodel.model.locators import FieldSpec, shapes_in
from pagemodel.model.shape import Shape
from pagemodel.model.templates import references, regex_references

_TEMPLATE_KEYS = (
    *("css", "xpath", "link_text", "partial_link_text", "label", "json_path", "gone", "absent", "scroll"),
    *("url", "value", "of", "default", "heading", "headers", "proxy"),
)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def own_references(part: Shape) -> list[str]:
    """The `${names}` in a part's own keys."""
    given = vars(part)
    keys = ("key",) if isinstance(part, steps.Press) else _TEMPLATE_KEYS
    names = [name for key in keys if given.get(key) for text in texts_in(given[key]) for name in references(text)]
    return names + regex_references(given.get("regex") or given.get("matches") or "")


def names_under(model: Model, prefix: str) -> list[str]:
    """Each NAME of `${prefix.NAME}` in the model."""
    names = (name for part in model.parts for name in own_references(part))
    return list(dict.fromkeys(name.removeprefix(f"{prefix}.") for name in names if name.startswith(f"{prefix}.")))


def fields_set_by(step: steps.Step) -> dict[str, str]:
    """Each field that a step sets, with its type."""
    match step:
        case steps.Extract():
            return {name: _type_of(spec) for name, spec in step.fields.items()}
        case steps.Table():
            return {name: column.type or "text" for name, column in (step.columns or {}).items()}
        case steps.Article() | Blocks():
            return dict(step.fields)
        case steps.Collect() | steps.Download():
            return {step.name: "json"}
    return {}


def declared_names(model: Model) -> set[str]:
    """Every field and `as` name that the model spells out."""
    every_step = [part for part in model.parts if isinstance(part, steps.Step)]
    return {name for step in every_step for name in (*fields_set_by(step), getattr(step, "name", None)) if name}


def _type_of(spec: FieldSpec) -> str:
    if spec.all or spec.fields or spec.get in ("rect", "screenshot") or isinstance(spec.value, list | dict):
        return "json"
    return spec.type or "text"


def flat_steps(sequence: steps.Steps) -> Iterator[steps.Step]:
    """The steps of a model, through its forks but not into a `collect`."""
    for step in sequence:
        yield step
        for path in step.paths if isinstance(step, steps.Fork) else ():
            yield from flat_steps(path)


def record_fields(model: Model) -> dict[str, str]:
    """The fields that the model's records are known to have, in order, with their types."""
    known: dict[str, str] = {}
    yielded: dict[str, str] = {}
    for step in flat_steps(model.steps):
        for name, kind in fields_set_by(step).items():
            known[name] = kind if known.get(name, kind) == kind else "text"
        if isinstance(step, steps.Yield):
            yielded |= {name: known.get(name, "text") for name in step.names or known}
    return yielded or known


def parts_of(step: steps.Step) -> list[Shape]:
    """A step with its fields and locators, but without the steps nested in it."""
    return [step] if isinstance(step, steps.Fork | steps.Collect) else list(shapes_in(step))
