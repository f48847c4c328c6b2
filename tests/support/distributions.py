"""Installs a distribution's entry points for the length of a test."""

import sys
import tomllib

import pytest

from pagemodel import extensions
from pagemodel.model.definition import STRATEGIES
from pagemodel.model.input_sources import INPUT_SOURCES


def _forget_entry_points():
    extensions._entry_points.cache_clear()
    for point in (STRATEGIES, INPUT_SOURCES):
        vars(point).pop("_points", None)
        point._loaded.clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Takes the entry points of a pyproject.toml, and the text of each file by its path."""
    folder = tmp_path / "site-packages"

    def write(pyproject, files):
        lines = []
        for group, points in tomllib.loads(pyproject)["project"]["entry-points"].items():
            lines += [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
        metadata = {
            "shop_extras-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: shop-extras\nVersion: 1\n",
            "shop_extras-1.dist-info/entry_points.txt": "\n".join(lines),
        }
        for path, text in (files | metadata).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        monkeypatch.syspath_prepend(folder)
        _forget_entry_points()

    yield write
    _forget_entry_points()
    for name in [name for name in sys.modules if name.startswith("shop_extras")]:
        del sys.modules[name]
