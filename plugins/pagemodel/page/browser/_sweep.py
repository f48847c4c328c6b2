"""Scrolls through a list that draws only what is in view, and gives one snapshot with all of it."""

from collections.abc import Awaitable, Callable

from pagemodel.page.browser._stitches import Stitches
from pagemodel.page.browser._windows import Extent, Scroll, Window
from pagemodel.page.browser.browser import Browser
from pagemodel.page.errors import NotReady
from pagemodel.page.interface import View

MAX_ROWS = 50_000
MAX_LOADS = 50  # after which a list that grows at its end is taken to have none
_STEP = 0.8  # of the room, so that two windows overlap
_PATIENCE_SECONDS = 1.0  # with blank room that may be just that
_WINDOWS_IN_VAIN = 3

Look = Callable[[], Awaitable[tuple[View, Window | None]]]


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
        """The page with the whole list in it. The list is scrolled back to where it was."""
        await self._browser.call("awaitWindow", _PATIENCE_SECONDS * 1000, frame=self.frame, wait=self._timeout)
        view, home = await self._window()
        if not (rows or columns):
            return view
        self._drawn_at_first = len(home.rows)
        undrawn = None
        if rows:
            undrawn = await self._go_down(home, columns=columns)
        else:
            await self._go_across(home.down.at, _PATIENCE_SECONDS)
        view, window = await self._move(home.down.at, home.left, _PATIENCE_SECONDS)
        more_columns = self.stitches.column_count > home.column_count
        if self._draws_in_part or more_columns:
            self.gained_columns = more_columns
            self.stitch(view, window)
        view.undrawn = undrawn
        return view

    def stitch(self, view: View, window: Window) -> None:
        self.stitches.add(view.document, window, new_rows=False)
        view.stitched = self.stitches.put_into(view.document, window)
        view.gained_columns = self.gained_columns

    async def _go_down(self, home: Window, *, columns: bool) -> str | None:
        """Scroll to the list's end. Gives what was left undrawn, if anything was."""
        assert home.extent is not None
        window = home
        top = min(home.down.at, home.extent.start)
        loads = 0
        windows = 0
        while True:
            before = window.down
            patience = self._patience_at(top, before)
            answers = len(self._browser.traffic.answers)
            if columns:
                window = await self._go_across(top, patience)
            else:
                window = await self._add(top, home.left, patience)
            windows += 1
            if window.down.size > before.size and len(self._browser.traffic.answers) > answers:
                loads += 1
            if self.stitches.row_count > MAX_ROWS or loads > MAX_LOADS:
                return f"it goes on past {self.stitches.row_count:,} rows; `paginate` with `scroll` walks such a list"
            next_top = _next_top(window)
            if next_top is None or self._leads_nowhere(windows, before, window.down):
                return self._blank_room(window)
            top = next_top

    def _patience_at(self, top: float, down: Scroll) -> float:
        """How long to wait for rows. Blank room is a sign of more only amid a list that is known to draw in part."""
        is_last = top + 2 * down.room > down.size
        if self._draws_in_part and not is_last:
            return self._timeout
        return _PATIENCE_SECONDS

    def _leads_nowhere(self, windows: int, before: Scroll, after: Scroll) -> bool:
        stuck = windows > 1 and after.at <= before.at
        in_vain = windows >= _WINDOWS_IN_VAIN and not self._draws_in_part
        return stuck or in_vain

    def _blank_room(self, window: Window) -> str | None:
        extent = window.extent or Extent(start=0, end=window.down.size, last=0, pitch=0)
        gap = self.stitches.largest_gap(extent.start, extent.end)
        if gap > max(window.down.room / 2, 3 * extent.pitch):
            return f"it keeps room for more than its {self.stitches.row_count:,} rows, and drew nothing there"
        return None

    async def _go_across(self, top: float, patience: float) -> Window:
        left = 0.0
        while True:
            window = await self._add(top, left, patience)
            across = window.across
            assert across is not None
            if across.at < left - 1 or across.reached >= across.size - 1:
                return window
            left = across.at + across.room * _STEP

    async def _add(self, top: float, left: float, patience: float) -> Window:
        view, window = await self._move(top, left, patience)
        self.stitches.add(view.document, window)
        return window

    async def _move(self, top: float, left: float, patience: float) -> tuple[View, Window]:
        place = {"top": top, "left": left}
        await self._browser.call("moveWindow", place, patience * 1000, frame=self.frame, wait=patience + self._timeout)
        return await self._window()

    async def _window(self) -> tuple[View, Window]:
        view, window = await self._look()
        if window is None or not window.is_on_page:
            raise NotReady("the list went away while it was scrolled")
        return view, window


def _next_top(window: Window) -> float | None:
    """Where to scroll next, or None at the list's end."""
    down = window.down
    extent = window.extent
    if extent is None or down.reached >= min(down.size, extent.end) - 1:
        return None
    # Going by what has been drawn, and not by the screen, leaves no row out.
    return max(extent.last - 2 * extent.pitch, down.at + down.room * (1 - _STEP))
