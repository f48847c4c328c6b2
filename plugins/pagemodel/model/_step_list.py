"""Reads a list of steps, and tells which command each one is."""

from typing import Annotated, Any

from pydantic import BeforeValidator, GetJsonSchemaHandler, PlainValidator, ValidationInfo
from pydantic_core import CoreSchema

from pagemodel.errors import UsageError
from pagemodel.model._inclusions import Includer
from pagemodel.model.shape import mistake, suggestion
from pagemodel.model.source import LinedDict, LinedList
from pagemodel.model.step import COMMANDS, SpelledKeys, Step, shape_named
from pagemodel.model.use import Use


def _read_step(given: Any, info: ValidationInfo) -> Step:
    step = _step_of(given, info.context)
    if isinstance(step, Use):
        raise ValueError("`use` works only in a model that `load_model` or `parse_model` reads")
    return step


def _step_of(given: Any, includer: Includer | None) -> Step:
    if isinstance(given, Step):
        return given
    if not isinstance(given, dict) or not given:
        raise ValueError("a step is a command and its value, such as `- click: button.next`")
    shape = _shape_of(given)
    step = shape.model_validate(_keys_of(given, shape), context=includer)
    step._line = getattr(given, "line", 0)
    return step


def _shape_of(step: dict[str, Any]) -> type[Step]:
    commands = [key for key in step if key in COMMANDS or key == Use.command]
    if not commands:
        first = next(iter(step))
        if first == "with":
            raise mistake(first, "`with` belongs to the `use` above it; put spaces in place of its `- `")
        advice = "put a space after the colon" if ":" in first else suggestion(first, [*COMMANDS, Use.command])
        raise mistake(first, f"unknown command `{first}`; {advice}")
    command, *others = commands
    try:
        shape = Use if command == Use.command else shape_named(command)
    except UsageError as error:
        raise mistake(command, str(error)) from None
    for other in others:
        if other not in shape.valid_keys():
            raise mistake(other, f"`{other}` is a step of its own; start it with `- `")
    return shape


def _keys_of(step: dict[str, Any], shape: type[Step]) -> SpelledKeys:
    """A step's keys, whether they stand under its command or beside it."""
    command = shape.command
    beside = {key: value for key, value in step.items() if key != command}
    try:
        under = shape.spelled_out(step[command])
    except ValueError as error:
        message = f"`{command}` {error}"
        if beside:
            message += ". If the keys below are its own, indent them further"
        raise mistake(command, message) from None
    if not isinstance(under, dict):
        raise mistake(command, f"`{command}` takes a mapping with the keys {', '.join(shape.valid_keys())}")
    if twice := beside.keys() & under.keys():
        raise mistake(min(twice), f"`{min(twice)}` is given twice")
    return SpelledKeys(under | beside)


def _spelled_out(given: Any, info: ValidationInfo) -> Any:
    if not isinstance(given, LinedList):
        return given
    if isinstance(info.context, Includer):
        _splice_shared_steps(given, info.context)
    return _with_bare_commands(given)


def _splice_shared_steps(steps: LinedList, includer: Includer) -> None:
    """Puts each file's steps in place of its `use`. The model's data changes too, so that errors find their lines."""
    includer.count_again(steps)
    position = 0
    while position < len(steps):
        if use := _valid_use(steps[position]):
            shared = includer.steps_of(use)
            steps[position : position + 1] = shared
            steps.lines[position : position + 1] = shared.lines
        else:
            position += 1


def _valid_use(given: Any) -> Use | None:
    """One that is not valid stays in its list, where it is reported like any other step."""
    if not isinstance(given, dict) or Use.command not in given:
        return None
    try:
        step = _step_of(given, None)
    except ValueError:
        return None
    return step if isinstance(step, Use) else None


def _with_bare_commands(given: LinedList) -> list[Any]:
    """`- yield` is `- yield:`."""
    steps = list(given)
    for position, (step, line) in enumerate(zip(given, given.lines, strict=True)):
        if isinstance(step, str):
            steps[position] = LinedDict(line)
            steps[position][step] = None
    return steps


class _StepSchema:
    """A placeholder, which `json_schema` turns into a reference to every command."""

    @staticmethod
    def __get_pydantic_json_schema__(core: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"$comment": "step"}


StepList = Annotated[
    tuple[Annotated[Step, PlainValidator(_read_step), _StepSchema], ...], BeforeValidator(_spelled_out)
]
