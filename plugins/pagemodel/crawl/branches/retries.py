"""Decides what a branch's failure costs: another try, a wait, or the branch."""

import asyncio
import logging
import time

from pagemodel.crawl.branches._crashes import FATAL, report_crash
from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import BranchState, Entry, Note, NoteKind, Outcome
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.errors import UsageError
from pagemodel.page.browser.session import GridFull, NoBrowser
from pagemodel.page.errors import BadStatus, Hopeless, NoProxy, PageError, ProxyDown, SecondLook, Unavailable

PATIENCE_SECONDS = 60  # with a site or a WebDriver that is down
_FREE_TRIES = 4  # after a new login or a 429, which are no fault of the branch
_OUTLIVED_LOGINS = 32  # that were made for other branches, and ended before this one had its page

log = logging.getLogger("pagemodel")


class Retrier:
    """Tries a branch until it has an outcome."""

    def __init__(self, context: Context, engines: Engines) -> None:
        self._context = context
        self._engines = engines
        context.second_looks.are_possible = True
        self._down_since: float | None = None
        self._no_browser_since: float | None = None
        self._had_browser = False
        self._logins_in_vain = 0

    async def run(self, branch: Branch) -> Outcome:
        """Raises only what should end the worker."""
        try:
            outcome = await self._last_try(branch)
            outcome.samples = self._context.sampler.take(branch.id)
        except FATAL:
            raise
        except Exception as error:  # outside a step, since the interpreter sees to those inside
            return self._crashed(branch, error)
        for warning in self._context.gate.proxies.take_warnings():
            outcome.notes.append(Note(NoteKind.WARNING, self._context.secrets.redact(warning)))
        return outcome

    async def _last_try(self, branch: Branch) -> Outcome:
        free_tries = _FREE_TRIES
        outlived_logins = 0
        other_proxies = 2 * len(self._context.gate.proxies)  # one that was set aside may come back
        while True:
            try:
                outcome = await self._engines.run(branch)
            except BranchFailed as failed:
                if other_proxies and isinstance(failed.error, ProxyDown):
                    other_proxies -= 1
                elif outlived_logins < _OUTLIVED_LOGINS and self._has_outlived_a_login(failed.error):
                    outlived_logins += 1
                elif free_tries and self._earns_a_free_try(failed.error):
                    free_tries -= 1
                elif not await self._prepare_another_try(branch, failed):
                    return self._failed(branch, failed)
            else:
                self._note_success(outcome)
                return outcome

    def _note_success(self, outcome: Outcome) -> None:
        if outcome.engine:
            self._down_since = None
            self._logins_in_vain = 0
        if outcome.engine == "browser":
            self._had_browser = True
            self._no_browser_since = None

    def _has_outlived_a_login(self, error: PageError) -> bool:
        """Many branches meet the end of one login, and none of them has had a new one in vain."""
        return isinstance(error, LoggedOut) and not error.is_of_new_login and self._login_may_help

    def _earns_a_free_try(self, error: PageError) -> bool:
        if isinstance(error, LoggedOut):
            self._logins_in_vain += 1
            return self._login_may_help
        return isinstance(error, BadStatus) and error.status == 429

    @property
    def _login_may_help(self) -> bool:
        """Not for long where no page has come through since, as a wrong password can lock the account."""
        return self._logins_in_vain <= self._context.model.site.concurrency + 1

    async def _prepare_another_try(self, branch: Branch, failed: BranchFailed) -> bool:
        """Wait for as long as the error calls for. False if the branch has no try left."""
        error = failed.error
        if isinstance(error, NoBrowser):
            await self._wait_for_browser(error)
            return True
        if isinstance(error, SecondLook):
            log.debug("looking again: %s", failed.failure.cause)
            return True
        if isinstance(error, Hopeless) or branch.tries >= self._context.model.retries:
            return _is_transient(error) and await self._sat_out_an_outage(error)
        log.debug("trying again: %s", failed.failure.cause)
        pause = min(2**branch.tries / 2, 30) if _is_transient(error) else 0
        await asyncio.sleep(pause)
        branch.tries += 1
        return True

    async def _wait_for_browser(self, error: NoBrowser) -> None:
        if isinstance(error, GridFull):
            self._no_browser_since = None  # it is waited out for as long as it takes
        else:
            self._no_browser_since = self._no_browser_since or time.monotonic()
            is_patient = self._had_browser or self._context.surroundings.waits_for_webdriver
            if not is_patient or time.monotonic() > self._no_browser_since + PATIENCE_SECONDS:
                raise UsageError(
                    f"{error}. Check PAGEMODEL_WEBDRIVER_URL, or under Airflow the connection pagemodel_webdriver."
                )
        log.warning("%s; waiting", error)
        await asyncio.sleep(2)

    async def _sat_out_an_outage(self, error: PageError) -> bool:
        """If a page that worked is down too, the whole site is: wait for it, and give the branch another try."""
        context = self._context
        if context.last_good_url is None:
            return False
        waited = False
        self._down_since = self._down_since or time.monotonic()
        while self._down_since and time.monotonic() < self._down_since + PATIENCE_SECONDS:
            try:
                is_up = await self._is_up(context.last_good_url)
            except PageError:
                return False
            if is_up:
                self._down_since = None
                return waited
            if not waited:
                what = "the last proxy" if isinstance(error, NoProxy) else "the site"
                log.warning("%s is down; waiting for it for up to %ds", what, PATIENCE_SECONDS)
            waited = True
            await asyncio.sleep(2)
        return waited and self._down_since is None

    async def _is_up(self, url: str) -> bool:
        gate = self._context.gate
        try:
            async with gate.turn(url, opens=True):
                answer = await gate.client.fetch(url, NO_STATE, self._context.model.timeout)
        except Unavailable:
            return False
        return answer.status < 500

    def _crashed(self, branch: Branch, error: Exception) -> Outcome:
        context = self._context
        node = context.program.start if branch.node is None else context.program.nodes[branch.node]
        crash = report_crash(error, branch, context.secrets)
        return self._failed(branch, BranchFailed.at(node.step, branch, crash, context))

    def _failed(self, branch: Branch, failed: BranchFailed) -> Outcome:
        if branch.node is not None:
            failed.failure.ends_a_list = self._context.program.nodes[branch.node].step.turns_pages
        return Outcome(Entry(branch, BranchState.FAILED, failure=failed.failure))


def _is_transient(error: PageError) -> bool:
    if isinstance(error, BadStatus):
        return error.status >= 500 or error.status in (408, 429)
    return isinstance(error, Unavailable)
