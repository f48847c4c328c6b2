"""`wait`: for what settling cannot know."""

import asyncio
import contextlib
import json
from functools import partial
from typing import Any

from pagemodel.crawl.branches.branch import Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.crawl.commands._script import script_variables
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import NotArchived, NotReady, PageError
from pagemodel.page.interface import Page

_NEVER_SHOWN = ("meta", "link", "script", "title", "template", "style")


class Wait(Command[steps.Wait]):
    """Looks at the page again and again until a condition holds."""

    def __init__(self) -> None:
        self._compiled: dict[str, str] = {}  # by script: the spelling of it that a browser has compiled

    async def run(self, step: steps.Wait, cursor: Cursor) -> None:
        locator = Locator.of_css(step.gone) if step.gone else step
        variables = script_variables(step, cursor)
        move = Move(cursor.node.id, cursor.place(step.within), locator.selector(cursor.lookup), variables)
        if step.seconds and cursor.branch.url is None:
            await asyncio.sleep(0 if cursor.context.surroundings.replay else step.seconds)
        elif cursor.inline:
            await self.play(step, await cursor.live(), move, cursor.timeout)
            await cursor.live()
        else:
            await cursor.move(move)  # a replay has to wait here too

    async def play(self, step: steps.Wait, tab: Tab, move: Move, timeout: float) -> None:
        if step.seconds:
            await asyncio.sleep(0 if tab.page.engine == "archive" else step.seconds)
            await tab.look(timeout)
            return
        if step.script:
            holds = partial(self._is_true, step.script, tab, move, timeout)
        else:
            holds = partial(_is_as_wanted, step, tab, move)
        if not await tab.until(holds, timeout, from_now=True) and not step.optional:
            raise PageError(f"{_what_is_amiss(step, move)} after {timeout:g}s")
        if step.script:
            await tab.look(timeout)

    async def _is_true(self, script: str, tab: Tab, move: Move, timeout: float) -> bool:
        scope = resolve(tab.view.document, move.place)
        element = scope if isinstance(scope, Element) else None
        variables = json.loads(move.argument)
        if tab.page.engine == "archive":
            return await _recorded_truth(script, tab.page, variables, element, timeout)
        if script not in self._compiled:
            if (spelling := await _spelling_that_compiles(script, tab.page, timeout)) is None:
                return False
            self._compiled[script] = spelling
        return bool(await tab.page.evaluate(self._compiled[script], variables, element, timeout))


def _spellings(script: str) -> list[str]:
    """What a script may be, each as a function body that gives its truth. Archives know a script by this very text."""
    expression = script.strip().rstrip(";")
    bodies = (
        f"return ({expression})",
        f"return ({expression}\n)",  # an expression that ends in a comment
        script,
    )
    return [f"return Boolean(await (async () => {{\n{body}\n}})())" for body in bodies]


async def _spelling_that_compiles(script: str, page: Page, timeout: float) -> str | None:
    """Asks the browser, which runs none of the script for this. None if the page went away meanwhile."""

    async def compiled(spelling: str) -> str | None:
        has_answered = await page.evaluate(f"return true;\n{spelling}", {}, None, timeout)
        return spelling if has_answered else None

    *expressions, body = _spellings(script)
    for spelling in expressions:
        try:
            return await compiled(spelling)
        except PageError as error:
            if error.is_ours or isinstance(error, NotReady):
                raise  # it says nothing of the script
    return await compiled(body)  # if this fails too, its syntax error is the step's


async def _recorded_truth(
    script: str, page: Page, variables: dict[str, Any], element: Element | None, timeout: float
) -> bool:
    """An archive compiles nothing, but holds an answer only for the spelling that was run."""
    *expressions, body = _spellings(script)
    for spelling in expressions:
        with contextlib.suppress(NotArchived):
            return bool(await page.evaluate(spelling, variables, element, timeout))
    return bool(await page.evaluate(body, variables, element, timeout))


async def _is_as_wanted(step: steps.Wait, tab: Tab, move: Move) -> bool:
    assert move.selector is not None
    document = tab.view.document
    scope = resolve(document, move.place)
    is_there = scope is not None and any(map(_is_there, listing(document, scope, move.selector).items))
    return is_there != bool(step.gone)


def _is_there(item: Item) -> bool:
    never_shown = isinstance(item, Element) and (item.node.tag in _NEVER_SHOWN or item.attribute("type") == "hidden")
    return never_shown or item.visible


def _what_is_amiss(step: steps.Wait, move: Move) -> str:
    if step.script:
        return "the script is not true"
    if step.gone:
        return f"`{move.selector}` is still there"
    return f"`{move.selector}` is not shown"
