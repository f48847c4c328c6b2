"""Files of the repository that an installed package needs too. They are links there, and copies in a wheel."""

from pathlib import Path


def bundled_text(name: str) -> str:
    # The suffix keeps Python's tools from taking the DAG files for modules of this package.
    return (Path(__file__).with_name("bundled") / f"{name}.txt").read_text(encoding="utf-8")
