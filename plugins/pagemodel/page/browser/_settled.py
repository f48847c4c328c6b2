"""Waits until a page's requests and short timers have finished, then takes its snapshot."""

import asyncio
import time
from typing import NamedTuple

from pagemodel.page.browser._habits import Habits
from pagemodel.page.browser._snapshots import Frame, Frames, Report
from pagemodel.page.browser._wire import Rejected
from pagemodel.page.browser.browser import Browser
from pagemodel.page.errors import BrowserLost, Hopeless, PageError, Unavailable

MAX_NODES = 1_000_000
_SLICE_SECONDS = 0.5
_OVERTIME_SECONDS = 2  # for a page that is replaced just as time is up


class Settled(NamedTuple):
    """The snapshots of a page that has come to rest, or was waited for long enough."""

    page: Report
    frames: Frames
    unanswered: list[str]  # the requests that were given up on
    missed: bool  # whether a click landed beside its element, and so did nothing


async def settle(browser: Browser, habits: Habits, timeout: float, have: list[str] | None = None) -> Settled | None:
    """The page once it rests. None where the browser was kept from showing the response.

    With `have`, the last changes of a kept snapshot, the reports hold only what has changed since.
    """
    return await _Wait(browser, habits, timeout, have).run()


class _Wait:
    """One wait for a page to rest."""

    def __init__(self, browser: Browser, habits: Habits, timeout: float, have: list[str] | None) -> None:
        self._have = have
        self._browser = browser
        self._traffic = browser.traffic
        self._habits = habits
        self._timeout = timeout
        self._began = time.monotonic()
        self._yields = True  # not after a look that no awaited request disturbed: the page's are background then
        self._missed = False

    async def run(self) -> Settled | None:
        while True:
            left = await self._until_network_rests()
            if self._traffic.withheld:
                return None
            late = left <= 0
            if late and self._traffic.page_pending:
                raise self._not_loaded()
            activity = self._traffic.activity
            try:
                frames = await self._frames()
                reports = await self._snapshots(frames, left)
                # A frame that was made meanwhile has no snapshot, and would pass for empty.
                has_all_frames = set(await self._frames()) <= set(frames)
            except Rejected as error:  # the document was replaced meanwhile
                if left < -_OVERTIME_SECONDS:
                    raise PageError(f"the page keeps reloading: {error}") from None
                await self._traffic.wait_for_change(0.02)
                continue
            if all(reports) and (late or (has_all_frames and self._traffic.is_quiet_since(activity))):
                return self._conclude(frames, reports, late=late)
            self._yields = self._traffic.activity != activity

    async def _until_network_rests(self) -> float:
        """Wait for the requests that are worth it, and give the seconds that are left."""
        traffic = self._traffic
        while True:
            self._browser.check()
            left = max(self._began, traffic.progressed_at) + self._timeout - time.monotonic()
            if traffic.arrival and traffic.arrival.error:
                raise traffic.arrival.error
            if not (traffic.holding or (traffic.busy and left > 0)):
                return left
            await traffic.wait_for_change(0.1)

    def _not_loaded(self) -> PageError:
        arrival = self._traffic.arrival
        if arrival and arrival.status:  # it came, so the fault may well be a script that never ends
            return BrowserLost(f"the page hangs: it did not finish loading within {self._timeout:g}s", arrival.url)
        return Unavailable(f"the page did not load within {self._timeout:g}s", arrival.url if arrival else None)

    async def _frames(self) -> list[str]:
        wire = self._browser.wire
        return await wire.frames() if wire.wants_frames else []

    async def _snapshots(self, frames: list[str], left: float) -> list[Report]:
        """The reports of the page and of each frame. One that is still busy gives an empty report."""
        options = {
            "wait": max(0, min(left, _SLICE_SECONDS)) * 1000,
            "since": (time.monotonic() - self._began) * 1000,
            "clocks": sorted(self._habits.clocks),
            "force": left <= 0,
            "scripts": sorted(self._traffic.scripts),
            "yields": self._yields,
            "acted": self._traffic.arrival is None,
            "frames": self._browser.wire.wants_frames,
            "maxNodes": MAX_NODES,
            "have": self._have,
        }
        calls = [self._browser.call("settle", options, frame=frame, wait=self._timeout) for frame in (None, *frames)]
        reports = await asyncio.gather(*calls)
        # A miss is told only once, perhaps in a report that is thrown away.
        self._missed |= any(report["missed"] for report in reports if report)
        return reports

    def _conclude(self, frames: list[str], reports: list[Report], *, late: bool) -> Settled:
        _check(reports, self._timeout)
        for report in reports:
            self._habits.clocks.update(report["clocks"])
        unanswered = []
        if late:
            unanswered = self._traffic.give_up(self._timeout)
        else:
            self._traffic.settled()
        if any("batches" in report["clocks"] for report in reports):
            unanswered.append("a socket's batches")
        page, *inner = reports
        by_path = {tuple(report["path"]): Frame(frame, report) for frame, report in zip(frames, inner, strict=True)}
        return Settled(page=page, frames=by_path, unanswered=unanswered, missed=self._missed)


def _check(reports: list[Report], timeout: float) -> None:
    if any(report["nodes"] is None for report in reports):
        raise Hopeless(f"the page has more than {MAX_NODES:,} nodes")
    if any(report["unfinished"] for report in reports):
        raise PageError(f"the page was still being built after {timeout:g}s; raise `timeout`")
