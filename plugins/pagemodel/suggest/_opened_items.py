"""Suggest for an app whose items open in place: tries a few, and the app's own way back from them."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pagemodel.content.pagers import CONTROLS, captions_of
from pagemodel.crawl.engines.landmarks import Landmark
from pagemodel.crawl.engines.tab import Tab
from pagemodel.errors import UsageError
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import PageError
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import words
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import upwards
from pagemodel.suggest._field_names import unused
from pagemodel.suggest._grids import grid_columns
from pagemodel.suggest._links import main_links
from pagemodel.suggest._lists import ItemList, PageList
from pagemodel.suggest._records import item_fields
from pagemodel.suggest._trials import Trials
from pagemodel.suggest.clicks import alone, exactly, written
from pagemodel.suggest.fields import Spec
from pagemodel.suggest.findings import Activity, Progress, Step
from pagemodel.suggest.going_back import back_control

_SAMPLES = 3
_OPENS = re.compile(r"(?i)^\W*(view|show|see|open|more|details?|read more|info)\b")
_NAMES_THE_ITEM = {"title", "name", "open", "view", "detail", "details"}


class _Opened(NamedTuple):
    """What opening some items has shown."""

    back: Selector
    listing: Document
    pages: list[Document]


async def with_opened_items(trials: Trials, listed: PageList, steps: list[Step]) -> list[Step]:
    """The suggested steps, with a click on each item and its fields, if the app has a way back that works."""
    if not isinstance(listed, ItemList):
        return steps
    try:
        async with asyncio.timeout(trials.seconds_left):
            tab = await trials.tab_at_start()
            items = listed.items_in(tab.view.document)
            if not items or main_links(items) or grid_columns(items) or (opener := _opener(items[0])) is None:
                return steps
            await trials.tell(Progress(Activity.OPENING))
            tab.route = None  # these clicks are on no route
            opened = await _try_items(tab, listed.selector, opener)
        reading = opened and _reading_steps(opened, taken=list(steps[-1]["extract"]))
    except (PageError, UsageError, TimeoutError):
        return steps
    if not (opened and reading):
        return steps
    each = {listed.selector.kind: listed.selector.text, "back": written(opened.back)}
    return [*steps[:-2], {"each": each}, steps[-1], {"click": written(opener)}, *reading]


def _opener(item: Element) -> Selector | None:
    """What opens the item. Nothing is clicked that may do something else, such as buy or delete."""
    controls = [control for control in by_css(item, f"{CONTROLS}, input, select") if control.visible]
    controls = [control for control in controls if control.node.mem_id != item.node.mem_id]
    if not controls:
        return ITSELF
    for control in controls:
        if any(map(_OPENS.search, captions_of(control.node))) or _NAMES_THE_ITEM & words(control.node):
            return alone(item, control)
    return None


async def _try_items(tab: Tab, items: Selector, opener: Selector) -> _Opened | None:
    listing = Landmark(tab.view)
    back = None
    pages = []
    for position in range(min(_SAMPLES, len(elements(tab.view.document.root, items)))):
        item = elements(tab.view.document.root, items)[position]
        await _click(tab, item, opener)
        page = tab.view.document
        if tab.view.loaded_from is not None or (control := back_control(page, listing.view.document)) is None:
            return None
        back = back or alone(page, control)
        pages.append(page)
        await _click(tab, page.root, back)
        if not listing.is_shown_by(tab.view):
            return None
    return back and _Opened(back, listing.view.document, pages)


async def _click(tab: Tab, scope: Element, selector: Selector) -> None:
    target = next((match for match in elements(scope, selector) if match.visible), None)
    if target is None:
        raise PageError(f"nothing matches `{selector}`")
    await tab.act(partial(tab.page.click, target, tab.context.model.timeout))


def _reading_steps(opened: _Opened, taken: list[str]) -> list[Step]:
    """Empty unless the items' pages are built alike."""
    first = opened.pages[0]
    if (pane := _pane_of(first, opened.listing)) is None:
        return []
    selector = exactly(first, [pane]).selector
    found = [elements(page.root, selector) for page in opened.pages]
    if not all(found):
        return []
    fields: dict[str, Spec] = {}
    for name, spec in item_fields([panes[0] for panes in found]).items():
        fields[unused(name, [*taken, *fields])] = spec
    return [{"find": written(selector)}, {"extract": fields}]


def _pane_of(page: Document, listing: Document) -> Element | None:
    """The smallest element around all the texts that the list's page did not show."""
    known = {leaf.text for leaf in _leaves(listing)}
    lines = [list(upwards(leaf.node)) for leaf in _leaves(page) if leaf.text not in known]
    if not lines:
        return None
    common = set.intersection(*({node.mem_id for node in line[1:]} for line in lines))
    return next((Element(page, node) for node in lines[0] if node.mem_id in common), None)


def _leaves(document: Document) -> Sequence[Element]:
    return [leaf for leaf in by_css(document, "body :not(:has(*))") if leaf.visible and leaf.text]
