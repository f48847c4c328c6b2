"""`pagemodel schema`."""

import json


def schema() -> None:
    """Print the JSON Schema of a model, for editors."""
    from pagemodel.model import json_schema

    print(json.dumps(json_schema(), indent=2))
