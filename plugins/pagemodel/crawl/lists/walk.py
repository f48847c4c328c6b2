"""One step along a list: finds the next page with news, takes in what it shows, and queues the step after it."""

import contextlib

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.novelty import listed_key
from pagemodel.crawl.branches.outcome import Entry, Note, NoteKind
from pagemodel.crawl.engines.tab import LoggedOut
from pagemodel.crawl.fields.reader import Missing, read_field
from pagemodel.crawl.lists import controls, seen, steadiness
from pagemodel.crawl.lists.controls import Live
from pagemodel.crawl.lists.counts import Count, Progress, Source, stated_count
from pagemodel.crawl.lists.endings import ForeignAnswer, ShowsMore, Stop, Stopped, evidence, shortfall
from pagemodel.crawl.lists.looks import Barrier, barrier_in, look_of
from pagemodel.crawl.lists.position import ListPosition, Unsteady
from pagemodel.crawl.lists.readings import Reading, read_page
from pagemodel.crawl.lists.search import Search
from pagemodel.crawl.lists.sessions import may_be_kept_in_session
from pagemodel.crawl.lists.shown import Shown, shown_items
from pagemodel.crawl.lists.strays import find_stray
from pagemodel.crawl.lists.tally import Tally
from pagemodel.crawl.lists.turner import Turner
from pagemodel.model import steps
from pagemodel.model.locators import FieldSpec
from pagemodel.page.errors import Hopeless, PageError, Refused

_MOST_SCROLLS = 50  # to the end of one page that keeps growing


