"""What running a branch gave. The ledger writes an outcome whole or not at all.

The values of the enums here are stored, so they never change.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from pagemodel.crawl.branches.branch import Branch
from pagemodel.model.lines import located


class BranchState(StrEnum):
    """How far a branch has come."""

    PENDING = "pending"
    WAITING = "waiting"  # in a crawl's next level, which starts when the level before it is over
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"

    @classmethod
    def unfinished(cls) -> tuple["BranchState", ...]:
        return cls.PENDING, cls.WAITING


class SkipReason(StrEnum):
    """Why a branch was left out without failing."""

    LIMIT = "limit"
    SEEN_BEFORE = "seen before"
    LISTED_TWICE = "listed twice"
    DEAD_LINK = "dead link"
    NOT_A_PAGE = "not a page"
    NOT_AN_ARTICLE = "not an article"
    EXCLUDED = "excluded"
    # Of a URL that politeness or safety rules out.
    ROBOTS = "robots.txt"
    OTHER_HOST = "other host"
    PRIVATE_ADDRESS = "private address"
    NOT_HTTP = "not http"


class NoteKind(StrEnum):
    """What a note tells the store."""

    LIST = "list"  # how a list ended, in the words of the report
    EXTENT = "extent"  # how much of a list was read; the text is its step's line, and the data an `Extent`
    CUT = "cut"  # a list was cut short on purpose
    TOTAL = "total"  # the count that a model's `total` read
    ITEMS = "items"  # the items of one page, to be held against that count
    UNSTEADY = "unsteady"  # a list moved while it was walked, or was walked across a pause; the text says which
    # The field in the text, or with none every field, is read otherwise since the format version in the data, or 2.
    REREAD = "reread"
    UNCOVERED = "uncovered"  # items were reached that format version 1 passed over
    LISTING = "listing"  # `article` took the page at this URL for a listing
    UNDROPPED = "undropped"  # `blocks` kept one that the former classifier drops; the data is its branch's order
    DROPPED = "dropped"  # the words of those that `blocks` dropped and the former classifier keeps
    WARNING = "warning"
    NEW = "new"  # a link or item that no earlier run has delivered
    RETRIED = "retried"  # a link that failed in an earlier run, and that this one tries again
    UNREAD = "unread"  # the number of items that were left unread, as they lie beyond the `limit`
    ARTICLE = "article"  # one was read; the text is its site, and the data a `Reading`
    FILED = "filed"  # what a list says of a story; the text is the digest of its link, and the data a `Filing`
    FURNITURE = "furniture"  # the start of a paragraph that was left out of the articles


class ListEnd(StrEnum):
    """How sure the end of a list is."""

    COUNTED = "counted"  # it had all the items that the site states
    ENDED = "ended"  # it stopped, and nothing showed more
    CUT = "cut"  # it was cut short on purpose
    SCROLLED = "scrolled"  # no `paginate` walks it, but it draws only the rows in view, and all were drawn
    ONE_PAGE = "one page"  # no `paginate` walks it


class Extent(TypedDict):
    """How much of one list was read."""

    end: ListEnd
    sign: str  # what stopped it, in words for someone who has not read the model
    pages: int  # or batches; 0 if they were not counted
    items: int


class EngineReason(StrEnum):
    """Why a branch ran on its engine. The value is what is stored, and `wording` what is shown."""

    SAMPLE = "a sample"
    AUDIT = "an audit"
    TRUSTED = "on trust"
    NO_HTML = "no HTML"
    RETRY = "a retry"
    STEP_NEEDS_BROWSER = "a step needs it"
    PAGE_NEEDS_BROWSER = "HTTP failed"
    PAGES_NEED_BROWSER = "HTTP kept failing at this step"
    RESULTS_DIFFER = "HTTP gave other results on such pages"
    ARCHIVED_RESPONSE = "a response"
    ARCHIVED_RENDERING = "a rendered page"

    @property
    def wording(self) -> str:
        return _WORDING.get(self, self.value)


_WORDING = {
    EngineReason.PAGE_NEEDS_BROWSER: "only a browser could read the page",
    EngineReason.PAGES_NEED_BROWSER: "earlier pages of this step needed a browser",
    EngineReason.RESULTS_DIFFER: "such pages read differently in a browser",
}


@dataclass
class Failure:
    """Why a branch failed, with the evidence. It holds no secret."""

    line: int
    step: str
    url: str | None
    choices: tuple[str, ...]
    cause: str
    ends_a_list: bool = False  # the pages after it are unknown, so `max_failed` cannot excuse it
    screenshot: bytes | None = None
    html: str | None = None

    def describe(self, file: str) -> str:
        lines = [located(file, self.line, self.step), f"  cause:   {self.cause}"]
        if self.url:
            lines.append(f"  url:     {self.url}")
        lines.append(f"  choices: {' › '.join(self.choices) or 'none'}")
        return "\n".join(lines)


@dataclass(slots=True)
class Entry:
    """A branch as the ledger lists it."""

    branch: Branch
    state: BranchState = BranchState.PENDING
    reason: str | None = None  # why it was skipped: a `SkipReason`, or the words of another distribution's command
    failure: Failure | None = None
    level: int = 0  # in a crawl
    root: str | None = None  # the branch to run again in its place, if its outcome is taken back


class Record(NamedTuple):
    """What one `yield` emitted."""

    branch: str
    number: int
    order: tuple[int, ...]
    key: str | None
    data: dict[str, Any]


class Note(NamedTuple):
    """A fact about a run besides its records."""

    kind: NoteKind
    text: str
    data: Any = None


class Sample(NamedTuple):
    """A page that a step worked on, without secrets."""

    step: int
    url: str
    html: str
    scopes: str  # JSON: for each visit, the places of the current element ("") and of the named ones


class Savepoint(NamedTuple):
    """How much an outcome held at some moment."""

    children: int
    records: int
    notes: int
    finished: int


@dataclass(slots=True)
class Outcome:
    """All that came of one turn of a branch."""

    entry: Entry
    children: list[Entry] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    finished: int = 0  # branches that only read, and were finished along the way
    engine: str | None = None  # none if it opened no page
    why: EngineReason | None = None  # `auto` chose that engine
    proof: str | None = None  # the kind of page, where HTTP was taken on trust
    samples: list[Sample] = field(default_factory=list)

    def position(self) -> Savepoint:
        return Savepoint(len(self.children), len(self.records), len(self.notes), self.finished)

    def rewind(self, position: Savepoint) -> None:
        """Forget all that came after that position."""
        del self.children[position.children :]
        del self.records[position.records :]
        del self.notes[position.notes :]
        self.finished = position.finished
