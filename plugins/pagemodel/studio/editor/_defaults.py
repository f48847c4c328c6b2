"""What a draft takes from its folder, which the editor shows but never copies unasked."""

from pathlib import Path
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.model.defaults import DEFAULTS_FILES, keys_taken
from pagemodel.model.shared_files import SharedFolder
from pagemodel.model.source import SourceError
from pagemodel.studio.editor._draft import plain_data

_SHOWN = ("checks", "notify", "deliver")


def defaults_of(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Those of the folder's defaults that this model takes, and that a dialog shows."""
    shared = SharedFolder(folder)
    try:
        keys = keys_taken(data.get("defaults", True))
        files = (plain_data(text, path) for path in DEFAULTS_FILES if (text := shared.get(path)))
        defaults = next(files, {})
    except (ValueError, UsageError, SourceError):
        return {}  # checking the draft words the mistake
    return {key: defaults[key] for key in _SHOWN if key in keys and key in defaults}
