"""`pagemodel schema`."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class FileKind(StrEnum):
    """What a schema describes."""

    MODEL = "model"
    STEPS = "steps"
    DEFAULTS = "defaults"


def schema(
    kind: Annotated[FileKind, typer.Argument(help="A model, shared steps, or a folder's defaults.")] = FileKind.MODEL,
) -> None:
    """Print the JSON Schema of a model, for editors."""
    from pagemodel.model.schema import defaults_schema, json_schema, shared_steps_schema

    makers = {FileKind.MODEL: json_schema, FileKind.STEPS: shared_steps_schema, FileKind.DEFAULTS: defaults_schema}
    print(json.dumps(makers[kind](), indent=2))
