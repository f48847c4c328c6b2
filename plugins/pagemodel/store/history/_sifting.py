"""Finds the records that came or went only because a newer format tells articles, or blocks of content, otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import order_bytes
from pagemodel.crawl.branches.outcome import NoteKind
from pagemodel.crawl.fields.upgrade import ARTICLES_SINCE, BLOCKS_SINCE
from pagemodel.model.steps import Article, Blocks
from pagemodel.model.usage import all_steps
from pagemodel.store.history.incoming import Publication
from pagemodel.store.history.published import Record
from pagemodel.store.kinds import RunStatus

_START = 3  # words, by which a block is looked up
_words_of = re.compile(r"\w+").findall

# The last run that found the record before a row of `changes`.
PREVIOUS_RUN = """
    SELECT format_version, reread FROM pagemodel.sightings
    CROSS JOIN LATERAL (
        SELECT run FROM pagemodel.run_inputs
        WHERE model = :model AND input = sightings.input AND as_of >= since AND as_of < least(changes.as_of, until)
        ORDER BY as_of DESC LIMIT 1
    ) sighted
    JOIN pagemodel.runs ON runs.id = sighted.run
    WHERE sightings.model = :model AND sightings.key = changes.key
    ORDER BY runs.as_of DESC LIMIT 1
"""
# The run's inputs whose last green run without a `limit` was of an older format.
_UPGRADED = f"""
    SELECT input, whole.skips AS skipped_then, this.skips AS skipped_now
    FROM pagemodel.run_inputs this CROSS JOIN LATERAL (
        SELECT format_version, skips FROM pagemodel.run_inputs earlier JOIN pagemodel.runs ON runs.id = earlier.run
        WHERE earlier.model = :model AND earlier.input = this.input AND earlier.as_of < :as_of
            AND status = '{RunStatus.SUCCESS}' AND record_limit IS NULL
        ORDER BY earlier.as_of DESC LIMIT 1
    ) whole
    WHERE this.run = :run AND format_version < :since
"""
_ADDED = f"""
    SELECT id, after AS record, position FROM pagemodel.changes JOIN incoming USING (key)
    WHERE run = :run AND change = 'added' AND key IN (
        SELECT key FROM incoming, unnest(inputs) AS finder (input) JOIN ({_UPGRADED}) upgraded USING (input)
    )
"""
_REMOVED = f"""
    SELECT id, before AS record FROM pagemodel.changes
    WHERE run = :run AND change = 'removed' AND (SELECT format_version FROM ({PREVIOUS_RUN}) previous) < :since
"""
_NOTES = "SELECT input, text, data FROM pagemodel.notes WHERE run = :run AND kind = :kind"
_OUTDATED = """
    SELECT before FROM pagemodel.changes WHERE run = :run AND before IS NOT NULL
    UNION ALL SELECT data FROM pagemodel.records WHERE model = :model AND last_seen < :as_of
"""
_NEW = "SELECT after FROM pagemodel.changes WHERE run = :run AND after IS NOT NULL"

_Changes = Sequence[sa.Row[Any]]


def sifted_changes(publication: Publication) -> set[int]:
    """The ids of such additions and removals, in a run that has just been merged."""
    steps = list(all_steps(publication.plan.model))
    ids: set[int] = set()
    if any(isinstance(step, Article) for step in steps):
        ids.update(_articles_let_in(publication), _articles_left_out(publication))
    if any(isinstance(step, Blocks) for step in steps):
        ids.update(_blocks_let_in(publication), _blocks_left_out(publication))
    return ids


def _articles_let_in(publication: Publication) -> Iterator[int]:
    """Those from a page that an older format skipped. A label that several pages go by tells nothing."""
    if added := publication.execute(_ADDED, since=ARTICLES_SINCE).all():
        unskipped = {
            (name, skip)
            for name, skipped_then, skipped_now in publication.stream(_UPGRADED, since=ARTICLES_SINCE)
            for skip in set(skipped_then or ()).difference(skipped_now or ())
        }
        namesakes = defaultdict(list)
        for name, skip, (order, url) in publication.stream(_NOTES, kind=NoteKind.UNSKIPPED):
            if (name, skip) in unskipped:
                namesakes[name, skip].append((url, order))
        telling = (pages for pages in namesakes.values() if len({url for url, _ in pages}) == 1)
        yield from _under(added, (order for pages in telling for _, order in pages))


def _articles_left_out(publication: Publication) -> Iterator[int]:
    """Those whose page is still there, but is now taken for a listing."""
    if removed := publication.execute(_REMOVED, since=ARTICLES_SINCE).all():
        listings = {note.text for note in publication.stream(_NOTES, kind=NoteKind.LISTING)}
        yield from (change.id for change in removed if str(change.record.get("url")) in listings)


def _blocks_let_in(publication: Publication) -> Iterator[int]:
    """Those that the former classifier drops, and those that were part of a stored block."""
    if added := publication.execute(_ADDED, since=BLOCKS_SINCE).all():
        yield from _under(added, (note.data for note in publication.stream(_NOTES, kind=NoteKind.UNDROPPED)))
        yield from _within(added, (_wording(block) for (block,) in publication.stream(_OUTDATED)))


def _blocks_left_out(publication: Publication) -> Iterator[int]:
    """Those that only the former classifier keeps, and those that have become part of another block."""
    if removed := publication.execute(_REMOVED, since=BLOCKS_SINCE).all():
        yield from _within(removed, (note.text for note in publication.stream(_NOTES, kind=NoteKind.DROPPED)))
        yield from _within(removed, (_wording(block) for (block,) in publication.stream(_NEW)))


def _under(added: _Changes, orders: Iterable[list[int]]) -> Iterator[int]:
    """The additions that come from the branches at these places in page order."""
    positions = {order_bytes(tuple(order)) for order in orders}
    for change in added:
        if any(change.position[:length] in positions for length in range(1, len(change.position) + 1)):
            yield change.id


def _wording(block: Record) -> str:
    return f"{block.get('title') or ''} {block.get('text') or ''}"


def _within(changes: _Changes, texts: Iterable[str]) -> Iterator[int]:
    """The changes whose blocks stand word for word in one of the texts."""
    by_start = defaultdict(list)
    for change in changes:
        passage = _words_of(_wording(change.record))
        by_start[tuple(passage[:_START])].append((change.id, passage))
    for words in map(_words_of, texts):
        for place in range(len(words)):
            for length in range(1, _START + 1):
                candidates = by_start.get(tuple(words[place : place + length]), ())
                yield from (id_ for id_, passage in candidates if words[place : place + len(passage)] == passage)
