"""`goto` and `follow`: the commands that open a URL."""

from typing import Any

from pagemodel.crawl._branch import Branch, digest
from pagemodel.crawl._commands._command import Children, Command
from pagemodel.crawl._commands._fields import search
from pagemodel.crawl._commands._lists import listed, not_met_yet, only_new
from pagemodel.crawl._commands._stories import leads_to_article, open_once, story_of
from pagemodel.crawl._commands._yield import emit
from pagemodel.crawl._cursor import Cursor, Skipped
from pagemodel.crawl._identity import Listing
from pagemodel.crawl._novelty import RETRYING, seen_key
from pagemodel.crawl._outcome import Note
from pagemodel.model import _steps as steps
from pagemodel.model._templates import fill_url
from pagemodel.page._document import Element, Item
from pagemodel.page._errors import BadStatus, Refused
from pagemodel.page._urls import absolute, is_web, without_anchor


def link_of(item: Item, base: str) -> str | None:
    """A match's `href`, else that of the link in or around it, else its text."""
    if not isinstance(item, Element):
        reference = item.value if isinstance(item.value, str) else None
        return without_anchor(url) if reference and (url := absolute(reference, base)) else None
    holder = item.node.css_first("[href]") if item.node.tag in ("a", "link") or "href" in item.node.attrs else None
    holder = holder or item.node.css_first("a[href]")
    around = item.node.parent
    while holder is None and around is not None and around.is_element_node:
        holder, around = around if around.tag == "a" and "href" in around.attrs else None, around.parent
    if holder is not None:
        reference = (holder.attrs.get("href") or "").strip()
        if not without_anchor(reference):
            return None  # a place on this very page
    else:
        reference = item.text
        if not reference or (item.document.kind == "html" and (" " in reference or "/" not in reference)):
            return None
    return without_anchor(url) if (url := item.url(reference)) else None


def short_url(url: str) -> str:
    text = url.partition("://")[2] or url
    text = text[text.find("/") :] if is_web(url) else text
    return text if len(text) <= 100 else f"{text[:99]}…"


def _is_wanted(step: steps.Follow, *spellings: str) -> bool:
    def matches(patterns: tuple[str, ...]) -> bool:
        return any(search(pattern, url) for pattern in patterns for url in spellings)

    return (not step.include or matches(step.include)) and not matches(step.exclude)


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


class Follow(Command[steps.Follow], shape=steps.Follow):
    def leaves(self, step: steps.Follow, branch: Branch) -> bool:
        return branch.choice is not None

    async def run(self, step: steps.Follow, cursor: Cursor) -> Children:
        base = (await cursor.document()).base
        name_of = story_of if leads_to_article(cursor.node) else str

        def links(matches: Listing) -> list[tuple[str, Item]]:
            distinct: dict[str, tuple[str, Item]] = {}
            for item in matches.items:
                if (url := link_of(item, base)) and not url.startswith("javascript:"):
                    name = name_of(url)
                    if (name not in distinct or url == name != distinct[name][0]) and _is_wanted(step, url, name):
                        distinct[name] = url, item
            return list(distinct.values())

        filtered = step.include or step.exclude
        lack = (
            " that `include` and `exclude` allow" if filtered else "; to click the matches, use `each` and `click: .`"
        )
        found = await listed(step, cursor, links, f"link{lack}")
        lists_the_page = cursor.page is not None and cursor.page.items is None
        keys = [f"link {digest(name_of(url))}" for url, _ in found]
        children, urls = [], []
        for number, position in enumerate(await not_met_yet(cursor, [item for _, item in found], keys)):
            url = found[position][0]
            child = cursor.child(name_of(url), number, short_url(url), enter={"url": url})
            try:
                cursor.context.gate.check_known(url)
            except Refused as refused:
                cursor.note_read(url)
                cursor.skip(child, refused.reason)
            else:
                children.append(child)
                urls.append(name_of(url))
        if step.only_new or (lists_the_page and cursor.page and cursor.page.until_seen):
            return await only_new(cursor, children, [seen_key(url) for url in urls], skip=step.only_new)
        return children

    async def enter(self, step: steps.Follow, cursor: Cursor, choice: dict[str, Any]) -> Children:
        if step.only_new:
            open_once(cursor, choice["url"])
        try:
            await cursor.open(choice["url"], linked=True)
        except Refused as refused:
            raise Skipped(refused.reason) from None
        except BadStatus as error:
            if not error.dead or step.dead == "fail":
                raise
            if step.dead == "skip":
                raise Skipped("dead link") from None
            emit(cursor)
            return []
        return None
