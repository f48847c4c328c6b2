"""`collect`: a model within a model, whose records become one field."""

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.commands.base import Command
from pagemodel.model import steps
from pagemodel.model.usage import flat_steps

_ONLY_READ = (steps.Find, steps.Each, steps.Table, steps.Extract, steps.Yield, steps.Values, steps.When, steps.Fork)


class Collect(Command[steps.Collect], shape=steps.Collect):
    def acts(self, step: steps.Collect, branch: Branch) -> bool:
        return not all(isinstance(inner, _ONLY_READ) for inner in flat_steps(step.steps))

    async def run(self, step: steps.Collect, cursor: Cursor) -> None:
        start, inner = cursor.node.paths[0], cursor.branch.copy()
        inner.id, inner.node, inner.fields = digest(inner.id, cursor.node.id), start.id if start else None, ()
        records = await cursor.runner.run_apart(cursor, inner)
        cursor.set({step.name: records}, fields=True)
        cursor.note_read(records)
