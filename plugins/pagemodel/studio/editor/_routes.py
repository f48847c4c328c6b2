"""The editor's screen, and what it asks that needs no browser."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, SecretStr

from pagemodel.errors import UsageError
from pagemodel.model import ModelError, source
from pagemodel.model.lines import number_of
from pagemodel.model.usage import record_fields
from pagemodel.page.urls import address_of, is_web
from pagemodel.studio._access import MODEL_NAME, TheHost, TheUser, require
from pagemodel.studio._screens import screen
from pagemodel.studio.editor._draft import parse_draft, plain_data
from pagemodel.studio.editor._forms import Form, forms, settings_forms
from pagemodel.studio.editor._typed_values import unmarked
from pagemodel.studio.editor._yaml_edits import rewritten

Name = Annotated[str | None, Field(pattern=MODEL_NAME, max_length=200)]

router = APIRouter(tags=["editor"])


@router.get("/editor", include_in_schema=False)
def editor_screen(
    request: Request, user: TheUser, model: Annotated[Name, Query()] = None, run: str = "", branch: str = ""
) -> HTMLResponse:
    require(user, "edit", model)
    return screen(request, "editor/editor", model or "New model", model=model, run=run, branch=branch)


@router.get("/api/forms")
def list_forms() -> dict[str, Form]:
    """The keys of each command, and under `field` those of a field."""
    return forms()


@router.get("/api/forms/settings")
def list_settings_forms() -> dict[str, Form]:
    """The keys of `site`, `notify` and the other parts of a model, and under `model` its remaining ones."""
    return settings_forms()


class Change(BaseModel):
    """A draft's text, and the data that it is to say."""

    model: Name = None
    suffix: str = Field("yaml", pattern=r"(?i)^(ya?ml|json)$")
    text: str = Field(max_length=source.MAX_BYTES)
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


@router.post("/api/drafts")
def change_draft(change: Change, host: TheHost, user: TheUser) -> Draft:
    """Rewrites a model's text, keeping its comments, and checks it. Nothing is saved."""
    require(user, "edit", change.model)
    text = change.text
    file = f"{change.model or 'draft'}.{change.suffix}"
    data = None
    if change.data is not None:
        if text.strip():
            plain_data(text, file)  # refuses a text that cannot be rewritten
        text = rewritten(text, unmarked(change.data), is_json=change.suffix.lower() == "json")
    try:
        data = plain_data(text, file)
        fields = list(record_fields(parse_draft(text, file, host.models_folder())))
    except ModelError as error:
        problems = [
            Problem(line=number_of(line), where=f"Line {line}", text=problem) for line, problem in error.problems
        ]
        return Draft(text=text, data=data, problems=problems, fields=[])
    return Draft(text=text, data=data, problems=[], fields=fields)


class NewSecret(BaseModel):
    """A password to keep out of a model."""

    model: Name = None
    name: str = Field(pattern=r"^[A-Za-z]\w{0,99}$")
    value: SecretStr = Field(min_length=1, max_length=10_000)
    url: str = Field(description="Of the page that it is typed into. The secret is bound to that host")


class Reference(BaseModel):
    """What a model writes in place of a secret."""

    reference: str


@router.post("/api/secrets", status_code=201)
def add_secret(secret: NewSecret, user: TheUser) -> Reference:
    """Stores a password as an Airflow Variable, and gives what stands for it in a model."""
    require(user, "edit", secret.model)
    if not is_web(secret.url):
        raise UsageError("A secret is bound to the host of an http or https URL.")
    user.store_secret(secret.name, secret.value.get_secret_value(), [address_of(secret.url).host])
    return Reference(reference=f"${{secret.{secret.name}}}")
