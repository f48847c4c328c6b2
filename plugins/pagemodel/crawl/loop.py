"""Runs a crawl's event loop with less overhead than Python's defaults."""

import gc
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

Result = TypeVar("Result")


def run_briskly(work: Coroutine[Any, Any, Result]) -> Result:
    """Like `asyncio.run`, in any thread that has no running loop."""
    # The collector need not go over imported modules. It must run as often as usual, as it is what frees snapshots.
    gc.freeze()
    try:
        return uvloop.run(work)
    finally:
        gc.unfreeze()
