"""Looks for a list's next page with new items, past those that have none."""

import re

from pagemodel.crawl.lists import _offsets, controls
from pagemodel.crawl.lists._counts import Progress
from pagemodel.crawl.lists._cursors import Lead, lead_of
from pagemodel.crawl.lists._endings import ForeignAnswer, ShowsMore, Stop, Stopped, goes_by_value
from pagemodel.crawl.lists._probe import Miss, Probe
from pagemodel.crawl.lists._readings import Reading
from pagemodel.crawl.lists._strays import Stray, find_stray
from pagemodel.crawl.lists.controls import Live
from pagemodel.crawl.lists.looks import look_of
from pagemodel.page.answers import Answer
from pagemodel.page.errors import BadStatus, Hopeless, PageError, Unavailable

_STEP = "0.8"  # of a screen, so that two batches of a recycling list overlap
# At the bottom, a person scrolls up and down again in case the load marker was passed.
_UP_AND_DOWN = ("-0.8", "-0.8", _STEP, _STEP, _STEP)
_MOST_MISSES = 3
_MOST_CURSOR_MISSES = 10  # a feed of changes gives a new cursor for ever
_MOST_PROMISING_MISSES = 200
_PAST_THE_END = (400, 404, 410, 416, 422)


class Search(Probe):
    """The search for a list's next page with news."""

    async def run(self) -> Reading:
        """The next page with news. Raises `Stopped`, or `PageError` where an answer is not the list's own."""
        self.turner.set_number(self.position.number)
        if self.known.stop:
            return await self._by_stray(self.known.stray, self.known.stop)
        if self.step.is_numbered:
            return await self._by_number()
        if self.step.cursor:
            return await self._by_cursor()
        if self.position.number == 1:
            return await self._read()
        try:
            if self.step.scroll:
                return await self._by_scrolling()
            return await self._by_control()
        except Stopped as stopped:
            if stopped.stop not in (Stop.BOTTOM, Stop.IDLE):
                raise
            return await self._by_stray(await self._stray_here(), stopped.stop)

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
        if isinstance(found, Miss) and self.step.request and not found.foreign:
            found.stop = (await self._take_lead(found)).stop or found.stop
        return found

    async def _take_lead(self, miss: Miss) -> Lead:
        """An answer without news still says whether the list goes on."""
        assert miss.reading is not None
        lead = await lead_of(self.step, self.cursor, miss.reading.shown, self.known.cursors, self.position.cursors)
        self.position.go_on(lead)
        return lead

    def _may_be_past_the_end(self, miss: Miss) -> bool:
        """A site may answer anything for a number that it has no page for, but for a login form or a redirect."""
        assert miss.reading is not None and self.known.look is not None
        look = look_of(miss.reading.shown)
        return self.cursor.branch.url == self.turner.address and look.has_login <= self.known.look.has_login

    async def _by_number(self) -> Reading:
        number = self.position.number
        found = await self._numbered(number)
        if isinstance(found, Reading):
            return found
        if number == 2:
            await self._look_into_gap()
        if number == 1 or found.stop in (Stop.SAYS_EMPTY, Stop.WHILE_FALSE) or self._is_counted_out:
            raise Stopped(found.stop)
        return await self._past_numbered_miss(number, found)

    async def _look_into_gap(self) -> None:
        """A single short page is the whole list, unless the API has given less than it was asked for."""
        tally = self.known.tally
        if tally is None or tally.count or (gap := _offsets.gap_after(self.step, tally)) is None:
            return
        start = self.cursor.outcome.position()
        try:
            await self.turner.send_offset(len(tally.last_keys))
            if isinstance(await self._look(), Reading):
                self.known.cursors.gap = gap
        except PageError as error:
            if not (isinstance(error, BadStatus) and error.status in _PAST_THE_END):
                raise
        self.cursor.outcome.rewind(start)

    async def _past_numbered_miss(self, number: int, miss: Miss) -> Reading:
        """A page without news ends the list only if the one after it has none either."""
        self._pass_over(miss)
        start = self.cursor.outcome.position()
        following = await self._following(number)
        reached = self.position.number
        is_alike = isinstance(following, Miss) and _are_alike(miss, following)
        if not is_alike and following is not None:
            # One of the two may have been a mishap.
            self.cursor.outcome.rewind(start)
            again = await self._numbered(number)
            if isinstance(again, Reading):
                self.passed_over.clear()
                return again
        if miss.foreign and not (is_alike and await self._still_gives_items(number - 1)):
            raise ForeignAnswer(miss.foreign)
        if isinstance(following, Reading):
            following = await self._numbered(reached)  # its first reading was taken back
        if isinstance(following, Reading):
            return following
        return await self._by_stray(self.known.stray, miss.stop, number)

    async def _following(self, number: int) -> Reading | Miss | None:
        """The page after that one, or the first after it that is no expected repeat."""
        following = await self._ahead(number + 1)
        while isinstance(following, Miss) and self._repeats_are_normal(following):
            self._pass_over(following)
            following = await self._ahead(self.position.number + 1)
        return following

    async def _ahead(self, number: int) -> Reading | Miss | None:
        """A numbered page, or None where it is out of reach, so that nothing can be learnt there."""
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

    # Cursors

    async def _by_cursor(self) -> Reading:
        """An API that filters may give many answers without items, so they are passed for as long as they lead on."""
        while True:
            await self.turner.send()
            found = await self._look()
            if isinstance(found, Reading):
                return found
            if found.foreign:
                raise ForeignAnswer(found.foreign)
            if self._is_counted_out:
                raise Stopped(found.stop)
            if self._repeats_again(found):
                raise Stopped(found.stop)
            self._stop_if_in_vain(found, await self._take_lead(found))
            self._pass_over(found)
            self.turner.set_number(self.position.number + 1)

    def _repeats_again(self, miss: Miss) -> bool:
        """One repeated answer may still have a new cursor, and items behind it."""
        has_repeated = any(earlier.stop is Stop.REPEATED for earlier in self.passed_over)
        return has_repeated and miss.stop is Stop.REPEATED and not self._repeats_are_normal(miss)

    def _stop_if_in_vain(self, miss: Miss, lead: Lead) -> None:
        if lead.stop and miss.stop is Stop.REPEATED:
            raise Stopped(miss.stop)
        if lead.stop:
            raise Stopped(lead.stop)
        is_promised = lead.more or (self.known.tally and self.known.tally.is_short)
        if miss.stop is Stop.SAYS_EMPTY and not is_promised:
            raise Stopped(miss.stop)
        most = _MOST_PROMISING_MISSES if is_promised else _MOST_CURSOR_MISSES
        if len(self.passed_over) + 1 >= most:
            raise Stopped(Stop.ONLY_CURSORS)

    # Next and More

    async def _by_control(self) -> Reading:
        url = self.position.open
        while True:
            found = await self._turn(url)
            if isinstance(found, Reading):
                self._doubt_misses()
                return found
            control = await self._control_after(found)
            url = None
            if self.known.opens_links or not control.needs_click:
                url = control.url
            if found.stop is Stop.IDLE:
                self.passed_over.append(found)
                self.known.sleepy_control = True
            else:
                self._pass_over(found)
                self.turner.set_number(self.position.number + 1)

    async def _control_after(self, miss: Miss) -> Live:
        """The control that leads past a page without news. Raises if the list stops there."""
        assert self.step.control is not None
        if miss.foreign:
            raise ForeignAnswer(miss.foreign)
        state = await controls.state_of(self.step.control, self.cursor)
        if miss.stop is Stop.SAYS_EMPTY or self._is_counted_out or self._is_last(miss, state):
            raise Stopped(miss.stop)
        if isinstance(state, Live):
            return state
        if miss.stop is Stop.IDLE:
            raise Stopped(state)
        raise Stopped(miss.stop)

    async def _turn(self, url: str | None) -> Reading | Miss:
        try:
            return await self._turn_once(url)
        except Hopeless as error:
            # An archive has only what the run that made it has asked for.
            if self.passed_over and self.cursor.context.surroundings.replay and not error.is_ours:
                raise Stopped(self.passed_over[0].stop) from None
            raise

    async def _turn_once(self, url: str | None) -> Reading | Miss:
        before = self.cursor.branch.url
        await self._move_on(url)
        found = await self._look()
        if isinstance(found, Reading) or found.stop is Stop.SAYS_EMPTY:
            return found
        if self.turner.address and self._may_be_a_mishap:
            await self.turner.open(self.turner.address)
            return await self._look()
        if not url and self._did_nothing(found, before):
            await self.turner.forget_last_move()
            found.stop = Stop.IDLE
        return found

    async def _move_on(self, url: str | None) -> None:
        assert self.step.control is not None
        if self.known.pending_scroll and not self.passed_over:
            await self.turner.scroll_past(self.known.pending_scroll)
        elif url:
            await self.turner.open(url)
        else:
            await self.turner.click(self.step.control)

    @property
    def _may_be_a_mishap(self) -> bool:
        """Whether a page without news is unexpected, and so worth asking for again."""
        return not (self.passed_over or self._is_counted_out or self.step.until)

    def _did_nothing(self, miss: Miss, url_before: str | None) -> bool:
        """Whether a click on the control left everything as it was."""
        view = self.cursor.view
        assert view is not None
        if self.known.pending_scroll or view.loaded_from or self.answers or view.url != url_before:
            return False
        return self._shows_the_last_page(miss)

    def _shows_the_last_page(self, miss: Miss) -> bool:
        if miss.stop is Stop.NOTHING_NEW:
            return True
        return miss.reading is not None and self.position.read.ends_with(miss.reading.signature)

    def _is_last(self, miss: Miss, control: Live | Stop) -> bool:
        if not self.passed_over or self._repeats_are_normal(miss):
            return False
        most = _MOST_CURSOR_MISSES if self._holds_a_cursor(control) else _MOST_MISSES
        return miss.stop in (Stop.IDLE, Stop.REPEATED) or len(self.passed_over) + 1 >= most

    def _holds_a_cursor(self, control: Live | Stop) -> bool:
        """Whether it is an API's next URL, and differs from this one by more than a number."""
        if not (goes_by_value(self.step) and isinstance(control, Live) and control.url and self.turner.address):
            return False
        return re.sub(r"\d+", "", control.url) != re.sub(r"\d+", "", self.turner.address)

    def _doubt_misses(self) -> None:
        """Items after a page without any: that page may have been a mishap, and only a replay can ask for it again."""
        self.passed_over = [miss for miss in self.passed_over if miss.stop is not Stop.IDLE]
        if self.passed_over and self.turner.address is None and not self.step.until:
            self.cursor.ask_for_second_look("a page of the list came without new items")

    # Scrolling

    async def _by_scrolling(self) -> Reading:
        answers: list[Answer] = []
        if reading := await self._scroll_to_news(answers):
            return self._after_scrolling(reading, answers)
        start = self.cursor.outcome.position()
        reading = await self._read_patiently()
        answers += self.answers
        if reading.stop is None:
            return self._after_scrolling(reading, answers)
        self.answers = answers
        miss = await self._judge(start, reading)
        assert isinstance(miss, Miss)
        foreign = miss.foreign
        if not foreign and not self.known.feeds.among(answers):
            foreign = self.known.last_failure
        if foreign and miss.stop is not Stop.SAYS_EMPTY:
            raise ForeignAnswer(foreign)
        raise Stopped(Stop.BOTTOM)

    async def _scroll_to_news(self, answers: list[Answer]) -> Reading | None:
        """The first reading with news, or None at the bottom. Adds the answers that came meanwhile to `answers`."""
        for_bottom: list[str] = []  # what is left of `_UP_AND_DOWN`
        while True:
            is_at_bottom = bool(for_bottom)
            distance = for_bottom.pop(0) if for_bottom else _STEP
            moved = await self.turner.scroll(distance)
            assert self.cursor.view is not None
            answers += self.cursor.view.answers
            if distance == _STEP and (reading := await self._read()).stop is None:
                return reading
            self.check_requests()
            if moved or for_bottom:
                continue
            if is_at_bottom:
                return None
            for_bottom = list(_UP_AND_DOWN)

    def _after_scrolling(self, reading: Reading, answers: list[Answer]) -> Reading:
        """The reading, if no batch before it failed. A page may go on to the next as if that one had come."""
        self.answers = answers
        asked = self.known.feeds.among(answers)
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
        progress = Progress(page=self.position.number - 1, before=0, so_far=(tally.shown, tally.matched), here=())
        return find_stray(reading.shown, progress)

    async def _by_stray(self, stray: Stray | None, stop: Stop, number: int | None = None) -> Reading:
        """The page that a stray leads to. Without new items of this list, the list stops as it would have."""
        if stray is None or (stray.css and self.step.opened_url):
            raise Stopped(stop)
        self.passed_over.clear()
        self.turner.set_number(number or self.position.number)
        found = await self._follow(stray)
        if found is None:
            raise Stopped(stop)
        if not self.step.grows and self._has_grown(found):
            raise ShowsMore(f"“{stray.caption}” adds more items to it", "Name that control as `more`")
        self.taken_stray = stray
        return found

    async def _follow(self, stray: Stray) -> Reading | None:
        start = self.cursor.outcome.position()
        try:
            await self.turner.follow(stray)
            found = await self._look()
        except PageError as error:
            if error.is_ours or isinstance(error, Unavailable):
                raise
            return None
        if isinstance(found, Miss) or not self._is_same_list(found):
            self.cursor.outcome.rewind(start)
            return None
        return found

    def _is_same_list(self, reading: Reading) -> bool:
        earlier = self.known.look
        if earlier is None or reading.shown.kind is None:
            return False
        return earlier.has_same_headline(look_of(reading.shown))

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
