"""The small part of a crawl that a model's test covers: the first pages of each list and the first items of each."""

from collections import Counter
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.choices import CrawlPage, PageOfList
from pagemodel.crawl.branches.outcome import BranchState, Entry
from pagemodel.crawl.branches.program import Node
from pagemodel.page.errors import NotArchived

if TYPE_CHECKING:
    from pagemodel.crawl.branches.cursor import Cursor

BEYOND_THE_SAMPLE = "beyond the sample"  # why the other items are skipped


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """How much of a crawl is run. It goes by position alone, so the same pages always give the same part."""

    pages: int  # of each `paginate`
    items: int  # of each other array command, on each page

    async def crop(self, running: Coroutine[Any, Any, list[Branch] | None], cursor: "Cursor") -> list[Branch] | None:
        """Run a step, and leave out those of its branches that lie beyond the excerpt."""
        node = cursor.node
        queued = cursor.outcome.children
        earlier = len(queued)
        try:
            children = await running
        except NotArchived as error:
            advice = "If the model is right, record it again with `pagemodel test --record`"
            raise NotArchived(f"{error}. {advice}", error.url) from None
        queued[earlier:] = self._pages_within(queued[earlier:], node)
        if children is None or node.step.ways:
            return children
        for child in children[self.items :]:
            cursor.skip(child, BEYOND_THE_SAMPLE)
        return children[: self.items]

    def _pages_within(self, entries: list[Entry], node: Node) -> list[Entry]:
        """A list's next page and a crawl's links are not given as children, but queued."""
        kept = []
        links: Counter[bool] = Counter()  # those that are wanted count apart from those that only lead on
        for entry in entries:
            choice = entry.branch.choice
            if entry.branch.node == node.id and entry.state in BranchState.unfinished():
                if isinstance(choice, PageOfList) and entry.branch.order[-1] >= self.pages:
                    continue
                if isinstance(choice, CrawlPage):
                    links[choice.is_wanted] += 1
                    if links[choice.is_wanted] > self.items:
                        continue
            kept.append(entry)
        return kept
