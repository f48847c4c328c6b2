"""What `count` does."""

from pagemodel.commands import Command, Cursor
from shop_extras import steps


class Count(Command[steps.Count]):
    """Counts on the settled page, and waits for no match."""

    async def run(self, step: steps.Count, cursor: Cursor) -> None:
        matches = await cursor.matches(step)
        cursor.set({step.name: len(matches.items)}, fields=True)
