"""`paginate`: a branch per page or batch. Each page makes the branch of the next, so a list is walked once."""

from typing import Any

from pagemodel.crawl._branch import Branch, Move, Route, digest
from pagemodel.crawl._commands._command import Children, Command
from pagemodel.crawl._commands._fields import Missing, read_field
from pagemodel.crawl._cursor import Cursor, ListPage, NothingListed
from pagemodel.crawl._novelty import gap_key, listed_key
from pagemodel.crawl._outcome import Entry, Note
from pagemodel.crawl._program import Node
from pagemodel.crawl._tab import Tab
from pagemodel.model import _steps as steps
from pagemodel.model._locators import Locator
from pagemodel.model._templates import fill_url
from pagemodel.page._document import Element, Item
from pagemodel.page._errors import BadStatus, PageError, Refused, Unavailable
from pagemodel.page._http import link_target
from pagemodel.page._page import View

_STEP = "0.8"  # of a screen, so that two batches of a recycling list overlap
# At the bottom, a person scrolls up and down again in case the load marker was passed.
_SECOND_LOOK = ("-0.8", "-0.8", _STEP, _STEP, _STEP)

# A list that grows by whole pages while it is walked shows a page again, and goes on behind it.
_REPEATS_UNTIL_SEEN = 3


class _Ended(Exception):
    def __init__(self, reason: str, *, cut: bool = False) -> None:
        self.reason, self.cut = reason, cut


def _has_only_new(node: Node | None) -> bool:
    """Such a step says best what is new; without one, the list's own items do."""
    while node and not (node.step.forks and getattr(node.step, "only_new", False)):
        node = node.next
    return node is not None


class Paginate(Command[steps.Paginate], shape=steps.Paginate):
    def acts(self, step: steps.Paginate, branch: Branch) -> bool:
        return branch.choice is not None or self.leaves(step, branch)

    def leaves(self, step: steps.Paginate, branch: Branch) -> bool:
        return step.url is not None or bool(branch.choice and branch.choice.get("open"))

    async def run(self, step: steps.Paginate, cursor: Cursor) -> Children:
        parent = cursor.branch
        first = {"number": 1, "list": parent.id, "labels": parent.labels, "read": [], "met": []}
        return [cursor.child(1, 0, "page 1", enter=first)]

    async def enter(self, step: steps.Paginate, cursor: Cursor, choice: dict[str, Any]) -> Children:
        walk = _Walk(step, cursor, choice)
        try:
            await walk.visit()
        except _Ended as ended:
            walk.note_end(ended)
        return []

    async def play(self, step: steps.Paginate, tab: Tab, move: Move, timeout: float) -> object:
        if step.scroll is None:
            await tab.act_on(move, timeout, lambda control: tab.page.click(control, timeout), enabled=True)
            return None
        moved = False

        async def scroll(element: Element | None) -> View:
            nonlocal moved
            moved, view = await tab.page.scroll(element, float(move.argument), timeout)
            return view

        if move.selector:
            await tab.act_on(move, timeout, scroll, spaced=False)
        else:
            await tab.dismiss(timeout)
            await tab.act(lambda: scroll(None), spaced=False)
        return moved


