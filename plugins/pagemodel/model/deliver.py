"""A model's `deliver`: where its published runs are sent."""

import re
from datetime import date, timedelta
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from pagemodel.formats.outputs import OUTPUTS
from pagemodel.model.shape import Shape, listed, mistake
from pagemodel.model.templates import RUN_DATE, fill_text

DEFAULT_PATH = "${run.date}/${run.id}.jsonl"
MOST_DESTINATIONS = 20

_LONGEST_PATH = 200
_ANY_DAY = date(2026, 9, 2)  # whether a model is valid must not depend on when it is read
_PATH_PART = re.compile(r"\w[\w .=+@-]*")


class Kind(StrEnum):
    """What a destination is. Its connection is `pagemodel_KIND_NAME`."""

    FOLDER = "folder"
    WAREHOUSE = "warehouse"


class Content(StrEnum):
    """What is sent: the run's records, all the model's current ones, or what has changed."""

    RECORDS = "records"
    CURRENT = "current"
    CHANGES = "changes"


def _name(given: str, info: ValidationInfo) -> str:
    if not re.fullmatch(r"[a-z0-9_]{1,64}", given):
        raise ValueError(
            f"`{info.field_name}` takes a name of small letters, digits and _, such as `lake`. Its URL goes in the "
            f"connection pagemodel_{info.field_name}_NAME, or in the environment variable of that name in capitals"
        )
    return given


def file_name(path: str, run: str, day: date) -> str:
    """The path with its variables filled in. For the path of a valid model, no run and no day make it fail."""

    def look_up(name: str) -> str:
        if name == "run.id":
            return run
        if match := RUN_DATE.fullmatch(name):
            shifted = day + timedelta(days=int((match["shift"] or "0").replace(" ", "")))
            return shifted.strftime(match["spelling"] or "%Y-%m-%d")
        raise ValueError(f"`${{{name}}}` is not set here; a `path` takes ${{run.id}} and ${{run.date}}")

    return fill_text(path, look_up)


def _path(given: str) -> str:
    filled = file_name(given, "run", _ANY_DAY)
    if len(filled.encode()) > _LONGEST_PATH:
        raise ValueError(f"a `path` may have {_LONGEST_PATH} bytes; shorten it")
    if not all(_PATH_PART.fullmatch(part) for part in filled.split("/")):
        raise ValueError(
            f"`{given}` is not a path inside the folder. Each part starts with a letter or a digit, and has only "
            f"those, spaces and _ . = + @ -, as in {DEFAULT_PATH}"
        )
    if PurePosixPath(filled).suffix.lower().removeprefix(".") not in OUTPUTS:
        suffixes = ", ".join(f".{known}" for known in OUTPUTS)
        raise ValueError(f"the suffix of `{given}` chooses the format; use one of {suffixes}")
    return given


_Name = Annotated[str, AfterValidator(_name)]


class Deliver(Shape):
    """Sends each published run to the connection pagemodel_folder_NAME or pagemodel_warehouse_NAME."""

    folder: _Name | None = Field(None, description="The name of a folder or bucket")
    warehouse: _Name | None = Field(None, description="The name of a database that dlt loads")
    send: Content = Content.RECORDS
    path: Annotated[str, AfterValidator(_path)] = Field(DEFAULT_PATH, description="Its suffix chooses the format")
    overwrite: bool = Field(False, description="Lets a newer run replace a file of the same name")

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        if not isinstance(given, dict | Shape):
            raise ValueError("`deliver` takes {folder: NAME} or {warehouse: NAME}, or a list of those")
        return given

    @model_validator(mode="after")
    def _is_one_destination(self) -> Self:
        self.one_of("folder", "warehouse")
        for key in ("path", "overwrite"):
            if self.warehouse and key in self.model_fields_set:
                raise mistake(key, f"`{key}` is for a `folder`; in a warehouse, the table is named after the model")
        return self

    @model_validator(mode="after")
    def _loses_no_file(self) -> Self:
        if file_name(self.path, "one", _ANY_DAY) != file_name(self.path, "other", _ANY_DAY):
            return self
        if self.send is Content.CHANGES:
            raise mistake("path", "two runs would share this file, and changes would be lost; put ${run.id} in `path`")
        if not self.overwrite:
            raise mistake("path", "two runs could share this file; put ${run.id} in `path`, or add `overwrite: true`")
        return self

    @property
    def kind(self) -> Kind:
        return Kind.FOLDER if self.folder else Kind.WAREHOUSE

    @property
    def name(self) -> str:
        return self.folder or self.warehouse or ""

    @property
    def content(self) -> Content:
        """A warehouse has one table of records, and those are the current ones."""
        if self.warehouse and self.send is Content.RECORDS:
            return Content.CURRENT
        return self.send


def _distinct(entries: tuple[Deliver, ...]) -> tuple[Deliver, ...]:
    if len(entries) > MOST_DESTINATIONS:
        raise ValueError(f"`deliver` takes {MOST_DESTINATIONS} entries at most")
    places = {(entry.name, entry.path if entry.folder else entry.content) for entry in entries}
    if len(places) < len(entries):
        raise ValueError("two entries of `deliver` write to one place; give each its own `path`, or remove one")
    return entries


Destinations = Annotated[
    tuple[Deliver, ...], BeforeValidator(lambda given: listed(given or [])), AfterValidator(_distinct)
]
