"""What windows.js reports of a list that draws only the rows in view. All lengths are in pixels."""

from typing import Any, NamedTuple


class Scroll(NamedTuple):
    """How far a list is scrolled in one direction."""

    at: float
    room: float  # how much is in view
    size: float  # how much there is

    @property
    def reached(self) -> float:
        """The far edge of what is in view."""
        return self.at + self.room


class Extent(NamedTuple):
    """The stretch that a list's rows take, whether they are drawn or not."""

    start: float
    end: float
    last: float  # how far down they are drawn
    pitch: float  # from one row to the next


class DrawnRow(NamedTuple):
    """A row that is drawn now, and its box."""

    handle: int
    row_index: int | None  # as the page numbers it
    is_heading: bool
    x: float
    y: float
    width: float
    height: float
    cells: dict[int, int]  # their handles by column, where only some columns are drawn


class Holder(NamedTuple):
    """An element whose children are rows."""

    handle: int
    rows: list[DrawnRow]


class Window(NamedTuple):
    """The part of a list that is drawn at one moment."""

    holders: list[Holder]
    down: Scroll
    across: Scroll | None  # where only some columns are drawn
    extent: Extent | None

    @property
    def rows(self) -> list[DrawnRow]:
        """The rows of the first holder, by which the list is measured."""
        return self.holders[0].rows

    @property
    def left(self) -> float:
        return self.across.at if self.across else 0

    @property
    def column_count(self) -> int:
        return max((len(row.cells) for holder in self.holders for row in holder.rows), default=0)

    @property
    def is_on_page(self) -> bool:
        return all(holder.handle >= 0 for holder in self.holders)


def window_from(report: dict[str, Any]) -> Window:
    holders = [Holder(holder["handle"], list(map(_row_from, holder["rows"]))) for holder in report["holders"]]
    return Window(
        holders=holders,
        down=Scroll(**report["down"]),
        across=report["across"] and Scroll(**report["across"]),
        extent=_extent_from(report["extent"]),
    )


def _extent_from(report: dict[str, float] | None) -> Extent | None:
    if report is None:
        return None
    return Extent(start=report["start"], end=report["end"], last=report["last"], pitch=report["pitch"])


def _row_from(report: dict[str, Any]) -> DrawnRow:
    return DrawnRow(
        handle=report["handle"],
        row_index=report["index"],
        is_heading=report["isHeading"],
        x=report["x"],
        y=report["y"],
        width=report["width"],
        height=report["height"],
        cells=dict(report["cells"]),
    )
