"""`script`: runs JavaScript in the page."""

import json
import re

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import resolve
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.fields.cleaning import filled
from pagemodel.model import steps
from pagemodel.page.document import Element
from pagemodel.page.errors import PageError
from pagemodel.page.interface import View

_HARMLESS_CALL = re.compile(
    r"\.(querySelector(All)?|getAttribute|closest|trim|split|slice|join|toLowerCase|toUpperCase|includes)\(|"
    r"\b(JSON\.(parse|stringify)|Number|String|parseInt|parseFloat)\("
)
_MAY_CHANGE = re.compile(r"[(`;\n]|(?<![=!<>])=(?!=)|<<=|>>=|\+\+|--|\b(delete|new|await)\b")
_STRING = re.compile(r"""'(\\.|[^'\\])*'|"(\\.|[^"\\])*\"""")


def only_reads(js: str) -> bool:
    """True for a lone `return` of an expression that plainly changes nothing."""
    body = _HARMLESS_CALL.sub("", _STRING.sub("0", js.strip().rstrip(";")))
    return body.startswith("return") and not _MAY_CHANGE.search(body)


def script_variables(step: steps.Step, cursor: Cursor) -> str:
    """A script's `vars`, as JSON. One that never names them gets none, so that its move is the same in each branch."""
    if "vars" not in (step.script_source or ""):
        return "{}"
    return json.dumps(cursor.branch.variables | filled(dict(step.arguments), cursor.lookup))


class Script(Command[steps.Script]):
    """Runs a function body. Unless that plainly only reads, it is a move, which a replay makes again."""

    def acts(self, step: steps.Script, branch: Branch) -> bool:
        return not only_reads(step.js)

    async def run(self, step: steps.Script, cursor: Cursor) -> None:
        move = Move(cursor.node.id, cursor.place(step.within), argument=script_variables(step, cursor))
        if only_reads(step.js):
            tab = await cursor.live()
            await cursor.scope(step.within)
            result = await _evaluate(step, tab, move, cursor.timeout)
        else:
            result = await cursor.move(move)
        if step.name:
            cursor.set({step.name: result})
            cursor.note_read(result)

    async def play(self, step: steps.Script, tab: Tab, move: Move, timeout: float) -> object:
        result = None

        async def run_and_settle() -> View:
            nonlocal result
            result = await _evaluate(step, tab, move, timeout)
            return await tab.page.look_after_script(timeout)

        await tab.act(run_and_settle, spaced=False)
        return result


async def _evaluate(step: steps.Script, tab: Tab, move: Move, timeout: float) -> object:
    if (scope := resolve(tab.view.document, move.place)) is None:
        raise PageError(f"the item “{move.place[-1].label}” is no longer on the page")
    element = scope if isinstance(scope, Element) and scope.document.handles else None
    return await tab.page.evaluate(step.js, json.loads(move.argument), element, timeout)
