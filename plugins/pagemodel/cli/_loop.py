"""An event loop that Ctrl-C ends in good order, for the verbs that open pages outside a run."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from pagemodel.crawl.loop import run_briskly

Result = TypeVar("Result")


def until_stopped(work: Coroutine[Any, Any, Result]) -> Result | None:
    """Gives None after Ctrl-C or SIGTERM, once the work has closed its browsers and saved what it had."""

    async def stoppable() -> Result:
        task = asyncio.current_task()
        assert task is not None
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await work

    usual = signal.getsignal(signal.SIGTERM)
    try:
        return run_briskly(stoppable())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return None
    finally:
        signal.signal(signal.SIGTERM, usual)
