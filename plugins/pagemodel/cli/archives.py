"""What `--archive` names, and the visits to the site that it holds."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from pagemodel.cli import local
from pagemodel.cli.visit import Visit
from pagemodel.crawl.branches.variables import look_up
from pagemodel.crawl.plan import Input
from pagemodel.crawl.secrets import Secrets, from_environment, stand_in
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.definition import Source
from pagemodel.model.templates import fill_url
from pagemodel.page.archive.files import WarcFiles, files_at, write_index
from pagemodel.page.archive.keys import RUN
from pagemodel.page.archive.masks import Masks
from pagemodel.page.archive.replay import FARTHEST, Replay
from pagemodel.page.captures import Captures
from pagemodel.page.errors import PageError
from pagemodel.page.urls import absolute
from pagemodel.runs.inputs import read_inputs
from pagemodel.store.ledger.archived_secrets import secrets_of_replay
from pagemodel.store.ledger.archives import archive_files

_COMMON_CRAWL = "commoncrawl"
_ENTRIES_ASKED = 20  # of an index that takes a request for each
_ONE_VISIT = timedelta(hours=1)  # a page that is captured again so soon was only tried again


def open_archive(sources: Sequence[str], stack: ExitStack) -> Captures:
    if any(source.lower().partition(":")[0] == _COMMON_CRAWL for source in sources):
        if sources[1:]:
            raise UsageError("Common Crawl goes with no other --archive; list its crawls as commoncrawl:2023,2024")
        from pagemodel.corpus.commoncrawl import CommonCrawl

        return CommonCrawl(sources[0].partition(":")[2] or "latest")
    files = []
    for source in sources:
        looks_like_a_path = "/" in source or source.lower().endswith((".gz", "arc"))
        found = files_at(source) or (
            not looks_like_a_path and stack.enter_context(archive_files(source, lambda: local.open_database(stack)))
        )
        if not found:
            raise UsageError(
                f"--archive {source}: no such WARC file or folder, and no such run or model with `archive: true`"
            )
        files += found
    return WarcFiles(list(dict.fromkeys(files)))


def visits_in(captures: Captures, model: Model, given: Sequence[Input] | None, stack: ExitStack) -> list[Visit]:
    """The earliest first."""

    def inputs() -> Sequence[Input]:
        return given or read_inputs(model, local.LocalSources(model, stack))

    if isinstance(captures, WarcFiles) and (found := captures.under(RUN)):
        runs = {run["run"]: run for run in map(captures.answer, found)}
        if len(runs) > 1:
            raise UsageError(f"these files are of {len(runs)} runs, such as {min(runs)}; give --archive one at a time")
        [run] = runs.values()
        source = secrets_of_replay(run.get("secrets"), from_environment, local.seal)
        secrets = Secrets(model, source)
        moment = datetime.fromisoformat(run["as_of"])
        replay = Replay(captures, moment, captures, masks=Masks(secrets.redact, secrets.texts))
        day = date.fromisoformat(run["day"])
        # A source may give other values by now, for which nothing was archived.
        if not given and (not run["own_inputs"] or any(isinstance(one, Source) for one in model.input)):
            return [Visit(run["inputs"], run["own_inputs"], day, replay, source)]
        return [Visit(inputs(), not given, day, replay, source)]
    values, zone = inputs(), ZoneInfo(model.timezone)
    asked = values if isinstance(captures, WarcFiles) else values[:_ENTRIES_ASKED]
    moments = _moments(captures, _entry_urls(model, asked))
    replays = [Replay(captures, moment) for moment in moments] or [Replay(captures, datetime.now(UTC), is_dated=False)]
    return [Visit(values, not given, replay.moment.astimezone(zone).date(), replay) for replay in replays]


def _entry_urls(model: Model, inputs: Sequence[Input]) -> list[str]:
    first, secrets, day = model.steps[0], Secrets(model, stand_in), date.today()
    template, urls = getattr(first, "url", None) or "", []
    for value in inputs:
        variables = {"input": value, "page": getattr(first, "start", 1)}
        with suppress(PageError):
            urls.append(absolute(fill_url(template, partial(look_up, variables=variables, day=day, secrets=secrets))))
    return [url for url in dict.fromkeys(urls) if url]


def _moments(captures: Captures, urls: Sequence[str]) -> list[datetime]:
    """A visit begins when one of the model's first pages is captured anew."""
    try:
        times = sorted((time, url) for url in urls for time in captures.times(url))
    except PageError as error:
        raise UsageError(f"the archive does not answer: {error}") from None
    moments: list[datetime] = []
    met: dict[str, datetime] = {}
    for time, url in times:
        if not moments or time - moments[-1] > FARTHEST or time - met.get(url, time) > _ONE_VISIT:
            moments.append(time)
            met = {}
        met.setdefault(url, time)
    return moments


def export_archive(name: str, run: str | None, output: Path) -> None:
    with ExitStack() as stack:
        if not (files := stack.enter_context(archive_files(run or name, lambda: local.open_database(stack)))):
            raise UsageError(f"{run or name} has no archive; give the model `archive: true`, and run it")
        try:
            with output.open("wb") as joined:
                for file in files:
                    with Path(file).open("rb") as part:
                        shutil.copyfileobj(part, joined)
            write_index(output, str(output))
        except OSError as error:
            raise UsageError(f"{output} cannot be written: {error.strerror}") from None
