"""Keeps an upgrade from making news, where a run reads records otherwise than one of an older format did."""

from collections.abc import Collection, Mapping
from typing import Self

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import NoteKind
from pagemodel.crawl.fields.upgrade import SECOND_FORMAT
from pagemodel.crawl.plan import ARCHIVE
from pagemodel.store.history._counterparts import EVERY_FIELD, Likeness, Rereading, counterparts
from pagemodel.store.history._moves import move_records
from pagemodel.store.history._secret_places import SecretPlaces
from pagemodel.store.history._sifting import PREVIOUS_RUN, sifted_changes
from pagemodel.store.history.incoming import Publication
from pagemodel.store.incremental.equals import skips_seen
from pagemodel.store.ledger.runs import FIRST_FORMAT, FORMAT_VERSION
from pagemodel.store.tables import changes, notes, runs

# The run's inputs whose last run before it, of those without a `limit`, was of that format.
_UPGRADED_INPUTS = """
    SELECT input FROM pagemodel.run_inputs this WHERE run = :run AND {format} = (
        SELECT format_version FROM pagemodel.run_inputs earlier JOIN pagemodel.runs ON runs.id = earlier.run
        WHERE earlier.model = :model AND earlier.input = this.input AND earlier.as_of < :as_of
            AND (record_limit IS NULL OR format_version = {format})
        ORDER BY earlier.as_of DESC LIMIT 1
    )
"""
_NOTE_UNCOVERED = f"""
    UPDATE pagemodel.run_inputs SET uncovered = true
    WHERE run = :run
        AND input IN (SELECT input FROM pagemodel.notes WHERE run = :run AND kind = '{NoteKind.UNCOVERED}')
        AND input IN ({_UPGRADED_INPUTS.format(format=FIRST_FORMAT)})
"""
_OF_A_FORMAT = """
    FROM pagemodel.records WHERE model = :model
        AND last_seen IN (SELECT as_of FROM pagemodel.runs WHERE model = :model AND format_version = {format})
"""
_UNCOVERED_FIELDS = f"""
    SELECT jsonb_object_keys(data) FROM incoming
    EXCEPT SELECT name
    FROM (SELECT data {_OF_A_FORMAT.format(format=FIRST_FORMAT)}) stored, jsonb_each_text(data) AS field (name, value)
    WHERE value <> ''
"""
_STORED = f"SELECT key, data {_OF_A_FORMAT} {{which}} ORDER BY last_seen DESC, place, key"
_OF_UPGRADED_INPUTS = f"""
    AND key IN (SELECT key FROM pagemodel.sightings WHERE model = :model AND input IN ({_UPGRADED_INPUTS}))
"""
_FOUND = """
    SELECT incoming.key, incoming.data, records.key IS NOT NULL AS is_stored
    FROM incoming LEFT JOIN pagemodel.records ON model = :model AND records.key = incoming.key ORDER BY incoming.place
"""
_WITH_MASKS = "SELECT CAST(data AS text) FROM incoming WHERE strpos(CAST(data AS text), '${secret.') > 0"
_TAKE_NEW_KEYS = """
    UPDATE incoming SET key = moved.new FROM (
        SELECT first_key, min(key) AS new FROM pagemodel.records WHERE model = :model GROUP BY first_key
    ) moved
    WHERE incoming.key = moved.first_key
        AND NOT EXISTS (SELECT FROM pagemodel.records WHERE model = :model AND key = incoming.key)
        AND NOT EXISTS (SELECT FROM incoming other WHERE other.key = moved.new)
"""
_MARK = """
    UPDATE pagemodel.changes SET upgrade = true, restated_by = coalesce(restated_by, run)
    WHERE id > :after AND model = :model AND {condition}
"""
_OF_A_REREADING = f"""
    run IN (SELECT id FROM pagemodel.runs WHERE reread IS NOT NULL OR format_version < {FORMAT_VERSION})
"""
_KEEP_MARKS = """
    CREATE TEMPORARY TABLE marked ON COMMIT DROP AS
    SELECT key, run, change FROM pagemodel.changes WHERE model = :model AND upgrade AND change IN ('added', 'removed')
"""
_MARKED_BEFORE = "(key, run, change) IN (SELECT * FROM marked)"
# Of the runs that found the record before this change and with it, the newer format reread its fields.
_REREAD = f"""
    change = 'changed' AND (
        SELECT fields <@ reread.names OR '{EVERY_FIELD}' = ANY(reread.names)
        FROM ({PREVIOUS_RUN}) previous
        JOIN pagemodel.runs this ON this.id = changes.run
        CROSS JOIN LATERAL (
            SELECT array_agg(name) AS names
            FROM jsonb_each(
                CASE WHEN previous.format_version > this.format_version THEN previous.reread ELSE this.reread END
            ) AS field (name, format)
            WHERE CAST(format AS integer) > least(previous.format_version, this.format_version)
        ) reread
    )
"""
_UNCOVERED = """
    change = 'added' AND (
        SELECT bool_and(uncovered) FROM pagemodel.sightings JOIN pagemodel.run_inputs USING (model, input)
        WHERE model = :model AND key = changes.key AND as_of = changes.as_of
            AND since <= as_of AND as_of < coalesce(until, 'infinity')
    )
"""


