"""Leaves the rest of a long list unread once one turn alone has given all the records that `limit` wants."""

from collections.abc import Sequence

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.cursor import Cursor

_ALWAYS_READ = 128  # children of one step


def is_met(parent: Cursor, children: Sequence[Branch], done: int) -> bool:
    """Whether enough records come before all but the first `done` children. It looks only when `done` has doubled."""
    if done < _ALWAYS_READ or done.bit_count() > 1 or parent.nested:
        return False
    quota = parent.context.quota
    records = parent.outcome.records
    if quota is None or len(records) < quota:
        return False
    start_of_rest = min(child.order for child in children[done:])
    keys = [record.key for record in records if record.order < start_of_rest]
    # The ledger drops some unprintable characters, and two keys may then be one.
    distinct = {key for key in keys if key is not None and key.isprintable()}
    return len(distinct) + keys.count(None) >= quota
