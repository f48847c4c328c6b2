"""Finds by trial how a list goes on: by a control, by scrolling, or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass

from pagemodel.page.document import Document, Element
from pagemodel.page.errors import BrowserLost, PageError
from pagemodel.selectors.tree import upwards
from pagemodel.suggest._lists import PageList
from pagemodel.suggest._pagination import Pager, Pagination, pagers_of, skips_pages
from pagemodel.suggest._trials import Trial, Trials
from pagemodel.suggest.clicks import exactly

_CONTROLS_TRIED = 3
_LEVELS_TO_ITS_PANE = """
let levels = 0;
for (let box = element; box && box !== document.body; box = box.parentElement, levels++) {
  const overflows = box.scrollHeight > box.clientHeight + 1;
  if (levels && overflows && /auto|scroll/.test(getComputedStyle(box).overflowY)) return levels;
}
return window === top ? null : levels;
"""


@dataclass
class WayOn:
    """The best way to walk a list that was found."""

    pagination: Pagination | None
    trial: Trial
    in_vain: list[Trial]  # of other ways, which might have led to more

    @property
    def has_idle_pager(self) -> bool:
        """Whether a control that looks like a pager was pressed in vain."""
        return any("scroll" not in trial.steps[0]["paginate"] for trial in self.in_vain)


async def way_on(trials: Trials, listed: PageList, document: Document) -> WayOn:
    steps = listed.steps([document])
    pagers = _distinct(pagers_of(document, listed.items_in(document)))
    tried: list[WayOn] = []

    async def leads_on(pagination: Pagination) -> bool:
        trial = await trials.run([{"paginate": pagination}, *steps])
        if "next" in pagination and trial.piles_up:
            return await leads_on({"more": pagination["next"]})
        if "next" in pagination and trial.has_turned and skips_pages(trial.pages, has_ended=trial.has_ended):
            trial.failure = trial.failure or "the pager has numbers of pages that were not reached"
        tried.append(WayOn(pagination, trial, in_vain=[]))
        # Without time to see it turn, a control is still the best guess, and the draft is in doubt.
        return (trial.has_turned or trial.is_out_of_time) and not trial.failure

    for pager in pagers:
        if pager.is_live and await leads_on(pager.keys):
            return tried[-1]
    alone = await trials.run(steps)
    if not alone.is_unrolled and await leads_on({"scroll": await _scroller(trials, listed)}):
        return tried[-1]
    if furthest := next((way for way in tried if way.trial.has_turned), None):
        return furthest
    return WayOn(_for_later_pages(pagers), alone, in_vain=[way.trial for way in tried])


def _distinct(pagers: Iterable[Pager]) -> list[Pager]:
    """The first few. A pager often stands both above and below its list."""
    found: list[Pager] = []
    for pager in pagers:
        if pager not in found:
            found.append(pager)
        if len(found) == _CONTROLS_TRIED:
            break
    return found


def _for_later_pages(pagers: list[Pager]) -> Pagination | None:
    """The disabled control of a list that has only one page so far."""
    if pagers and not pagers[0].is_live:
        return pagers[0].keys
    return None


async def _scroller(trials: Trials, listed: PageList) -> str:
    """What scrolls the list: `page`, or the CSS of its pane or frame."""
    tab = await trials.tab_at_start()
    document = tab.view.document
    if tab.view.stitched:
        tab.route = None  # the snapshot has rows that scrolling is yet to meet
    items = listed.items_in(document)
    if not items:
        return "page"
    try:
        levels = await tab.page.evaluate(_LEVELS_TO_ITS_PANE, {}, items[0], tab.context.model.timeout)
    except BrowserLost:
        raise
    except PageError:  # the item has been drawn anew
        return "page"
    line = upwards(items[0].node)
    if not isinstance(levels, int) or levels >= len(line):
        return "page"
    return exactly(document, [Element(items[0].document, line[levels])]).selector.text