class Upgrade:
    """The part of a publish that minds the runs of older formats. A model without such runs needs none."""

    def __init__(self, publication: Publication, older_formats: Collection[int]) -> None:
        self._publication = publication
        self._older_formats = older_formats
        self._last_change = publication.connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0

    @classmethod
    def if_needed(cls, publication: Publication) -> Self | None:
        formats = sa.select(runs.c.format_version).where(runs.c.model == publication.run.model).distinct()
        older = publication.connection.scalars(formats.where(runs.c.format_version < FORMAT_VERSION)).all()
        if not older:
            return None
        return cls(publication, older)

    def prepare(self, *, newest: bool, finds_all: bool) -> None:
        """Before the merge: note what the run reads otherwise, and move the records whose keys that changes.

        `finds_all`: a stored record that the run does not find is gone.
        """
        self._follow_rereading(newest=newest, finds_all=finds_all)
        if not newest:
            self._publication.execute(_KEEP_MARKS)  # the notes that they rest on were other runs'

    def _follow_rereading(self, *, newest: bool, finds_all: bool) -> None:
        publication = self._publication
        run = publication.run
        if run.format_version < FORMAT_VERSION and not newest:
            publication.execute(_TAKE_NEW_KEYS)
        reread = self._reread()
        if publication.execute(_NOTE_UNCOVERED).rowcount:
            for name in publication.execute(_UNCOVERED_FIELDS).scalars():  # such as columns that were not drawn
                reread.setdefault(name, SECOND_FORMAT)
        elif not reread:
            return
        publication.connection.execute(runs.update().where(runs.c.id == run.id).values(reread=reread))
        for older in sorted(self._older_formats, reverse=True):
            # The newest run writes a change under each new key, which is all that a consumer needs.
            move_records(publication, self._new_keys(older, reread, finds_all=finds_all), renumber=not newest)

    def _reread(self) -> dict[str, int]:
        """The fields that the run reads otherwise than some run of the model did, each with the format since when."""
        run = self._publication.run
        noted = sa.select(notes.c.text, notes.c.data).where(notes.c.run == run.id, notes.c.kind == NoteKind.REREAD)
        reread = dict(run.reread or {})
        for name, since in self._publication.connection.execute(noted.distinct()):
            reread[name] = max(since or SECOND_FORMAT, reread.get(name, SECOND_FORMAT))
        return {name: since for name, since in reread.items() if since > min(self._older_formats)}

    def _new_keys(self, older: int, reread: Mapping[str, int], *, finds_all: bool) -> dict[str, str]:
        publication = self._publication
        plan = publication.plan
        rereading = Rereading(frozenset(name for name, since in reread.items() if since > older), plan.model.key)
        reads_nothing_twice = skips_seen(plan.model) and plan.engine != ARCHIVE
        if reads_nothing_twice or not rereading.moves_keys:
            return {}
        rereading = rereading._replace(secret_places=SecretPlaces(text for (text,) in publication.stream(_WITH_MASKS)))
        stored = self._stored(older, rereading, finds_all=finds_all)
        if not stored:
            return {}
        compared = {record.key for record in stored}
        rows = publication.stream(_FOUND)
        found = [rereading.likeness(key, data) for key, data, is_stored in rows if key in compared or not is_stored]
        return counterparts(stored, found)

    def _stored(self, older: int, rereading: Rereading, *, finds_all: bool) -> list[Likeness]:
        """The stored records that the older format read, and that this run may have read again."""
        # A record that is kept for ever, or is another input's, would otherwise be a candidate in every run.
        which = "" if finds_all else _OF_UPGRADED_INPUTS.format(format=older)
        query = _STORED.format(format=older, which=which)
        return [rereading.likeness(key, data) for key, data in self._publication.stream(query)]

    def mark_changes(self, *, newest: bool) -> None:
        """After the merge: mark the changes that only the upgrade made.

        A late run writes other runs' changes again, so all that this publish wrote are judged.
        """
        for condition in (_REREAD, _UNCOVERED):
            self._mark(f"{condition} AND {_OF_A_REREADING}")
        if not newest:
            self._mark(_MARKED_BEFORE)
        if sifted := sifted_changes(self._publication):
            self._mark("id = ANY(CAST(:ids AS bigint[]))", ids=sorted(sifted))

    def _mark(self, condition: str, **values: object) -> None:
        self._publication.execute(_MARK.format(condition=condition), after=self._last_change, **values)
