"""`click`, `hover`, `fill`, `select` and `press`."""

from typing import TypeVar

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model import steps
from pagemodel.model.keys import chord
from pagemodel.model.locators import ITSELF
from pagemodel.model.templates import fill_text
from pagemodel.page.document import Element
from pagemodel.page.errors import Hopeless
from pagemodel.page.interface import View

S = TypeVar("S", steps.Click, steps.Hover, steps.Fill, steps.Select)


class _OnElement(Command[S]):
    def acts(self, step: S, branch: Branch) -> bool:
        return True

    async def run(self, step: S, cursor: Cursor) -> None:
        if step.optional and not await cursor.shows(step):
            return
        selector = step.selector(cursor.lookup)
        value = fill_text(getattr(step, "value", ""), cursor.lookup)
        await cursor.move(Move(cursor.node.id, cursor.place(step.within), selector, value))
        if isinstance(step, steps.Click) and selector == ITSELF:
            cursor.branch.scope = ()


class Click(_OnElement[steps.Click], shape=steps.Click):
    async def play(self, step: steps.Click, tab: Tab, move: Move, timeout: float) -> None:
        await tab.act_on(move, timeout, lambda element: tab.page.click(element, timeout))


class Hover(_OnElement[steps.Hover], shape=steps.Hover):
    async def play(self, step: steps.Hover, tab: Tab, move: Move, timeout: float) -> None:
        await tab.act_on(move, timeout, lambda element: tab.page.hover(element, timeout), spaced=False)


class Fill(_OnElement[steps.Fill], shape=steps.Fill):
    async def play(self, step: steps.Fill, tab: Tab, move: Move, timeout: float) -> None:
        async def fill(element: Element) -> View:
            tab.context.secrets.guard(move.argument, element.document.url)
            return await tab.page.fill(element, move.argument, timeout)

        await tab.act_on(move, timeout, fill, spaced=False)


class Select(_OnElement[steps.Select], shape=steps.Select):
    async def play(self, step: steps.Select, tab: Tab, move: Move, timeout: float) -> None:
        async def select(element: Element) -> View:
            tab.context.secrets.guard(move.argument, element.document.url)
            return await tab.page.select(element, move.argument, timeout)

        await tab.act_on(move, timeout, select)


class Press(Command[steps.Press], shape=steps.Press):
    def acts(self, step: steps.Press, branch: Branch) -> bool:
        return True

    async def run(self, step: steps.Press, cursor: Cursor) -> None:
        await cursor.move(Move(cursor.node.id, argument=fill_text(step.key, cursor.lookup)))

    async def play(self, step: steps.Press, tab: Tab, move: Move, timeout: float) -> None:
        try:
            keys = chord(move.argument)
        except ValueError as error:
            raise Hopeless(str(error)) from None
        await tab.act(lambda: tab.page.press(keys, timeout))
