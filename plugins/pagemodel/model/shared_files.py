"""Reads the files that models draw on, and no others."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from pagemodel.errors import UsageError
from pagemodel.model.source import MAX_BYTES, SourceError
from pagemodel.settings import settings

SUFFIXES = (".yaml", ".yml", ".json")
SHARED = "shared"


class SharedFiles(Protocol):
    """Texts by their paths, relative to a model: a folder, or the dictionary that a run has kept."""

    def get(self, path: str, /) -> str | None: ...

    def __iter__(self) -> Iterator[str]: ...


def read_text(file: Path) -> str:
    """Raises `OSError`, or `SourceError` for what is too large or no text."""
    with file.open("rb") as opened:
        raw = opened.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise SourceError(1, "a model may have 1 MB; move long lists of inputs to a file")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise SourceError(line, "this is not UTF-8 text; save the file as UTF-8") from None


class SharedFolder:
    """The files that the models of one folder may draw on. It remembers which it was asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._versions: dict[Path, tuple[int, ...]] = {}

    def get(self, path: str, /) -> str | None:
        """None if there is no such file. Raises `UsageError` or `SourceError` if it cannot be had."""
        file = self._folder / path
        self._versions[file] = version_of(file)
        if not os.path.lexists(file) and ".." not in Path(path).parts:
            return None
        real = Path(os.path.realpath(file))
        if not real.is_relative_to(models_root(self._folder) or self._folder.resolve()):
            raise UsageError(f"`{path}` leads out of the models folder; move the file there")
        if not os.path.lexists(file):
            return None
        try:
            if not real.is_file():
                raise UsageError(f"`{path}` is not a file, or is a link to none")
            return read_text(real)
        except OSError as error:
            raise UsageError(f"`{path}` cannot be read: {error.strerror}") from None

    def __iter__(self) -> Iterator[str]:
        files = sorted((self._folder / SHARED).rglob("[!.]*"))
        return (file.relative_to(self._folder).as_posix() for file in files if file.suffix.lower() in SUFFIXES)

    def was_asked_for(self, file: Path) -> bool:
        return os.path.realpath(file) in map(os.path.realpath, self._versions)

    def has_changed(self) -> bool:
        """Whether a file that it was asked for has been edited, added or removed since."""
        return any(version_of(file) != version for file, version in self._versions.items())


def version_of(file: Path) -> tuple[int, ...]:
    """What changes whenever a file does."""
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def models_root(folder: Path) -> Path | None:
    """What no shared file lies outside: PAGEMODEL_MODELS or `models`, if the folder is under it."""
    folder = folder.resolve()
    if settings.models and folder.is_relative_to(settings.models.resolve()):
        return settings.models.resolve()
    return next((above for above in (folder, *folder.parents) if above.name == "models"), None)
