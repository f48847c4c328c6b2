"""Finds the records that came or went only because a newer format tells articles, or blocks of content, otherwise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import order_bytes, skip_digest
from pagemodel.crawl.branches.outcome import NoteKind, SkipReason
from pagemodel.crawl.fields.upgrade import ARTICLES_SINCE, BLOCKS_SINCE
from pagemodel.model.steps import Article, Blocks
from pagemodel.model.usage import all_steps
from pagemodel.store.history.incoming import Publication
from pagemodel.store.history.published import Record
from pagemodel.store.kinds import RunStatus

_START = 3  # words, by which a block is looked up
_WHOLE_ADDRESS = re.compile(r"(?:^| › )/[^›…]*$")  # at the end of a label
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
# The run's inputs whose last run was of an older format. One with a `limit`, or left empty by an outage, is none.
_UPGRADED = f"""
    SELECT input, latest.skips FROM pagemodel.run_inputs this CROSS JOIN LATERAL (
        SELECT format_version, skips FROM pagemodel.run_inputs earlier JOIN pagemodel.runs ON runs.id = earlier.run
        WHERE earlier.model = :model AND earlier.input = this.input AND earlier.as_of < :as_of
            AND record_limit IS NULL AND (earlier.records > 0 OR status = '{RunStatus.SUCCESS}')
        ORDER BY earlier.as_of DESC LIMIT 1
    ) latest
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
_BRANCHES = "SELECT id, parent, input, label, position FROM pagemodel.branches WHERE run = :run"
_NOTES = "SELECT text, data FROM pagemodel.notes WHERE run = :run AND kind = :kind"
_OUTDATED = """
    SELECT before FROM pagemodel.changes WHERE run = :run AND before IS NOT NULL
    UNION ALL SELECT data FROM pagemodel.records WHERE model = :model AND last_seen < :as_of
"""
_NEW = "SELECT after FROM pagemodel.changes WHERE run = :run AND after IS NOT NULL"

_Rows = Sequence[sa.Row[Any]]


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
    """Those from a page that an older format skipped, or from behind one, where its `crawl` did not go on."""
    if added := publication.execute(_ADDED, since=ARTICLES_SINCE).all():
        upgraded = publication.stream(_UPGRADED, since=ARTICLES_SINCE)
        skips = {(name, skip) for name, skips in upgraded for skip in skips or ()}
        branches = publication.execute(_BRANCHES).all()
        reached = _with_descendants(_skipped_among(branches, skips), branches)
        yield from _under(added, {branch.position for branch in reached})


def _skipped_among(branches: _Rows, skips: set[tuple[str, str]]) -> Iterator[sa.Row[Any]]:
    """A skip names a branch by its label. One that several share tells nothing, unless it is a whole address."""
    names = [(branch.input, skip_digest(branch.label, SkipReason.NOT_AN_ARTICLE)) for branch in branches]
    namesakes = Counter(names)
    for branch, name in zip(branches, names, strict=True):
        if name in skips and (namesakes[name] == 1 or _WHOLE_ADDRESS.search(branch.label)):
            yield branch


def _with_descendants(ancestors: Iterable[sa.Row[Any]], branches: _Rows) -> Iterator[sa.Row[Any]]:
    children = defaultdict(list)
    for branch in branches:
        children[branch.parent].append(branch)
    waiting = list(ancestors)
    while waiting:
        branch = waiting.pop()
        waiting += children.pop(branch.id, ())
        yield branch


def _articles_left_out(publication: Publication) -> Iterator[int]:
    """Those whose page is still there, but is now taken for a listing."""
    if removed := publication.execute(_REMOVED, since=ARTICLES_SINCE).all():
        listings = {note.text for note in publication.stream(_NOTES, kind=NoteKind.LISTING)}
        yield from (change.id for change in removed if str(change.record.get("url")) in listings)


def _blocks_let_in(publication: Publication) -> Iterator[int]:
    """Those that the former classifier drops, and those that were part of a stored block."""
    if added := publication.execute(_ADDED, since=BLOCKS_SINCE).all():
        undropped = publication.stream(_NOTES, kind=NoteKind.UNDROPPED)
        yield from _under(added, {order_bytes(note.data) for note in undropped})
        yield from _within(added, (_wording(block) for (block,) in publication.stream(_OUTDATED)))


def _blocks_left_out(publication: Publication) -> Iterator[int]:
    """Those that only the former classifier keeps, and those that have become part of another block."""
    if removed := publication.execute(_REMOVED, since=BLOCKS_SINCE).all():
        yield from _within(removed, (note.text for note in publication.stream(_NOTES, kind=NoteKind.DROPPED)))
        yield from _within(removed, (_wording(block) for (block,) in publication.stream(_NEW)))


def _under(added: _Rows, positions: set[bytes]) -> Iterator[int]:
    """The additions that come from the branches at these places in page order."""
    for change in added:
        if any(change.position[:length] in positions for length in range(1, len(change.position) + 1)):
            yield change.id


def _wording(block: Record) -> str:
    return f"{block.get('title') or ''} {block.get('text') or ''}"


def _within(changes: _Rows, texts: Iterable[str]) -> Iterator[int]:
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
