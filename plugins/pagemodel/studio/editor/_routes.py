"""The editor's screen, and what it asks that needs no browser."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from pagemodel.model import ModelError, source
from pagemodel.model.lines import number_of
from pagemodel.model.usage import record_fields
from pagemodel.studio._access import MODEL_NAME, TheHost, TheUser, require
from pagemodel.studio._screens import screen
from pagemodel.studio.editor._defaults import defaults_of
from pagemodel.studio.editor._draft import parse_draft, plain_data
from pagemodel.studio.editor._forms import Form, forms, settings_forms
from pagemodel.studio.editor._typed_values import unmarked
from pagemodel.studio.editor._yaml_edits import rewritten
from pagemodel.studio.operations.folder import Folder

Name = Annotated[str | None, Field(pattern=MODEL_NAME, max_length=200)]

# The key that names a recipient or a destination, and what the names of such connections start with.
_CONNECTIONS = {
    "to": "pagemodel_notify_",
    "webhook": "pagemodel_webhook_",
    "folder": "pagemodel_folder_",
    "warehouse": "pagemodel_warehouse_",
}

router = APIRouter(tags=["editor"])


def _model_in_editor(user: TheUser, model: Annotated[Name, Query()] = None) -> str | None:
    require(user, "edit", model)
    return model


# For routes with `model` in their query. A new model has none.
ModelInEditor = Annotated[str | None, Depends(_model_in_editor)]


@router.get("/editor", include_in_schema=False)
def editor_screen(request: Request, model: ModelInEditor, run: str = "", branch: str = "") -> HTMLResponse:
    return screen(request, "editor/editor", model or "New model", model=model, run=run, branch=branch)


@router.get("/api/forms")
def list_forms() -> dict[str, Form]:
    """The keys of each command, and under `field` those of a field."""
    return forms()


@router.get("/api/forms/settings")
def list_settings_forms() -> dict[str, Form]:
    """The keys of `site`, `notify` and the other parts of a model, and under `model` its remaining ones."""
    return settings_forms()


@router.get("/api/forms/classifiers")
def list_classifier_names(_: ModelInEditor, host: TheHost) -> list[str]:
    """The names that `classifier` can take."""
    return Folder.of(host).classifiers()


@router.get("/api/connections")
def list_connections(_: ModelInEditor, user: TheUser) -> dict[str, list[str]]:
    """The names that `to`, `webhook`, `folder` and `warehouse` can take, as far as the user may know them."""
    return {key: user.connection_names(prefix) for key, prefix in _CONNECTIONS.items()}


class DraftText(BaseModel):
    """A model's text as it is in the editor."""

    model: Name = None
    suffix: str = Field("yaml", pattern=r"(?i)^(ya?ml|json)$")
    text: str = Field(max_length=source.MAX_BYTES)

    @property
    def file(self) -> str:
        return f"{self.model or 'draft'}.{self.suffix}"


class Change(DraftText):
    """A draft's text, and the data that it is to say."""

    data: dict[str, Any] | None = Field(
        None, description='What the text is to say. A value may be given as {"$yaml": TEXT}'
    )


class Problem(BaseModel):
    """A mistake in a draft."""

    line: int
    where: str = Field(description="Its line in words, with the file if that is a shared one")
    text: str


class Draft(BaseModel):
    """A model's text after a change, with what checking it found."""

    text: str
    data: dict[str, Any] | None = Field(description="None where the text is no YAML")
    problems: list[Problem]
    fields: list[str]
    defaults: dict[str, Any] = Field(description="The folder's `checks`, `notify` and `deliver`, if it takes those")


@router.post("/api/drafts")
def change_draft(change: Change, host: TheHost, user: TheUser) -> Draft:
    """Rewrites a model's text, keeping its comments, and checks it. Nothing is saved."""
    require(user, "edit", change.model)
    text = change.text
    file = change.file
    if change.data is not None:
        if text.strip():
            plain_data(text, file)  # refuses a text that cannot be rewritten
        text = rewritten(text, unmarked(change.data), is_json=change.suffix.lower() == "json")
    draft = Draft(text=text, data=None, problems=[], fields=[], defaults={})
    try:
        draft.data = plain_data(text, file)
        draft.defaults = defaults_of(draft.data, host.models_folder())
        draft.fields = list(record_fields(parse_draft(text, file, host.models_folder())))
    except ModelError as error:
        draft.problems = [
            Problem(line=number_of(line), where=f"Line {line}", text=problem) for line, problem in error.problems
        ]
    return draft
