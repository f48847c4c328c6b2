"""Merges a run's records into the history.

The usual run is its model's newest, and what it found is merged by a few statements. What it did not find, and all of a
run that comes late, goes through `restate`, which works out each key's timeline from the sightings.
"""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from pagemodel.store.history._restatement import restate
from pagemodel.store.history._search_blocks import BlockWriter
from pagemodel.store.history._upgrade import Upgrade
from pagemodel.store.history.figures import adjust_record_count
from pagemodel.store.history.incoming import Publication, load_incoming
from pagemodel.store.history.key_change import follow_key
from pagemodel.store.incremental.equals import rank_equals, remember_links, skips_seen
from pagemodel.store.incremental.watermarks import move_watermarks
from pagemodel.store.judging.checks import check_shrinking
from pagemodel.store.judging.coverage import Coverage, write_coverage
from pagemodel.store.judging.report import Report
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.tables import changes, records, runs

_FEW_RECORDS = 500

# Where this run differs from the one before it, a sighting is cut or begun. The input's next run stays as it was.
_SIGHTINGS = """
    WITH following AS MATERIALIZED (
        SELECT input, (
            SELECT min(as_of) FROM pagemodel.run_inputs later
            WHERE later.model = :model AND later.input = this.input AND later.as_of > :as_of
        ) AS next
        FROM pagemodel.run_inputs this WHERE run = :run
    ), differing AS (
        SELECT key, input, known.address
        FROM (SELECT key, unnest(inputs) AS input, true AS found FROM incoming) found
        FULL JOIN (
            SELECT key, input, sightings.ctid AS address FROM pagemodel.sightings JOIN following USING (input)
            WHERE model = :model AND since <= :as_of AND (until IS NULL OR until > :as_of)
        ) known USING (key, input)
        WHERE found IS NULL OR known.address IS NULL
    ), cut AS (
        DELETE FROM pagemodel.sightings
        WHERE ctid = ANY (ARRAY(SELECT address FROM differing WHERE address IS NOT NULL))
        RETURNING key, input, since, until
    )
    INSERT INTO pagemodel.sightings (model, key, input, since, until)
    SELECT :model, key, input, :as_of, next
    FROM (SELECT * FROM differing JOIN following USING (input) WHERE address IS NULL ORDER BY key) begun
    UNION ALL SELECT :model, key, input, since, :as_of FROM cut WHERE since < :as_of
    UNION ALL SELECT :model, key, input, next, until FROM cut JOIN following USING (input)
    WHERE next < coalesce(until, 'infinity')
"""
# Most records are as they were, and one pass confirms them. It compares bytes, since 5 and 5.0 are equal as JSONB.
_CHANGES_AND_RECORDS = """
    WITH confirmed AS (
        UPDATE pagemodel.records old SET last_seen = :as_of, place = new.place FROM incoming new
        WHERE old.model = :model AND old.key = new.key AND record_image_eq(ROW(old.data), ROW(new.data))
        RETURNING new.place
    ), differing AS (
        SELECT key, place, data AS after,
            (SELECT data FROM pagemodel.records WHERE model = :model AND key = incoming.key LIMIT 1) AS before
        FROM incoming WHERE NOT EXISTS (SELECT FROM confirmed WHERE place = incoming.place)
    ), noted AS (
        INSERT INTO pagemodel.changes (model, key, run, as_of, change, before, after, fields)
        SELECT :model, key, :run, :as_of, CASE WHEN before IS NULL THEN 'added' ELSE 'changed' END,
            before, after, pagemodel.changed_fields(before, after)
        FROM differing WHERE before IS DISTINCT FROM after ORDER BY place
    ), changed AS (
        INSERT INTO pagemodel.records (model, key, data, first_seen, last_seen, place)
        SELECT :model, key, after, :as_of, :as_of, place FROM differing WHERE before IS NOT NULL
        ON CONFLICT (model, key) DO UPDATE SET data = excluded.data, last_seen = :as_of, place = excluded.place
    )
    INSERT INTO pagemodel.records (model, key, data, first_seen, last_seen, place)
    SELECT :model, key, after, :as_of, :as_of, place FROM differing WHERE before IS NULL
"""
# With nothing stored, there is nothing to compare.
_FIRST_CHANGES_AND_RECORDS = """
    WITH noted AS (
        INSERT INTO pagemodel.changes (model, key, run, as_of, change, after)
        SELECT :model, key, :run, :as_of, 'added', data FROM incoming ORDER BY place
    )
    INSERT INTO pagemodel.records (model, key, data, first_seen, last_seen, place)
    SELECT :model, key, data, :as_of, :as_of, place FROM incoming
"""
_RETURNED = """
    UPDATE pagemodel.records
    SET first_seen = (SELECT min(as_of) FROM pagemodel.changes WHERE model = :model AND key = records.key)
    WHERE model = :model AND first_seen = :as_of
        AND key IN (SELECT key FROM pagemodel.changes WHERE model = :model AND change = 'removed')
"""
_MISSING = "SELECT key FROM pagemodel.records WHERE model = :model AND last_seen < :as_of"
_OF_THESE_INPUTS = """
    AND key IN (
        SELECT key FROM pagemodel.sightings
        WHERE model = :model
            AND input IN (SELECT input FROM pagemodel.run_inputs WHERE run = :run AND (releases OR unsteady))
    )
"""
_EVERY_KEY = f"""
    SELECT key FROM pagemodel.sightings WHERE model = :model
    UNION SELECT key FROM pagemodel.changes WHERE run = :run AND change <> '{ChangeKind.REKEYED}'
"""
# A late run that finds a key as it was just before, by the only input ever to have it, tells nothing new of it.
_BUT_THOSE_CONFIRMED = """
    EXCEPT SELECT key FROM incoming
    JOIN (
        SELECT key, min(input) AS input FROM pagemodel.sightings WHERE model = :model
        GROUP BY key HAVING count(*) = 1 AND min(since) < :as_of
    ) alone USING (key)
    JOIN (
        SELECT DISTINCT ON (key) key, after FROM pagemodel.changes WHERE model = :model AND as_of < :as_of
        ORDER BY key, as_of DESC
    ) earlier USING (key)
    JOIN pagemodel.records USING (key)
    WHERE model = :model AND last_seen > :as_of AND after = incoming.data AND input IN (
        SELECT input FROM pagemodel.run_inputs earlier JOIN pagemodel.runs ON id = run
        WHERE earlier.model = :model AND earlier.as_of < :as_of AND (own_inputs OR NOT :own_inputs)
    )
"""


