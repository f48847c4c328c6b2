"""The pages that a tab has shown since its last load, and the shortcuts back to them."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pagemodel.crawl.branches.branch import OPENING, Move, Place, Route
from pagemodel.crawl.engines.landmarks import Landmark, rows_in
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.crawl.engines.ways_back import Retreat, Way
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.errors import PageError

if TYPE_CHECKING:
    from pagemodel.crawl.engines.tab import Tab

_RECENT_LANDMARKS = 3  # that are kept besides the newest, and besides those of lists


class _Return(NamedTuple):
    """The last time that the tab went back."""

    retreat: Retreat
    moves: int  # that lead to the page
    item: Place  # from which it came


class _NotAsItWas(PageError):
    """A way back has led to another page."""


class Journey:
    """A tab's way since its last load. A page that was gone back to may keep in memory what its markup doesn't show."""

    def __init__(self, tab: "Tab") -> None:
        self._tab = tab
        self._context = tab.context
        self._known = tab.context.ways_back
        self._landmarks: dict[int, Landmark] = {}  # by the number of moves that led there
        self._return: _Return | None = None
        self._last_rows: str | None = None  # of the list, before the turn that is under way
        self._rows_met: set[str | None] = {None}
        self.link_to_hold: str | None = None  # whose page the coming click is not to open
        self.has_held_links = False

    @property
    def is_walking(self) -> bool:
        """Whether the tab goes from item to item of a list without loading it again."""
        return self.has_held_links or self._return is not None

    def start_over(self) -> None:
        self._rows_met = {None}
        self._landmarks = {}
        self._return = None
        self.has_held_links = False

    def note_page(self, route: Route, coming: Move) -> None:
        """Notes the page that the tab shows at this route, as it is about to move on."""
        if self._return and self._turns_page(coming):
            self._last_rows = rows_in(self._tab.view, self._return.item)
        made = len(route.moves)
        self._landmarks = {
            moves: landmark
            for moves, landmark in self._landmarks.items()
            if moves < made and (moves >= made - _RECENT_LANDMARKS or self._lists_before(route.moves[moves]))
        }
        self._landmarks[made] = Landmark(self._tab.view, self._tab.page.bookmark())

    def _lists_before(self, move: Move) -> list[steps.Each]:
        if move.node == OPENING:
            return []
        return self._known.lists_before(move.node, self._context.program)

    def _turns_page(self, move: Move) -> bool:
        return move.node != OPENING and self._context.program.nodes[move.node].step.turns_pages

    # Going back

    def best_way(self, route: Route, shared: int) -> tuple[int, Retreat] | None:
        """How to undo all but the `shared` moves of the tab's route, and how many moves are then left."""
        for moves in sorted(self._landmarks, reverse=True):
            if moves == shared or (moves < shared and self._lists_before(route.moves[moves])):
                for way in self._ways_to(route, moves):
                    if self._known.is_worth_trying(retreat := Retreat.along(route, moves, way)):
                        return moves, retreat
        return None

    def _ways_to(self, route: Route, moves: int) -> Iterator[Way]:
        tab = self._tab
        then = self._landmarks[moves].view
        if tab.page.engine != "browser":
            # With a cookie, the site may have to be asked for the list again to know where we are.
            if not (then.state.cookies or then.is_answer):
                yield Way.MEMORY
            return
        if self._context.kept_answers:
            return  # going back does not undo what a page has fetched
        if self._control_of(route.moves[moves]) and any(map(tab.showing, self._controls(route, moves))):
            yield Way.CONTROL
        if 0 <= then.history < tab.view.history:
            yield Way.HISTORY

    def _control_of(self, move: Move) -> Locator | None:
        return next((step.back for step in self._lists_before(move) if step.back), None)

    def _controls(self, route: Route, moves: int) -> list[Locator]:
        """The `back` of each list that was entered since then, the last first."""
        controls = filter(None, map(self._control_of, reversed(route.moves[moves:])))
        return list({id(control): control for control in controls}.values())

    async def go_back(self, route: Route, moves: int, retreat: Retreat, timeout: float) -> bool:
        """Whether it led to the page after that many moves: found as it was, and proved to act as a fresh one."""
        tab = self._tab
        landmark = self._landmarks[moves]
        if retreat.way is Way.MEMORY:
            tab.accept(landmark.view)
        else:
            try:
                if not await self._go_and_prove(route, moves, retreat, timeout):
                    self._known.note_deception(retreat)
                    return False
            except PageError as error:
                tab.route = None
                self._known.note_miss(retreat, _fault_of(error))
                if isinstance(error, LoggedOut):
                    raise
                return False
            self._known.proven.add(retreat)
            self._return = _Return(retreat, moves, item=route.moves[moves].place)
        tab.page.resume(landmark.bookmark)
        tab.route = route.first(moves)
        return True

    async def _go_and_prove(self, route: Route, moves: int, retreat: Retreat, timeout: float) -> bool:
        """The first time, the same moves are made once more. False if they then give another page."""
        tab = self._tab
        landmark = self._landmarks[moves]
        left = Landmark(tab.view)
        go = partial(self._go, retreat, self._controls(route, moves), landmark, timeout)
        await go()
        if retreat in self._known.proven:
            return True
        tab.route = route.first(moves)
        for move in route.moves[moves:]:
            await tab.make(move)
        tab.route = None
        if not left.is_shown_by(tab.view):
            return False
        await go()
        return True

    async def _go(self, retreat: Retreat, controls: list[Locator], landmark: Landmark, timeout: float) -> None:
        tab = self._tab
        tab.route = None
        if retreat.way is Way.HISTORY:
            await tab.act(partial(tab.page.back, tab.view.history - landmark.view.history, timeout))
        else:
            # Some controls answer only to a real pointer.
            click = tab.page.click if self._known.has_missed(retreat) else tab.page.click_back
            for control in controls:
                await tab.dismiss(timeout)
                if button := tab.showing(control):
                    await tab.act(partial(click, button, timeout))
        if not landmark.is_shown_by(tab.view):
            raise _NotAsItWas("does not lead to the list as it was")

    def advice_on_replay(self, route: Route, shared: int) -> str | None:
        """Counts the replay of the `shared` moves of the tab's route, and now and then gives a warning."""
        undone = route.moves[shared].node
        if self._tab.page.engine != "browser" or undone == OPENING or self._context.kept_answers:
            return None
        return self._known.advice_on_replay(undone, shared, self._context.program)

    # Going on

    async def checked(self, result: object) -> object:
        """The result of the move that was just made; or of a replay, where a shortcut may have changed it."""
        tab = self._tab
        route = tab.route
        assert route is not None
        if not self._turns_page(route.moves[-1]):
            return await self._checked_move(route, result)
        if tab.view.loaded_from is not None:
            self._return = None  # a new page remembers nothing
        if self._return and all(map(self._turns_page, route.moves[self._return.moves :])):
            return await self._checked_turn(route, self._return, result)
        return result

    async def _checked_move(self, route: Route, result: object) -> object:
        """A click that has only asked for its link's page is taken off the route, and that page is opened later."""
        tab = self._tab
        is_held = self.link_to_hold is not None and tab.view.is_link_held
        if is_held and self._has_changed_nothing(route):
            tab.route = route.first(len(route.moves) - 1)
            self.has_held_links = True
        elif is_held or self.has_held_links:
            self.link_to_hold = None
            return await self._replay(route)
        return result

    def _has_changed_nothing(self, route: Route) -> bool:
        view = self._tab.view
        has_asked_the_site = view.troubles or view.unanswered or any(answer.own_site for answer in view.answers)
        if has_asked_the_site or view.loaded_from is not None:
            return False
        return self._landmarks[len(route.moves) - 1].is_shown_by(view)

    async def _checked_turn(self, route: Route, last: _Return, result: object) -> object:
        """A way back may reset a pager unseen. So the first turn is replayed, and any that brings no new page."""
        move = route.moves[-1]
        rows = rows_in(self._tab.view, last.item)
        if rows == self._last_rows and move.argument:
            return result  # most scrolls bring nothing
        rows_met = self._rows_met
        rows_met.add(self._last_rows)
        is_news = rows not in rows_met
        turn = last.retreat, move.node
        if is_news and turn in self._known.proven_turns:
            return result
        result = await self._replay(route)
        self._rows_met = rows_met
        if rows_in(self._tab.view, last.item) != rows:
            self._known.note_deception(last.retreat)
        elif is_news:
            self._known.proven_turns.add(turn)
        return result

    async def _replay(self, route: Route) -> object:
        await self._tab.load(route.first(0), self._context.model.timeout)
        results = [await self._tab.make(move) for move in route.moves]
        return results[-1]


def _fault_of(error: PageError) -> str:
    if isinstance(error, _NotAsItWas):
        return str(error)
    return f"fails ({error})"
