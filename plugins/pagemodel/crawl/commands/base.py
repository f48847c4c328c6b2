"""What the interpreter asks of a command, and how it finds the one for a step."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, Generic, TypeVar

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.choices import Choice
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.engines.tab import Tab
from pagemodel.errors import UsageError
from pagemodel.model.step import BEHAVIOURS, ActionStep, Step

S = TypeVar("S", bound=Step)
A = TypeVar("A", bound=ActionStep)

# None: go on with the next step. A list: this branch ends, and these go on in its place.
Children = list[Branch] | None


class Command(ABC, Generic[S]):
    """The behaviour of one kind of step. A single instance serves every branch, so it keeps nothing about one."""

    @abstractmethod
    async def run(self, step: S, cursor: Cursor) -> Children:
        """Run the step on a branch. An array command gives the branch of each choice."""

    async def enter(self, step: S, cursor: Cursor, choice: Choice) -> Children:
        """Begin a branch that `run` made with `enter`."""
        raise TypeError(f"`{step.command}` makes a branch with `enter`, but has no method `enter`")

    async def play(self, step: S, tab: Tab, move: Move, timeout: float) -> object:
        """Make one of this command's moves, for the first time or in a replay."""
        raise TypeError(f"`{step.command}` makes a move, but has no method `play`")

    def acts(self, step: S, branch: Branch) -> bool:
        """Whether this would change the page now, so that the branch needs a turn of its own."""
        return step.acts or self.leaves(step, branch)

    def leaves(self, step: S, branch: Branch) -> bool:
        """Whether this opens another page now, so that the branch needs no way back to its own.

        An array command does so only as it enters a choice.
        """
        return step.opens_page and (not step.forks or branch.choice is not None)


class Action(Command[A]):
    """A command that does one thing to the first visible match of its locator. `play` does that thing."""

    async def run(self, step: A, cursor: Cursor) -> Children:
        if not step.optional or await cursor.shows(step):
            await self.act(step, cursor)
        return None

    async def act(self, step: A, cursor: Cursor) -> None:
        selector = step.selector(cursor.lookup)
        await cursor.move(Move(cursor.node.id, cursor.place(step.within), selector, self.argument(step, cursor)))

    def argument(self, step: A, cursor: Cursor) -> str:
        """What `play` needs of the branch's variables, which a replay does not have. It is `move.argument` there."""
        return ""


def command_for(step: Step) -> Command[Any]:
    return _command_named(step.command)


@cache
def _command_named(name: str) -> Command[Any]:
    behaviour = BEHAVIOURS[name]
    if not (isinstance(behaviour, type) and issubclass(behaviour, Command)):
        raise UsageError(f"`{name}` in `{BEHAVIOURS.group}` must be a subclass of Command")
    return behaviour()