@dataclass
class Published:
    """What a publish did. The counts leave out the changes that only an upgrade made."""

    added: int
    changed: int
    removed: int
    remarks: list[str]
    doubts: list[str]  # why it should be undone, unless the run is accepted


def publish(publication: Publication, report: Report, coverage: Coverage, *, is_trial: bool = False) -> Published:
    """Merge the run into the history, within the caller's transaction. Raises `OutdatedKey`.

    A trial must be rolled back. Nobody ever sees its changes, so other models need not wait for it.
    """
    plan = publication.plan
    run = publication.run
    # The statistics know nothing of a new run, and a loop planned for one row would take quadratic time.
    is_small = sum(coverage.records.values()) <= _FEW_RECORDS
    publication.execute(f"SET LOCAL enable_nestloop = {is_small}")
    load_incoming(publication, report, coverage)
    lock_history(publication.connection, run.model)
    if not is_trial:
        lock_publishing(publication.connection)
    newest = _is_newest(publication)
    removes = coverage.allows_removals(plan)
    upgrade = Upgrade.if_needed(publication)
    search_blocks = BlockWriter(publication)

    write_coverage(publication.connection, plan, run, coverage)
    key_change = follow_key(publication, whole=newest and run.own_inputs and coverage.is_whole)
    publication.connection.execute(runs.update().where(runs.c.id == run.id).values(published_at=sa.func.now()))
    if upgrade:
        upgrade.prepare(newest=newest, finds_all=removes and run.own_inputs)
    shrinking = _merge_and_check(publication, newest=newest, removes=removes)
    if upgrade:
        upgrade.mark_changes(newest=newest)
    search_blocks.catch_up()
    remarks = key_change.remarks + move_watermarks(publication.connection, plan, run, coverage)
    return _outcome(publication, remarks, key_change.doubts + shrinking)


