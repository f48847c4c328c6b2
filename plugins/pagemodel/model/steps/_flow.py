"""A sequence of steps, and the shapes of the commands that steer it by the model alone."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema, model_validator

from pagemodel.model._step_list import StepList
from pagemodel.model.locators import LOCATOR_KEYS, Css, MaybeLocator
from pagemodel.model.shape import Holds, Pattern, Template
from pagemodel.model.step import ArrayStep, ListStep, Step, WrappingStep
from pagemodel.model.steps._lists import Paginate
from pagemodel.model.templates import references


def _share_list_keys(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A `paginate` and the list after it are one list, so `empty` and `partial` may stand on either."""
    result = list(steps)
    pager: Paginate | None = None
    place_of_pager = 0
    for place, step in enumerate(steps):
        if isinstance(step, Paginate):
            pager = step
            place_of_pager = place
        elif isinstance(step, ListStep) and pager is not None:
            partial = pager.partial or step.partial
            result[place_of_pager] = pager.model_copy(update={"partial": partial})
            result[place] = step.model_copy(update={"partial": partial, "empty": step.empty or pager.empty})
            pager = None
    if pager is not None and pager.empty:
        raise ValueError("`empty` on a `paginate` needs an `each`, `table` or `follow` after it")
    return tuple(result)


Steps = Annotated[StepList, AfterValidator(_share_list_keys)]


class Collect(Step):
    """Runs steps as a model of their own from here. Their records become one list field."""

    command = "collect"
    acts = True
    needs_page = False

    steps: Annotated[Steps, Field(min_length=1)]
    name: str = Field(alias="as")

    @property
    def subject(self) -> str:
        return self.name

    @property
    def sets_fields(self) -> Mapping[str, str]:
        return {self.name: "json"}

    @property
    def inner_steps(self) -> tuple[Step, ...]:
        return self.steps


def _list_or_variable(given: Any) -> list[Any] | str:
    if isinstance(given, list) and None in given:
        raise ValueError("a value is empty; put a value with # in quotes")
    if isinstance(given, list) or (isinstance(given, str) and references(given)):
        return given
    raise ValueError('`of` takes a list, as in [a, b], or a variable that holds one, as in "${sizes}"')


_Values = Annotated[
    list[Any] | str, PlainValidator(_list_or_variable), WithJsonSchema({"type": ["array", "string"]}), Holds.TEMPLATES
]


class Values(ArrayStep):
    """One branch per value."""

    command = "values"
    only_reads = True
    needs_page = False

    of: _Values
    name: str = Field(alias="as")
    optional: bool = False

    @property
    def subject(self) -> str:
        return self.name

    @property
    def sets_variable(self) -> str:
        return self.name


class Fork(WrappingStep, ArrayStep):
    """One branch per list of steps, each followed by the rest."""

    command = "fork"
    short = "paths"
    only_reads = True
    needs_page = False
    sorts_pages = True

    paths: tuple[Steps, ...]

    @property
    def subject(self) -> str:
        return f"{len(self.paths)} ways"

    @property
    def ways(self) -> tuple[tuple[Step, ...], ...]:
        return self.paths


class When(MaybeLocator, ArrayStep):
    """Goes on only if an element is there or absent, or a value matches."""

    command = "when"
    only_reads = True
    needs_page = False
    passes_page_on = True
    is_condition = True
    sorts_pages = True

    absent: Css | None = None
    value: Template | None = None
    matches: Pattern | None = None

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        self.one_of(*LOCATOR_KEYS, "absent", "value")
        if (self.value is None) != (self.matches is None):
            raise ValueError("`value` and `matches` go together")
        return self
