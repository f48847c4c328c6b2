"""The routes of the editor's Inputs dialog."""

import os
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field

from pagemodel.crawl.plan import Input
from pagemodel.errors import UsageError
from pagemodel.formats.readers import MEGABYTE, heading_key
from pagemodel.model import Model
from pagemodel.model.templates import as_text
from pagemodel.model.usage import names_under, own_references
from pagemodel.runs.inputs import read_inputs
from pagemodel.studio._access import TheHost, TheUser, require
from pagemodel.studio._sources import PermittedSources
from pagemodel.studio.editor._draft import parse_draft
from pagemodel.studio.editor._routes import DraftText, ModelInEditor
from pagemodel.studio.editor._sheets import LARGEST_UPLOAD, Reading, kept_as_input, read_sheet, sheets_in
from pagemodel.studio.operations.folder import Folder

_ROWS_SHOWN = 50

router = APIRouter(tags=["editor"])


class Inputs(BaseModel):
    """A preview of inputs."""

    count: int = 0
    headings: list[str] = Field([], description="None for a plain list of values")
    rows: list[list[str]] = Field([], description=f"The first {_ROWS_SHOWN}")
    notes: list[str] = Field([], description="On what may not be as it was meant")
    sheets: list[str] = Field([], description="Those of a workbook")
    problem: str | None = Field(None, description="Why a run could not use them")


class KeptInputs(BaseModel):
    """Inputs as a model names them."""

    input: list[str] | dict[str, str] = Field(description="The value for the model's `input`")


class DraftWithSheet(DraftText):
    """A draft, and maybe the sheet that is to become its inputs."""

    headings: list[str] | None = Field(None, description="Of a sheet that is not stored yet. No inputs are read then")


async def _upload(request: Request, _: ModelInEditor) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > LARGEST_UPLOAD:
            limit = LARGEST_UPLOAD // MEGABYTE
            raise HTTPException(413, f"A sheet may have {limit} MB. Remove the columns that you don't need.")
    return bytes(content)


Upload = Annotated[bytes, Depends(_upload)]
HowToRead = Annotated[Reading, Depends()]


@router.post("/api/sheets/preview")
def preview_sheet(content: Upload, reading: HowToRead) -> Inputs:
    """Reads the body, which is a file or pasted text. Nothing is stored."""
    sheets = []
    try:
        sheets = sheets_in(content, reading)
        sheet = read_sheet(content, reading, sheets)
    except UsageError as error:
        return Inputs(sheets=sheets, problem=str(error))
    rows = sheet.rows[:_ROWS_SHOWN]
    return Inputs(count=len(sheet.rows), headings=sheet.headings, rows=rows, notes=sheet.notes, sheets=sheets)


@router.post("/api/sheets")
def keep_sheet(content: Upload, reading: HowToRead, model: ModelInEditor, host: TheHost) -> KeptInputs:
    """Reads the body as its preview does. Unless it is a short list, it is stored under `inputs/` as a new file."""
    name = Path(reading.file).stem if reading.file else model or "pasted"
    folder = Folder.of(host)
    return KeptInputs(input=kept_as_input(read_sheet(content, reading), name, folder))


@router.post("/api/drafts/inputs")
def read_draft_inputs(draft: DraftWithSheet, host: TheHost, user: TheUser) -> Inputs:
    """The inputs that a run of this text would have, and whether its steps fit them."""
    require(user, "edit", draft.model)
    folder = host.models_folder()
    try:
        model = parse_draft(draft.text, str(folder / draft.file), folder)
        if draft.headings is not None:
            return Inputs(problem=_misfit_of_sheet(model, draft.headings))
        inputs = read_inputs(model, PermittedSources(host, user, model))
    except UsageError as error:
        return Inputs(problem=_within(folder, str(error)))
    if not model.input:
        return Inputs()
    headings = list(dict.fromkeys(name for row in inputs[:_ROWS_SHOWN] if isinstance(row, dict) for name in row))
    rows = [_cells(row, headings) for row in inputs[:_ROWS_SHOWN]]
    return Inputs(count=len(inputs), headings=headings, rows=rows, problem=_misfit(model, inputs))


def _within(folder: Path, message: str) -> str:
    for spelling in (folder.resolve(), folder):
        message = message.replace(f"{spelling}{os.sep}", "")
    return message


def _cells(row: Input, headings: list[str]) -> list[str]:
    if isinstance(row, str):
        return [row]
    return [as_text(row.get(heading)) for heading in headings]


def _misfit_of_sheet(model: Model, headings: list[str]) -> str | None:
    if len(headings) <= 1:
        return _misfit(model, [""])  # one column is kept as plain values
    keys = set(map(heading_key, headings))
    for column in names_under(model, "input"):
        if heading_key(column) not in keys:
            return f"A step uses the column “{column}”, which these inputs do not have."
    return _misfit(model, [dict.fromkeys(headings, "")])


def _misfit(model: Model, inputs: list[Input]) -> str | None:
    columns = names_under(model, "input")
    if columns and any(isinstance(row, str) for row in inputs):
        return f"A step uses the column “{columns[0]}”, but these inputs are single values."
    uses_whole = any("input" in own_references(part) for part in model.parts)
    if uses_whole and not columns and any(isinstance(row, dict) for row in inputs):
        return "A step uses the whole input, but these inputs have several columns. Choose one for it."
    return None
