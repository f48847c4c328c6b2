"""`extract`: sets fields."""

from typing import Any

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.fields.reader import Missing, read_field, warn
from pagemodel.crawl.fields.upgrade import note_page, note_reread
from pagemodel.crawl.lists.hidden import check_all_drawn
from pagemodel.model import steps
from pagemodel.model.locators import FieldSpec
from pagemodel.page.document import Item
from pagemodel.page.errors import NotReady, PageError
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


class Extract(Command[steps.Extract], shape=steps.Extract):
    async def run(self, step: steps.Extract, cursor: Cursor) -> None:
        branch, problem, timeout = cursor.branch, "", None
        variables = branch.variables

        async def read() -> dict[str, Any] | None:
            """All fields from one snapshot, so that no record mixes two states of the page."""
            nonlocal problem, timeout
            values: dict[str, Any] = {}
            branch.variables = dict(variables)
            parent = await cursor.scope(step.within) if step.within else None
            for name, spec in step.fields.items():
                try:
                    values[name] = branch.variables[name] = await read_field(name, spec, cursor, parent)
                except (Missing, NotReady) as error:
                    problem, timeout = str(error), spec.timeout
                    return None
            return values

        for name, spec in step.fields.items():
            if spec.all and spec.css and not (step.within or spec.within or cursor.is_inside_an_item):
                await _draw_all_matches(name, spec, cursor)
        values = await read()
        if values is None and branch.route is not None:
            longest = max(timeout or cursor.timeout, *(spec.timeout or 0 for spec in step.fields.values()))
            values = await cursor.until(read, longest)
        if values is None:
            raise PageError(problem)
        note_page(cursor)
        cursor.set(values, fields=True)
        # The URL and constants differ, or don't, whatever the page holds.
        if on_page := [
            values[name]
            for name, spec in step.fields.items()
            if spec.value is None and spec.get not in ("url", "captured")
        ]:
            cursor.note_read(on_page)
        cursor.runner.note_values(step.line, values)
        while cursor.view and cursor.view.document.warnings:
            warn(cursor.view.document.warnings.pop(), cursor)
