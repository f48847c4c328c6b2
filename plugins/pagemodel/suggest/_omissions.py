"""Finds what a page shows of its list, and a draft does not read."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from urllib.parse import urlsplit

from pagemodel.model.locators import ITSELF, LOCATOR_KEYS, Selector
from pagemodel.page.document import Element, Item, clean
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import parent_id
from pagemodel.page.text import runs_of
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.matches import matches
from pagemodel.selectors.tree import HEADINGS, element_ids, ids, spread, upwards
from pagemodel.suggest.fields import ITEMS_COMPARED, Spec
from pagemodel.suggest.oddities import text_in

_TITLE_LINKS = f":is({', '.join(HEADINGS)}) > a[href]"
_MOST_NODES_BETWEEN = 20


def unread_value(items: list[Element], fields: dict[str, Spec]) -> str | None:
    """A text that no field reads, if most items have one of their own. A caption is the same in many."""
    unread = [
        _unread_texts(item, following, fields) for item, following in spread(list(pairwise(items)), ITEMS_COMPARED)
    ]
    counts = Counter(text for texts in unread for text in set(texts))
    own = [[text for text in texts if counts[text] <= len(unread) / 3] for texts in unread]
    if sum(map(bool, own)) > len(own) / 2:
        return next(filter(None, own))[0]
    return None


def _unread_texts(item: Element, following: Element, fields: dict[str, Spec]) -> list[str]:
    read = [text_in(match) for spec in fields.values() for match in _matches_of(item, spec)]
    parts = [item, *islice(_between(item, following), _MOST_NODES_BETWEEN)]
    shown = (clean(run.text) for run in runs_of(parts, within_cell=item))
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
    """Its classes and its heading's, and the depth of its address."""
    path = urlsplit(title.url(title.attribute("href") or "") or "").path
    return *map(kinds, upwards(title.node, 1)), len(list(filter(None, path.split("/"))))
