"""Moves records to other keys, with their history. Those that come to one key become one record."""

from collections.abc import Mapping

from pagemodel.store.history._search_blocks import forget_blocks
from pagemodel.store.history.figures import adjust_record_count
from pagemodel.store.history.incoming import Publication
from pagemodel.store.kinds import ChangeKind

_CLEAR_TARGETS = f"""
    DELETE FROM pagemodel.changes
    WHERE model = :model AND change = '{ChangeKind.REKEYED}' AND key IN (SELECT new FROM moves)
"""
_JOIN_THOSE_IN_PLACE = """
    INSERT INTO moves SELECT key, key FROM (
        SELECT key FROM pagemodel.changes WHERE model = :model INTERSECT SELECT new FROM moves
        EXCEPT SELECT old FROM moves
    ) in_place
"""
_NOTE_MOVERS = """
    CREATE TEMPORARY TABLE movers ON COMMIT DROP AS
    SELECT old, new, count(*) OVER (PARTITION BY new) > 1 AS merges, run, as_of AS added_at,
        data, last_seen, place, link, coalesce(first_key, old) AS first_key
    FROM (
        SELECT DISTINCT ON (old) old, new, run, as_of FROM moves JOIN pagemodel.changes ON model = :model AND key = old
        ORDER BY old, as_of
    ) first_changes
    LEFT JOIN pagemodel.records ON model = :model AND key = old
"""
_MOVE_SIGHTINGS = "UPDATE pagemodel.sightings SET key = new FROM movers WHERE model = :model AND key = old"
# At each moment the first in page order gives the value, and the record is gone once none of its parts stands.
_MOVE_AND_MERGE_CHANGES = """
    WITH moved AS (
        UPDATE pagemodel.changes SET key = new FROM movers WHERE model = :model AND key = old AND NOT merges
    ), taken_out AS (
        DELETE FROM pagemodel.changes USING movers WHERE model = :model AND key = old AND merges
        RETURNING new, as_of, after, place, CASE change WHEN 'added' THEN 1 WHEN 'removed' THEN -1 ELSE 0 END AS step
    ), events AS (
        SELECT * FROM taken_out
        UNION ALL SELECT new, last_seen, data, place, 0 FROM movers WHERE merges AND data IS NOT NULL
    ), moments AS (
        SELECT new, as_of, (array_agg(after ORDER BY place) FILTER (WHERE after IS NOT NULL))[1] AS after,
            sum(sum(step)) OVER (PARTITION BY new ORDER BY as_of) AS standing
        FROM events GROUP BY new, as_of
    ), steps AS (
        SELECT new, as_of, after, lag(after) OVER (PARTITION BY new ORDER BY as_of) AS before
        FROM moments WHERE after IS NOT NULL OR standing = 0
    )
    INSERT INTO pagemodel.changes (model, key, run, as_of, change, before, after, fields, restated_by)
    SELECT :model, new, runs.id, steps.as_of,
        CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END,
        before, after, pagemodel.changed_fields(before, after), :run
    FROM steps JOIN pagemodel.runs ON runs.model = :model AND runs.as_of = steps.as_of
    WHERE before IS DISTINCT FROM after ORDER BY steps.as_of
"""
_TAKE_RECORDS_OUT = "DELETE FROM pagemodel.records USING movers WHERE model = :model AND key = old"
_PUT_RECORDS_BACK = """
    INSERT INTO pagemodel.records (model, key, data, first_seen, last_seen, place, link, first_key)
    SELECT :model, new, after, first_seen, last_seen, place, link, nullif(first_key, new)
    FROM (
        SELECT DISTINCT ON (new) new, last_seen, place, link, first_key,
            min(added_at) OVER (PARTITION BY new) AS first_seen
        FROM movers ORDER BY new, last_seen DESC NULLS LAST, place
    ) merged
    JOIN (
        SELECT DISTINCT ON (key) key AS new, after FROM pagemodel.changes
        WHERE model = :model AND key IN (SELECT new FROM movers) ORDER BY key, as_of DESC
    ) latest USING (new)
    WHERE last_seen IS NOT NULL AND after IS NOT NULL
"""
_RENUMBER = """
    UPDATE pagemodel.changes SET id = renumbered.number, restated_by = :run
    FROM (
        SELECT id, nextval(pg_get_serial_sequence('pagemodel.changes', 'id')) AS number
        FROM (
            SELECT id FROM pagemodel.changes WHERE model = :model AND key IN (SELECT new FROM movers) ORDER BY as_of, id
        ) in_order
    ) renumbered
    WHERE changes.id = renumbered.id
"""
# It is dated before whatever may take the key later.
_TELL_OF_VACATED_KEYS = f"""
    INSERT INTO pagemodel.changes (model, key, run, as_of, change, restated_by)
    SELECT :model, old, run, added_at, '{ChangeKind.REKEYED}', :run FROM movers
    WHERE NOT EXISTS (SELECT FROM movers other WHERE other.new = movers.old)
"""


def move_records(publication: Publication, new_keys: Mapping[str, str], *, renumber: bool) -> None:
    """Move each record to its new key.

    With `renumber` their changes get new ids, so that a consumer with a cursor meets them under the new keys.
    """
    if not new_keys:
        return
    execute = publication.execute
    publication.load_pairs("moves", new_keys.items())
    execute(_CLEAR_TARGETS)
    execute(_JOIN_THOSE_IN_PLACE)
    execute(_NOTE_MOVERS)
    execute("ANALYZE movers (old, new, merges)")
    execute(_MOVE_SIGHTINGS)
    execute(_MOVE_AND_MERGE_CHANGES)
    taken_out = execute(_TAKE_RECORDS_OUT).rowcount
    put_back = execute(_PUT_RECORDS_BACK).rowcount
    adjust_record_count(publication, put_back - taken_out)
    if renumber:
        execute(_RENUMBER)
    execute(_TELL_OF_VACATED_KEYS)
    execute("DROP TABLE movers")
    forget_blocks(publication)
