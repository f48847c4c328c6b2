"""Holds a tried draft against what its pages show."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pagemodel.crawl.lists.unwalked import sign_of_more
from pagemodel.page.document import Document
from pagemodel.suggest._grids import grid_columns
from pagemodel.suggest._list_scores import is_in_a_menu
from pagemodel.suggest._lists import ItemList, PageList, all_items
from pagemodel.suggest._omissions import title_above, unread_rarity, unread_value
from pagemodel.suggest._trials import Trial
from pagemodel.suggest._ways_on import WayOn
from pagemodel.suggest.findings import Doubt, DoubtKind
from pagemodel.suggest.page import suggested_key

_PAGE_SIZES = (10, 12, 15, 20, 24, 25, 30, 40, 50, 100)


def doubts_about(listed: PageList, way: WayOn) -> Iterator[Doubt]:
    trial = way.trial
    yield from _about_the_walk([trial, *way.in_vain])
    if trial.item_failures:
        yield Doubt(DoubtKind.ITEMS_FAILED, trial.item_failures[0])
    if not trial.views:
        return
    yield from _about_repeats(trial)
    if not trial.has_turned:
        yield from _about_one_page(listed, way)
    elif trial.warnings:
        yield Doubt(DoubtKind.WARNED, trial.warnings[0])
    if way.pagination and "next" in way.pagination:
        yield from _about_page_sizes(trial)
    if isinstance(listed, ItemList):
        yield from _about_items(listed, trial.pages)
        yield from _about_omissions(listed, trial)


def _about_the_walk(trials: Sequence[Trial]) -> Iterator[Doubt]:
    for trial in trials:
        if trial.failure:
            yield Doubt(DoubtKind.BROKE_OFF, trial.failure)
        elif trial.is_out_of_time and not trial.has_turned:
            yield Doubt(DoubtKind.UNFINISHED)


def _about_repeats(trial: Trial) -> Iterator[Doubt]:
    """A pinned item is on every page, and only a key makes it one record."""
    if suggested_key(trial.steps):
        return
    records = (record for page in trial.records for record in page if len(record) > 1)
    counts = Counter(", ".join(map(str, record.values())) for record in records)
    yield from (Doubt(DoubtKind.REPEATS, values) for values, count in counts.items() if count > 1)


def _about_page_sizes(trial: Trial) -> Iterator[Doubt]:
    """Where the later pages are equally long, a shorter first one shows its other items in another way."""
    first, *later = map(len, trial.records)
    full = set(later[:-1] or later)  # the last may be a rest
    if len(full) == 1 and first < max(full):
        yield Doubt(DoubtKind.SHORT_FIRST_PAGE, f"{first} items, and the next {max(full)}")


def _about_one_page(listed: PageList, way: WayOn) -> Iterator[Doubt]:
    page = way.trial.pages[0]
    if not (items := listed.items_in(page)):
        return
    if sign := sign_of_more(page, items):
        yield Doubt(DoubtKind.SHOWS_MORE, sign)
    elif way.has_idle_pager:
        yield Doubt(DoubtKind.SHOWS_MORE, "a control looks like a pager, but brought no new items")
    elif len(items) in _PAGE_SIZES and not (way.pagination or way.trial.is_unrolled):
        yield Doubt(DoubtKind.SHOWS_MORE, f"the list has just {len(items)} items, as a first page would")
    if is_in_a_menu(items[0].node):
        yield Doubt(DoubtKind.MAY_BE_A_MENU, items[0].text)


def _about_items(listed: ItemList, pages: Sequence[Document]) -> Iterator[Doubt]:
    for page in pages:
        yield from (Doubt(DoubtKind.ITEMS_LEFT_OUT, other.text) for other in listed.left_out(page))
        yield from (Doubt(DoubtKind.ODD_ITEMS, item.text) for item in listed.odd_items(page))


def _about_omissions(listed: ItemList, trial: Trial) -> Iterator[Doubt]:
    if not (items := listed.items_in(trial.pages[0])):
        return
    fields = trial.steps[-1]["extract"]
    if headings := [column.heading for column in grid_columns(items) if column.heading and column.selector is None]:
        yield Doubt(DoubtKind.COLUMNS_LEFT_OUT, ", ".join(headings))
    if text := unread_value(items, fields) or unread_rarity(all_items(listed, trial.pages), fields):
        yield Doubt(DoubtKind.VALUES_LEFT_OUT, text)
    reads_a_featured_item = len(trial.records[0]) > len(items)
    if not reads_a_featured_item and (title := title_above(items)):
        yield Doubt(DoubtKind.ITEMS_LEFT_OUT, title.text)
