"""The lines of a model that is made of several files.

A line is one number, which a ledger can store. The model's own lines are what they are, and each inclusion of another
file has a million further numbers to itself. So a file that is used twice has two sets of lines.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

LINES_PER_FILE = 1_000_000  # a file has no more bytes than that


@dataclass(frozen=True, eq=False, kw_only=True)
class Inclusion:
    """One place at which a model draws on another file."""

    number: int  # from 1
    path: str  # relative to the model
    text: str
    used_at: int | None  # the line of its `use`; a folder's defaults have none

    def line(self, number: int) -> "SharedLine":
        line = SharedLine(self.number * LINES_PER_FILE + number)
        line.inclusion = self
        return line

    @cached_property
    def chain(self) -> tuple["Inclusion", ...]:
        """The inclusions that lead from the model to this one, and this one."""
        outer = inclusion_of(self.used_at)
        return (*outer.chain, self) if outer else (self,)

    @property
    def uses(self) -> list[int]:
        """The line of each `use` that led here, the nearest first."""
        return [inclusion.used_at for inclusion in reversed(self.chain) if inclusion.used_at]


class SharedLine(int):
    """A line of another file than the model's. After the word "line", it prints as where it is."""

    inclusion: Inclusion

    def __deepcopy__(self, _: object) -> "SharedLine":
        return self

    def __str__(self) -> str:
        if uses := ", from ".join(f"line {_in_its_file(use)}" for use in self.inclusion.uses):
            return f"{_in_its_file(self)} (used at {uses})"
        return _in_its_file(self)


def inclusion_of(line: int | None) -> Inclusion | None:
    """None for a line of the model's own file."""
    return line.inclusion if isinstance(line, SharedLine) else None


def number_of(line: int) -> int:
    """The line's number in its own file."""
    return line % LINES_PER_FILE


def file_of(line: int, model_file: str) -> str:
    """The path of the line's file, given that of the model."""
    if inclusion := inclusion_of(line):
        return beside(model_file, inclusion.path)
    return model_file


def beside(model_file: str, path: str) -> str:
    return os.path.normpath(Path(model_file).parent / path)


def located(model_file: str, line: int, message: str) -> str:
    """`FILE:LINE: message`, and for a shared file how the model came to it."""
    text = f"{_address(line, model_file)}: {message}"
    inclusion = inclusion_of(line)
    if inclusion is None:
        return text
    if uses := ", from ".join(_address(use, model_file) for use in inclusion.uses):
        return f"{text} (used at {uses})"
    return f"{text} (a default of {model_file})"


def _address(line: int, model_file: str) -> str:
    return f"{file_of(line, model_file)}:{number_of(line)}"


def _in_its_file(line: int) -> str:
    if inclusion := inclusion_of(line):
        return f"{number_of(line)} of {inclusion.path}"
    return str(line)
