"""The ways in which a list stops, and what the report says of each."""

from dataclasses import dataclass
from enum import StrEnum

from pagemodel.crawl.branches.outcome import Extent, ListEnd
from pagemodel.crawl.lists.tally import Tally
from pagemodel.model import steps
from pagemodel.page.errors import Hopeless, PageError


class Stop(StrEnum):
    """Why a walk does not go on. The values are stored with unfinished runs."""

    GONE = "gone"
    HIDDEN = "hidden"
    DISABLED = "disabled"
    IDLE = "idle"  # the control does nothing
    REPEATED = "repeated"
    EMPTY = "empty"
    SAYS_EMPTY = "says empty"
    NOTHING_NEW = "nothing new"
    BOTTOM = "bottom"
    MISSING = "missing"
    REFUSED = "refused"  # by a bad answer, which a count that was reached excuses
    NO_CURSOR = "no cursor"
    SAME_CURSOR = "same cursor"
    ONLY_CURSORS = "only cursors"
    WHILE_FALSE = "while false"
    MAX_PAGES = "max_pages"
    SEEN = "seen"
    ROBOTS = "robots"
    PARTIAL = "partial"

    @property
    def cuts_short(self) -> bool:
        return self in (Stop.MAX_PAGES, Stop.SEEN, Stop.ROBOTS, Stop.PARTIAL)


_WORDS = {
    Stop.GONE: "{control} is gone",
    Stop.HIDDEN: "{control} is hidden",
    Stop.DISABLED: "{control} is disabled",
    Stop.IDLE: "{control} does nothing",
    Stop.REPEATED: "a page repeated an earlier one",
    Stop.EMPTY: "the list's own page came empty",
    Stop.SAYS_EMPTY: "the page says that it is empty",
    Stop.NOTHING_NEW: "a batch had nothing new",
    Stop.BOTTOM: "the bottom was reached",
    Stop.MISSING: "the next page is missing",
    Stop.REFUSED: "the site gave no further page",
    Stop.NO_CURSOR: "the cursor is null or absent",
    Stop.SAME_CURSOR: "the cursor repeated an earlier one",
    Stop.ONLY_CURSORS: "many answers in a row had a new cursor and no items",
    Stop.WHILE_FALSE: "`while` is false",
    Stop.MAX_PAGES: "max_pages was reached",
    Stop.SEEN: "a page had nothing new",
    Stop.ROBOTS: "robots.txt forbids the next page",
    Stop.PARTIAL: "it may be incomplete, which `partial` accepts",
}
_PLAIN_WORDS = {
    Stop.GONE: "the last page offers no way to more items",
    Stop.HIDDEN: "the last page hides its button for more items",
    Stop.DISABLED: "the last page has its button for more items switched off",
    Stop.IDLE: "the last page's button for more items does nothing",
    Stop.REPEATED: "the page after the last only repeated an earlier one",
    Stop.EMPTY: "the page after the last was empty",
    Stop.SAYS_EMPTY: "the site said that there are no more items",
    Stop.NOTHING_NEW: "asking for more brought nothing new",
    Stop.BOTTOM: "scrolling to the bottom brought nothing more",
    Stop.MISSING: "there is no page after the last",
    Stop.REFUSED: "the site gave no further page",
    Stop.NO_CURSOR: "the site's last answer named no further page",
    Stop.SAME_CURSOR: "the site's last answer led back to an earlier page",
    Stop.ONLY_CURSORS: "many answers in a row had no items",
    Stop.WHILE_FALSE: "the site's last answer said that there are no more items",
    Stop.MAX_PAGES: "the model's limit of pages was reached",
    Stop.SEEN: "a page had only what earlier runs have read",
    Stop.ROBOTS: "the site forbids robots to open the next page",
    Stop.PARTIAL: "it may have more, and the model accepts that",
}
_ACCEPT = "`partial: true` accepts a list that may be incomplete"


@dataclass
class Stopped(Exception):
    """Ends a step of the walk. Whether the list has ended is still to be judged."""

    stop: Stop


class ForeignAnswer(PageError):
    """The list stops at an answer that is not its own. Another try may get the right one."""

    def __init__(self, seen: str, url: str | None = None) -> None:
        repairs = f"If that is how this list ends, name something that it shows as `empty`; {_ACCEPT}"
        super().__init__(f"the list broke off: in place of more items came {seen}. {repairs}", url)


class ShowsMore(Hopeless):
    """The list stops though the site shows that it has more."""

    def __init__(self, seen: str, repair: str = "") -> None:
        repairs = "; ".join(filter(None, (repair, _ACCEPT)))
        super().__init__(f"the list broke off: {seen}. {repairs}")


def words_for(stop: Stop, step: steps.Paginate) -> str:
    if stop is Stop.GONE and goes_by_value(step):
        return "the next URL is null or absent"
    if stop is Stop.GONE and step.next:
        return "the pager offers no next page"  # it may be a row of numbers, which never had a Next
    return _WORDS[stop].format(control="More" if step.more else "Next")


def goes_by_value(step: steps.Paginate) -> bool:
    """Whether the list leads on by a value in JSON or in a header, and so has no control that could be gone."""
    return step.control is not None and bool(step.control.json_path or step.control.header)


def evidence(stop: Stop, step: steps.Paginate, tally: Tally) -> str:
    """Why the list is taken to have ended."""
    words = words_for(stop, step)
    if tally.count and (tally.is_reached or stop.cuts_short):
        return f"{tally}; {words}"
    if stop in (Stop.GONE, Stop.HIDDEN, Stop.IDLE, Stop.NO_CURSOR, Stop.SAME_CURSOR):
        return f"{words}, and no count confirms the end"
    return words


def extent_of(stop: Stop, tally: Tally) -> Extent:
    return Extent(end=_end_of(stop, tally), sign=_PLAIN_WORDS[stop], pages=tally.pages, items=tally.matched)


def _end_of(stop: Stop, tally: Tally) -> ListEnd:
    if stop.cuts_short:
        return ListEnd.CUT
    if tally.count and tally.is_reached:
        return ListEnd.COUNTED
    return ListEnd.ENDED


def broken_promise(stop: Stop, step: steps.Paginate, more: str) -> ShowsMore:
    """The failure of a list that stops though its answer says that there is more."""
    leading = step.condition if stop is Stop.WHILE_FALSE else step.cursor or step.control
    repair = f"Check `{leading.written}`" if leading and leading.written else ""
    return ShowsMore(f"{words_for(stop, step)}, though {more}", repair)


def shortfall(stop: Stop, step: steps.Paginate, tally: Tally) -> ShowsMore:
    """The failure of a list that stops before its count is reached."""
    assert tally.count is not None
    why = words_for(stop, step)
    if step.control and stop is Stop.GONE:
        why = f"nothing matches `{step.control.written}`"
        if goes_by_value(step):
            why = f"the next URL (`{step.control.written}`) was null or absent"
    seen = f"it had {tally} ({tally.count.quote}), and then {why}"
    if step.total:
        return ShowsMore(seen)
    return ShowsMore(seen, "If that count is not this list's, set `total: false`")
