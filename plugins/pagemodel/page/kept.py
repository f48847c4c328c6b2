"""A snapshot that is kept by changes, so that a step along a growing list costs what it adds and not what it has."""

import copy
import uuid
from dataclasses import dataclass, field
from functools import cached_property

from pagemodel.page.document import Document
from pagemodel.page.interface import View
from pagemodel.page.kept_tree import KeptTree, Report
from pagemodel.page.memory import Memory

Update = list[Report]  # of the page, and then of each frame

_OF_THE_TREE = ("path", "url", "base", "charset", "conduct", "frames", "changes")  # in a report
_SPARE_ROWS = 10_000  # of changes, which even the smallest page may gather


class KeptSnapshot:
    """A page's document, changed in place by each update. The views of it stay as they were."""

    def __init__(self) -> None:
        self.id = uuid.uuid4().hex
        self.updates: list[Update] = []
        self._memory = Memory()
        self._trees: dict[str | None, KeptTree] = {}  # by frame
        self._all_trees: list[KeptTree] = []  # so that no other node gets a mem_id that the memory knows
        self._rows = 0
        self.views: list[KeptView] = []  # of the last update

    @property
    def document(self) -> Document:
        return self._trees[None].document

    @property
    def last_changes(self) -> list[str]:
        return [tree.last_change for tree in self._trees.values()]

    @property
    def size(self) -> int:
        """How many elements the page has now, in all its frames."""
        return sum(tree.size for tree in self._trees.values())

    @property
    def is_worn(self) -> bool:
        """Whether it holds far more that is gone than is there, as a recycling list makes it."""
        return self._rows > _SPARE_ROWS + 10 * self.size

    def take(self, reports: dict[str | None, Report]) -> Document:
        """Take in the reports of a browser, by frame."""
        parts = ({name: report[name] for name in _OF_THE_TREE} | {"frame": frame} for frame, report in reports.items())
        return self.apply(list(parts))

    def lend(self, view: View) -> "KeptView":
        """A view of the document as it is now, which later updates leave as it is."""
        return KeptView(**vars(view), snapshot=self)

    def apply(self, update: Update) -> Document:
        """Change the document in place, once its views have let go of it."""
        while self.views:
            self.views.pop().let_go()
        self._trees = {report["frame"]: self._tree_for(report) for report in update}
        for report in update:
            self._trees[report["frame"]].take(report)
            self._rows += sum(1 + len(change["nodes"]) + len(change["states"]) for change in report["changes"])
        self._show_frames(update)
        self.updates.append(update)
        return self.document

    def _show_frames(self, update: Update) -> None:
        by_path = {tuple(report["path"]): self._trees[report["frame"]] for report in update[1:]}
        for report in update:
            for handle, window in report["frames"]:
                if inner := by_path.get((*report["path"], window)):
                    inner.show_in(self._trees[report["frame"]], handle)

    def _tree_for(self, report: Report) -> KeptTree:
        if not report["changes"][0]["isFirst"]:
            return self._trees[report["frame"]]
        self._all_trees.append(KeptTree(report["frame"], self._memory))
        return self._all_trees[-1]


@dataclass(eq=False)
class KeptView(View):
    """A view of a kept snapshot. If it is read after that has changed, it builds its document again."""

    snapshot: KeptSnapshot = field(kw_only=True)

    def __post_init__(self) -> None:
        self.update_count = len(self.snapshot.updates)
        self._as_it_was: Document | None = None  # but for its tree
        if self.is_current:
            self.snapshot.views.append(self)

    @property
    def is_current(self) -> bool:
        return self._as_it_was is None and self.document is self.snapshot.document

    def let_go(self) -> None:
        self._as_it_was = copy.copy(self.document)
        del self.document

    @property
    def url(self) -> str:
        return (self._as_it_was or self.document).url

    @cached_property  # type: ignore[misc]
    def document(self) -> Document:  # type: ignore[override]
        assert self._as_it_was is not None
        again = KeptSnapshot()
        for update in self.snapshot.updates[: self.update_count]:
            again.apply(update)
        again.document.headers = self._as_it_was.headers
        again.document.fetched = self._as_it_was.fetched
        again.document.captured = self._as_it_was.captured
        return again.document
