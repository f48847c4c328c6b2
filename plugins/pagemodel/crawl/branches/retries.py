"""Decides what a branch's failure costs: another try, a wait, or the branch."""

import asyncio
import logging
import time

from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import Entry, Outcome
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.engines.tab import LoggedOut
from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.page.browser.session import GridFull, NoBrowser
from pagemodel.page.errors import BadStatus, Hopeless, PageError, SecondLook, Unavailable

PATIENCE_SECONDS = 60  # with a site or a WebDriver that is down
_FREE_TRIES = 4  # after a new login or a 429, which are no fault of the branch

log = logging.getLogger("pagemodel")


class Retrier:
    def __init__(self, context: Context, engines: Engines) -> None:
        self._context, self._engines = context, engines
        context.second_looks.are_possible = True
        self._down_since: float | None = None
        self._no_browser_since: float | None = None
        self._had_browser = False
        self._logins_in_vain = 0

    async def run(self, branch: Branch) -> Outcome:
        outcome = await self._last_try(branch)
        outcome.samples = self._context.sampler.take(branch.id)
        return outcome

    async def _last_try(self, branch: Branch) -> Outcome:
        free = _FREE_TRIES
        while True:
            try:
                outcome = await self._engines.run(branch)
            except BranchFailed as failed:
                error = failed.error
                status = error.status if isinstance(error, BadStatus) else 0
                transient = isinstance(error, Unavailable) or status >= 500 or status in (408, 429)
                last = isinstance(error, Hopeless) or branch.tries >= self._context.model.retries
                if isinstance(error, NoBrowser):
                    await self._wait_for_browser(error)
                elif isinstance(error, SecondLook):
                    log.debug("looking again: %s", failed.failure.cause)
                elif free and (status == 429 or (isinstance(error, LoggedOut) and self._login_may_help())):
                    free -= 1
                elif not last:
                    log.debug("trying again: %s", failed.failure.cause)
                    await asyncio.sleep(min(2**branch.tries / 2, 30) if transient else 0)
                    branch.tries += 1
                elif not (transient and await self._sat_out_an_outage()):
                    return self._failed(branch, failed)
            else:
                if outcome.engine:
                    self._down_since, self._logins_in_vain = None, 0
                if outcome.engine == "browser":
                    self._had_browser, self._no_browser_since = True, None
                return outcome

    def _login_may_help(self) -> bool:
        """Not for long where no page has come through since, as a wrong password can lock the account."""
        self._logins_in_vain += 1
        return self._logins_in_vain <= self._context.model.site.concurrency + 1

    async def _wait_for_browser(self, error: NoBrowser) -> None:
        full = isinstance(error, GridFull)  # which is waited out for as long as it takes
        self._no_browser_since = None if full else self._no_browser_since or time.monotonic()
        patient = self._had_browser or self._context.surroundings.waits_for_webdriver
        if self._no_browser_since and (not patient or time.monotonic() > self._no_browser_since + PATIENCE_SECONDS):
            raise UsageError(
                f"{error}. Check PAGEMODEL_WEBDRIVER_URL, or under Airflow the connection pagemodel_webdriver."
            )
        log.warning("%s; waiting", error)
        await asyncio.sleep(2)

    async def _sat_out_an_outage(self) -> bool:
        """If a page that worked is down too, the whole site is: wait for it, and give the branch another try."""
        context, waited = self._context, False
        if context.last_good_url is None:
            return False
        self._down_since = self._down_since or time.monotonic()
        while self._down_since and time.monotonic() < self._down_since + PATIENCE_SECONDS:
            try:
                async with context.gate.turn(context.last_good_url, opens=True):
                    answer = await context.gate.client.fetch(context.last_good_url, NO_STATE, context.model.timeout)
                if answer.status < 500:
                    self._down_since = None
                    return waited
            except Unavailable:
                pass
            except PageError:
                return False
            if not waited:
                log.warning("the site is down; waiting for it for up to %ds", PATIENCE_SECONDS)
            waited = True
            await asyncio.sleep(2)
        return waited and self._down_since is None

    def _failed(self, branch: Branch, failed: BranchFailed) -> Outcome:
        step = self._context.program.nodes[branch.node].step if branch.node is not None else None
        failed.failure.ends_a_list = isinstance(step, steps.Paginate)
        return Outcome(Entry(branch, "failed", failure=failed.failure))
