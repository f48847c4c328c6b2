"""Finds the models that draw on a shared file."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pagemodel.errors import UsageError
from pagemodel.model import source
from pagemodel.model.defaults import DEFAULTS_FILES
from pagemodel.model.loader import model_files, parse_model
from pagemodel.model.shared_files import SHARED, SharedFolder, models_root, read_text
from pagemodel.model.source import SourceError


class Attempt(NamedTuple):
    """What came of reading a file as a model."""

    text: str
    is_valid: bool
    shared: SharedFolder


class Dependents:
    """A search for the models that draw on files. It reads each model once, however many files it is asked about."""

    def __init__(self) -> None:
        self.attempt = cache(_attempt)
        self.files_in = cache(model_files)

    def of(self, file: Path) -> list[Path]:
        """Broken models count too, as the file may be what breaks them."""
        near = (model for folder in _folders_near(file) for model in self.files_in(folder))
        return [model for model in near if self.attempt(model).shared.was_asked_for(file)]


def _attempt(file: Path) -> Attempt:
    shared = SharedFolder(file.parent)
    text = ""
    try:
        text = read_text(file)
        parse_model(text, str(file), shared)
    except (OSError, SourceError, UsageError):
        return Attempt(text, is_valid=False, shared=shared)
    return Attempt(text, is_valid=True, shared=shared)


def _folders_near(file: Path) -> list[Path]:
    """Where the models that draw on a file may be: anywhere in its models folder, or else above it."""
    if root := models_root(file.parent):
        folders = [root, *sorted(root.rglob("*/"))]
    else:
        folders = [folder.resolve() for folder in file.parents]
        folders += [folder.parent for folder in file.resolve().parents if folder.name == SHARED]
    if not file.is_absolute():
        folders = [Path(os.path.relpath(folder)) for folder in folders]
    return list(dict.fromkeys(folders))


def models_among(paths: Iterable[Path]) -> list[Path]:
    """The model files that files and folders stand for. A shared file stands for the models that draw on it."""
    dependents = Dependents()
    files = []
    for path in paths:
        for file in model_files(path) if path.is_dir() else [path]:
            if SHARED not in file.absolute().parent.parts or not file.is_file():
                files.append(file)
            elif users := dependents.of(file):
                files += users
            elif not _reads_as_shared(file):  # a model may well lie under /mnt/shared
                files.append(file)
    return list(dict.fromkeys(files))


def _reads_as_shared(file: Path) -> bool:
    if "/".join(file.absolute().parts[-2:]) in DEFAULTS_FILES:
        return True
    try:
        return isinstance(source.parse(read_text(file), is_json=file.suffix.lower() == ".json"), list)
    except (OSError, SourceError):
        return False
