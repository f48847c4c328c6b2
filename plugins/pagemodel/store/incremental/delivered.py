"""Which `only_new` links are delivered. A link is, once all under it is done and its records are published."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import order_bytes
from pagemodel.crawl.branches.novelty import gap_key, retried_key
from pagemodel.crawl.plan import Plan
from pagemodel.model import steps
from pagemodel.store.bulk import copy_rows
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import branches, notes, retries, staged

LATER_TRIES = 3
RETRIED = "retried"  # the source and the kind of the notes that say which links a run tries again
_FINAL_SKIPS = ("seen before", "dead link", "not a page", "not an article", "excluded")

_SEEN = """
    SELECT key, false FROM pagemodel.seen WHERE model = :model AND key = ANY(:keys)
    UNION ALL SELECT text, true FROM pagemodel.notes WHERE run = :run AND source = :retried
"""
_ADD = "INSERT INTO pagemodel.seen SELECT :model, unnest(CAST(:keys AS text[])) ON CONFLICT DO NOTHING"
_FORGET = "DELETE FROM pagemodel.seen WHERE model = :model AND key = ANY(:keys)"


class _Link(NamedTuple):
    key: str
    tries: int  # by later runs, this one included


class Links(dict[bytes, list[_Link]]):
    """The links that are new to a run, by the position of their branch."""

    def above(self, position: bytes) -> list[_Link]:
        """Those that lead to a position, the outermost first."""
        return [link for prefix in _prefixes(position) for link in self.get(prefix, ())]

    def innermost(self, position: bytes) -> str | None:
        return links[-1].key if (links := self.above(position)) else None


def seen_among(connection: sa.Connection, plan: Plan, keys: Sequence[str]) -> set[str]:
    """A link that this run tries again counts too, so that its list does not deliver it a second time."""
    values = {"model": plan.model.name, "run": plan.run, "keys": list(keys), "retried": RETRIED}
    rows = connection.execute(sa.text(_SEEN), values).all()
    known = {key for key, _ in rows} | {retried_key(key) for key, is_retried in rows if is_retried}
    return known.intersection(keys)


def links_of_run(connection: sa.Connection, plan: Plan) -> Links:
    links = Links()
    listed = sa.select(notes.c.kind, notes.c.text, notes.c.data).where(notes.c.run == plan.run)
    listed = listed.where(notes.c.kind.in_(["new", RETRIED])).order_by(notes.c.kind.desc(), notes.c.number)
    for kind, key, (detail, order) in connection.execute(listed):
        links.setdefault(order_bytes(order), []).append(_Link(key, detail if kind == RETRIED else 0))
    return links


def note_delivered(connection: sa.Connection, plan: Plan) -> list[str]:
    """Part of a publish. Gives what to tell the user."""
    links = links_of_run(connection, plan)
    last = connection.execute(winners(plan).limit(1).offset(plan.limit - 1)).first() if plan.limit else None
    unfinished = sa.select(branches.c.id, branches.c.position, branches.c.state, branches.c.reason, branches.c.input)
    unfinished = unfinished.where(branches.c.run == plan.run, branches.c.state != "done")
    rows = connection.execute(unfinished.where(sa.func.coalesce(branches.c.reason, "").not_in(_FINAL_SKIPS))).all()
    # A link that robots.txt rules out is not delivered, but it does not hold up the page that leads to it.
    undone = [row for row in rows if row.state != "skipped" or row.reason == "limit"]
    left_out = _left_out(connection, plan, last)
    positions = (*(row.position for row in undone), *(row.position for row in left_out))
    open_ = {row.position for row in rows} | {prefix for position in positions for prefix in _prefixes(position)}

    # A link met twice is delivered if it is anywhere. One that is tried again needs all its branches.
    delivered = {link.key for position, here in links.items() if position not in open_ for link in here}
    delivered -= {link.key for position in open_ for link in links.get(position, ()) if link.tries}
    _change(connection, _ADD, plan, delivered)

    failed = [row for row in undone if row.state != "skipped" and (last is None or row.position <= last.position)]
    to_retry = {row.id: links.above(row.position) for row in failed}
    if any(isinstance(part, steps.Paginate) and part.until for part in plan.model.parts):
        # What is not tried again by itself has to be found in its list, however far back.
        lost = [row for row in undone if not _will_be_retried(to_retry.get(row.id, []))]
        _note_gaps(connection, plan, {row.input for row in (*left_out, *lost)})
    return _queue_retries(connection, plan, to_retry)


def _will_be_retried(links: list[_Link]) -> bool:
    return bool(links) and max(link.tries for link in links) < LATER_TRIES


def _prefixes(position: bytes) -> Iterator[bytes]:
    return (position[:length] for length in range(1, len(position) + 1))


def _left_out(connection: sa.Connection, plan: Plan, last: sa.Row[Any] | None) -> Sequence[Any]:
    """The records past `limit`."""
    if last is None:
        return ()
    beyond = sa.tuple_(staged.c.position, staged.c.number) > (last.position, last.number)
    return connection.execute(
        sa.select(staged.c.position, staged.c.input).where(staged.c.run == plan.run, beyond)
    ).all()


def _change(connection: sa.Connection, statement: str, plan: Plan, keys: set[str]) -> None:
    connection.execute(sa.text(statement), {"model": plan.model.name, "keys": sorted(keys)})


def _note_gaps(connection: sa.Connection, plan: Plan, broken_off: set[str]) -> None:
    walked = sa.select(notes.c.input).where(notes.c.run == plan.run, notes.c.kind == "list").distinct()
    _change(connection, _FORGET, plan, {gap_key(name) for name in connection.scalars(walked)})
    _change(connection, _ADD, plan, {gap_key(name) for name in broken_off})


def _queue_retries(connection: sa.Connection, plan: Plan, links_of: dict[str, list[_Link]]) -> list[str]:
    connection.execute(retries.delete().where((retries.c.run == plan.run) | (retries.c.taken_by == plan.run)))
    # These two note their link only once it has opened, so a failed one is under no link yet.
    unnoted = any(isinstance(part, steps.Goto | steps.Crawl) and part.only_new for part in plan.model.parts)
    rows, given_up = [], set()
    for branch, links in links_of.items():
        tries = max((link.tries for link in links), default=0)
        if tries >= LATER_TRIES:
            given_up.add(links[0].key)
        elif links or unnoted:
            rows.append((plan.run, branch, plan.model.name, list(dict.fromkeys(link.key for link in links)), tries))
    copy_rows(connection, retries.fullname, ("run", "branch", "model", "keys", "tries"), rows)
    count = len(given_up)
    return [f"gave up on {count:,} link{'s' * (count > 1)} after {LATER_TRIES} more runs"] if count else []
