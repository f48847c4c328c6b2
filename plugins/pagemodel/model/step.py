"""What all steps share, and how one is told from the next in a model's text."""

from typing import Annotated, Any, ClassVar

from pydantic import (
    BeforeValidator,
    GetJsonSchemaHandler,
    PlainValidator,
    PrivateAttr,
)
from pydantic_core import CoreSchema

from pagemodel.model.locators import MaybeLocator
from pagemodel.model.shape import Duration, Shape, mistake, suggestion
from pagemodel.model.source import LinedDict, LinedList

COMMANDS: dict[str, type["Step"]] = {}


class Step(Shape):
    command: ClassVar[str]
    forks: ClassVar[bool] = False  # an array command

    timeout: Duration | None = None
    _line: int = PrivateAttr(0)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "command" in vars(cls):
            COMMANDS[cls.command] = cls

    @property
    def line(self) -> int:
        return self._line

    @property
    def subject(self) -> str:
        """What the step works on, for messages."""
        if isinstance(self, MaybeLocator) and self.written:
            return str(self.written)
        return str(getattr(self, self.short, None) or "") if self.short else ""

    def __str__(self) -> str:
        subject = " ".join(self.subject.split())
        return f"{self.command}: {subject[:100]}" if subject else self.command


def _read_step(given: Any) -> Step:
    if isinstance(given, Step):
        return given
    if not isinstance(given, dict) or not given:
        raise ValueError("a step is a command and its value, such as `- click: button.next`")
    shape = _shape_of(given)
    command = shape.command
    beside = {key: value for key, value in given.items() if key != command}
    try:
        arguments = shape.spelled_out(given[command])
    except ValueError as error:
        indent = ". If the keys below are its own, indent them further" if beside else ""
        raise mistake(command, f"`{command}` {error}{indent}") from None
    if not isinstance(arguments, dict):
        raise mistake(command, f"`{command}` takes a mapping with the keys {', '.join(shape.valid_keys())}")
    if twice := beside.keys() & arguments.keys():
        raise mistake(min(twice), f"`{min(twice)}` is given twice")
    step = shape.model_validate(_Arguments(arguments | beside))
    step._line = getattr(given, "line", 0)
    return step


def _shape_of(step: dict[str, Any]) -> type[Step]:
    commands = [key for key in step if key in COMMANDS]
    if not commands:
        first = next(iter(step))
        advice = "put a space after the colon" if ":" in first else suggestion(first, COMMANDS)
        raise mistake(first, f"unknown command `{first}`; {advice}")
    shape = COMMANDS[commands[0]]
    if others := [key for key in commands[1:] if key not in shape.valid_keys()]:
        raise mistake(others[0], f"`{others[0]}` is a step of its own; start it with `- `")
    return shape


def _bare_commands(given: Any) -> Any:
    """`- yield` is `- yield:`."""
    if not isinstance(given, LinedList):
        return given
    steps = list(given)
    for position, (step, line) in enumerate(zip(given, given.lines, strict=True)):
        if isinstance(step, str):
            steps[position] = LinedDict(line)
            steps[position][step] = None
    return steps


class _Arguments(dict[str, Any]):
    """A step's keys, already spelled out."""


class _StepSchema:
    @staticmethod
    def __get_pydantic_json_schema__(core: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"$comment": "step"}


AnySteps = Annotated[
    tuple[Annotated[Step, PlainValidator(_read_step), _StepSchema], ...], BeforeValidator(_bare_commands)
]


class ArrayStep(Step):
    """A command with zero or more choices."""

    forks = True

    partial: bool = False


class Wrapping(Step):
    """A command whose whole value, mapping or not, is one of its keys."""

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        if isinstance(given, _Arguments):
            return given
        if not given:
            raise ValueError("is empty")
        return {cls.short: given}
