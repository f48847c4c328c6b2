"""Gets from one page of a list to the next: by URL, by a click or by scrolling."""

from dataclasses import replace

from pagemodel.crawl.branches.branch import Move, Route, digest
from pagemodel.crawl.branches.cursor import Cursor, ListPage
from pagemodel.crawl.engines.requests import Draft, sending_of
from pagemodel.crawl.links.errors_in_json import check_no_errors
from pagemodel.crawl.lists._strays import Stray
from pagemodel.crawl.lists.controls import Gesture
from pagemodel.crawl.lists.position import ListPosition
from pagemodel.model import steps
from pagemodel.model.locators import Locator, Selector
from pagemodel.model.templates import fill_url
from pagemodel.page.document import Element
from pagemodel.page.http.message import kept_secure
from pagemodel.page.http.page import link_target


class Turner:
    """Turns the pages in one step of a walk."""

    def __init__(self, step: steps.Paginate, cursor: Cursor, position: ListPosition) -> None:
        self._step = step
        self._cursor = cursor
        self._position = position
        self.start = cursor.branch.copy()
        self.address: str | None = None  # of the page that is shown, if it can be opened by itself

    def set_number(self, number: int) -> None:
        self._position.number = number
        self._cursor.set({"page": self._step.start + (number - 1) * self._step.step})

    async def open_numbered(self, number: int) -> None:
        self.set_number(number)
        if self._step.url is None:
            await self.send()
            return
        self._cursor.branch.url = self.start.url  # a relative URL means the same for every page
        await self.open(self._cursor.resolve_url(fill_url(self._step.url, self._cursor.lookup)))
        if number == 1:
            await check_no_errors(self._cursor)  # a later one may be how the site says that it has no such page

    async def send_offset(self, items: int) -> None:
        """Asks for what follows that many items, whatever `step` says."""
        self._cursor.set({"page": self._step.start + items})
        await self.send()

    async def send(self) -> None:
        """Sends the model's request for the page that is due."""
        cursor = self._cursor
        known = self._position.walk
        assert self._step.request is not None
        if self._step.cursor:
            cursor.set({"cursor": known.cursors.value})
        sending = sending_of(self._step.request, cursor.node.id, cursor.lookup, self.start.url)
        known.request = known.request or sending
        await cursor.send(sending)
        assert cursor.branch.route is not None
        self.address = cursor.branch.route.url
        await check_no_errors(cursor)

    def storable(self, url: str) -> str:
        """A page's URL, without the secrets of the request that the list began with."""
        if (request := self._position.walk.request) is None:
            return url
        draft = Draft(request, self._cursor.context)
        return draft.concealed(kept_secure(url, draft.url))

    async def _open_linked(self, url: str) -> None:
        if (request := self._position.walk.request) is None:
            await self._cursor.open(url, linked=True)
            return
        await self._cursor.send(request._replace(next_url=self.storable(url)))
        await check_no_errors(self._cursor)

    async def open(self, url: str) -> None:
        cursor = self._cursor
        self.address = url
        search = self.start.route
        if not (self._position.walk.in_session and search):
            if self._step.url:
                await cursor.open(url)
            else:
                await self._open_linked(url)
            return
        tab = await cursor.runner.tab(cursor.branch)
        async with cursor.context.gate.alone(url):
            tab.route = None
            cursor.branch.route = search
            await cursor.live()
            # An archive has to tell this search's page from another's at the same URL.
            lineage = ""
            if cursor.context.has_archive:
                lineage = digest(search.url, search.moves, *filter(None, [search.request]))
            cursor.branch.state = replace(cursor.branch.state, lineage=lineage)
            await self._open_linked(url)

    async def click(self, control: Locator) -> None:
        cursor = self._cursor
        gesture = Gesture.CLICK
        if self._position.walk.sleepy_control:
            gesture = Gesture.WAKE_AND_CLICK
        await self._click(Move(cursor.node.id, cursor.place(control.within), control.selector(cursor.lookup), gesture))

    async def _click(self, move: Move) -> None:
        cursor = self._cursor
        branch = cursor.branch
        tab = await cursor.live()
        control = tab.target(move, enabled=True)
        target = link_target(control) if isinstance(control, Element) else None
        url = branch.url
        state = branch.state
        self.address = None
        await cursor.move(move)
        # A plain link to another URL is an anchor: its page can be opened without the ones before it.
        if target and tab.view.loaded_from == target != url:
            self.address = target
            if cursor.context.surroundings.shortcuts:
                branch.route = Route(target, state, url)
                tab.anchor(branch.route)

    async def follow(self, stray: Stray) -> None:
        if stray.css:
            await self._click(Move(self._cursor.node.id, (), Selector("css", stray.css)))
        elif stray.url:
            await self.open(stray.url)

    async def scroll(self, screens: str) -> bool:
        """Tells whether anything moved."""
        cursor = self._cursor
        move = Move(cursor.node.id, argument=screens)
        if self._step.scroll != "page":
            box = Locator.of_css(str(self._step.scroll))
            move = move._replace(place=cursor.branch.scope, selector=box.selector(cursor.lookup))
        return bool(await cursor.move(move))

    async def scroll_past(self, page: ListPage | Move) -> bool:
        """Brings what follows the list into view. Tells whether it was not."""
        cursor = self._cursor
        move = page if isinstance(page, Move) else self.move_past(page)
        if move is None or (await cursor.document()).hidden is None:
            return False
        moved = await cursor.move(move)
        if not moved:
            await self.forget_last_move()
        return bool(moved)

    def move_past(self, page: ListPage) -> Move | None:
        return page.selector and Move(self._cursor.node.id, page.place, page.selector, Gesture.SCROLL_PAST)

    async def forget_last_move(self) -> None:
        """Take a move that did nothing off the route. A replay in which it did would end on another page."""
        tab = await self._cursor.live()
        assert tab.route is not None
        self._cursor.branch.route = tab.route = tab.route.first(len(tab.route.moves) - 1)
