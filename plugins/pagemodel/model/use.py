"""`use`: the steps of another file. Loading puts them in its place, so no run ever meets it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema

from pagemodel.model.lines import Inclusion, inclusion_of
from pagemodel.model.shape import EMPTY_HINT, mistake
from pagemodel.model.shared_files import SUFFIXES
from pagemodel.model.source import CutShort, typed
from pagemodel.model.step import Step, usable_shapes
from pagemodel.model.templates import references, with_texts

_NAME = re.compile(r"[^\W\d]\w*")
_RESERVED = ("run", "secret", "setup", "totp")
_LONGEST_PATH = 200


def _relative_path(given: str) -> str:
    if "${" in given:
        raise ValueError("`use` takes no variable, as the file is read before a run; choose with `fork` and `when`")
    path = PurePosixPath(given.strip())
    is_plain = given.isprintable() and len(given) <= _LONGEST_PATH and "\\" not in given
    if not is_plain or path.is_absolute() or path.suffix.lower() not in SUFFIXES:
        raise ValueError("`use` takes the path of a YAML or JSON file from the model's folder: shared/login.yaml")
    return posixpath.normpath(path)


def _named_values(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ValueError("`with` takes names and their values, as in {term: shoes}")
    for name, value in given.items():
        if not _NAME.fullmatch(name) or name in _RESERVED:
            raise mistake(name, f"`{name}` cannot name a value; take another word of letters, digits and `_`")
        if typed(value) is None:
            raise mistake(name, f"`{name}` {EMPTY_HINT}")
        if isinstance(value, CutShort):
            raise mistake(name, f"`{name}` ends at the `#`, which YAML takes for a comment; put the value in quotes")
    with_texts(given, references)
    return dict(given)


class Use(Step):
    """Runs the steps of a shared file here, with values for its variables."""

    command = "use"
    short = "path"

    path: Annotated[str, AfterValidator(_relative_path)]
    values: Annotated[dict[str, Any], PlainValidator(_named_values), WithJsonSchema({"type": "object"})] = Field(
        default_factory=dict, alias="with"
    )


def written_shapes() -> dict[str, type[Step]]:
    """The shape of everything that may stand in a list of steps, by name."""
    return usable_shapes() | {Use.command: Use}


class Used(NamedTuple):
    """The steps that stand in place of one `use`."""

    inclusion: Inclusion
    steps: tuple[Step, ...]


def as_written(sequence: Sequence[Step], within: Inclusion | None = None) -> Iterator[Step | Used]:
    """A sequence as its file has it, with one entry for each `use`. That file is the model's, or `within`."""
    depth = len(within.chain) if within else 0

    def use_of(step: Step) -> Inclusion | None:
        inclusion = inclusion_of(step.line)
        if inclusion is None or inclusion is within:
            return None
        return inclusion.chain[depth]

    for inclusion, steps in groupby(sequence, use_of):
        if inclusion is None:
            yield from steps
        else:
            yield Used(inclusion, tuple(steps))
