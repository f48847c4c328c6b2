"""Finds what a page shows of its list, and a draft does not read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, takewhile
from urllib.parse import urlsplit

from pagemodel.model.locators import ITSELF, LOCATOR_KEYS, Selector
from pagemodel.page.document import Element, Item, clean
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import parent_id
from pagemodel.page.text import Run, runs_of
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.matches import matches
from pagemodel.selectors.tree import HEADINGS, closest, element_ids, ids, spread, upwards
from pagemodel.suggest._actions import changes_its_item
from pagemodel.suggest.fields import ITEMS_COMPARED, Spec
from pagemodel.suggest.oddities import text_in

_TITLE_LINKS = f":is({', '.join(HEADINGS)}) > a[href]"
_CAPTIONS = ("button", "dt", "th")
_MOST_NODES_BETWEEN = 20
_MOST_ITEMS_SEEN = 300


def unread_value(items: list[Element], fields: dict[str, Spec]) -> str | None:
    """A text that no field reads, if most items have one of their own. A caption is the same in many."""
    unread = []
    for item, following in spread(list(pairwise(items)), ITEMS_COMPARED):
        parts = [item, *islice(_between(item, following), _MOST_NODES_BETWEEN)]
        unread.append(_unread_texts(item, runs_of(parts, within_cell=item), fields))
    own = _rarer_than(1 / 3, unread)
    if len(own) > len(unread) / 2:
        return own[0]
    return None


def unread_rarity(items: list[Element], fields: dict[str, Spec]) -> str | None:
    """A text that no field reads and that only some items have, such as a badge."""
    unread = []
    for item in spread(items, _MOST_ITEMS_SEEN):
        runs = filter(_may_be_a_value, runs_of([item], within_cell=item))
        unread.append(_unread_texts(item, runs, fields))
    return next(iter(_rarer_than(1 / 2, unread)), None)


def _rarer_than(share: float, unread: list[list[str]]) -> list[str]:
    """Each item's first text that at most this share of the items have."""
    counts = Counter(text for texts in unread for text in set(texts))
    rare = ([text for text in texts if counts[text] <= share * len(unread)] for texts in unread)
    return [texts[0] for texts in rare if texts]


def _may_be_a_value(run: Run) -> bool:
    is_caption = run.text.strip().endswith(":") or any(holder.tag in _CAPTIONS for holder in run.holders)
    return any(map(str.isalnum, run.text)) and not is_caption and not any(map(changes_its_item, run.holders))


def _unread_texts(item: Element, runs: Iterable[Run], fields: dict[str, Spec]) -> list[str]:
    read = [text_in(match) for spec in fields.values() for match in _matches_of(item, spec)]
    shown = (clean(run.text) for run in runs)
    return [text for text in shown if text and not any(text in known or (known and known in text) for known in read)]


def _between(item: Element, following: Element) -> Iterator[Element]:
    """The texts and elements from an item to the next, if those are siblings."""
    node = item.node.next if parent_id(item.node) == parent_id(following.node) else None
    while node is not None and node.mem_id != following.node.mem_id:
        yield Element(item.document, node)
        node = node.next


def _matches_of(item: Element, spec: Spec) -> list[Item]:
    if isinstance(spec, str):
        spec = {"css": spec}
    if spec.get("attr") == "href":
        return []
    selector = next((Selector(kind, spec[kind]) for kind in LOCATOR_KEYS if kind in spec), ITSELF)
    found = matches(item, selector)
    return found if spec.get("all") else found[:1]


def title_above(items: list[Element]) -> Element | None:
    """A title before the list that is built and linked as its items' are, as that of a featured story is."""
    own = element_ids(items)
    titles = by_css(items[0].document, _TITLE_LINKS)
    inside = [title for title in titles if own & ids(upwards(title.node))]
    if not inside:
        return None
    looks = set(map(_look_of, inside))
    listed = {title.attribute("href") for title in inside}
    above = takewhile(lambda title: title.node.mem_id != inside[0].node.mem_id, titles)
    alike = (title for title in above if _look_of(title) in looks and title.attribute("href") not in listed)
    return next((title for title in alike if title.visible), None)


def _look_of(title: Element) -> tuple[object, ...]:
    """The depth of its address, with its classes and its heading's. Articles are alike whatever their classes."""
    path = urlsplit(title.url(title.attribute("href") or "") or "").path
    depth = len(list(filter(None, path.split("/"))))
    if closest(title.node, "article"):
        return depth, "article"
    return depth, *map(kinds, upwards(title.node, 1))
