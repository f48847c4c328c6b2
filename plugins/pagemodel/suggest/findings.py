"""What Suggest tells: its progress, its draft and its doubts. Whoever shows them words them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from pagemodel.errors import UsageError

Step = dict[str, Any]  # as plain data


class NoList(UsageError):
    """The page has nothing that Suggest takes for a list."""

    def __init__(self) -> None:
        super().__init__("This page shows no list. Open a page that lists things, such as search results.")


class LoginNeeded(UsageError):
    """The page asks for a login in place of showing a list."""

    def __init__(self) -> None:
        super().__init__("This page asks for a login. Log in first, and then ask for a suggestion.")


class Activity(StrEnum):
    """What Suggest is doing."""

    READING = "reading"
    TURNING = "turning"
    SCROLLING = "scrolling"
    OPENING = "opening"


class Progress(NamedTuple):
    """How far the trial that is under way has come."""

    activity: Activity
    pages: int = 0
    records: int = 0


class DoubtKind(StrEnum):
    """Why a draft may be wrong. Beside each stands what its doubt's detail is."""

    SHOWS_MORE = "shows_more"  # the sign that the list has more than the draft reads
    BROKE_OFF = "broke_off"  # the cause for which walking the list failed
    ITEMS_FAILED = "items_failed"  # the cause for which an item could not be read
    ITEMS_LEFT_OUT = "items_left_out"  # the text of something that is like the items, and is not read
    SHORT_FIRST_PAGE = "short_first_page"  # how many items it gave, and how many the next
    ODD_ITEMS = "odd_items"  # the text of something that is read, and is unlike the items
    REPEATS = "repeats"  # the values of a record that was given twice
    COLUMNS_LEFT_OUT = "columns_left_out"  # the headings that have no field
    VALUES_LEFT_OUT = "values_left_out"  # a text of an item that no field reads
    WARNED = "warned"  # the warning that a run will give too
    OTHER_LIST = "other_list"  # the first item of a list that is about as likely
    MAY_BE_A_MENU = "may_be_a_menu"  # the first item of the draft's list
    LOGIN_FORM = "login_form"  # none: the page offers a login, so it may show a stranger less
    UNFINISHED = "unfinished"  # none: the trial ran out of time


class Doubt(NamedTuple):
    """One reason to look at a draft before trusting it."""

    kind: DoubtKind
    detail: str = ""  # without secrets


@dataclass(frozen=True)
class Draft:
    """The steps that read a page's list, and what trying them has shown."""

    steps: list[Step]
    key: list[str]
    doubts: list[Doubt]
    pages: int  # or batches, that were read
    records: int
    has_ended: bool  # whether that was the whole list
