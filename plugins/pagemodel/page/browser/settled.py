"""Waits until a page's requests and short timers have finished, then takes its snapshot."""

import asyncio
import time
from typing import NamedTuple

from pagemodel.page.browser.browser import Browser
from pagemodel.page.browser.habits import Habits
from pagemodel.page.browser.snapshots import Report
from pagemodel.page.browser.wire import Rejected
from pagemodel.page.errors import BrowserLost, Hopeless, PageError, Unavailable

MAX_NODES = 1_000_000
_SLICE_SECONDS = 0.5


class Settled(NamedTuple):
    page: Report
    frames: dict[tuple[int, ...], tuple[str, Report]]
    unanswered: list[str]


async def settle(browser: Browser, habits: Habits, timeout: float) -> Settled | None:
    """None where the browser was kept from showing the response."""
    traffic = browser.traffic
    began = time.monotonic()
    while True:
        browser.check()
        left = max(began, traffic.progressed_at) + timeout - time.monotonic()
        arrival = traffic.arrival
        if arrival and arrival.error:
            raise arrival.error
        # A file that is being read keeps its request open for as long as it needs.
        if traffic.holding or (traffic.busy and (left > 0 or (arrival and arrival.withheld and traffic.page_pending))):
            await traffic.wait_for_change(0.1)
            continue
        if arrival and arrival.withheld:
            return None
        late = left <= 0
        if late and traffic.page_pending:
            if arrival and arrival.status:  # it came, so the fault may well be a script that never ends
                raise BrowserLost(f"the page hangs: it did not finish loading within {timeout:g}s", arrival.url)
            raise Unavailable(f"the page did not load within {timeout:g}s", arrival.url if arrival else None)
        activity = traffic.activity
        options = {
            "wait": max(0, min(left, _SLICE_SECONDS)) * 1000,
            "since": (time.monotonic() - began) * 1000,
            "clocks": sorted(habits.clocks),
            "force": late,
            "draw": traffic.late_scripts,
            "acted": arrival is None,
            "frames": browser.wire.wants_frames,
            "maxNodes": MAX_NODES,
        }
        try:
            frames = await browser.wire.frames() if browser.wire.wants_frames else []
            page, *inner = await asyncio.gather(
                *(browser.call("settle", options, frame=frame, wait=timeout) for frame in (None, *frames))
            )
        except Rejected as error:  # the document was replaced meanwhile
            if left < -2:
                raise PageError(f"the page keeps reloading: {error}") from None
            await traffic.wait_for_change(0.02)
            continue
        reports = [page, *inner]
        if not all(reports) or not (late or (traffic.activity == activity and not traffic.busy)):
            continue
        _check(reports, timeout)
        for report in reports:
            habits.clocks.update(report["clocks"])
        if not late:
            traffic.settled()
        by_path = {tuple(report["path"]): (frame, report) for frame, report in zip(frames, inner, strict=True)}
        unanswered = traffic.give_up(timeout) if late else []
        if any("batches" in report["clocks"] for report in reports):
            unanswered.append("a socket's batches")
        return Settled(page, by_path, unanswered)


def _check(reports: list[Report], timeout: float) -> None:
    if any(report["nodes"] is None for report in reports):
        raise Hopeless(f"the page has more than {MAX_NODES:,} nodes")
    if any(report["unfinished"] for report in reports):
        raise PageError(f"the page was still being built after {timeout:g}s; raise `timeout`")
