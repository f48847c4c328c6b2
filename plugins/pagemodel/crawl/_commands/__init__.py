"""What each command does to a branch. A command registers itself by naming the shape of its step."""

from pagemodel.crawl._commands import (  # noqa: F401
    _actions,
    _article,
    _blocks,
    _choices,
    _collect,
    _crawl,
    _download,
    _elements,
    _extract,
    _links,
    _paginate,
    _script,
    _table,
    _wait,
    _yield,
)
from pagemodel.crawl._commands._command import command_for

__all__ = ["command_for"]
