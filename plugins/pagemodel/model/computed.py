"""Checks that each `compute` of a step names only what is set before it."""

from collections.abc import Collection, Iterator, Mapping

from pagemodel.model.fields import FieldSpec, Typed
from pagemodel.model.shape import Shape, suggestion


def unset_in_computed(part: Shape, known: Collection[str]) -> Iterator[tuple[str, str]]:
    """For each such name: words by which to find its line, and the message. `known` is what earlier steps have set."""
    for value in vars(part).values():
        if isinstance(value, Typed):
            yield from _unset_in_field(value, set(known), later=())
        elif isinstance(value, dict) and all(isinstance(spec, Typed) for spec in value.values()):
            yield from _unset_in_record(value, set(known))


def _unset_in_record(specs: Mapping[str, Typed], known: set[str]) -> Iterator[tuple[str, str]]:
    for name, spec in specs.items():
        yield from _unset_in_field(spec, known, later=specs)
        known.add(name)


def _unset_in_field(spec: Typed, known: set[str], later: Collection[str]) -> Iterator[tuple[str, str]]:
    if isinstance(spec, FieldSpec) and spec.fields:
        yield from _unset_in_record(spec.fields, set(known))
    for name in spec.computed_from:
        root, dot, _ = name.partition(".")
        if name in known or root in known or (dot and root in ("run", "secret", "setup")):
            continue
        assert spec.compute is not None
        advice = suggestion(root, sorted(known))
        if root in later:
            advice = "a field can use only those above it"
        elif spelled_out := [other for other in known if not other.isidentifier() and other in spec.compute]:
            advice = f"write ${{{spelled_out[0]}}}"
        yield spec.compute.strip().splitlines()[0], f"`{name}` in `compute` is not set here; {advice}"
