"""`click`, `hover`, `fill`, `select` and `press`."""

from pagemodel.crawl.branches.branch import Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Action, Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model import steps
from pagemodel.model.keys import chord
from pagemodel.model.locators import ITSELF
from pagemodel.page.document import Element
from pagemodel.page.errors import Hopeless
from pagemodel.page.interface import View


class Click(Action[steps.Click]):
    """Clicks an element. After `click: .` the scope is the whole page."""

    async def act(self, step: steps.Click, cursor: Cursor) -> None:
        await super().act(step, cursor)
        if step.selector(cursor.lookup) == ITSELF:
            cursor.branch.scope = ()

    async def play(self, step: steps.Click, tab: Tab, move: Move, timeout: float) -> None:
        await tab.act_on(move, timeout, lambda element: tab.page.click(element, timeout))


class Hover(Action[steps.Hover]):
    """Moves the pointer over an element."""

    async def play(self, step: steps.Hover, tab: Tab, move: Move, timeout: float) -> None:
        await tab.act_on(move, timeout, lambda element: tab.page.hover(element, timeout), spaced=False)


class Fill(Action[steps.Fill]):
    """Types into a field. A secret goes only to a host that it is bound to."""

    def argument(self, step: steps.Fill, cursor: Cursor) -> str:
        return cursor.fill(step.value)

    async def play(self, step: steps.Fill, tab: Tab, move: Move, timeout: float) -> None:
        async def fill(element: Element) -> View:
            tab.context.secrets.guard(move.argument, element.document.url)
            return await tab.page.fill(element, move.argument, timeout)

        await tab.act_on(move, timeout, fill, spaced=False)


class Select(Action[steps.Select]):
    """Picks an option. A secret goes only to a host that it is bound to."""

    def argument(self, step: steps.Select, cursor: Cursor) -> str:
        return cursor.fill(step.value)

    async def play(self, step: steps.Select, tab: Tab, move: Move, timeout: float) -> None:
        async def select(element: Element) -> View:
            tab.context.secrets.guard(move.argument, element.document.url)
            return await tab.page.select(element, move.argument, timeout)

        await tab.act_on(move, timeout, select)


class Press(Command[steps.Press]):
    """Sends a key to whatever has the focus."""

    async def run(self, step: steps.Press, cursor: Cursor) -> None:
        await cursor.move(Move(cursor.node.id, argument=cursor.fill(step.key)))

    async def play(self, step: steps.Press, tab: Tab, move: Move, timeout: float) -> None:
        try:
            keys = chord(move.argument)
        except ValueError as error:
            raise Hopeless(str(error)) from None
        await tab.act(lambda: tab.page.press(keys, timeout))
