"""Holds a tried draft against what its pages show."""

from collections.abc import Iterator, Sequence

from pagemodel.crawl.lists.unwalked import sign_of_more
from pagemodel.page.document import Document, Element
from pagemodel.suggest._grids import grid_columns
from pagemodel.suggest._list_scores import is_in_a_menu
from pagemodel.suggest._lists import ItemList, PageList
from pagemodel.suggest._trials import Trial
from pagemodel.suggest._ways_on import WayOn
from pagemodel.suggest.findings import Doubt, DoubtKind
from pagemodel.suggest.page import suggested_key


def doubts_about(listed: PageList, way: WayOn) -> Iterator[Doubt]:
    trial = way.trial
    yield from _about_the_walk([trial, *way.in_vain])
    if trial.item_failures:
        yield Doubt(DoubtKind.ITEMS_FAILED, trial.item_failures[0])
    if trial.has_turned:
        yield from _about_repeats(trial)
    elif trial.views:
        yield from _about_one_page(listed, trial.pages[0])
    if isinstance(listed, ItemList) and trial.views:
        yield from _about_items(listed, trial.pages)


def _about_the_walk(trials: Sequence[Trial]) -> Iterator[Doubt]:
    for trial in trials:
        if trial.failure:
            yield Doubt(DoubtKind.BROKE_OFF, trial.failure)
        elif trial.is_out_of_time and not trial.has_turned:
            yield Doubt(DoubtKind.UNFINISHED)


def _about_repeats(trial: Trial) -> Iterator[Doubt]:
    """A pinned item is on every page, and only a key makes it one record."""
    first, *later = trial.records
    pinned = (record for record in first if len(record) > 1 and all(record in page for page in later))
    if not suggested_key(trial.steps) and (record := next(pinned, None)):
        yield Doubt(DoubtKind.REPEATS, ", ".join(map(str, record.values())))


def _about_one_page(listed: PageList, page: Document) -> Iterator[Doubt]:
    items = listed.items_in(page)
    if items and (sign := sign_of_more(page, items)):
        yield Doubt(DoubtKind.SHOWS_MORE, sign)
    if items and is_in_a_menu(items[0].node):
        yield Doubt(DoubtKind.MAY_BE_A_MENU, items[0].text)


def _about_items(listed: ItemList, pages: Sequence[Document]) -> Iterator[Doubt]:
    for page in pages:
        yield from (Doubt(DoubtKind.ITEMS_LEFT_OUT, other.text) for other in listed.left_out(page))
        yield from (Doubt(DoubtKind.ODD_ITEMS, item.text) for item in listed.odd_items(page))
    if headings := _headings_without_cells(listed.items_in(pages[0])):
        yield Doubt(DoubtKind.COLUMNS_LEFT_OUT, ", ".join(headings))


def _headings_without_cells(rows: list[Element]) -> list[str]:
    if not rows:
        return []
    return [column.heading for column in grid_columns(rows) if column.heading and column.selector is None]
