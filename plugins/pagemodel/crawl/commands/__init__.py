"""What each command does to a branch. A command registers itself by naming the shape of its step."""

from pagemodel.crawl.commands import (
    actions,  # noqa: F401
    article,  # noqa: F401
    blocks,  # noqa: F401
    choices,  # noqa: F401
    collect,  # noqa: F401
    crawl,  # noqa: F401
    download,  # noqa: F401
    elements,  # noqa: F401
    extract,  # noqa: F401
    links,  # noqa: F401
    paginate,  # noqa: F401
    script,  # noqa: F401
    table,  # noqa: F401
    wait,  # noqa: F401
    yield_,  # noqa: F401
)
from pagemodel.crawl.commands.base import command_for

__all__ = ["command_for"]
