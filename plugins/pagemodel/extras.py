"""The parts that are installed only on request."""

import importlib.util

from pagemodel.errors import UsageError

_MODULES = {
    "parquet": ("pyarrow",),
    "learning": ("sklearn",),
    "pdf": ("pypdfium2",),
    "warehouse": ("dlt",),
    "corpus": ("fastwarc", "duckdb", "pyarrow", "re2", "py3langid", "scipy"),
}


def require_extra(extra: str, purpose: str) -> None:
    """Raises with the command that installs the extra, unless all its modules are there."""
    for module in _MODULES[extra]:
        if importlib.util.find_spec(module) is None:
            raise UsageError(f"{purpose} needs {module}; in your clone of pagemodel, run: pip install -e '.[{extra}]'")
