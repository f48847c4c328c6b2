"""What running a branch gave. The ledger writes an outcome whole or not at all."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pagemodel.crawl.branches.branch import Branch

# `waiting` is a crawl's next level, which starts when the level before it is over.
BranchState = Literal["pending", "waiting", "done", "skipped", "failed"]
NoteKind = Literal[
    "list",  # how a list ended, in the words of the report
    "cut",  # a list was cut short on purpose
    "total",  # the count that a model's `total` read
    "items",  # the items of one page, to be held against that count
    "unsteady",  # a list moved while it was walked, or was walked across a pause; the text says which
    "reread",  # the field in the text, or with none every field, is read otherwise than format version 1 read it
    "uncovered",  # items were reached that format version 1 passed over
    "warning",
    "new",  # a link or item that no earlier run has delivered
]


@dataclass
class Failure:
    line: int
    step: str
    url: str | None
    choices: tuple[str, ...]
    cause: str
    ends_a_list: bool = False  # the pages after it are unknown, so `max_failed` cannot excuse it
    screenshot: bytes | None = None
    html: str | None = None

    def describe(self, file: str) -> str:
        lines = [f"{file}:{self.line}: {self.step}", f"  cause:   {self.cause}"]
        lines += [f"  url:     {self.url}"] if self.url else []
        return "\n".join([*lines, f"  choices: {' › '.join(self.choices) or 'none'}"])


@dataclass(slots=True)
class Entry:
    """A branch as the ledger lists it."""

    branch: Branch
    state: BranchState = "pending"
    reason: str | None = None  # why it was skipped
    failure: Failure | None = None
    level: int = 0  # in a crawl
    root: str | None = None  # the branch to run again in its place, if its outcome is taken back


class Record(NamedTuple):
    branch: str
    number: int
    order: tuple[int, ...]
    key: str | None
    data: dict[str, Any]


class Note(NamedTuple):
    kind: NoteKind
    text: str
    data: Any = None


class Sample(NamedTuple):
    """A page that a step worked on, without secrets."""

    step: int
    url: str
    html: str
    scopes: str  # JSON: for each visit, the places of the current element ("") and of the named ones


@dataclass(slots=True)
class Outcome:
    entry: Entry
    children: list[Entry] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    finished: int = 0  # branches that only read, and were finished along the way
    engine: str | None = None  # none if it opened no page
    why: str | None = None  # `auto` chose that engine
    proof: str | None = None  # the kind of page, where HTTP was taken on trust
    samples: list[Sample] = field(default_factory=list)

    def position(self) -> tuple[int, int, int, int]:
        return len(self.children), len(self.records), len(self.notes), self.finished

    def rewind(self, position: tuple[int, int, int, int]) -> None:
        """Forget all that came after that position."""
        children, records, notes, self.finished = position
        del self.children[children:], self.records[records:], self.notes[notes:]
