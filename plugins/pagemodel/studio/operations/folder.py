"""The models folder: finds a model's file, and replaces it whole."""

import errno
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Self

from fastapi import HTTPException

from pagemodel.disk import DiskFull, write_whole
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model
from pagemodel.model.loader import model_files
from pagemodel.model.neighbours import checked_among
from pagemodel.model.shared_files import SharedFolder, version_of
from pagemodel.studio.host import Host

CLASSIFIER_NAME = r"^[\w-]{1,100}$"
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)  # busy: the file is a mount of its own


class Folder:
    """The models folder, as it was listed when this was made. With `why_read_only`, nothing in it is changed."""

    def __init__(self, path: Path, why_read_only: str | None = None) -> None:
        files = model_files(path)
        self.path = path
        self._why_read_only = why_read_only
        self.files = {file.stem: file for file in files}
        self.names = Counter(file.stem for file in files)

    @classmethod
    def of(cls, host: Host) -> Self:
        return cls(host.models_folder(), host.why_read_only())

    def file(self, model: str) -> Path:
        if model not in self.files:
            raise HTTPException(404, f"There is no model named {model}.")
        return self.files[model]

    def load(self, model: str) -> Model:
        """As the scheduler would. Raises `UsageError` for a model that gets no DAG."""
        file = self.file(model)
        try:
            loaded = _current(file)
            if isinstance(loaded, str):
                raise UsageError(loaded)
            return checked_among(loaded, self.names, names_others=False)
        except (OSError, UsageError) as error:
            raise UsageError(self.without_path(str(error))) from None

    def without_path(self, message: str) -> str:
        """Where the folder is on the server is nothing that a user needs."""
        return message.replace(f"{self.path}{os.sep}", "")

    def classifiers(self) -> list[str]:
        """The names that a `blocks` step can give."""
        names = (file.stem for file in self.path.glob("classifiers/*.npz"))
        return sorted(name for name in names if re.match(CLASSIFIER_NAME, name))

    def classifier_file(self, name: str) -> Path:
        return self.path / "classifiers" / f"{name}.npz"

    def inside(self, file: Path) -> Path:
        """Where a file's text really is."""
        if not (target := file.resolve()).is_relative_to(self.path.resolve()):
            raise HTTPException(403, f"{file.name} is a link that leads out of the models folder. Edit it where it is.")
        return target

    def check_addable(self, file: Path) -> None:
        """Raises as `add` would for a folder that is read-only."""
        first_new = file if file.parent.exists() else file.parent
        with self.changing(self.inside(first_new)):
            pass

    def add(self, file: Path, content: bytes) -> None:
        """Writes a file in a folder below this one, which it makes if need be."""
        if not file.parent.exists():
            with self.changing(file.parent):
                file.parent.mkdir(exist_ok=True)
        self.replace(file, content)

    def replace(self, file: Path, content: bytes) -> None:
        """The scheduler may read it at any moment, so it is never seen half written."""
        target = self.inside(file)
        with self.changing(target):
            write_whole(target, content)

    def is_writable(self, file: Path) -> bool:
        if self._why_read_only:
            return False
        return _allows_writing(file.parent) and (not file.exists() or _allows_writing(file))

    @contextmanager
    def changing(self, file: Path) -> Iterator[None]:
        if self._why_read_only:
            raise HTTPException(423, self._why_read_only)
        read_only = HTTPException(
            423, f"{file.name} cannot be changed here: the file or the models folder is read-only."
        )
        if not self.is_writable(file):
            raise read_only
        try:
            yield
        except DiskFull:  # whose own message has the server's path
            raise HTTPException(507, f"{file.name} was left as it was: the disk is full.") from None
        except OSError as error:
            if error.errno in _READ_ONLY:
                raise read_only from None
            raise HTTPException(507, f"{file.name} was left as it was: {error.strerror}.") from None


def _current(file: Path) -> Model | str:
    """The model or its error, read again only if it or a file that it draws on has changed."""
    shared, loaded = _load(file, version_of(file))
    if shared.has_changed():
        _load.cache_clear()  # other models draw on that file too
        _, loaded = _load(file, version_of(file))
    return loaded


@lru_cache(maxsize=2048)
def _load(file: Path, _version: tuple[int, ...]) -> tuple[SharedFolder, Model | str]:
    shared = SharedFolder(file.parent)
    try:
        return shared, load_model(file, shared)
    except UsageError as error:
        return shared, str(error)
    except Exception as error:  # one file must never take the list of the others away
        return shared, f"{file}:1: cannot be read: {error!r}"


def _allows_writing(path: Path) -> bool:
    """The mode counts even for root: it says what the owner wants."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
