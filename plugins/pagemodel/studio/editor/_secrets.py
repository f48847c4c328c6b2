"""The routes by which the editor stores secrets. None gives a value back."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, Field, SecretStr

from pagemodel.errors import UsageError
from pagemodel.model.setup import SetupTraits
from pagemodel.model.usage import names_under
from pagemodel.page.urls import address_of, is_web
from pagemodel.studio._access import TheHost, TheUser, require
from pagemodel.studio.editor._draft import parse_draft
from pagemodel.studio.editor._routes import DraftText, ModelInEditor, Name

router = APIRouter(tags=["editor"])


class SecretValue(BaseModel):
    """A password or a key."""

    value: SecretStr = Field(min_length=1, max_length=10_000)


class NewSecret(SecretValue):
    """A password to keep out of a model."""

    model: Name = None
    name: str = Field(pattern=r"^[A-Za-z]\w{0,99}$")
    url: str = Field(description="Of the page that it is typed into. The secret is bound to that host")


class Reference(BaseModel):
    """What a model writes in place of a secret."""

    reference: str


class UsedSecret(BaseModel):
    """A secret that a model uses, without its value."""

    name: str
    is_set: bool
    hosts: list[str] = Field(description="Those that it is bound to; none if it may go to any that the model opens")
    may_replace: bool


@router.post("/api/secrets", status_code=201)
def add_secret(secret: NewSecret, user: TheUser) -> Reference:
    """Stores a password as an Airflow Variable, and gives what stands for it in a model."""
    require(user, "edit", secret.model)
    if not is_web(secret.url):
        raise UsageError("A secret is bound to the host of an http or https URL.")
    user.store_secret(secret.name, secret.value.get_secret_value(), [address_of(secret.url).host])
    return Reference(reference=f"${{secret.{secret.name}}}")


@router.put("/api/secrets/{secret}", status_code=204)
def replace_secret(
    secret: Annotated[str, Path(pattern=r"^[\w-]{1,200}$")], new: SecretValue, _: ModelInEditor, user: TheUser
) -> None:
    """Gives a secret another value, for every model that uses it. It stays bound to its hosts."""
    if not user.may_replace_secret(secret):
        raise HTTPException(403, f"You may not edit Variables. Ask an administrator to change the secret {secret}.")
    user.replace_secret(secret, new.value.get_secret_value())


@router.post("/api/drafts/secrets")
def list_draft_secrets(draft: DraftText, host: TheHost, user: TheUser) -> list[UsedSecret]:
    """The secrets that this text uses, in its shared files too."""
    require(user, "edit", draft.model)
    model = parse_draft(draft.text, draft.file, host.models_folder())
    used = []
    for name in dict.fromkeys((*names_under(model, "secret"), *SetupTraits.of(model).seeds)):
        secret = host.secret(name)
        hosts = list(secret.hosts) if secret else []
        used.append(UsedSecret(name=name, is_set=bool(secret), hosts=hosts, may_replace=user.may_replace_secret(name)))
    return used
