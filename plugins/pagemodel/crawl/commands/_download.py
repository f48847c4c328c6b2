"""`download`: stores a linked or triggered file."""

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.choices import Choice, FileByClick, Link
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.fields.files import stored
from pagemodel.model import steps
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.files import Taken, taking
from pagemodel.page.http.page import link_target, view_of
from pagemodel.page.images import image_url
from pagemodel.page.interface import File, View
from pagemodel.page.locators import locate
from pagemodel.page.parser import media_type
from pagemodel.page.urls import address_of

_NEVER_MARKUP = ("pdf", "zip", "csv", "xlsx", "docx", "jpg", "png")


def _linked(item: Item, cursor: Cursor) -> str | None:
    if not isinstance(item, Element):
        return cursor.resolve_url(str(item.value))
    if item.node.tag == "img":
        return image_url(item)
    if target := link_target(item):
        return target
    source = item.attribute("src") or item.attribute("url")
    if not source and item.document.kind == "xml":
        source = item.text
    return item.url(source) if source else None


class Download(Command[steps.Download]):
    """Fetches the file that a match links to, or else clicks the match and takes what that starts."""

    def acts(self, step: steps.Download, branch: Branch) -> bool:
        return branch.choice is not None

    async def run(self, step: steps.Download, cursor: Cursor) -> Children:
        matches = await cursor.find(step)
        if not matches.items:
            cursor.set({step.name: None}, fields=True)
            return None
        url = _linked(next(filter(cursor.visible, matches.items), matches.items[0]), cursor)
        choice = Link(url) if url else FileByClick()
        if not cursor.inline:
            await self.enter(step, cursor, choice)
            return None
        # Each file is a branch's own work, so that a list's downloads run side by side and fail alone.
        return [cursor.child("file", 0, "", enter=choice)]

    async def enter(self, step: steps.Download, cursor: Cursor, choice: Choice) -> None:
        if isinstance(choice, Link):
            file = await _fetch(choice.url, cursor)
        else:
            file = await cursor.move(Move(cursor.node.id, cursor.place(step.within), step.selector(cursor.lookup)))
        cursor.set({step.name: await stored(file, cursor)}, fields=True)

    async def play(self, step: steps.Download, tab: Tab, move: Move, timeout: float) -> File:
        files = []

        async def click(element: Element) -> View:
            file, view = await tab.page.download(element, timeout)
            files.append(file)
            return view

        await tab.act_on(move, timeout, click)
        return files[0]


async def _fetch(url: str, cursor: Cursor) -> File:
    context = cursor.context
    branch = cursor.branch
    state = context.gate.proxies.resumed(branch.state)
    if context.model.setup:
        state = state.over((await cursor.runner.tab(branch)).base)
    async with context.gate.turn(url, opens=True):
        file, response = await context.gate.client.download(url, state, cursor.timeout, branch.url)
    if media_type(response.headers.get("Content-Type", "")) == "text/html":
        logged_out = context.model.logged_out
        with taking(Taken.PAGES):  # a PDF that is served as HTML is to be stored, not read
            if logged_out and locate(view_of(response, url).document, logged_out.selector(cursor.lookup)):
                raise LoggedOut(f"the download shows `{logged_out.written}`: we are logged out", url)
        suffix = address_of(url).path.rpartition("/")[2].rpartition(".")[2].lower()
        is_markup = response.body.lstrip()[:15].lower().startswith((b"<!doctype html", b"<html"))
        if is_markup and suffix in _NEVER_MARKUP:
            raise PageError(f"the site sent a web page in place of the .{suffix} file", url)
    return file
