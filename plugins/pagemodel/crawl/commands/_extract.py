"""`extract`: sets fields."""

from typing import Any

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.fields.reader import Missing, read_field, read_plainly, warn
from pagemodel.crawl.fields.upgrade import note_page, note_reread
from pagemodel.crawl.lists.hidden import check_all_drawn
from pagemodel.model import steps
from pagemodel.model.fields import FieldSpec
from pagemodel.page.document import Item
from pagemodel.page.errors import Hopeless, NotReady, PageError
from pagemodel.page.interface import Reach


async def _draw_all_matches(name: str, spec: FieldSpec, cursor: Cursor) -> None:
    """A list on the page may draw only the matches that are in view."""

    async def matches() -> list[Item]:
        return (await cursor.matches(spec)).items

    if "${" in str(spec.css) or not await matches():
        return  # its selector may need the fields before it
    await cursor.unroll(matches, Reach.WHOLE)
    await check_all_drawn(cursor, await matches(), partial=False)
    if cursor.view and cursor.view.stitched:
        note_reread(name, cursor)


class Extract(Command[steps.Extract]):
    """Reads all its fields from one snapshot, so that no record mixes two states of the page."""

    async def run(self, step: steps.Extract, cursor: Cursor) -> None:
        for name, spec in step.fields.items():
            if spec.all and spec.css and _searches_the_page(step, spec, cursor):
                await _draw_all_matches(name, spec, cursor)
        values = await _Reader(step, cursor).values()
        note_page(cursor)
        cursor.set(values, fields=True)
        if cursor.page and (on_page := _read_off_the_page(step, values)):
            cursor.note_read(on_page)
        cursor.runner.note_values(step.line, values)
        while cursor.view and cursor.view.document.warnings:
            warn(cursor.view.document.warnings.pop(), cursor)


def _searches_the_page(step: steps.Extract, spec: FieldSpec, cursor: Cursor) -> bool:
    return not (step.within or spec.within or cursor.is_inside_an_item)


class _Reader:
    """Reads a step's fields, and starts again from the first while one of them is missing."""

    def __init__(self, step: steps.Extract, cursor: Cursor) -> None:
        self._step = step
        self._cursor = cursor
        self._variables = cursor.branch.variables
        self._problem = ""
        self._timeout: float | None = None  # of the field that is missing

    async def values(self) -> dict[str, Any]:
        cursor = self._cursor
        values = await self._read()
        if values is None and cursor.branch.route is not None:
            timeouts = [spec.timeout or 0 for spec in self._step.fields.values()]
            values = await cursor.until(self._read, max(self._timeout or cursor.timeout, *timeouts))
        if values is None:
            raise PageError(self._problem)
        return values

    async def _read(self) -> dict[str, Any] | None:
        step = self._step
        cursor = self._cursor
        values: dict[str, Any] = {}
        # A field may use the ones before it.
        variables = cursor.branch.variables = dict(self._variables)
        parent = await cursor.scope(step.within) if step.within else None
        may_cut_short = parent is None and cursor.context.surroundings.shortcuts
        for name, spec in step.fields.items():
            try:
                value = read_plainly(name, spec, cursor) if may_cut_short else None
                if value is None:
                    value = await read_field(name, spec, cursor, parent)
                values[name] = variables[name] = value
            except (Missing, NotReady) as error:
                self._problem = str(error)
                self._timeout = spec.timeout
                cursor.failed_field = name
                return None
            except Hopeless:
                cursor.failed_field = name
                raise
        return values


def _read_off_the_page(step: steps.Extract, values: dict[str, Any]) -> list[Any]:
    """Without the URL and constants, which differ, or don't, whatever the page holds."""
    return [
        values[name]
        for name, spec in step.fields.items()
        if spec.value is None and spec.compute is None and spec.get not in ("url", "captured")
    ]
