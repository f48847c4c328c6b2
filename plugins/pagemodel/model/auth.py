"""HTTP Basic authentication, as a model writes it."""

from typing import Annotated

from pydantic import AfterValidator, Field

from pagemodel.model.shape import Shape, Template
from pagemodel.model.templates import REFERENCE


def _user(user: str) -> str:
    if ":" in REFERENCE.sub("", user):
        raise ValueError("a `user` cannot hold a colon; write the part after it as `password`")
    return user


class BasicAuth(Shape):
    """HTTP Basic authentication. An API that takes its key as the user needs no password."""

    user: Annotated[Template, AfterValidator(_user)]
    password: Template = Field("", description="Best a secret: ${secret.NAME}")
