"""`wait`: for what settling cannot know."""

import asyncio
import json

from pagemodel.crawl.branches.branch import Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError

_NEVER_SHOWN = ("meta", "link", "script", "title", "template", "style")


def _there(item: Item) -> bool:
    never_shown = isinstance(item, Element) and (item.node.tag in _NEVER_SHOWN or item.attribute("type") == "hidden")
    return never_shown or item.visible


class Wait(Command[steps.Wait], shape=steps.Wait):
    async def run(self, step: steps.Wait, cursor: Cursor) -> None:
        locator = Locator.of_css(step.gone) if step.gone else step
        variables = cursor.branch.variables if "vars" in (step.script or "") else {}
        move = Move(cursor.node.id, cursor.place(step.within), locator.selector(cursor.lookup), json.dumps(variables))
        if step.seconds and cursor.branch.url is None:
            await asyncio.sleep(step.seconds)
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
        if not await tab.until(lambda: _holds(step, tab, move, timeout), timeout, from_now=True) and not step.optional:
            what = f"`{move.selector}` is {'still there' if step.gone else 'not shown'}"
            raise PageError(f"{'the script is not true' if step.script else what} after {timeout:g}s")
        if step.script:
            await tab.look(timeout)


async def _holds(step: steps.Wait, tab: Tab, move: Move, timeout: float) -> bool:
    scope = resolve(tab.view.document, move.place)
    if step.script:
        body = step.script if "return" in step.script else f"return ({step.script.strip().rstrip(';')})"
        js = f"return Boolean(await (async () => {{\n{body}\n}})())"
        element = scope if isinstance(scope, Element) else None
        return bool(await tab.page.evaluate(js, json.loads(move.argument), element, timeout))
    assert move.selector is not None
    there = scope is not None and any(map(_there, listing(tab.view.document, scope, move.selector).items))
    return there != bool(step.gone)