class _Walk:
    """One page of a list: gets there, runs the later steps, and judges whether the list goes on."""

    def __init__(self, step: steps.Paginate, cursor: Cursor, choice: dict[str, Any]) -> None:
        self.step, self.cursor, self.choice = step, cursor, choice
        self.node, self.number = cursor.node, int(choice["number"])
        self.before = cursor.branch.copy()
        self.control = (
            step.next or step.more or (Locator.of_css(step.scroll) if step.scroll not in (None, "page") else None)
        )
        self.page = ListPage(later=self.number > 1)
        self.signature, self.repeats, self.read_on_this_page = "", 0, True

    async def visit(self) -> None:
        step, cursor = self.step, self.cursor
        cursor.set({"page": step.start + (self.number - 1) * step.step})
        try:
            if step.scroll is not None and self.number > 1:
                await self._scroll_to_new_items()
            else:
                await self._arrive()
                if reason := await self._read_until_changed():
                    raise self._no_more(reason)
        except Refused as refused:
            if self.number == 1 or refused.reason != "robots.txt":
                raise
            raise _Ended("robots.txt forbids the next page", cut=True) from None
        await self._note_count()
        await self._queue_next()

    async def _arrive(self) -> None:
        step, cursor = self.step, self.cursor
        if step.url is not None:
            try:
                await cursor.open(cursor.resolve_url(fill_url(step.url, cursor.lookup)))
            except BadStatus as error:
                if error.status != 404 or (self.number == 1 and not step.optional):
                    raise
                raise _Ended("the next page is missing (404)") from None
        elif url := self.choice.get("open"):
            await cursor.open(url, linked=True)
        elif self.number > 1:
            await self._click()

    def _move(self, argument: str = "") -> Move:
        cursor, control = self.cursor, self.control
        place = cursor.place(control.within) if control else ()
        return Move(self.node.id, place, control.selector(cursor.lookup) if control else None, argument)

    async def _click(self) -> None:
        cursor, branch = self.cursor, self.cursor.branch
        tab = await cursor.live()
        control = tab.target(self._move(), enabled=True)
        target = link_target(control) if isinstance(control, Element) else None
        url, state = branch.url, branch.state
        await cursor.move(self._move())
        # A plain link to another URL is an anchor: its page can be opened without the ones before it.
        if cursor.context.surroundings.shortcuts and target and tab.view.loaded_from == target != url:
            branch.route = Route(target, state, url)
            tab.anchor(branch.route)

    async def _scroll_to_new_items(self) -> None:
        second_look: list[str] | None = None
        while second_look is None or second_look:
            distance = second_look.pop(0) if second_look else _STEP
            moved = await self.cursor.move(self._move(distance))
            if distance == _STEP and await self._read() is None:
                return
            self._check_requests()
            if not moved and second_look is None:
                second_look = list(_SECOND_LOOK)
            elif moved and second_look == []:
                second_look = None  # the page has grown, though by no item yet
        if await self._read_until_changed():
            raise self._no_more("the bottom was reached")

    async def _read_until_changed(self) -> str | None:
        """A page that can still change by itself gets the step's time before its list is called finished."""
        cursor = self.cursor
        reason = await self._read()

        async def changed() -> bool:
            nonlocal reason
            reason = await self._read()
            return reason is None or not (cursor.view and cursor.view.restless)

        if reason and cursor.view and cursor.view.restless and self.read_on_this_page:
            self._check_requests()
            await cursor.until(changed)
        return reason

    async def _read(self) -> str | None:
        """Run the later steps. If they find nothing new, undo them and say why."""
        step, cursor, outcome = self.step, self.cursor, self.cursor.outcome
        document = await cursor.document()
        grows = step.more is not None or step.scroll is not None
        page = ListPage(self.number > 1, self.choice["met"] if grows else None, scrolls=step.scroll is not None)
        page.until_seen = step.until is not None and not _has_only_new(self.node.next)
        if step.until:
            page.list_name = self.choice.get("name") or digest(cursor.branch.input, cursor.branch.url)
        if page.scrolls and self.control:
            page.scroller = next(
                (i for i in (await cursor.matches(self.control)).items if isinstance(i, Element)), None
            )
        branch, position = cursor.branch.copy(), outcome.position()
        branch.node, branch.scope = self.node.following, ()
        rest = Cursor(cursor.runner, branch, outcome, cursor.view, nested=cursor.nested, page=page)
        reason = None
        try:
            await cursor.runner.advance(rest)
        except NothingListed:
            reason = "a batch had nothing new" if grows else "a page was empty"
        self.read_on_this_page = branch.route == cursor.branch.route
        if self.read_on_this_page:
            cursor.view = rest.view  # it may have waited for the list
        self.page, self.signature = page, digest(page.read if any(page.read) else page.items or document.root.text)
        self.repeats = 0 if grows and page.items else self.choice["read"].count(self.signature)
        if reason is None and self.repeats >= (_REPEATS_UNTIL_SEEN if step.until else 1):
            reason = "a page repeated an earlier one"
        if reason or self.repeats:
            outcome.rewind(position)
        return reason

    def _check_requests(self) -> None:
        """A list that stops because a request failed or hangs has not ended."""
        view = self.cursor.view
        if view and view.loaded_from is None:
            for trouble in view.troubles:
                raise Unavailable(f"the list stops because the request for {trouble.url} failed ({trouble.problem})")
        for url in view.unanswered if view else ():
            raise PageError(f"the list stops while the request for {url} is still open; raise `timeout`")

    def _no_more(self, reason: str) -> _Ended:
        self._check_requests()
        if reason == "a page was empty" and self.step.url is None:
            warning = f"line {self.step.line}: the pager led to an empty page, {self.cursor.branch.url}"
            self.cursor.outcome.notes.append(Note("warning", self.cursor.context.secrets.redact(warning)))
        return _Ended(reason)

    async def _note_count(self) -> None:
        if (spec := self.step.total) is None:
            return
        cursor, list_id = self.cursor, digest(self.choice["list"], self.node.id)
        if self.number == 1:
            try:
                stated = await read_field(
                    "total", spec.model_copy(update={"type": "int", "within": spec.within or "page"}), cursor
                )
            except Missing as missing:
                if self.page.items == []:
                    return
                raise PageError(str(missing)) from None
            if stated is not None:
                cursor.outcome.notes.append(Note("total", list_id, [stated, self.step.line, self.before.labels[:-1]]))
        # An item that slips to the next page is met twice and counts once. Without a link, equal items are two.
        keys = self.page.items if self.page.items is not None else ["page"]
        counted = [key[5:] if key.startswith("link ") else f"{self.number}.{n}" for n, key in enumerate(keys)]
        cursor.outcome.notes.append(Note("items", list_id, counted))

    async def _queue_next(self) -> None:
        step, cursor, number = self.step, self.cursor, self.number + 1
        new = self._new_items()
        if new == [] and not self.repeats and not await cursor.context.seen([gap_key(cursor.branch.input)]):
            raise _Ended("a page had nothing new", cut=True)
        if self.page.items == [] and step.scroll is None:
            raise _Ended("the list is empty")
        choice: dict[str, Any] = self.choice | {
            "number": number,
            "read": [*self.choice["read"], self.signature],
            "open": None,
        }
        choice["met"] = self.page.met or []
        if step.until:
            choice["name"] = self.page.list_name
        if step.until and not self.repeats:
            keys = [key for key, is_new in (self.page.is_new or {}).items() if is_new]
            choice["new"] = [*self.choice.get("new", ())[-1:], keys]
        if self.control and step.scroll is None:
            choice["open"] = await self._way_on(self.control)
        if step.max_pages == self.number:
            await self._warn_of_overflow(new or [])
            raise _Ended("max_pages was reached", cut=True)
        following = (self.before if step.url else cursor.branch).copy()
        following.id, following.order = (
            digest(choice["list"], self.node.id, number),
            (*following.order[:-1], number - 1),
        )
        following.labels, following.choice = (*choice["labels"], f"page {number}"), choice
        following.node, following.tries = self.node.id, 0
        if choice["open"] and cursor.context.surroundings.shortcuts:
            following.route, following.scope = None, ()
        cursor.outcome.children.append(Entry(following))

    def _new_items(self) -> list[str] | None:
        """Without those that stand on every page, as in a box of the latest stories. None if nothing was counted."""
        if self.page.is_new is None:
            return None
        earlier = [set(keys) for keys in self.choice.get("new", ())]
        beside_known = len(earlier) == 2 and not all(self.page.is_new.values())
        standing = earlier[0] & earlier[1] if beside_known else set()
        return [key for key, is_new in self.page.is_new.items() if is_new and key not in standing]

    async def _warn_of_overflow(self, new: list[str]) -> None:
        name, cursor = self.page.list_name, self.cursor
        if name and 2 * len(new) > len(self.page.is_new or ()) and await cursor.context.seen([listed_key(name, "")]):
            warning = f"line {self.step.line}: `max_pages` was reached among new items, so older ones may be missed"
            cursor.outcome.notes.append(Note("warning", f"{warning}; raise it, or run more often"))

    async def _way_on(self, control: Locator) -> str | None:
        """The URL to open, or None to click. Ends the list where the control is gone, hidden or disabled."""
        cursor = self.cursor
        matches: list[Item] = (await cursor.matches(control)).items
        for item in matches:
            if not isinstance(item, Element):
                if item.value not in (None, "", False):
                    return cursor.resolve_url(str(item.value))
            elif item.document.kind != "html" or item.node.tag == "link":
                if reference := item.attribute("href") or item.text:
                    return item.url(reference)
            elif cursor.visible(item) and not item.disabled:
                return None
        self._check_requests()
        state = (
            "gone"
            if not matches
            else "disabled"
            if any(item.visible and isinstance(item, Element) for item in matches)
            else "hidden"
        )
        raise _Ended(f"the control is {state}")

    def note_end(self, ended: _Ended) -> None:
        notes = self.cursor.outcome.notes
        notes.append(Note("list", f"line {self.step.line}: {ended.reason}"))
        if name := self.page.list_name or self.choice.get("name"):
            notes.append(Note("new", listed_key(name, ""), [self.cursor.branch.id, ()]))
        self.cursor.runner.features.add(ended.reason)
        if ended.cut:
            notes.append(Note("cut", digest(self.choice["list"], self.node.id)))
