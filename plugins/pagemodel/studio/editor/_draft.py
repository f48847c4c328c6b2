"""A model while it is being written: it may have no steps yet."""

import json
from typing import Any

from pagemodel.model import Model, ModelError, parse_model, source
from pagemodel.studio.editor._yaml_edits import data_of


def plain_data(text: str, file: str) -> dict[str, Any]:
    """A copy that may be changed: no two of its parts are one, as they are under a YAML alias."""
    try:
        data = data_of(text, is_json=file.lower().endswith(".json"))
    except source.SourceError as error:
        raise ModelError(file, [(error.line, str(error))]) from None
    if not isinstance(data, dict):
        raise ModelError(file, [(1, "a model is a mapping with `steps:` and a list of steps below it")])
    return dict(json.loads(json.dumps(data)))


def parse_draft(text: str, file: str) -> Model:
    if (data := plain_data(text, file)).get("steps"):
        return parse_model(text, file)
    stand_in = json.dumps(data | {"steps": ["yield"]})
    return parse_model(stand_in, f"{file.rpartition('.')[0]}.json").model_copy(update={"steps": ()})
