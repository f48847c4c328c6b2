"""`goto` and `follow`: the commands that open a URL."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import LINK_TEXT, Branch, digest
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.identity import Listing
from pagemodel.crawl.branches.novelty import RETRYING, seen_key
from pagemodel.crawl.branches.outcome import Note
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.commands.items import listed, not_met_yet, only_new
from pagemodel.crawl.commands.yield_ import emit
from pagemodel.crawl.fields.conversion import search
from pagemodel.crawl.fields.upgrade import EVERY_FIELD, former_url, note_reread, note_uncovered
from pagemodel.crawl.links.fragments import routes_in_list, routes_of_page
from pagemodel.crawl.links.not_found import check_found, check_not_a_notice
from pagemodel.crawl.links.stories import leads_to_article, open_once, story_of
from pagemodel.crawl.links.unusual_pages import check_usual
from pagemodel.model import steps
from pagemodel.model.templates import fill_url
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import BadStatus, PageError, Refused
from pagemodel.page.urls import absolute, is_web, without_anchor

_HERE = ""  # in place of the URL of the page that a link stands on
_LONGEST_LINK_TEXT = 120


class _Link(NamedTuple):
    """A page that a list leads to."""

    url: str
    item: Item
    spellings: dict[str, Item]  # its links with their fragments


def link_of(item: Item, base: str) -> str | None:
    """A match's `href`, else that of the link in or around it, else its text."""
    reference = without_anchor(_reference_of(item))
    if not reference:
        return None
    if isinstance(item, Element) and item.document.kind == "html":
        # A long page links to each of a few others at many places.
        known: dict[str, str | None] = item.document.cache.setdefault(link_of, {})
        if reference not in known:
            known[reference] = item.url(reference)
        return known[reference]
    return _resolved(reference, item, base)


def _reference_of(item: Item) -> str:
    if not isinstance(item, Element):
        return item.value if isinstance(item.value, str) else ""
    if reference := item.node.attrs.get("href"):
        return reference.strip()
    holder = item.node.css_first("[href]") if item.node.tag in ("a", "link") or "href" in item.node.attrs else None
    holder = holder or item.node.css_first("a[href]")
    around = item.node.parent
    while holder is None and around is not None and around.is_element_node:
        holder, around = around if around.tag == "a" and "href" in around.attrs else None, around.parent
    if holder is not None:
        return (holder.attrs.get("href") or "").strip()
    is_words = item.document.kind == "html" and (" " in item.text or "/" not in item.text)
    return "" if is_words else item.text


def _resolved(reference: str, item: Item, base: str) -> str | None:
    return item.url(reference) if isinstance(item, Element) else absolute(reference, base)


def _distinct_links(step: steps.Follow, items: list[Item], base: str, name_of: Callable[[str], str]) -> list[_Link]:
    """Places on this very page count only where there are several, and no other links."""
    distinct: dict[str, _Link] = {}
    places: dict[str, Item] = {}
    for item in items:
        reference = _reference_of(item)
        whole = _resolved(reference, item, base) if reference not in ("", "#") else None
        if whole is None or whole.startswith("javascript:"):
            continue
        url = without_anchor(whole)
        name = name_of(url)
        if not _is_wanted(step, url, name):
            continue
        if not without_anchor(reference):
            places.setdefault(whole, item)
            continue
        if name not in distinct or url == name != distinct[name].url:
            distinct[name] = _Link(url, item, {})
        if url == distinct[name].url:
            distinct[name].spellings.setdefault(whole.removesuffix("#"), item)
    if distinct or len(places) < 2:
        return list(distinct.values())
    return [_Link(_HERE, next(iter(places.values())), places)]


async def _with_routes(links: Sequence[_Link], cursor: Cursor) -> list[_Link]:
    """Where a page's fragments prove to be pages of their own, each is a link."""
    found = []
    for link in links:
        spellings = list(link.spellings)
        if routes := await routes_in_list(without_anchor(spellings[0]), spellings, cursor):
            _note_routes(cursor)
            found += [_Link(route, link.spellings[route], {}) for route in routes]
        elif link.url != _HERE:
            found.append(link)
    return found


def _note_routes(cursor: Cursor) -> None:
    note_uncovered(cursor)
    note_reread(EVERY_FIELD, cursor)


def _choice_of(link: _Link) -> dict[str, Any]:
    choice: dict[str, Any] = {"url": link.url}
    if link.spellings.keys() - {link.url}:
        choice["spellings"] = list(link.spellings)
    if isinstance(link.item, Element):
        choice[LINK_TEXT] = link.item.text[:_LONGEST_LINK_TEXT]
    return choice


