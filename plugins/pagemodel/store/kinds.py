"""The values that a run's status and a record's change can have. Each is stored as it is spelled here.

A row gives them back as plain strings, so compare with `==`.
"""

from enum import StrEnum


class RunStatus(StrEnum):
    """How a run stands: the column `runs.status`."""

    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"
    HELD = "held"  # the crawl was good, but a check keeps its records back until somebody accepts them


class ChangeKind(StrEnum):
    """What became of a record: the column `changes.change`."""

    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    REKEYED = "rekeyed"  # only tells a copy of `records` to drop a key, and is no part of any record's history