class Walk:
    """Each page's branch makes the next one's, so a list is walked once."""

    def __init__(self, step: steps.Paginate, cursor: Cursor, position: ListPosition) -> None:
        self.step = step
        self.cursor = cursor
        self.position = position
        self.known = position.walk
        self.node = cursor.node
        self.list_id = digest(position.list, self.node.id)
        self.turner = Turner(step, cursor, position)
        self.search = Search(step, cursor, position, self.turner)
        self._start = cursor.outcome.position()

    async def take_step(self) -> None:
        steadiness.note_walker(self.cursor, self.position)
        try:
            reading = await self._next_reading()
            state = await self._state_of_control(reading)
            if reading.page.is_outgrown:
                reading, state = await self._read_whole_page(reading)
            progress = await self._take_in(reading)
            await self._go_on(reading, state, progress)
        except Stopped as stopped:
            await self._conclude(stopped.stop)

    async def _next_reading(self) -> Reading:
        try:
            return await self.search.run()
        except PageError as error:
            if (stop := self._excuse(error)) is None:
                if self._is_logged_out(error):
                    raise LoggedOut(str(error), error.url) from None
                raise
            self.cursor.outcome.rewind(self._start)
            raise Stopped(stop) from None

    def _is_logged_out(self, error: PageError) -> bool:
        """Whether a login form has come in place of the list, which `setup` may get past again."""
        view, look = self.cursor.view, self.known.look
        if not (isinstance(error, ForeignAnswer) and self.cursor.context.model.setup and view and look):
            return False
        return barrier_in(view.document) is Barrier.LOGIN and not look.has_login

    def _excuse(self, error: PageError) -> Stop | None:
        """How the list stops all the same, where its next page cannot be had."""
        if self.position.number == 1 or error.is_ours:
            return None
        if self.known.tally and self.known.tally.is_reached:
            return Stop.REFUSED
        if isinstance(error, Refused) and error.reason == "robots.txt":
            return Stop.ROBOTS
        is_last_try = isinstance(error, Hopeless) or self.cursor.branch.tries >= self.cursor.context.model.retries
        return Stop.PARTIAL if self.step.partial and is_last_try else None

    # The control

    async def _state_of_control(self, reading: Reading) -> Live | Stop | None:
        """None for a list that has none. One that is not live may be drawn only when it is scrolled to."""
        if (control := self.step.control) is None:
            return None
        state = await controls.state_of(control, self.cursor)
        if isinstance(state, Live) or not (reading.is_here and await self.turner.scroll_past(reading.page)):
            return state
        if reading.shown.rows:
            reading.page.is_outgrown = len((await self._shown_now(reading)).rows) > len(reading.shown.rows) + 1
        return await controls.state_of(control, self.cursor)

    async def _read_whole_page(self, reading: Reading) -> tuple[Reading, Live | Stop | None]:
        """Scrolling has added items to the page."""
        state = await controls.state_of(self.step.control, self.cursor) if self.step.control else None
        if self.step.grows:
            return reading, state  # they are the next batch
        for _ in range(_MOST_SCROLLS):
            self.cursor.outcome.rewind(self._start)
            reading = await read_page(self.step, self.cursor, self.position)
            state = await self._state_of_control(reading)
            if not reading.page.is_outgrown:
                return reading, state
        raise ShowsMore("its page grows for as long as it is scrolled", "Walk it with `scroll`")

    # Evidence

    async def _take_in(self, reading: Reading) -> Progress | None:
        """Learns from a page with news. Gives how far the list is, if its items can be counted."""
        known, shown = self.known, reading.shown
        self._report_detours()
        known.stop = known.stray = None
        if not reading.is_here and reading.page.selector is None:
            return None
        known.look = look_of(shown)
        known.rows = shown.kind or known.rows
        if known.tally is None or reading.page.items is None:
            self._note_items(["page"], 0)
            known.feeds.learn(self.search.answers, ())
            return None
        steadiness.note_page(self.cursor, self.position, shown, grows=self.step.grows)
        progress = self._count(known.tally, reading)
        feeds = known.feeds.learn(self.search.answers, progress.here)
        known.tally.fetched += sum(answer.size or 0 for answer in feeds)
        asked = [answer for answer in self.search.answers if answer.endpoint in known.feeds.answers]
        if self.step.scroll and asked:
            foreign = known.feeds.foreign(asked[-1:])
            known.last_failure = foreign and f"{foreign}, from {foreign.endpoint}"
        in_answers = next((answer.total for answer in reversed(feeds) if answer.total is not None), None)
        if (count := await self._stated_count(reading, progress, in_answers)) and known.tally.state(count):
            known.unsteady = Unsteady.MOVED
        return progress

    def _count(self, tally: Tally, reading: Reading) -> Progress:
        number, keys = self.position.number, reading.shown.keys
        tally.inner += reading.page.inner_items
        if self.step.grows:
            progress = tally.add_batch(number, len(keys), reading.matched)
            self._note_items([""] * (tally.shown - progress.before), 0)
        else:
            progress = tally.add_page(number, keys, reading.matched)
            self._note_items(keys, reading.matched)
        return progress

    def _note_items(self, keys: list[str], matched: int) -> None:
        """For `total`, the ledger also finds the items that a list has repeated from further back than a page."""
        if self.step.total:
            padded = keys + [""] * (matched - len(keys))
            names = [key or f"{self.position.number}.{place}" for place, key in enumerate(padded)]
            self.cursor.outcome.notes.append(Note("items", self.list_id, names))

    async def _stated_count(self, reading: Reading, progress: Progress, in_answers: int | None) -> Count | None:
        spec = self.step.total
        if isinstance(spec, FieldSpec):
            return await self._read_total(spec, reading) if self.position.number == 1 else None
        if spec is False or (count := stated_count(reading.shown, progress, in_answers)) is None:
            return None
        return count._replace(quote=self.cursor.context.secrets.redact(count.quote))

    async def _read_total(self, spec: FieldSpec, reading: Reading) -> Count | None:
        as_number = spec.model_copy(update={"type": "int", "within": spec.within or "page"})
        try:
            total = await read_field("total", as_number, self.cursor)
        except Missing as missing:
            if not reading.matched:
                return None
            raise PageError(str(missing)) from None
        return None if total is None else Count(total, Source.MODEL, "`total`")

    def _report_detours(self) -> None:
        search = self.search
        for miss in search.passed_over:
            if miss.stop is Stop.MISSING:
                self._warn("a page of the list is missing, and those after it were read")
            elif miss.stop is Stop.REPEATED and not self.step.until:
                self.known.unsteady = Unsteady.MOVED
        if search.taken_stray and not self.step.scroll:
            own = f"`{self.step.control.written}`" if self.step.control else "`url`"
            self._warn(f"{own} did not lead on, so the list was walked by “{search.taken_stray.caption}”; mend it")
        if search.passed_over or search.taken_stray or self.known.sleepy_control or self.known.pending_scroll:
            self.cursor.outcome.notes.append(Note("uncovered", ""))

    # Going on

    async def _go_on(self, reading: Reading, state: Live | Stop | None, progress: Progress | None) -> None:
        step, position, known = self.step, self.position, self.known
        position.name = reading.page.list_name
        new = await seen.take_in(self.cursor, position, reading.page)
        if reading.page.items == [] and await self.search.says_empty(reading):
            raise Stopped(Stop.SAYS_EMPTY)
        known.pending_scroll = self.turner.move_past(reading.page) if reading.page.is_outgrown else None
        is_stuck = isinstance(state, Stop) and not known.pending_scroll
        if progress and known.tally and not known.tally.is_reached and (is_stuck or step.url):
            here = reading.shown if step.url or not reading.is_here else await self._shown_now(reading)
            known.stray = find_stray(here, progress)
        if is_stuck:
            assert isinstance(state, Stop)
            self.search.check_requests()
            # The last page's records stand whatever the verdict, so that is left to a branch of its own.
            if not (known.stray or (known.tally and known.tally.is_short)):
                raise Stopped(state)
            known.stop = state
        if step.max_pages and position.number >= step.max_pages:
            await seen.warn_of_overflow(self.cursor, reading.page, new)
            raise Stopped(Stop.MAX_PAGES)
        self._queue_next(reading, state)

    async def _shown_now(self, reading: Reading) -> Shown:
        """The page may have been scrolled since it was read."""
        document = await self.cursor.document()
        if document is reading.page.document:
            return reading.shown
        return shown_items(document, (), reading.shown.kind)

    def _queue_next(self, reading: Reading, state: Live | Stop | None) -> None:
        cursor, position, known = self.cursor, self.position, self.known
        link = state if isinstance(state, Live) and self.step.next else Live(None, needs_click=True)
        if position.number == 1 and link.url and reading.is_here:
            known.in_session = may_be_kept_in_session(cursor, link.url, forks=len(cursor.branch.order) - 2)
        following = cursor.branch.copy()
        if self.step.url or (known.in_session and position.number > 1):
            following = self.turner.start.copy()
        position.open = link.url if known.in_session or not link.needs_click else None
        position.number += 1
        position.read = (*position.read, reading.signature)
        position.met = tuple(reading.page.met or ())
        following.id = digest(position.list, self.node.id, position.number)
        following.order = (*following.order[:-1], position.number - 1)
        following.labels = (*position.labels, f"page {position.number}")
        following.choice = position.as_choice()
        following.node = self.node.id
        following.tries = 0
        if position.open and not known.in_session and cursor.context.surroundings.shortcuts:
            following.route = None
            following.scope = ()
        cursor.outcome.children.append(Entry(following))

    # The verdict

    async def _conclude(self, stop: Stop) -> None:
        tally = self.known.tally or Tally()
        if tally.is_short and not stop.cuts_short:
            if not self.step.partial:
                with contextlib.suppress(PageError):
                    await self.cursor.document()  # for the screenshot
                raise shortfall(stop, self.step, tally)
            stop = Stop.PARTIAL
        notes = self.cursor.outcome.notes
        self._note(NoteKind.LIST, evidence(stop, self.step, tally))
        self.cursor.runner.features.add(stop)
        if name := self.position.name:
            notes.append(Note("new", listed_key(name, ""), [self.cursor.branch.id, ()]))
        if stop.cuts_short:
            notes.append(Note("cut", self.list_id))
            return
        if tally.count and tally.count.source is Source.MODEL and not self.step.partial:
            notes.append(Note("total", self.list_id, [tally.count.total, self.step.line, self.position.labels]))
        if unsteady := await steadiness.verdict(self.cursor, self.position):
            self._note(NoteKind.UNSTEADY, unsteady)
        if unsteady is Unsteady.MOVED:
            self._warn(f"{unsteady}, so items may have slipped past")

    def _note(self, kind: NoteKind, text: str) -> None:
        line = self.cursor.context.secrets.redact(f"line {self.step.line}: {text}")
        self.cursor.outcome.notes.append(Note(kind, line))

    def _warn(self, text: str) -> None:
        self._note(NoteKind.WARNING, text)
