"""Installs a distribution's entry points for the length of a test."""

import sys
import tomllib

import pytest

from pagemodel import extensions
from pagemodel.formats.outputs import OUTPUTS
from pagemodel.model.definition import STRATEGIES
from pagemodel.model.input_sources import INPUT_SOURCES
from pagemodel.values import FIELD_TYPES


def write_distribution(folder, name, pyproject, files):
    """Writes the files, each by its path, with the metadata that an installer would make of a pyproject.toml."""
    lines = []
    for group, points in tomllib.loads(pyproject)["project"]["entry-points"].items():
        lines += [f"[{group}]", *(f"{point} = {target}" for point, target in points.items())]
    info = f"{name.replace('-', '_')}-1.dist-info"
    metadata = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/entry_points.txt": "\n".join(lines),
    }
    for path, text in (files | metadata).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def _forget_entry_points():
    extensions._entry_points.cache_clear()
    for point in (STRATEGIES, INPUT_SOURCES, FIELD_TYPES, OUTPUTS):
        vars(point).pop("_points", None)
        point._loaded.clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs `shop-extras` in this process."""
    folder = tmp_path / "site-packages"

    def write(pyproject, files):
        write_distribution(folder, "shop-extras", pyproject, files)
        monkeypatch.syspath_prepend(folder)
        _forget_entry_points()

    yield write
    _forget_entry_points()
    for name in [name for name in sys.modules if name.startswith("shop_extras")]:
        del sys.modules[name]
