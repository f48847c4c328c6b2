"""Page models: crawl sites that need a browser, and keep what they say over time.

    import pagemodel

    for record in pagemodel.run("models/flats.yaml", inputs=["Brno"]).raise_for_status():
        print(record)

Each name is imported when it is first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagemodel.api.failures import Failure
    from pagemodel.api.result import Result, RunFailed
    from pagemodel.api.rows import Records
    from pagemodel.api.run import run, run_async
    from pagemodel.api.stored import changes, records
    from pagemodel.errors import UsageError
    from pagemodel.model import Model, ModelError, load_model, parse_model
    from pagemodel.model.input_sources import InputContext, InputSource

    __version__: str

__all__ = [
    "Failure",
    "InputContext",
    "InputSource",
    "Model",
    "ModelError",
    "Records",
    "Result",
    "RunFailed",
    "UsageError",
    "changes",
    "load_model",
    "parse_model",
    "records",
    "run",
    "run_async",
]

_MODULES = {
    "Failure": "pagemodel.api.failures",
    "InputContext": "pagemodel.model.input_sources",
    "InputSource": "pagemodel.model.input_sources",
    "Model": "pagemodel.model",
    "ModelError": "pagemodel.model",
    "Records": "pagemodel.api.rows",
    "Result": "pagemodel.api.result",
    "RunFailed": "pagemodel.api.result",
    "UsageError": "pagemodel.errors",
    "changes": "pagemodel.api.stored",
    "load_model": "pagemodel.model",
    "parse_model": "pagemodel.model",
    "records": "pagemodel.api.stored",
    "run": "pagemodel.api.run",
    "run_async": "pagemodel.api.run",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})
