"""Looks for a list's next page with new items, past those that have none."""

from dataclasses import dataclass

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.lists import controls
from pagemodel.crawl.lists.controls import Live
from pagemodel.crawl.lists.counts import Progress
from pagemodel.crawl.lists.endings import ForeignAnswer, ShowsMore, Stop, Stopped
from pagemodel.crawl.lists.looks import look_of, what_differs
from pagemodel.crawl.lists.position import ListPosition
from pagemodel.crawl.lists.readings import Reading, read_page
from pagemodel.crawl.lists.strays import Stray, find_stray
from pagemodel.crawl.lists.turner import Turner
from pagemodel.model import steps
from pagemodel.page.answers import Answer
from pagemodel.page.errors import BadStatus, Hopeless, PageError, Unavailable

_STEP = "0.8"  # of a screen, so that two batches of a recycling list overlap
# At the bottom, a person scrolls up and down again in case the load marker was passed.
_UP_AND_DOWN = ("-0.8", "-0.8", _STEP, _STEP, _STEP)
_MOST_MISSES = 3


@dataclass
class Miss:
    """A turn of the page that brought nothing new."""

    stop: Stop
    reading: Reading | None = None  # none where the page is missing
    foreign: str | None = None  # what came, if that is not like the list's own


class Search:
    """Gives the next page with news, or raises `Stopped`, or `PageError` where an answer is not the list's own."""

    def __init__(self, step: steps.Paginate, cursor: Cursor, position: ListPosition, turner: Turner) -> None:
        self.step = step
        self.cursor = cursor
        self.position = position
        self.known = position.walk
        self.turner = turner
        self.answers: list[Answer] = []  # that came with the last turn
        self.passed_over: list[Miss] = []
        self.taken_stray: Stray | None = None

    async def run(self) -> Reading:
        step, known = self.step, self.known
        self.turner.set_number(self.position.number)
        if known.stop:
            return await self._by_stray(known.stray, known.stop)
        if step.url is not None:
            return await self._by_number()
        if self.position.number == 1:
            return await self._read()
        try:
            return await (self._by_scrolling() if step.scroll else self._by_control())
        except Stopped as stopped:
            if stopped.stop not in (Stop.BOTTOM, Stop.IDLE):
                raise
            return await self._by_stray(await self._stray_here(), stopped.stop)

    # Reading a page, and judging what came

    async def _read(self) -> Reading:
        reading = await read_page(self.step, self.cursor, self.position)
        assert self.cursor.view is not None
        self.answers = list(self.cursor.view.answers)
        return reading

    async def _read_patiently(self) -> Reading:
        """A page that can still change by itself gets the step's time before it is called no news."""
        cursor = self.cursor
        reading = await self._read()

        async def changed() -> bool:
            nonlocal reading
            reading = await self._read()
            return reading.stop is None or not (cursor.view and cursor.view.restless)

        if reading.stop and reading.is_here and cursor.view and cursor.view.restless and not self.passed_over:
            self.check_requests()
            await cursor.until(changed)
        return reading

    def check_requests(self) -> None:
        """A list that stops because a request failed or hangs has not ended."""
        view = self.cursor.view
        if view and view.loaded_from is None:
            for trouble in view.troubles:
                raise Unavailable(f"the list stops because the request for {trouble.url} failed ({trouble.problem})")
        for url in view.unanswered if view else ():
            raise PageError(f"the list stops while the request for {url} is still open; raise `timeout`")

    async def _judge(self, start: tuple[int, int, int, int], reading: Reading) -> Reading | Miss:
        """`start` is where the outcome stood before the reading."""
        if reading.stop and await self.says_empty(reading):
            return Miss(Stop.SAYS_EMPTY, reading)
        foreign = await self._foreign_page(reading)
        if reading.stop:
            self.check_requests()
            foreign = foreign or self._foreign_data(self.answers)
        if reading.stop is Stop.EMPTY and reading.page.empty and not reading.page.is_optional:
            raise ForeignAnswer(f"a page without items that does not show `{reading.page.empty.written}`")
        if not (reading.stop or foreign):
            return reading
        self.cursor.outcome.rewind(start)
        return Miss(reading.stop or Stop.EMPTY, reading, foreign)

    async def says_empty(self, reading: Reading) -> bool:
        empty = reading.page.empty
        return empty is not None and reading.is_here and await self.cursor.shows(empty)

    async def _foreign_page(self, reading: Reading) -> str | None:
        if self.known.look is None or not reading.is_here:
            return None
        control = self.step.control
        has_control = control is not None and await controls.state_of(control, self.cursor) is not Stop.GONE
        has_items = bool(reading.page.matches) or (reading.stop is not Stop.EMPTY and reading.page.selector is None)
        return what_differs(self.known.look, reading.shown, has_items=has_items, has_control=has_control)

    def _foreign_data(self, answers: list[Answer]) -> str | None:
        answer = self.known.feeds.foreign(answers)
        return answer and f"{answer}, from {answer.endpoint}"

    async def _look(self) -> Reading | Miss:
        start = self.cursor.outcome.position()
        return await self._judge(start, await self._read_patiently())

    def _pass_over(self, miss: Miss) -> None:
        self.passed_over.append(miss)
        if self.step.max_pages and self.position.number >= self.step.max_pages:
            raise Stopped(Stop.MAX_PAGES)

    @property
    def _is_counted_out(self) -> bool:
        return self.known.tally is not None and self.known.tally.is_reached

    # Numbered pages

    async def _numbered(self, number: int) -> Reading | Miss:
        try:
            await self.turner.open_numbered(number)
        except BadStatus as error:
            if not error.dead or (number == 1 and not self.step.optional):
                raise
            return Miss(Stop.MISSING)
        found = await self._look()
        if isinstance(found, Miss) and found.foreign and not self._may_be_past_the_end(found):
            raise ForeignAnswer(found.foreign)
        return found

    def _may_be_past_the_end(self, miss: Miss) -> bool:
        """A site may answer anything for a number that it has no page for, but for a login form or a redirect."""
        assert miss.reading is not None and self.known.look is not None
        look = look_of(miss.reading.shown)
        return self.cursor.branch.url == self.turner.address and look.has_login <= self.known.look.has_login

    async def _by_number(self) -> Reading:
        number = self.position.number
        if isinstance(miss := await self._numbered(number), Reading):
            return miss
        if number == 1 or miss.stop is Stop.SAYS_EMPTY or self._is_counted_out:
            raise Stopped(miss.stop)
        self._pass_over(miss)
        start = self.cursor.outcome.position()
        following = await self._ahead(number + 1)
        while isinstance(following, Miss) and self._repeats_are_normal(following):
            self._pass_over(following)
            following = await self._ahead(self.position.number + 1)
        reached = self.position.number
        is_alike = isinstance(following, Miss) and _are_alike(miss, following)
        if not is_alike and following is not None:
            # One of the two may have been a mishap.
            self.cursor.outcome.rewind(start)
            if isinstance(again := await self._numbered(number), Reading):
                self.passed_over.clear()
                return again
        if miss.foreign and not (is_alike and await self._still_gives_items(number - 1)):
            raise ForeignAnswer(miss.foreign)
        if isinstance(following, Reading) and isinstance(following := await self._numbered(reached), Reading):
            return following
        return await self._by_stray(self.known.stray, miss.stop, number)

    async def _ahead(self, number: int) -> Reading | Miss | None:
        """None where nothing can be learnt there: a page that is out of reach brings nothing new."""
        try:
            return await self._numbered(number)
        except PageError as error:
            if error.is_ours:
                raise
            return None

    async def _still_gives_items(self, number: int) -> bool:
        found = await self._ahead(number)
        return isinstance(found, Miss) and found.stop is Stop.REPEATED and not found.foreign

    def _repeats_are_normal(self, miss: Miss) -> bool:
        """A list that grows by whole pages while it is walked shows a page again, and goes on behind it."""
        is_watched = self.step.until is not None and miss.stop is Stop.REPEATED
        return is_watched and len(self.passed_over) < _MOST_MISSES - 1

    # Next and More

    async def _by_control(self) -> Reading:
        assert self.step.control is not None
        url = self.position.open
        while True:
            if isinstance(found := await self._turn(url), Reading):
                self._doubt_misses()
                return found
            if found.foreign:
                raise ForeignAnswer(found.foreign)
            state = await controls.state_of(self.step.control, self.cursor)
            if found.stop is Stop.SAYS_EMPTY or self._is_counted_out or self._is_last(found):
                raise Stopped(found.stop)
            if not isinstance(state, Live):
                raise Stopped(found.stop if found.stop is not Stop.IDLE else state)
            url = state.url if not state.needs_click or self.known.in_session else None
            if found.stop is Stop.IDLE:
                self.passed_over.append(found)
                self.known.sleepy_control = True
            else:
                self._pass_over(found)
                self.turner.set_number(self.position.number + 1)

    async def _turn(self, url: str | None) -> Reading | Miss:
        assert self.step.control is not None
        try:
            return await self._turn_once(url)
        except Hopeless as error:
            # An archive has only what the run that made it has asked for.
            if self.passed_over and self.cursor.context.surroundings.replay and not error.is_ours:
                raise Stopped(self.passed_over[0].stop) from None
            raise

    async def _turn_once(self, url: str | None) -> Reading | Miss:
        assert self.step.control is not None
        before = self.cursor.branch.url
        if self.known.pending_scroll and not self.passed_over:
            await self.turner.scroll_past(self.known.pending_scroll)
        elif url:
            await self.turner.open(url)
        else:
            await self.turner.click(self.step.control)
        found = await self._look()
        if isinstance(found, Reading) or found.stop is Stop.SAYS_EMPTY:
            return found
        if self.turner.address and not (self.passed_over or self._is_counted_out or self.step.until):
            await self.turner.open(self.turner.address)  # it may have been a mishap
            return await self._look()
        view = self.cursor.view
        assert view is not None
        nothing_happened = not (url or view.loaded_from or self.answers or view.url != before)
        if nothing_happened and self._shows_the_last_page(found) and not self.known.pending_scroll:
            await self.turner.forget_last_move()
            found.stop = Stop.IDLE
        return found

    def _shows_the_last_page(self, miss: Miss) -> bool:
        if miss.stop is Stop.NOTHING_NEW:
            return True
        return miss.reading is not None and miss.reading.signature in self.position.read[-1:]

    def _is_last(self, miss: Miss) -> bool:
        if not self.passed_over or self._repeats_are_normal(miss):
            return False
        return miss.stop in (Stop.IDLE, Stop.REPEATED) or len(self.passed_over) + 1 >= _MOST_MISSES

    def _doubt_misses(self) -> None:
        """Items after a page without any: that page may have been a mishap, and only a replay can ask for it again."""
        self.passed_over = [miss for miss in self.passed_over if miss.stop is not Stop.IDLE]
        if self.passed_over and self.turner.address is None and not self.step.until:
            self.cursor.ask_for_second_look("a page of the list came without new items")

    # Scrolling

    async def _by_scrolling(self) -> Reading:
        answers: list[Answer] = []
        up_and_down: list[str] | None = None
        while up_and_down is None or up_and_down:
            distance = up_and_down.pop(0) if up_and_down else _STEP
            moved = await self.turner.scroll(distance)
            assert self.cursor.view is not None
            answers += self.cursor.view.answers
            if distance == _STEP and (reading := await self._read()).stop is None:
                return self._after_scrolling(reading, answers)
            self.check_requests()
            if not moved and up_and_down is None:
                up_and_down = list(_UP_AND_DOWN)
            elif moved and up_and_down == []:
                up_and_down = None  # the page has grown, though by no item yet
        start = self.cursor.outcome.position()
        reading = await self._read_patiently()
        answers += self.answers
        if reading.stop is None:
            return self._after_scrolling(reading, answers)
        self.answers = answers
        miss = await self._judge(start, reading)
        assert isinstance(miss, Miss)
        was_asked = any(answer.endpoint in self.known.feeds.answers for answer in answers)
        foreign = miss.foreign or (None if was_asked else self.known.last_failure)
        if foreign and miss.stop is not Stop.SAYS_EMPTY:
            raise ForeignAnswer(foreign)
        raise Stopped(Stop.BOTTOM)

    def _after_scrolling(self, reading: Reading, answers: list[Answer]) -> Reading:
        """A page may go on to the next batch as if the one before it had come."""
        self.answers = answers
        feeds = self.known.feeds
        asked = [answer for answer in answers if answer.endpoint in feeds.answers]
        if asked and (foreign := self.known.last_failure or self._foreign_data(asked[:-1])):
            raise ForeignAnswer(foreign)
        if any(answer.size == 0 or answer.has_failed for answer in asked[:-1]):
            self.cursor.ask_for_second_look("a batch of the list came without items")
        return reading

    # Controls that the model does not name

    async def _stray_here(self) -> Stray | None:
        tally = self.known.tally
        if tally is None or tally.is_reached:
            return None
        reading = await self._read()
        return find_stray(reading.shown, Progress(self.position.number - 1, 0, (tally.shown, tally.matched), ()))

    async def _by_stray(self, stray: Stray | None, stop: Stop, number: int | None = None) -> Reading:
        """Where it leads to no new items of this list, it was no sign, and the list stops as it would have."""
        if stray is None or (stray.css and self.step.url):
            raise Stopped(stop)
        self.passed_over.clear()
        self.turner.set_number(number or self.position.number)
        start = self.cursor.outcome.position()
        try:
            await self.turner.follow(stray)
            found = await self._look()
        except PageError as error:
            if error.is_ours or isinstance(error, Unavailable):
                raise
            raise Stopped(stop) from None
        if isinstance(found, Miss) or not self._is_same_list(found):
            self.cursor.outcome.rewind(start)
            raise Stopped(stop)
        if not self.step.grows and self._has_grown(found):
            raise ShowsMore(f"“{stray.caption}” adds more items to it", "Name that control as `more`")
        self.taken_stray = stray
        return found

    def _is_same_list(self, reading: Reading) -> bool:
        earlier, now = self.known.look, look_of(reading.shown)
        return earlier is not None and earlier.has_same_headline(now) and reading.shown.kind is not None

    def _has_grown(self, reading: Reading) -> bool:
        assert self.known.tally is not None
        before = self.known.tally.last_keys
        return len(reading.shown.keys) > len(before) > 0 and reading.shown.keys[: len(before)] == before


def _are_alike(one: Miss, other: Miss) -> bool:
    if (one.stop, one.foreign is None) != (other.stop, other.foreign is None):
        return False
    if one.reading is None or other.reading is None:
        return True
    if one.stop is Stop.REPEATED:
        return one.reading.signature == other.reading.signature
    return look_of(one.reading.shown) == look_of(other.reading.shown)
