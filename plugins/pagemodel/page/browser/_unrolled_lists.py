"""Keeps a stitched list whole from one snapshot to the next, and draws its rows again to act on them."""

from collections.abc import Awaitable, Callable
from typing import Any

from pagemodel.page.browser._snapshots import Report
from pagemodel.page.browser._stitches import squeezed_text, whereabouts
from pagemodel.page.browser._sweep import Sweep
from pagemodel.page.browser._windows import Window, window_from
from pagemodel.page.browser.browser import Browser
from pagemodel.page.document import Element
from pagemodel.page.errors import NotReady
from pagemodel.page.interface import Reach, View

_DRAWN_AGAIN = {"handle": -1}  # as windows.js knows it


def reference_to(element: Element) -> dict[str, Any]:
    """Enough for the page to find an element of its last snapshot again, even if that was rebuilt since."""
    return {"handle": element.document.handles.get(element.node.mem_id, 0), "text": squeezed_text(element)}


class Unroller:
    """The stitched list of one tab."""

    def __init__(self) -> None:
        self._windows: dict[str | None, Window] = {}  # of the last snapshot, by frame
        self._shown: Sweep | None = None  # that the last snapshot was stitched from
        self._whole: Sweep | None = None  # the last that went through a whole list
        self._scrolled_away = False  # since the last snapshot

    def note_snapshot(self, reports: dict[str | None, Report]) -> None:
        self._windows = {frame: window_from(report["window"]) for frame, report in reports.items() if report["window"]}
        self._shown = None
        self._scrolled_away = False

    async def look_again(self, look: Callable[[], Awaitable[View]]) -> View:
        """A list that was stitched stays so, unless it has changed."""
        sweep = self._shown
        view = await look()
        self._stitch(sweep, view)
        return view

    def _stitch(self, sweep: Sweep | None, view: View) -> None:
        if sweep is None:
            return
        window = self._windows.get(sweep.frame)
        if window and sweep.stitches.knows(view.document, window):
            sweep.stitch(view, window)
            self._shown = sweep

    async def unroll(
        self,
        browser: Browser,
        look: Callable[[], Awaitable[View]],
        holders: list[Element],
        reach: Reach,
        timeout: float,
    ) -> View | None:
        frame = holders[0].document.frame

        async def window() -> tuple[View, Window | None]:
            return await look(), self._windows.get(frame)

        references = [reference_to(holder) for holder in holders]
        hidden = await browser.call("findWindow", references, reach is Reach.BATCH, frame=frame)
        if hidden is None:
            return None
        if reach is Reach.AGAIN:
            view = await look()
            self._stitch(self._whole, view)
            if view.stitched:
                return view
        wants_all_rows = reach in (Reach.WHOLE, Reach.AGAIN)
        sweep = Sweep(browser, frame, window, timeout)
        view = await sweep.run(rows=hidden["rows"] and wants_all_rows, columns=hidden["columns"])
        if view.stitched:
            self._shown = sweep
            if wants_all_rows:
                self._whole = sweep
        return view

    async def drawn(self, browser: Browser, element: Element) -> dict[str, Any]:
        """The element's reference, once the page has drawn it."""
        reference = reference_to(element)
        has_handle = element.node.mem_id in element.document.handles
        if self._shown is None or (has_handle and not self._scrolled_away):
            return reference
        if (place := whereabouts(element)) is None:
            if not has_handle:
                raise NotReady("it lies in a frame or shadow root of a row that is not drawn")
            return reference
        self._scrolled_away = True
        spot, path = place
        text = reference["text"]
        if spot.cell is None and self._shown.gained_columns:
            text = ""  # a row says less where only some of its cells are drawn
        if not await browser.call("drawAgain", spot._asdict(), path, text, frame=element.document.frame, wait=5):
            raise NotReady("its list has changed")
        return _DRAWN_AGAIN
