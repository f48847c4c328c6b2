"""What the interpreter asks of a command."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.engines.tab import Tab
from pagemodel.model.steps import Step

S = TypeVar("S", bound=Step)

# None: go on with the next step. A list: this branch ends, and these go on in its place.
Children = list[Branch] | None

_BY_SHAPE: dict[type[Step], "Command[Any]"] = {}


class Command(ABC, Generic[S]):
    def __init_subclass__(cls, shape: type[Step] | None = None) -> None:
        if shape:
            _BY_SHAPE[shape] = cls()

    def acts(self, step: S, branch: Branch) -> bool:
        """Whether this would change the page, so that the branch needs a turn of its own."""
        return self.leaves(step, branch)

    def leaves(self, step: S, branch: Branch) -> bool:
        """Whether this opens another page, so that the branch needs no way back to its own."""
        return False

    @abstractmethod
    async def run(self, step: S, cursor: Cursor) -> Children: ...

    async def enter(self, step: S, cursor: Cursor, choice: dict[str, Any]) -> Children:
        """Begin a branch that `run` made with `enter`."""
        raise TypeError(f"`{step.command}` makes no such branches")

    async def play(self, step: S, tab: Tab, move: Move, timeout: float) -> object:
        """Make one of this command's moves, for the first time or in a replay."""
        raise TypeError(f"`{step.command}` makes no moves")


def command_for(step: Step) -> Command[Any]:
    return _BY_SHAPE[type(step)]
