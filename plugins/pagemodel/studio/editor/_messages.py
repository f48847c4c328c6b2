"""What an editor's page sends over its socket."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, TypeAdapter

from pagemodel.model.shape import MAX_EXPRESSION
from pagemodel.model.source import MAX_BYTES, MAX_DEPTH


class AimAt(BaseModel):
    """Pointing is to give the step after the place another element."""

    field: str | None = Field(None, description="One of the step's fields, in place of the step itself")


class Show(BaseModel):
    """Bring the page to a place in a draft."""

    do: Literal["show"]
    text: str = Field(max_length=MAX_BYTES)
    part: Literal["steps", "setup"] = "steps"
    at: list[NonNegativeInt] = Field(max_length=MAX_DEPTH, description="The last number counts the steps that have run")
    choices: dict[str, str] = Field({}, description="By a step's path, such as steps.1, or by `input`: a label")
    pages: int = Field(1, ge=1, le=500, description="How many pages of a list, and how many links, give records")
    aim: AimAt | None = None
    afresh: bool = False
    serial: int = Field(0, description="Repeated in the answer")


class Pointer(BaseModel):
    """`point` outlines what a click would select, and `pick` is that click."""

    do: Literal["point", "pick"]
    x: FiniteFloat
    y: FiniteFloat


class Wheel(BaseModel):
    """Scroll whatever is under the pointer."""

    do: Literal["wheel"]
    x: FiniteFloat
    y: FiniteFloat
    left: FiniteFloat = 0
    top: FiniteFloat = 0


class Fit(BaseModel):
    """Give the page the shape of the pane that shows it."""

    do: Literal["fit"]
    shape: float = Field(ge=0.2, le=2, description="Height over width")


class Targets(BaseModel):
    """Ask for the boxes of all that can be pointed at now, among which the arrow keys move."""

    do: Literal["targets"]


class Clean(BaseModel):
    """Ask for a field's values before and after its cleaning. Its step is the one before the place shown."""

    do: Literal["clean"]
    text: str = Field(max_length=MAX_BYTES, description="The draft, with the field as it is being typed")
    field: str
    serial: int = Field(0, description="Repeated in the answer")


class Select(BaseModel):
    """Select by a typed selector. An empty one selects nothing."""

    do: Literal["select"]
    css: str = Field(max_length=MAX_EXPRESSION)


class Widen(BaseModel):
    """Select the elements around the selected ones."""

    do: Literal["widen"]


class Act(BaseModel):
    """Take one of the offers. The answer is the draft's new data."""

    do: Literal["act"]
    action: str
    values: dict[str, str] = {}


Message = Show | Pointer | Wheel | Fit | Targets | Clean | Select | Widen | Act
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="do")])
