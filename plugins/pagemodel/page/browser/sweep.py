"""Scrolls through a list that draws only what is in view, and gives one snapshot with all of it."""

from collections.abc import Awaitable, Callable

from pagemodel.page.browser.browser import Browser
from pagemodel.page.browser.snapshots import Report
from pagemodel.page.browser.stitches import Stitches
from pagemodel.page.errors import NotReady
from pagemodel.page.interface import View

MAX_ROWS = 50_000
MAX_LOADS = 50  # after which a list that grows at its end is taken to have none
_STEP = 0.8  # of the room, so that two windows overlap
_PATIENCE_SECONDS = 1.0  # with blank room that may be just that
_WINDOWS_IN_VAIN = 3

Look = Callable[[], Awaitable[tuple[View, Report | None]]]


class Sweep:
    """One list that windows.js has found."""

    def __init__(self, browser: Browser, frame: str | None, look: Look, timeout: float) -> None:
        self._browser = browser
        self._look = look
        self._timeout = timeout
        self.frame = frame
        self.stitches = Stitches(frame)
        self._drawn_at_first = 0
        self.gained_columns = False

    @property
    def _draws_in_part(self) -> bool:
        return self.stitches.row_count > self._drawn_at_first

    async def run(self, *, rows: bool, columns: bool) -> View:
        """Ends with the list scrolled to where it was."""
        await self._browser.call("awaitWindow", _PATIENCE_SECONDS * 1000, frame=self.frame, wait=self._timeout)
        view, home = await self._window()
        if not (rows or columns):
            return view
        self._drawn_at_first = len(home["holders"][0]["rows"])
        cells_at_first = max((len(row["cells"]) for holder in home["holders"] for row in holder["rows"]), default=0)
        undrawn = None
        if rows:
            undrawn = await self._go_down(home, columns=columns)
        else:
            await self._go_across(home["down"]["at"], _PATIENCE_SECONDS)
        view, window = await self._move(home["down"]["at"], _left_of(home), _PATIENCE_SECONDS)
        more_columns = self.stitches.column_count > cells_at_first
        if self._draws_in_part or more_columns:
            self.gained_columns = more_columns
            self.stitch(view, window)
        view.undrawn = undrawn
        return view

    def stitch(self, view: View, window: Report) -> None:
        self.stitches.add(view.document, window, new_rows=False)
        view.stitched = self.stitches.put_into(view.document, window)
        view.gained_columns = self.gained_columns

    async def _go_down(self, home: Report, *, columns: bool) -> str | None:
        """Gives what was left undrawn, if anything was."""
        window = home
        top = min(home["down"]["at"], home["extent"]["start"])
        loads = windows = 0
        while True:
            before = window["down"]
            is_last = top + 2 * before["room"] > before["size"]
            patience = self._timeout if self._draws_in_part and not is_last else _PATIENCE_SECONDS
            answers = len(self._browser.traffic.answers)
            if columns:
                window = await self._go_across(top, patience)
            else:
                window = await self._add(top, _left_of(home), patience)
            down, extent = window["down"], window["extent"]
            windows += 1
            loads += down["size"] > before["size"] and len(self._browser.traffic.answers) > answers
            if self.stitches.row_count > MAX_ROWS or loads > MAX_LOADS:
                return f"it goes on past {self.stitches.row_count:,} rows; `paginate` with `scroll` walks such a list"
            stuck = windows > 1 and down["at"] <= before["at"]
            in_vain = windows >= _WINDOWS_IN_VAIN and not self._draws_in_part
            if extent is None or stuck or in_vain or down["at"] + down["room"] >= min(down["size"], extent["end"]) - 1:
                return self._blank_room(window)
            # Going by what has been drawn, and not by the screen, leaves no row out.
            top = max(extent["last"] - 2 * extent["pitch"], down["at"] + down["room"] * (1 - _STEP))

    def _blank_room(self, window: Report) -> str | None:
        extent = window["extent"] or {"start": 0, "end": window["down"]["size"], "pitch": 0}
        gap = self.stitches.largest_gap(extent["start"], extent["end"])
        if gap > max(window["down"]["room"] / 2, 3 * extent["pitch"]):
            return f"it keeps room for more than its {self.stitches.row_count:,} rows, and drew nothing there"
        return None

    async def _go_across(self, top: float, patience: float) -> Report:
        left = 0.0
        while True:
            window = await self._add(top, left, patience)
            across = window["across"]
            if across["at"] < left - 1 or across["at"] + across["room"] >= across["size"] - 1:
                return window
            left = across["at"] + across["room"] * _STEP

    async def _add(self, top: float, left: float, patience: float) -> Report:
        view, window = await self._move(top, left, patience)
        self.stitches.add(view.document, window)
        return window

    async def _move(self, top: float, left: float, patience: float) -> tuple[View, Report]:
        place = {"top": top, "left": left}
        await self._browser.call("moveWindow", place, patience * 1000, frame=self.frame, wait=patience + self._timeout)
        return await self._window()

    async def _window(self) -> tuple[View, Report]:
        view, window = await self._look()
        if window is None or any(holder["handle"] < 0 for holder in window["holders"]):
            raise NotReady("the list went away while it was scrolled")
        return view, window


def _left_of(window: Report) -> float:
    return float(window["across"]["at"]) if window["across"] else 0
