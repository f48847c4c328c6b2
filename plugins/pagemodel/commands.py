"""What the behaviour of a command is written with.

A behaviour is a subclass of `Command`, registered in the entry points `pagemodel.commands`. Its shape is written with
`pagemodel.steps`.
"""

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.choices import Choice, CustomChoice
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.commands.base import Action, Children, Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.page.document import Element
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.interface import View

__all__ = [
    "Action",
    "Branch",
    "Children",
    "Choice",
    "Command",
    "Cursor",
    "CustomChoice",
    "Element",
    "Hopeless",
    "Move",
    "PageError",
    "Skipped",
    "Tab",
    "View",
]