def short_url(url: str) -> str:
    text = url.partition("://")[2] or url
    text = text[text.find("/") :] if is_web(url) else text
    return text if len(text) <= 100 else f"{text[:99]}…"


def _is_wanted(step: steps.Follow, *spellings: str) -> bool:
    def matches(patterns: tuple[str, ...]) -> bool:
        return any(search(pattern, url) for pattern in patterns for url in spellings)

    return (not step.include or matches(step.include)) and not matches(step.exclude)


def _route_branches(routes: list[str], cursor: Cursor) -> list[Branch]:
    _note_routes(cursor)
    children = []
    for number, route in enumerate(routes):
        child = cursor.child(route, number, short_url(route), enter={"url": route, "is_route": True})
        child.stage = cursor.branch.stage
        children.append(child)
    return children


class Goto(Command[steps.Goto], shape=steps.Goto):
    def leaves(self, step: steps.Goto, branch: Branch) -> bool:
        return True

    async def run(self, step: steps.Goto, cursor: Cursor) -> None:
        url = cursor.resolve_url(fill_url(step.url, cursor.lookup))
        if step.only_new:
            if cursor.branch.variables.get(RETRYING) != seen_key(url) and await cursor.context.seen([seen_key(url)]):
                raise Skipped("seen before")
            cursor.outcome.notes.append(Note("new", seen_key(url), [cursor.branch.id, cursor.branch.order]))
        try:
            await cursor.open(url)
        except Refused as refused:
            # A URL that came from a page is a link like any other. One that the model gives is meant to open.
            from_page = refused.url == url and cursor.branch.fields and step.url.startswith("${") and is_web(url)
            if refused.reason == "robots.txt" or (from_page and not step.url.startswith("${input")):
                raise Skipped(refused.reason) from None
            raise
        await check_not_a_notice(url, cursor)
        await check_usual(cursor)


class Follow(Command[steps.Follow], shape=steps.Follow):
    def leaves(self, step: steps.Follow, branch: Branch) -> bool:
        return branch.choice is not None

    async def run(self, step: steps.Follow, cursor: Cursor) -> Children:
        base = (await cursor.document()).base
        name_of = story_of if leads_to_article(cursor.node) else str

        def links(matches: Listing) -> list[_Link]:
            return _distinct_links(step, matches.items, base, name_of)

        def known_as(link: _Link) -> str:
            """What earlier runs know it by."""
            if "#" in link.url and not link.spellings:
                return link.url
            return name_of(former_url(link.url, link.item))

        filtered = step.include or step.exclude
        lack = (
            " that `include` and `exclude` allow" if filtered else "; to click the matches, use `each` and `click: .`"
        )
        candidates = await listed(step, cursor, links, f"link{lack}")
        found = await _with_routes(candidates, cursor)
        if candidates and not found and not (step.optional or (step.empty and await cursor.shows(step.empty))):
            raise PageError(f"`{step.selector(cursor.lookup)}` has no link{lack}")
        lists_the_page = cursor.page is not None and cursor.page.items is None
        names = [known_as(link) for link in found]
        keys = [f"link {digest(name)}" for name in names]
        children, urls = [], []
        for number, position in enumerate(await not_met_yet(cursor, [link.item for link in found], keys)):
            link = found[position]
            url = link.url
            if former_url(url, link.item) != url:
                note_reread(EVERY_FIELD, cursor)
            child = cursor.child(names[position], number, short_url(url), enter=_choice_of(link))
            try:
                cursor.context.gate.check_known(url)
            except Refused as refused:
                cursor.note_read(url)
                cursor.skip(child, refused.reason)
            else:
                children.append(child)
                urls.append(names[position])
        if step.only_new or (lists_the_page and cursor.page and cursor.page.until_seen):
            return await only_new(cursor, children, [seen_key(url) for url in urls], skip=step.only_new)
        return children

    async def enter(self, step: steps.Follow, cursor: Cursor, choice: dict[str, Any]) -> Children:
        url = choice["url"]
        if step.only_new and url == without_anchor(url) and not choice.get("is_route"):
            open_once(cursor, url)
        try:
            await cursor.open(url, linked=True)
            if routes := await routes_of_page(await cursor.document(), choice.get("spellings", ()), cursor):
                return _route_branches(routes, cursor)
            await check_found(url, choice.get(LINK_TEXT, ""), cursor)
        except Refused as refused:
            raise Skipped(refused.reason) from None
        except BadStatus as error:
            if not error.dead or step.dead == "fail":
                raise
            if step.dead == "skip":
                raise Skipped("dead link") from None
            emit(cursor)
            return []
        # A paywall is no article, and is skipped as such.
        await check_usual(cursor, linked_as=None if leads_to_article(cursor.node) else choice["url"])
        return None
