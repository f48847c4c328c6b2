"""`collect`: a model within a model, whose records become one field."""

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.subtree import Subtree
from pagemodel.crawl.commands.base import Command
from pagemodel.model import steps
from pagemodel.model.usage import flat_steps


class Collect(Command[steps.Collect]):
    """Runs its steps on a copy of the branch, which starts with no fields."""

    def acts(self, step: steps.Collect, branch: Branch) -> bool:
        return not all(inner.only_reads for inner in flat_steps(step.steps))

    async def run(self, step: steps.Collect, cursor: Cursor) -> None:
        [first] = cursor.node.paths
        inner = cursor.branch.copy()
        inner.id = digest(inner.id, cursor.node.id)
        inner.node = first.id if first else None
        inner.fields = ()
        records = await Subtree(cursor, inner).records()
        cursor.set({step.name: records}, fields=True)
        cursor.note_read(records)
