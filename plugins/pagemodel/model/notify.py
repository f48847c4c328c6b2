"""A model's `notify`: who hears of a run, and when."""

from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
)

from pagemodel.model.shape import (
    WORDS,
    Shape,
    listed,
)


class Notify(Shape):
    """Sends a signed message to the connection pagemodel_webhook_NAME."""

    webhook: Annotated[str, Field(pattern=r"^\w+$")]
    on: Annotated[tuple[Literal["changes", "failure", "held"], ...], BeforeValidator(listed), WORDS] = (
        "changes",
        "failure",
        "held",
    )
    section: str | None = None
    keyword: str | None = None
    every_change: bool = False
