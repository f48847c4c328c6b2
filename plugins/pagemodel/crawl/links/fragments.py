"""Links that differ only by fragment. A fragment names a page of its own where it changes what is read."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.engines.likeness import page_kind
from pagemodel.crawl.links._readings import Reading, reading_of
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import BadStatus, NeedsBrowser, NotAPage, NotArchived, PageError, Refused

_TRIED_FOR_A_LIST = 4
_TRIED_IN_VAIN = 3  # fragments of one kind, after which that kind is taken for an anchor
_HAS_MATTERED = -1  # in place of that count, once one of the kind has been a page of its own
_CANNOT_BE_TRIED = (NotArchived, Refused, NotAPage)


async def routes_in_list(page: str, links: Sequence[str], cursor: Cursor) -> list[str]:
    """For a list whose items all lead to one page: the links that are pages of their own, or none."""
    verdicts = cursor.context.fragment_routes
    key = cursor.node.id, page
    if key not in verdicts and len(links) > 1 and page not in links:
        tried = links[:_TRIED_FOR_A_LIST]
        try:
            routes = await _try_for_list(page, tried, cursor)
        except PageError as error:
            if _cannot_be_told(error):
                return []
            raise
        verdicts[key] = None
        if len(routes) > 1:
            verdicts[key] = set(tried) - set(routes)
    if (repeats := verdicts.get(key)) is None:
        return []
    return [link for link in links if link not in repeats]


def _cannot_be_told(error: PageError) -> bool:
    return isinstance(error, _CANNOT_BE_TRIED) or (isinstance(error, BadStatus) and error.dead)


async def _try_for_list(page: str, links: Sequence[str], cursor: Cursor) -> list[str]:
    plain = await _open_aside(page, cursor)
    if not page_kind(plain):
        return []
    if plain.hidden is None:
        if cursor.context.plan.engine == "auto":
            raise NeedsBrowser("only a browser can tell whether these links' fragments matter")
        _warn(cursor)
        return []
    return list(await _by_reading(plain, links, cursor))


async def routes_of_page(plain: Document, links: Sequence[str], cursor: Cursor) -> list[str]:
    """For a page that was opened without a fragment: a link for each reading, or none if all read as it does."""
    if not links or not page_kind(plain):
        return []
    kinds = {link: _kind(link, plain) for link in links if "#" in link}
    if plain.hidden is None:
        cursor.runner.features.update(f"fragment {kind}" for kind in kinds.values())
        return []
    try:
        readings = await _by_reading(plain, _worth_trying(links, kinds, cursor), cursor)
    except _CANNOT_BE_TRIED:
        return []
    matter = any(reading is not None for reading in readings.values())
    _count_tries(set(kinds.values()), cursor, matter=matter)
    return list(readings) if matter else []


def _worth_trying(links: Sequence[str], kinds: dict[str, str], cursor: Cursor) -> list[str]:
    in_vain = cursor.context.fragments_in_vain
    return [link for link in links if in_vain.get((cursor.node.id, kinds.get(link, "")), 0) < _TRIED_IN_VAIN]


def _count_tries(kinds: set[str], cursor: Cursor, *, matter: bool) -> None:
    in_vain = cursor.context.fragments_in_vain
    for kind in kinds:
        key = cursor.node.id, kind
        if matter:
            in_vain[key] = _HAS_MATTERED
        elif in_vain.get(key) != _HAS_MATTERED:
            in_vain[key] = in_vain.get(key, 0) + 1


async def _by_reading(plain: Document, links: Sequence[str], cursor: Cursor) -> dict[str, Reading | None]:
    """The first link to each reading. That of the page without a fragment is None."""
    usual = reading_of(plain, cursor)
    readings = dict.fromkeys(links, usual)
    for link in links:
        if "#" in link:
            readings[link] = reading_of(await _open_aside(link, cursor), cursor)
    if any(reading != usual for reading in readings.values()):
        # A clock or a count of visits differs at every load.
        again = reading_of(await _open_aside(links[0].partition("#")[0], cursor), cursor)
        usual = {selector: said for selector, said in usual.items() if again.get(selector) == said}
    return _distinct(readings, usual)


def _distinct(readings: dict[str, Reading], usual: Reading) -> dict[str, Reading | None]:
    distinct: dict[str, Reading | None] = {}
    for link, reading in readings.items():
        steady = {selector: reading.get(selector, ()) for selector in usual}
        own = None if steady == usual else steady
        if own not in distinct.values():
            distinct[link] = own
    return distinct


async def _open_aside(url: str, cursor: Cursor) -> Document:
    """The branch stays where it is, and its tab goes back there when it is needed."""
    tab = await cursor.runner.tab(cursor.branch)
    await tab.load(Route(url, cursor.branch.state, cursor.branch.url), cursor.timeout)
    return tab.view.document


def _kind(link: str, page: Document) -> str:
    """A link's fragment without its numbers or values."""
    fragment = unquote(link.partition("#")[2])
    named = (node for node in page.tree.css("[id], a[name]") if fragment in (node.id, node.attrs.get("name")))
    is_anchor = any(Element(page, node).visible for node in named)
    if is_anchor or "=" not in fragment:
        return re.sub(r"\d+", "0", fragment)
    return re.sub(r"=[^&]*", "=", fragment)


def _warn(cursor: Cursor) -> None:
    text = "links that differ only by fragment were taken for one page; `engine: auto` can tell them apart"
    cursor.outcome.notes.append(Note(NoteKind.WARNING, text))
