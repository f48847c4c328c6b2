"""Which `only_new` links are delivered. A link is, once all under it is done and its records are published."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import order_bytes
from pagemodel.crawl.branches.novelty import gap_key, retried_key
from pagemodel.crawl.branches.outcome import BranchState, NoteKind, SkipReason
from pagemodel.crawl.plan import Plan
from pagemodel.model.usage import all_steps
from pagemodel.store._bulk import copy_rows
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import branches, notes, retries, staged

LATER_TRIES = 3
# The source and the kind of the notes that say which links a run tries again. Plain text, as digests hold its `repr`.
RETRIED = NoteKind.RETRIED.value
_FINAL_SKIPS = (
    SkipReason.SEEN_BEFORE,
    SkipReason.DEAD_LINK,
    SkipReason.NOT_A_PAGE,
    SkipReason.NOT_AN_ARTICLE,
    SkipReason.EXCLUDED,
)

_SEEN = """
    SELECT key, false FROM pagemodel.seen WHERE model = :model AND key = ANY(:keys)
    UNION ALL SELECT text, true FROM pagemodel.notes WHERE run = :run AND source = :retried
"""
_ADD = "INSERT INTO pagemodel.seen SELECT :model, unnest(CAST(:keys AS text[])) ON CONFLICT DO NOTHING"
_FORGET = "DELETE FROM pagemodel.seen WHERE model = :model AND key = ANY(:keys)"


class _Link(NamedTuple):
    """A link that no earlier run has delivered."""

    key: str
    tries: int  # by later runs, this one included


class Links(dict[bytes, list[_Link]]):
    """The links that are new to a run, by the position of their branch."""

    def above(self, position: bytes) -> list[_Link]:
        """Those that lead to a position, the outermost first."""
        return [link for prefix in _prefixes(position) for link in self.get(prefix, ())]

    def innermost(self, position: bytes) -> str | None:
        links = self.above(position)
        return links[-1].key if links else None

    def delivered(self, open_positions: set[bytes]) -> set[str]:
        """A link met twice is delivered if it is anywhere. One that is tried again needs all its branches."""
        finished = {link.key for position, here in self.items() if position not in open_positions for link in here}
        return finished - {link.key for position in open_positions for link in self.get(position, ()) if link.tries}


def seen_among(connection: sa.Connection, plan: Plan, keys: Sequence[str]) -> set[str]:
    """A link that this run tries again counts too, so that its list does not deliver it a second time."""
    values = {"model": plan.model.name, "run": plan.run, "keys": list(keys), "retried": RETRIED}
    rows = connection.execute(sa.text(_SEEN), values).all()
    known = {key for key, _ in rows} | {retried_key(key) for key, is_retried in rows if is_retried}
    return known.intersection(keys)


def links_of_run(connection: sa.Connection, plan: Plan) -> Links:
    links = Links()
    listed = sa.select(notes.c.kind, notes.c.text, notes.c.data).where(notes.c.run == plan.run)
    listed = listed.where(notes.c.kind.in_([NoteKind.NEW, RETRIED])).order_by(notes.c.kind.desc(), notes.c.number)
    for kind, key, (detail, order) in connection.execute(listed):
        tries = detail if kind == RETRIED else 0
        links.setdefault(order_bytes(order), []).append(_Link(key, tries))
    return links


def note_delivered(connection: sa.Connection, plan: Plan) -> list[str]:
    """Part of a publish. Gives what to tell the user."""
    links = links_of_run(connection, plan)
    last = _last_within_limit(connection, plan)
    unfinished = _unfinished(connection, plan)
    undone = [row for row in unfinished if _holds_up_its_page(row)]
    left_out = _left_out(connection, plan, last)

    open_positions = {row.position for row in unfinished}
    for row in (*undone, *left_out):
        open_positions.update(_prefixes(row.position))
    _change(connection, _ADD, plan, links.delivered(open_positions))

    to_retry = {row.id: links.above(row.position) for row in undone if _is_worth_a_retry(row, last)}
    if any(step.stops_at_seen for step in all_steps(plan.model)):
        _note_gaps(connection, plan, _broken_off(undone, left_out, to_retry))
    return _queue_retries(connection, plan, to_retry)


def _last_within_limit(connection: sa.Connection, plan: Plan) -> sa.Row[Any] | None:
    """The last record that `limit` lets through, if the run has that many."""
    if not plan.limit:
        return None
    return connection.execute(winners(plan).limit(1).offset(plan.limit - 1)).first()


def _unfinished(connection: sa.Connection, plan: Plan) -> Sequence[Any]:
    """The branches that are neither done nor skipped for good."""
    query = sa.select(branches.c.id, branches.c.position, branches.c.state, branches.c.reason, branches.c.input).where(
        branches.c.run == plan.run,
        branches.c.state != BranchState.DONE,
        sa.func.coalesce(branches.c.reason, "").not_in(_FINAL_SKIPS),
    )
    return connection.execute(query).all()


def _holds_up_its_page(row: sa.Row[Any]) -> bool:
    """A link that robots.txt rules out is not delivered, but it does not hold up the page that leads to it."""
    return bool(row.state != BranchState.SKIPPED or row.reason == SkipReason.LIMIT)


def _is_worth_a_retry(row: sa.Row[Any], last: sa.Row[Any] | None) -> bool:
    return row.state != BranchState.SKIPPED and (last is None or row.position <= last.position)


def _broken_off(undone: Sequence[Any], left_out: Sequence[Any], to_retry: dict[str, list[_Link]]) -> set[str]:
    """The inputs with something that is not tried again by itself, and so has to be found in its list again."""
    lost = [row for row in undone if not _will_be_retried(to_retry.get(row.id, []))]
    return {row.input for row in (*left_out, *lost)}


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
    walked = sa.select(notes.c.input).where(notes.c.run == plan.run, notes.c.kind == NoteKind.LIST).distinct()
    _change(connection, _FORGET, plan, {gap_key(name) for name in connection.scalars(walked)})
    _change(connection, _ADD, plan, {gap_key(name) for name in broken_off})


def _queue_retries(connection: sa.Connection, plan: Plan, links_of: dict[str, list[_Link]]) -> list[str]:
    connection.execute(retries.delete().where((retries.c.run == plan.run) | (retries.c.taken_by == plan.run)))
    unnoted = any(step.skips_seen_on_opening for step in all_steps(plan.model))
    rows = []
    given_up = set()
    for branch, links in links_of.items():
        tries = max((link.tries for link in links), default=0)
        if tries >= LATER_TRIES:
            given_up.add(links[0].key)
        elif links or unnoted:
            rows.append((plan.run, branch, plan.model.name, list(dict.fromkeys(link.key for link in links)), tries))
    copy_rows(connection, retries.fullname, ("run", "branch", "model", "keys", "tries"), rows)
    if not given_up:
        return []
    noun = "link" if len(given_up) == 1 else "links"
    return [f"gave up on {len(given_up):,} {noun} after {LATER_TRIES} more runs"]
