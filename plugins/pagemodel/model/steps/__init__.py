"""The shapes of pagemodel's own commands. What each does is in `pagemodel.crawl.commands`."""

from pagemodel.model.step import Step
from pagemodel.model.steps._actions import Click, Download, Fill, Goto, Hover, Press, Script, Select, Wait
from pagemodel.model.steps._flow import Collect, Fork, Steps, Values, When
from pagemodel.model.steps._lists import Blocks, Crawl, Each, Follow, Paginate, Table
from pagemodel.model.steps._records import Article, Extract, Find, Yield
from pagemodel.model.steps._request import Request
from pagemodel.model.steps._response import Response

__all__ = [
    "Article",
    "Blocks",
    "Click",
    "Collect",
    "Crawl",
    "Download",
    "Each",
    "Extract",
    "Fill",
    "Find",
    "Follow",
    "Fork",
    "Goto",
    "Hover",
    "Paginate",
    "Press",
    "Request",
    "Response",
    "Script",
    "Select",
    "Step",
    "Steps",
    "Table",
    "Values",
    "Wait",
    "When",
    "Yield",
]
