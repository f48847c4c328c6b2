"""`crawl`: every distinct page within some links of this one, level by level."""

from functools import lru_cache
from typing import Any

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.novelty import RETRYING, seen_key
from pagemodel.crawl.branches.outcome import Entry, Note
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.commands.items import count_new
from pagemodel.crawl.commands.links import link_of, short_url
from pagemodel.crawl.fields.conversion import search
from pagemodel.crawl.fields.upgrade import EVERY_FIELD, former_url, note_reread, note_uncovered
from pagemodel.crawl.links.not_found import check_found
from pagemodel.crawl.links.unusual_pages import check_usual
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.errors import BadStatus, NotAPage, PageError, Refused
from pagemodel.page.urls import is_web, without_anchor

_LINKS = Locator.of_css("a[href], area[href]")
_XML_LINKS = Locator.of_css("loc, link")


def _wanted(step: steps.Crawl, url: str) -> bool:
    return not step.include or _matches_any(tuple(step.include), url)


def _excluded(step: steps.Crawl, url: str) -> bool:
    return _matches_any(tuple(step.exclude), url)


@lru_cache(maxsize=8192)  # a site's pages share most of their links
def _matches_any(patterns: tuple[str, ...], url: str) -> bool:
    return any(search(pattern, url) for pattern in patterns)


class Crawl(Command[steps.Crawl], shape=steps.Crawl):
    """A page's order is its level, then the positions of the links that first lead to it."""

    def acts(self, step: steps.Crawl, branch: Branch) -> bool:
        return branch.choice is not None and bool(branch.choice["path"])

    leaves = acts

    async def run(self, step: steps.Crawl, cursor: Cursor) -> Children:
        branch = cursor.branch

        async def links() -> list[str]:
            return await _links(step, cursor, 0)

        url = without_anchor((await cursor.document()).url)
        here = _wanted(step, url) and not _excluded(step, url)
        found = await (links() if here or step.optional else cursor.until(links))
        if not (here or found or step.optional):
            raise PageError(f"no link matches `{', '.join(step.include) or 'a[href]'}`")
        if step.only_new:
            await count_new(cursor, [seen_key(link) for link in found if _wanted(step, link)], undelivered=())
        crawl = {
            "id": branch.id,
            "order": branch.order,
            "labels": branch.labels,
            "root": cursor.outcome.entry.branch.id,
        }
        start = cursor.child(url, 0, short_url(url), enter={"url": url, "path": [], "crawl": crawl, "wanted": here})
        # It stands in the ledger too, so that links back to it count as known.
        cursor.outcome.children.append(Entry(start, "done"))
        await _queue(step, cursor, start, [(link, [n]) for n, link in enumerate(found) if link != url])
        page = start.copy()
        page.id = digest(start.id, "page")
        return [page] if here else []

    async def enter(self, step: steps.Crawl, cursor: Cursor, choice: dict[str, Any]) -> Children:
        start, path, url = cursor.branch.copy(), choice["path"], choice["url"]
        start.choice = choice
        if path:
            await self._open(step, cursor, url)
            if (await cursor.document()).forwarded:
                note_uncovered(cursor)
            landed = without_anchor(cursor.branch.url or url)
            if landed != url and not choice.get("redirected"):
                # Several URLs may lead there, so that page is queued under its own, once.
                await _queue(step, cursor, start, [(landed, path)], wanted=choice["wanted"], redirected=True)
                return []
            found = await _links(step, cursor, len(path))
            await _queue(step, cursor, start, [(link, [*path, n]) for n, link in enumerate(found)])
        cursor.branch.scope = ()
        if not choice["wanted"]:
            return []
        if step.only_new:
            keys = [seen_key(spelling) for spelling in {url, choice.get("formerly", url)}]
            if cursor.branch.variables.get(RETRYING) != seen_key(url) and await cursor.context.seen(keys):
                return []
            cursor.outcome.notes.append(Note("new", seen_key(url), [start.id, start.order]))
        return None

    async def _open(self, step: steps.Crawl, cursor: Cursor, url: str) -> None:
        def check(target: str) -> None:
            if _excluded(step, target):
                raise Refused("excluded", "`exclude` rules this page out", target)

        page = (await cursor.runner.tab(cursor.branch)).page
        page.check_url = check
        try:
            await cursor.open(url, linked=True)
            if _wanted(step, url):
                await check_found(url, "", cursor)
        except Refused as refused:
            raise Skipped(refused.reason) from None
        except NotAPage:
            raise Skipped("not a page") from None
        except BadStatus as error:
            if error.dead and step.dead == "skip":
                raise Skipped("dead link") from None
            raise
        finally:
            page.check_url = None
        await check_usual(cursor)


async def _links(step: steps.Crawl, cursor: Cursor, level: int) -> list[str]:
    """Those worth opening from a page of this level."""
    if level >= step.depth:
        return []
    document = await cursor.document()
    matches = await cursor.matches(_XML_LINKS if document.kind == "xml" else _LINKS)
    urls = dict.fromkeys(link_of(item, document.base) for item in matches.items)
    leads_on = level + 1 < step.depth
    return [
        url for url in urls if url and is_web(url) and not _excluded(step, url) and (leads_on or _wanted(step, url))
    ]


async def _queue(
    step: steps.Crawl, cursor: Cursor, source: Branch, links: list[tuple[str, list[int]]], **marks: bool
) -> None:
    assert source.choice is not None
    crawl = source.choice["crawl"]
    page = (await cursor.document()).root
    last_level = [seen_key(url) for url, path in links if step.only_new and len(path) == step.depth]
    seen = await cursor.context.seen(last_level) if last_level else set()
    for url, path in links:
        child = source.copy()
        child.id, child.order = digest(crawl["id"], cursor.node.id, url), (*crawl["order"], len(path), *path)
        child.labels = (*crawl["labels"], cursor.context.secrets.redact(short_url(url)))
        child.choice = {"url": url, "path": path, "crawl": crawl, **marks}
        child.choice["wanted"] = marks.get("wanted") or _wanted(step, url)
        if (former := former_url(url, page)) != url:
            child.choice["formerly"] = former  # as format version 1 spelled a link in a legacy charset
            note_reread(EVERY_FIELD, cursor)
        child.url, child.state, child.scope, child.tries = cursor.branch.url, cursor.branch.state, (), 0
        child.route = None if cursor.context.surroundings.shortcuts else cursor.branch.route
        first_level = not source.choice["path"]
        entry = Entry(child, "pending" if first_level else "waiting", level=len(path), root=crawl["root"])
        try:
            cursor.context.gate.check_known(url)
        except Refused as refused:
            entry.state, entry.reason = "skipped", refused.reason
        if seen and seen_key(url) in seen:
            entry.state, entry.reason = "skipped", "seen before"
        cursor.note_read(url)
        cursor.outcome.children.append(entry)
