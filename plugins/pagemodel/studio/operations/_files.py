"""Reads, saves and deletes the text of a model."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from pagemodel.errors import UsageError
from pagemodel.model import Model, parse_model
from pagemodel.model.neighbours import checked_among
from pagemodel.model.shared_files import SharedFolder
from pagemodel.model.source import MAX_BYTES
from pagemodel.studio._access import Database, ModelToDelete, ModelToEdit, ModelToView, TheHost, TheUser
from pagemodel.studio._sources import PermittedSources
from pagemodel.studio.host import Host
from pagemodel.studio.news.deleted_models import end_feeds
from pagemodel.studio.operations.folder import Folder

_LONGEST_FILE_NAME = 255  # bytes
_TOO_LARGE = "a model may have 1 MB; move long lists of inputs to a file"

router = APIRouter(tags=["Models"])


class ModelFile(BaseModel):
    """A model's text as it is on disk."""

    name: str
    file: str = Field(description="Its name in the models folder")
    text: str
    revision: str = Field(description="Changes whenever the file does")
    writable: bool = Field(description="Whether the server can write the file; the user's rights come on top")


class Edit(BaseModel):
    """A text to save, with the revision that it replaces."""

    model_config = ConfigDict(extra="forbid")

    text: str
    revision: str | None = Field(None, description="Of the text that was edited; null for a new model")
    suffix: str = Field("yaml", pattern=r"(?i)^(ya?ml|json)$", description="Of a new model's file")


@router.get("/api/models/{model}")
def read_model(model: ModelToView, host: TheHost) -> ModelFile:
    """The model's text, valid or not."""
    folder = Folder.of(host)
    file = folder.file(model)
    return _described(folder, file, _read(folder, file))


@router.put("/api/models/{model}")
def save_model(model: ModelToEdit, edit: Edit, host: TheHost, user: TheUser, database: Database) -> ModelFile:
    """Answers 400 to a text that is no valid model, 409 if it would overwrite another, and 423 if read-only."""
    with _alone_in_folder(host, database) as folder:
        if edit.revision is None:
            file, encoding = _new_file(folder, model, edit.suffix)
        else:
            file, encoding = _unchanged(folder, model, edit.revision)
        try:
            content = edit.text.encode(encoding)
        except UnicodeEncodeError as error:
            line = edit.text.count("\n", 0, error.start) + 1
            raise UsageError(f"{file.name}:{line}: this line has half of a character; type it again") from None
        if len(content) > MAX_BYTES:
            raise UsageError(f"{file.name}:1: {_TOO_LARGE}")
        edited = parse_model(edit.text.removeprefix("\ufeff"), file.name, SharedFolder(folder.path))
        checked_among(edited, folder.names | Counter([model]), names_others=False)
        _check_new_sources(edited, folder, PermittedSources(host, user, edited))
        folder.replace(file, content)
        if edit.revision is None:
            end_feeds(host, model)  # of an earlier model that had this name
    saved = _described(folder, file, content)
    user.audit("save", model, revision=saved.revision)
    user.reparse(model)
    return saved


@router.delete("/api/models/{model}", status_code=204)
def delete_model(model: ModelToDelete, host: TheHost, user: TheUser, database: Database) -> None:
    """Removes the file, and with it the DAG and the feeds. The model's runs, records and changes stay."""
    with _alone_in_folder(host, database) as folder, folder.changing(file := folder.file(model)):
        if folder.names[model] > 1:
            raise HTTPException(409, f"Several files are named {model}. Remove the wrong one from the models folder.")
        file.unlink()
        end_feeds(host, model)
    user.audit("delete", model)
    user.reparse(model)


@contextmanager
def _alone_in_folder(host: Host, database: sa.Engine) -> Iterator[Folder]:
    """The lock is in Postgres, so that it holds between API servers too."""
    with database.begin() as connection:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended("pagemodel folder", 0))))
        yield Folder.of(host)


def _check_new_sources(edited: Model, folder: Folder, sources: PermittedSources) -> None:
    """A run reads them with no user's rights. Those that somebody else has put there may stay."""
    saved: Sequence[object] = ()
    if edited.name in folder.files:
        with suppress(UsageError):
            saved = folder.load(edited.name).input
    for source in edited.input:
        if not isinstance(source, str) and source not in saved:
            sources.check(source)


def _new_file(folder: Folder, model: str, suffix: str) -> tuple[Path, str]:
    file = folder.path / f"{model}.{suffix}"
    if len(os.fsencode(file.name)) > _LONGEST_FILE_NAME:
        raise UsageError("This name is too long for a file. Choose a shorter one.")
    if model in folder.files or os.path.lexists(file):
        raise HTTPException(409, f"There is a model named {model} already. Choose another name.")
    return file, "utf-8"


def _unchanged(folder: Folder, model: str, revision: str) -> tuple[Path, str]:
    """The file and its encoding, if it is still as its editor read it."""
    file = folder.files.get(model)
    if file is None:
        raise HTTPException(409, f"The model {model} has been deleted since you opened it. Save yours as a new one.")
    content = _read(folder, file)
    if _revision(content) != revision:
        raise HTTPException(
            409, f"{file.name} has changed since you opened it. Open it again, or save yours under another name."
        )
    return file, json.detect_encoding(content)


def _read(folder: Folder, file: Path) -> bytes:
    try:
        with folder.inside(file).open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file.name}: cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{file.name}:1: {_TOO_LARGE}")
    return content


def _revision(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _described(folder: Folder, file: Path, content: bytes) -> ModelFile:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise UsageError(f"{file.name}: this is not UTF-8 text; save the file as UTF-8") from None
    writable = folder.is_writable(file.resolve())
    return ModelFile(name=file.stem, file=file.name, text=text, revision=_revision(content), writable=writable)
