"""`pagemodel.run` and `pagemodel.run_async`."""

import asyncio
import datetime
import logging
import os
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pagemodel.api.call import Call, live_visit
from pagemodel.api.failures import failures_of
from pagemodel.api.local_run import local_run
from pagemodel.api.result import Result
from pagemodel.api.rows import Records
from pagemodel.crawl.plan import Input
from pagemodel.crawl.strategy import Strategy, chosen_strategy
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model
from pagemodel.model.usage import record_fields
from pagemodel.runs.inputs import given_inputs
from pagemodel.runs.plan import given_limit

ModelOrPath = Model | str | os.PathLike[str]
OneInput = str | int | float | Mapping[str, Any]
Inputs = OneInput | Iterable[OneInput]

log = logging.getLogger("pagemodel")


def run(
    model: ModelOrPath,
    inputs: Inputs | None = None,
    *,
    save: bool = False,
    engine: str | None = None,
    limit: int | None = None,
    date: datetime.date | str | None = None,
    strategy: Strategy | str | None = None,
) -> Result:
    """Run a model on this machine, as `pagemodel run` does, and give its result, be it green or red.

    It may be called from any thread, with an event loop running or none. Ctrl-C closes the browsers and goes on as
    `KeyboardInterrupt`; the same call resumes a saved run.

    :param model: a model's file, or what `load_model` or `parse_model` gave
    :param inputs: a value, a row, or several of them, in place of the model's `input`
    :param save: keep the run, its records and their history in Postgres
    :param engine: `auto`, `browser` or `http`, in place of the model's
    :param limit: the most records to take
    :param date: the run's logical day
    :param strategy: the order in which branches are tried: a name or a `Strategy`, in place of the model's
    :raises UsageError: for a bad model, argument or setting, before anything is fetched
    """
    return _run(_call(model, inputs, save=save, engine=engine, limit=limit, date=date, strategy=strategy))


async def run_async(
    model: ModelOrPath,
    inputs: Inputs | None = None,
    *,
    save: bool = False,
    engine: str | None = None,
    limit: int | None = None,
    date: datetime.date | str | None = None,
    strategy: Strategy | str | None = None,
) -> Result:
    """`run`, without blocking the event loop. If it is cancelled, it closes its browsers before it ends."""
    cancelled = threading.Event()

    def run_in_thread() -> Result:
        call = _call(model, inputs, save=save, engine=engine, limit=limit, date=date, strategy=strategy)
        return _run(call, cancelled)

    # Not the loop's own few threads, which long crawls would take up.
    thread = ThreadPoolExecutor(1, "pagemodel run")
    running = asyncio.wrap_future(thread.submit(run_in_thread))
    thread.shutdown(wait=False)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        cancelled.set()
        with suppress(Exception):  # the cancellation is what the caller has to see
            await running
        raise


def _run(call: Call, cancelled: threading.Event | None = None) -> Result:
    with ExitStack() as stack:
        local = stack.enter_context(local_run(call, live_visit(call, stack), log.info))
        stopped = local.work(cancelled=cancelled)
        records = Records(local.run.records(), list(record_fields(call.model)))
        failures = list(failures_of(local.run))
        ending = local.finish(stopped)
    verdict = ending.verdict
    if verdict.status != "success":
        log.warning("run %s ended as `%s`: %s", local.run.id, verdict.status, verdict.message)
    for remark in ending.remarks:
        log.info("%s", remark)
    for problem in ending.problems:
        log.warning("%s", problem)
    return Result(
        run=local.run.id,
        status=verdict.status,
        message=verdict.message,
        records=records,
        report=verdict.report,
        failures=failures,
        problems=list(ending.problems),
        published=verdict.published,
        added=verdict.added,
        changed=verdict.changed,
        removed=verdict.removed,
        archive=ending.archive,
    )


def _call(
    model: ModelOrPath,
    inputs: Inputs | None,
    *,
    save: bool,
    engine: str | None,
    limit: int | None,
    date: datetime.date | str | None,
    strategy: Strategy | str | None,
) -> Call:
    return Call(
        model=_model(model),
        inputs=_inputs(inputs),
        save=save,
        engine=engine,
        limit=given_limit(limit),
        day=_day(date),
        strategy=chosen_strategy(strategy),
    )


def _model(given: ModelOrPath) -> Model:
    if isinstance(given, str) and "\n" in given:
        raise UsageError("`model` takes a file's path; for a model's text, pass `pagemodel.parse_model(text)`")
    if not isinstance(given, Model):
        return load_model(Path(given))
    if not given.text:
        raise UsageError("a run keeps its model's text, so the model must come from `load_model` or `parse_model`")
    return given


def _inputs(given: Inputs | None) -> list[Input] | None:
    if given is None:
        return None
    if hasattr(given, "columns"):  # iterating a data frame gives the names of its columns
        raise UsageError('`inputs` takes rows, not a table; pass `frame.to_dict("records")` or `table.to_pylist()`')
    return given_inputs(given)


def _day(given: datetime.date | str | None) -> datetime.date | None:
    if isinstance(given, datetime.datetime):
        return given.date()
    if given is None or isinstance(given, datetime.date):
        return given
    try:
        return datetime.date.fromisoformat(str(given))
    except ValueError:
        raise UsageError(f"`date` takes a day such as 2026-03-01, not {given!r}") from None