def lock_history(connection: sa.Connection, model: str) -> None:
    """Keep the model's records as they are. It comes before `lock_publishing`, so a wait holds up no other model."""
    name = sa.func.hashtextextended(f"pagemodel history {model}", 0)
    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(name)))


def lock_publishing(connection: sa.Connection) -> None:
    """One publish at a time, over all models, so that the ids of `changes` become visible in order."""
    connection.execute(sa.text("SELECT pg_advisory_xact_lock(hashtextextended('pagemodel publish', 0))"))


def _is_newest(publication: Publication) -> bool:
    """Whether the run is dated later than all that has been published, a part of itself included."""
    run = publication.run
    as_new = sa.exists().where(runs.c.model == run.model, runs.c.as_of >= run.as_of, runs.c.published_at.is_not(None))
    return not publication.connection.scalar(sa.select(as_new))


def _merge_and_check(publication: Publication, *, newest: bool, removes: bool) -> list[str]:
    """Merge the incoming records, and give the doubts about how many are left."""
    model = publication.plan.model
    is_known_by_link = skips_seen(model) and not model.key
    if is_known_by_link:
        rank_equals(publication)
    doubts = _merge(publication, newest=newest, removes=removes)
    if is_known_by_link:
        remember_links(publication)
    return doubts


def _merge(publication: Publication, *, newest: bool, removes: bool) -> list[str]:
    """Write the sightings, the changes and the records. Gives the doubts of `max_drop`."""
    publication.execute(_SIGHTINGS)
    added = 0
    doubtful = []
    if newest:
        has_records = publication.connection.scalar(sa.select(sa.exists().where(_is_stored(publication))))
        added = publication.execute(_CHANGES_AND_RECORDS if has_records else _FIRST_CHANGES_AND_RECORDS).rowcount
        publication.execute(_RETURNED)
        if removes and has_records:
            doubtful = _missing_keys(publication)
    else:
        doubtful = _keys_of_late_run(publication)
        publication.execute("CREATE INDEX ON incoming (key)")
    publication.execute("SET LOCAL enable_nestloop = DEFAULT")

    growth = added + restate(publication.connection, publication.run, doubtful, found=not newest)
    adjust_record_count(publication, growth)
    if not removes or len(doubtful) <= added:  # the records cannot get fewer, so they need no counting
        return []
    stored = _count_stored(publication)
    return check_shrinking(publication.plan, publication.run, stored - growth, stored)


def _missing_keys(publication: Publication) -> list[str]:
    """The stored keys that the newest run did not find, and may have let go."""
    query = _MISSING
    if not publication.run.own_inputs:
        query += _OF_THESE_INPUTS
    return list(publication.execute(query).scalars())


def _keys_of_late_run(publication: Publication) -> list[str]:
    """The keys whose timelines a late run may have changed."""
    query = _EVERY_KEY
    if not publication.run.published_at:
        query += _BUT_THOSE_CONFIRMED
    return list(publication.execute(query).scalars())


def _is_stored(publication: Publication) -> sa.ColumnElement[bool]:
    model: str = publication.run.model
    return records.c.model == model


def _count_stored(publication: Publication) -> int:
    counted = sa.select(sa.func.count()).where(_is_stored(publication))
    return publication.connection.execute(counted).scalar_one()


def _outcome(publication: Publication, remarks: list[str], doubts: list[str]) -> Published:
    kinds = (changes.c.change, changes.c.upgrade)
    counted = sa.select(*kinds, sa.func.count()).where(changes.c.run == publication.run.id).group_by(*kinds)
    news: Counter[str] = Counter()
    upgraded = 0
    for change, by_upgrade, number in publication.connection.execute(counted):
        if by_upgrade:
            upgraded += number
        else:
            news[change] = number
    if upgraded:
        noun = "record" if upgraded == 1 else "records"
        remarks = [*remarks, f"the upgrade reads {upgraded:,} {noun} better, which is no news"]
    return Published(
        added=news[ChangeKind.ADDED],
        changed=news[ChangeKind.CHANGED],
        removed=news[ChangeKind.REMOVED],
        remarks=remarks,
        doubts=doubts,
    )
