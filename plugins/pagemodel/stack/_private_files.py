"""Files and folders that only their owner may read."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pagemodel.errors import UsageError


def private_folder(path: Path) -> Path:
    """Create a folder under the home, unless it is there."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create {path}: {error.strerror}. Set PAGEMODEL_HOME to a folder of yours.") from None
    if not os.access(path, os.W_OK):
        raise UsageError(f"{path} belongs to another user. Set PAGEMODEL_HOME to a folder of yours.")
    return path


def write_private_json(path: Path, content: Mapping[str, object]) -> None:
    """Write with mode 0600, and so that no reader sees half of it."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(json.dumps(content, indent=2) + "\n")
    Path(draft.name).replace(path)
