"""What an output format is, and the extension point through which every format comes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.extensions import ExtensionPoint

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class OutputFormat:
    """A way to write records to a file. Its entry point is named for the file's suffix, without the dot."""

    write: Callable[[Iterable[Record], Path, Sequence[str]], None]
    """Called with the records, which can be read once, the path to write, and the fields that come first.

    The path is in a folder of its own, which may be used for scratch files. Raises `UsageError` for what the format
    cannot hold.
    """
    media_type: str = "application/octet-stream"
    check: Callable[[Path], None] | None = None
    """Called before a crawl, to raise `UsageError` if something that `write` needs is missing."""
    write_like: Callable[[Iterable[Record], Path, Sequence[str], Record], None] | None = None
    """Called in place of `write` for a file that is one of a series, with a record whose types all are to share."""


OUTPUTS = ExtensionPoint[OutputFormat]("pagemodel.outputs")


def format_of(path: Path) -> OutputFormat:
    """The format that a file's suffix names. Raises `UsageError` if there is none."""
    name = path.suffix.lower().removeprefix(".")
    if name not in OUTPUTS:
        suffixes = ", ".join(f".{known}" for known in OUTPUTS)
        raise UsageError(f"{path}: the suffix chooses the format; use one of {suffixes}")
    return OUTPUTS[name]
