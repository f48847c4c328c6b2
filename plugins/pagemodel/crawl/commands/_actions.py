"""`click`, `hover`, `fill`, `select` and `press`."""

import asyncio
import json
from functools import partial

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.choices import Choice, Link
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands._file_rows import taken_before
from pagemodel.crawl.commands._plain_links import is_held, link_to_hold
from pagemodel.crawl.commands._uploads import files_named
from pagemodel.crawl.commands.base import Action, Children, Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.masking import shortened
from pagemodel.model import steps
from pagemodel.model.keys import chord
from pagemodel.model.locators import ITSELF
from pagemodel.model.shape import listed
from pagemodel.page.controls import file_input_of
from pagemodel.page.document import Element
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.files import taking
from pagemodel.page.filled import holds
from pagemodel.page.interface import File, View


class Click(Action[steps.Click]):
    """Clicks an element. After `click: .` the scope is the whole page.

    Where that only asks for a link's page, the list stays, and a branch of its own opens the page.
    """

    def leaves(self, step: steps.Click, branch: Branch) -> bool:
        return branch.choice is not None

    async def run(self, step: steps.Click, cursor: Cursor) -> Children:
        if step.optional and not await cursor.shows(step):
            return None
        is_on_itself = step.selector(cursor.lookup) == ITSELF
        url = await link_to_hold(step, cursor) if is_on_itself else None
        if url is None:
            await self.act(step, cursor)
        elif await is_held(url, cursor, partial(self.act, step, cursor)):
            cursor.outcome.finished -= 1  # the two count as one, or `max_failed` would allow twice its share
            return [cursor.child(url, 0, "", enter=Link(url))]
        if is_on_itself:
            cursor.branch.scope = ()
        return None

    async def enter(self, step: steps.Click, cursor: Cursor, choice: Choice) -> None:
        assert isinstance(choice, Link)
        await cursor.open(choice.url, linked=True)

    async def play(self, step: steps.Click, tab: Tab, move: Move, timeout: float) -> None:
        async def click(element: Element) -> View:
            if url := tab.journey.link_to_hold:
                return await tab.page.click_but_stay(element, url, timeout)
            return await tab.page.click(element, timeout)

        with taking(taken_before(tab.context.program.nodes[move.node].next)):
            await tab.act_on(move, timeout, click)


class Hover(Action[steps.Hover]):
    """Moves the pointer over an element."""

    async def play(self, step: steps.Hover, tab: Tab, move: Move, timeout: float) -> None:
        await tab.act_on(move, timeout, lambda element: tab.page.hover(element, timeout), spaced=False)


class Fill(Action[steps.Fill]):
    """Types into a field, or gives it files. A secret goes only to a host that it is bound to."""

    async def run(self, step: steps.Fill, cursor: Cursor) -> None:
        if step.optional and not await cursor.shows(step):
            matches = (await cursor.matches(step)).items
            if not any(isinstance(match, Element) and _is_file_input(match) for match in matches):
                return
        await self.act(step, cursor)

    def argument(self, step: steps.Fill, cursor: Cursor) -> str:
        if isinstance(step.value, str):
            return cursor.fill(step.value)
        return json.dumps([cursor.fill(template) for template in step.value], ensure_ascii=False)

    async def play(self, step: steps.Fill, tab: Tab, move: Move, timeout: float) -> None:
        async def fill(element: Element) -> View:
            tab.context.secrets.guard(move.argument, element.document.url)
            if file_input := file_input_of(element):
                return await tab.page.upload(file_input, await _files(step, move, tab), timeout)
            if not isinstance(step.value, str):
                raise Hopeless(f"`{move.selector}` is no file input, so it takes one value and no list")
            return await tab.page.fill(element, move.argument, timeout)

        await tab.act_on(move, timeout, fill, spaced=False, even_hidden=_is_file_input)
        held = tab.view.held
        if step.check and held is not None and not holds(held, move.argument):
            raise _not_taken(held, move, tab)


def _is_file_input(element: Element) -> bool:
    """Most are hidden behind a label or a button."""
    return element.tag == "input" and file_input_of(element) is not None


async def _files(step: steps.Fill, move: Move, tab: Tab) -> list[File]:
    texts = [move.argument]
    if not isinstance(step.value, str):
        texts = json.loads(move.argument)
    return await asyncio.to_thread(files_named, listed(step.value), texts, tab.context)


def _not_taken(held: str, move: Move, tab: Tab) -> PageError:
    shown = f"“{shortened(held, 80)}”" if held else "nothing"
    if held and tab.context.secrets.are_in(move.argument):
        shown = "another text"  # a field may have respelled the secret past recognition
    advice = "spell the value as the field wants it, or set `check: false` if the page is meant to change it"
    return PageError(f"`{move.selector}` holds {shown} after it was filled with “{move.argument}”; {advice}")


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
