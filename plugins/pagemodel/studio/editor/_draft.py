"""A model while it is being written: it may have no steps yet."""

import json
from pathlib import Path
from typing import Any

from pagemodel.model import Model, ModelError, parse_model, source
from pagemodel.model.shared_files import SharedFolder
from pagemodel.studio.editor._typed_values import for_json, marked, unmarked
from pagemodel.studio.editor._yaml_edits import data_of


def plain_data(text: str, file: str) -> dict[str, Any]:
    """A copy that may be changed: no two of its parts are one, as they are under a YAML alias."""
    is_json = file.lower().endswith(".json")
    try:
        data = data_of(text, is_json=is_json)
    except source.SourceError as error:
        raise ModelError(file, [(error.line, str(error))]) from None
    if not isinstance(data, dict):
        raise ModelError(file, [(1, "a model is a mapping with `steps:` and a list of steps below it")])
    return dict(marked(data, is_json=is_json))


def parse_draft(text: str, file: str, folder: Path) -> Model:
    """The files that it draws on are read from the folder."""
    shared = SharedFolder(folder)
    if (data := plain_data(text, file)).get("steps"):
        return parse_model(text, file, shared)
    stand_in = json.dumps(for_json(unmarked(data)) | {"steps": ["yield"]})
    return parse_model(stand_in, f"{file.rpartition('.')[0]}.json", shared).model_copy(update={"steps": ()})
