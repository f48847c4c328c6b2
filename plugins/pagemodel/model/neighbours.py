"""What a model must get right about the folder that it is in."""

import re
from collections import Counter

from pagemodel.model.definition import After, Model
from pagemodel.model.loader import ModelError
from pagemodel.model.shape import suggestion

NAME = r"[\w-]+(\.[\w-]+)*"
LONGEST_NAME = 200


def checked_among(model: Model, names: Counter[str]) -> Model:
    """`names` counts the folder's model files by their stems."""
    if not re.fullmatch(NAME, model.name) or len(model.name) > LONGEST_NAME:
        problem = 1, "the file's name becomes a DAG's; rename it to letters, digits, `_` and `-`"
    elif names[model.name] > 1:
        problem = 1, f"another file is named {model.name} too, and they cannot share a DAG; rename one"
    elif isinstance(model.schedule, After) and model.schedule.after not in names:
        line = model.text.count("\n", 0, max(0, model.text.find("schedule"))) + 1
        after = model.schedule.after
        problem = line, f"there is no model `{after}` to run after; {suggestion(after, list(names))}"
    else:
        return model
    raise ModelError(model.file, [problem])
