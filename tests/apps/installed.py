"""Where scripts/setup-apps puts the apps."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / ".cache/apps"
NODE_MODULES = FOLDER / "node/node_modules"
PROXIES = FOLDER / "proxies/usr/bin"
PYTHON = FOLDER / "venv/bin/python"
WORDPRESS = FOLDER / "wordpress"
