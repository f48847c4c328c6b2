"""A page that knows which route it is at, and the cheapest safe way to any other."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from pagemodel.crawl.branches.branch import NO_STATE, Move, Place, Route, digest
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.moved_pages import past_notices
from pagemodel.crawl.engines.specimens import AnswerSpecimen
from pagemodel.model.locators import Locator
from pagemodel.page.document import Element, Item, Value
from pagemodel.page.errors import BadStatus, NotReady, PageError, Unavailable
from pagemodel.page.interface import Page, Reach, View
from pagemodel.page.nodes import ancestors
from pagemodel.page.rows import holders_that_may_hide_rows
from pagemodel.page.state import State
from pagemodel.page.urls import is_web

Found = TypeVar("Found")
Player = Callable[["Tab", Move], Awaitable[object]]

_TURNED_AWAY = ("HTTP 401", "HTTP 403")


class LoggedOut(PageError):
    is_ours = True


class Login(NamedTuple):
    """What `setup` left behind."""

    input: str | None  # that it was made for, where `setup` uses the input
    state: State = NO_STATE
    url: str | None = None


class _Landmark(NamedTuple):
    history: int
    view: View


def _looks(view: View) -> str:
    """What a page shows, and where its elements lead."""
    body = view.document.tree.css_first("body")
    shown = len(view.document.handles) - len(view.document.hidden or ())
    return digest(view.url, body and body.html, shown, view.state.digest)


def hiding_holders(view: View, items: Sequence[Item]) -> list[Element]:
    """The elements around these items that may draw only some of their children."""
    elements = [item for item in items if isinstance(item, Element)]
    if not elements or view.document.hidden is None:
        return []
    if view.stitched and any(node.mem_id in view.stitched for node in ancestors(elements[-1].node)):
        return []
    return holders_that_may_hide_rows(elements)


class Tab:
    view: View

    def __init__(self, page: Page, context: Context, play: Player) -> None:
        self.page, self.context, self._play = page, context, play
        self.route: Route | None = None  # none while it is not known what the page shows
        self.login: Login | None = None
        self.in_setup = False
        self.branch = ""  # the id of the one that it works for
        self.tries = 0  # of that branch
        self.loads: list[View] = []  # for that branch
        self.warnings: list[str] = []
        self.last_view: View | None = None
        self._loaded_for_try = 0
        self._arrived = 0.0
        self._landmarks: dict[int, _Landmark] = {}  # by the number of moves that led there

    @property
    def base(self) -> State:
        return self.login.state if self.login else NO_STATE

    async def reach(self, route: Route, timeout: float) -> None:
        shortcuts = self.context.surroundings.shortcuts
        shared = route.shared_moves(self.route) if shortcuts and self._loaded_for_try >= self.tries else -1
        if shared < 0 or not (self.route and (shared == len(self.route.moves) or await self._go_back(shared, timeout))):
            await self.load(route.first(0), timeout)
            shared = 0
        for move in route.moves[shared:]:
            await self.play(move)

    async def load(self, route: Route, timeout: float) -> None:
        self.route, self._landmarks, self._loaded_for_try = None, {}, self.tries
        url = route.url or (self.login and self.login.url)
        if not url:
            raise PageError("no page is open yet; start with a `goto`")
        await self.open(url, route.state.over(self.base), timeout, route.referrer)
        self.route = route

    async def open(self, url: str, state: State, timeout: float, referrer: str | None) -> None:
        self.last_view = None
        await self.page.start()
        async with self.context.gate.turn(url, opens=True):
            view = await self.page.open(url, state, timeout, referrer)
        self._accept(await past_notices(self.page, view, self.context, timeout))
        self.context.last_good_url = url

    async def play(self, move: Move) -> object:
        route, self.route = self.route, None
        assert route is not None
        self._landmarks = {
            n: mark for n, mark in self._landmarks.items() if len(route.moves) - 4 < n < len(route.moves)
        }
        self._landmarks[len(route.moves)] = _Landmark(self.view.history, self.view)
        result = await self._play(self, move)
        self.route = route.then(move)
        return result

    def anchor(self, route: Route) -> None:
        """The page that is shown can be opened by itself."""
        self.route, self._landmarks = route, {}

    async def _go_back(self, moves: int, timeout: float) -> bool:
        """Back is good only if the page is then found as it was, and has proved to act as a fresh one."""
        assert self.route is not None
        route, landmark, verdicts = self.route, self._landmarks.get(moves), self.context.back_verdicts
        step = route.moves[moves].node
        if not landmark or not 0 <= landmark.history < self.view.history or verdicts.get(step) is False:
            return False
        shown, self.route = self.view, None
        try:
            await self._back_to(landmark, timeout)
            if step not in verdicts:
                # What a page keeps in memory doesn't show in the list, so make the same moves once more.
                self.route = route.first(moves)
                for move in route.moves[moves:]:
                    await self.play(move)
                if _looks(self.view) != _looks(shown):
                    raise PageError("the page remembers the first time")
                self.route = None
                await self._back_to(landmark, timeout)
        except LoggedOut:
            raise
        except PageError:
            self.route = None
            verdicts[step] = verdicts.get(step, False)
            return False
        verdicts[step], self.route = True, route.first(moves)
        return True

    async def _back_to(self, landmark: _Landmark, timeout: float) -> None:
        await self.act(lambda: self.page.back(self.view.history - landmark.history, timeout))
        if _looks(self.view) != _looks(landmark.view):
            raise PageError("Back led elsewhere")

    async def act(self, action: Callable[[], Awaitable[View]], *, spaced: bool = True) -> None:
        async with self.context.gate.turn(self.view.url, spaced=spaced):
            view = await action()
        self._accept(await past_notices(self.page, view, self.context, self.context.model.timeout))

    async def act_if_needed(self, action: Callable[[], Awaitable[View | None]]) -> bool:
        """For scrolling that may prove needless. It leaves the tab on its route."""
        route, self.route = self.route, None
        async with self.context.gate.turn(self.view.url, spaced=False):
            view = await action()
        if view:
            self._accept(view)
        self.route = route
        return view is not None

    async def unroll(self, holders: list[Element], reach: Reach, timeout: float) -> bool:
        return await self.act_if_needed(partial(self.page.unroll, holders, reach, timeout))

    async def draw(self, place: Place, timeout: float) -> None:
        """An item that is not there as it was may belong to a list that draws only what is in view."""
        for depth, pick in enumerate(place):
            for reach in (Reach.WINDOW, Reach.AGAIN):
                document = self.view.document
                if pick.mark is None or (scope := resolve(document, place[:depth])) is None:
                    break
                matches = listing(document, scope, pick.selector)
                if matches.holds(pick.mark):
                    break
                elements = [item for item in matches.items if isinstance(item, Element)]
                holders = holders_that_may_hide_rows(elements) if elements and self.can_change else []
                if not (holders and await self.unroll(holders, reach, timeout)):
                    break

    async def act_on(
        self,
        move: Move,
        timeout: float,
        action: Callable[[Element], Awaitable[View]],
        *,
        spaced: bool = True,
        enabled: bool = False,
    ) -> None:
        """Act on the first visible match, as soon as it can take that."""
        problem = ""
        await self.draw(move.place, timeout)

        async def attempt() -> bool:
            nonlocal problem
            await self.dismiss(timeout, unless=move)
            target = self.target(move, enabled=enabled)
            if isinstance(target, str):
                problem = target
                return False
            try:
                await self.act(lambda: action(target), spaced=spaced)
            except NotReady as error:
                problem = f"`{move.selector}` cannot be used: {error}"
                return False
            return True

        if not await self.until(attempt, timeout, from_now=True):
            raise PageError(problem + (f", after {timeout:g}s" if self.can_change else ""))

    def target(self, move: Move, *, enabled: bool = False) -> Element | str:
        """The element of a move, or why there is none."""
        assert move.selector is not None
        if (scope := resolve(self.view.document, move.place)) is None:
            return f"the item “{move.place[-1].label}” is no longer on the page"
        matches = listing(self.view.document, scope, move.selector).items
        shown = (item for item in matches if isinstance(item, Element) and item.visible)
        visible = next((item for item in shown if not (enabled and item.disabled)), None)
        return visible or (
            f"`{move.selector}` matches nothing that is visible" if matches else f"nothing matches `{move.selector}`"
        )

    @property
    def can_change(self) -> bool:
        return self.page.engine == "browser" and self.view.document.kind == "html"

    async def until(self, found: Callable[[], Awaitable[Found]], timeout: float, *, from_now: bool = False) -> Found:
        """Look again until something is found. The time counts from the page's arrival, so siblings share it."""
        pause, deadline = 0.02, (time.monotonic() if from_now else self._arrived) + timeout
        while not (result := await found()) and self.can_change and time.monotonic() < deadline:
            await asyncio.sleep(pause)
            pause = min(pause * 2, 0.3)
            await self.look(timeout)
        return result

    async def look(self, timeout: float) -> None:
        arrived, route, self.route = self._arrived, self.route, None
        self._accept(await self.page.look(timeout), fresh=False)
        self._arrived, self.route = arrived, route

    def showing(self, locator: Locator) -> Element | None:
        document = self.view.document
        matches = listing(document, document, locator.selector(self.context.lookup({}))).items
        shown = next((item for item in matches if item.visible), None)
        return document.root if isinstance(shown, Value) else shown

    async def dismiss(self, timeout: float, unless: Move | None = None) -> None:
        for locator in self.context.model.dismiss if self.can_change else ():
            if (button := self.showing(locator)) is None:
                continue
            wanted = unless and self.target(unless)
            if not (isinstance(wanted, Element) and wanted.node.mem_id == button.node.mem_id):
                arrived = self._arrived
                with contextlib.suppress(NotReady):
                    await self.act(partial(self.page.dismiss, button, timeout), spaced=False)
                self._arrived = arrived

    def _accept(self, view: View, *, fresh: bool = True) -> None:
        self.view = self.last_view = view
        self._arrived = time.monotonic()
        if fresh and self.page.engine == "http":
            self.loads.append(view)
        logged_out = self.context.model.logged_out
        if logged_out and not self.in_setup and self.showing(logged_out):
            raise LoggedOut(
                f"the page shows `{logged_out.written}`: we are logged out, and `setup` did not help", view.url
            )
        if view.status >= 400:
            raise BadStatus(view.status, view.url)
        if not is_web(view.url) and not view.url.startswith(("about:", "blob:")):
            raise PageError("the page could not be loaded", view.url)
        self._judge_troubles(view)
        self._judge_answers(view)
        for path in {url.partition("?")[0] for url in view.unanswered}:
            self.warnings.append(f"a request for {path} was still open at `timeout`, and was taken for background")

    def _judge_answers(self, view: View) -> None:
        precedents = self.context.usual_answers
        troubled = {trouble.endpoint.partition("?")[0] for trouble in view.troubles}
        for answer in view.answers:
            if self.in_setup or not answer.own_site or answer.endpoint in troubled:
                continue
            precedents.judge(answer.endpoint, AnswerSpecimen(answer), self.branch)
            usually_works = not all(usual.has_failed for usual in precedents.usual(answer.endpoint))
            if answer.has_failed and answer.status < 400 and usually_works:
                self.warnings.append(f"the pages' request {answer.endpoint} sometimes gives {answer}")

    def _judge_troubles(self, view: View) -> None:
        """A failed request for data leaves a placeholder. Only one that never works can be the site's own noise."""
        broken = self.context.broken_endpoints
        for url, problem, endpoint, usually_works in view.troubles:
            if not usually_works and (endpoint in broken or problem in _TURNED_AWAY):
                continue
            if usually_works or self.tries < self.context.model.retries:
                hint = "if the page does without it, list it in `site.ignore_requests`"
                raise Unavailable(f"the page's request for {url} failed ({problem}); {hint}", view.url)
            broken.add(endpoint)
            self.warnings.append(f"the pages' request {endpoint} always fails ({problem})")
