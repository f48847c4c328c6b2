"""Brings the stored records under a model's `key` after it was changed, added or taken away."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.commands.yield_ import record_key
from pagemodel.errors import UsageError
from pagemodel.model import Model, steps
from pagemodel.store.history._moves import move_records
from pagemodel.store.history.incoming import CONTENT, Publication
from pagemodel.store.history.published import Record
from pagemodel.store.incremental.equals import skips_seen
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.ledger.rows import storable
from pagemodel.store.ledger.runs import plan_of, whole_text_of
from pagemodel.store.tables import runs

# Every record that the model has ever had, with its last values. The current ones come first, in page order.
_STORED = f"""
    SELECT key, data, {CONTENT} AS content, last_seen
    FROM (
        SELECT DISTINCT ON (key) key, coalesce(after, before) AS data FROM pagemodel.changes
        WHERE model = :model AND change <> '{ChangeKind.REKEYED}' ORDER BY key, as_of DESC
    ) latest
    LEFT JOIN (SELECT key, last_seen, place FROM pagemodel.records WHERE model = :model) standing USING (key)
    ORDER BY last_seen DESC NULLS LAST, place, key
"""
_INCOMING = "SELECT key, data FROM incoming ORDER BY place"
_INCOMING_FIELDS = "SELECT DISTINCT jsonb_object_keys(data) FROM incoming"
_STORED_FIELDS = "SELECT DISTINCT jsonb_object_keys(data) FROM pagemodel.records WHERE model = :model"


class OutdatedKey(UsageError):
    """A run that began later has published under another `key`."""


@dataclass
class KeyChange:
    """What to tell the user. A doubt holds the run back."""

    remarks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def follow_key(publication: Publication, *, whole: bool) -> KeyChange:
    """Move the stored records to the run's `key`. After a `whole` run, what it did not find is gone."""
    model = publication.plan.model
    earlier = _model_of_history(publication)
    if earlier is None or _is_same_key(earlier, model):
        return KeyChange()
    rekeying = _Rekeying(publication, earlier.key)
    move_records(publication, rekeying.moves, renumber=True)

    change = f"`key` has changed from {_spelled(earlier.key)} to {_spelled(model.key)}"
    if not rekeying.stranded:
        return KeyChange([f"{change}, and the stored records have moved to it with their history"])
    lack = f"{change}, of which {rekeying.stranded:,} of the stored records have no value"
    cannot_come_back = skips_seen(model) or (whole and rekeying.can_trace)
    remarks = [f"{lack}; they keep their old keys"]
    if cannot_come_back:
        return KeyChange(remarks)
    way = "To keep their history, make one whole run with the old `key` and the fields of both keys, then change it"
    return KeyChange(remarks, [f"{lack}, so they would be taken for other records. {way}"])


def _model_of_history(publication: Publication) -> Model | None:
    """The model that the stored keys follow, unless it is this run's."""
    run = publication.run
    published = sa.select(runs).where(runs.c.model == run.model, runs.c.published_at.is_not(None))
    last = publication.connection.execute(published.order_by(runs.c.started_at.desc()).limit(1)).first()
    if last is None or whole_text_of(last) == whole_text_of(run):
        return None
    model = plan_of(last).model
    if last.started_at > run.started_at and not _is_same_key(model, publication.plan.model):
        raise OutdatedKey(
            f"the run's `key` is {_spelled(publication.plan.model.key)}, but the later run {last.id} has changed it "
            f"to {_spelled(model.key)}; run the model again"
        )
    return model


def _is_same_key(one: Model, other: Model) -> bool:
    """Whether the keys are the same, if only with their fields renamed."""

    def readings(model: Model) -> list[Any]:
        extracts = [part for part in model.parts if isinstance(part, steps.Extract)]
        return [[step.fields[name] for step in extracts if name in step.fields] or name for name in model.key]

    return one.key == other.key or readings(one) == readings(other)


def _spelled(key: tuple[str, ...]) -> str:
    if not key:
        return "none"
    return f"[{', '.join(key)}]"


class _Rekeying:
    """Works out the new key of each stored record: from its own values, or else from the run's record of it."""

    def __init__(self, publication: Publication, old_key: tuple[str, ...]) -> None:
        self._publication = publication
        self._old_key = old_key
        self._ranks: Counter[str] = Counter()
        incoming_fields = set(publication.execute(_INCOMING_FIELDS).scalars())
        stored_fields = set(publication.execute(_STORED_FIELDS).scalars())
        self._shared_fields = sorted(incoming_fields & stored_fields)
        # Whether the run's records have what it takes to tell which stored record each of them is.
        self.can_trace = set(old_key) <= incoming_fields and bool(self._shared_fields)
        self._found: dict[str, str] = {}  # the run's keys, by the way that the stored records know them
        self._taken: set[str] = set()
        self.moves: dict[str, str] = {}
        self.stranded = 0  # current records that get no new key
        self._read_incoming()
        self._plan_moves()

    def _read_incoming(self) -> None:
        for key, data in self._publication.stream(_INCOMING):
            self._taken.add(key)
            if self.can_trace and (identity := self._old_identity(data)):
                self._found.setdefault(identity, key)

    def _old_identity(self, data: Record) -> str | None:
        if self._old_key:
            return _key_of(data, self._old_key)
        return digest(*(data.get(name) for name in self._shared_fields))

    def _new_key(self, stored: Any) -> str | None:
        if names := self._publication.plan.model.key:
            return _key_of(stored.data, names) or self._found.get(self._old_identity(stored.data) or "")
        self._ranks[stored.content] += 1
        return f"{stored.content}-{self._ranks[stored.content]}"

    def _plan_moves(self) -> None:
        winners: dict[tuple[str, Any], str] = {}
        staying = []
        for stored in self._publication.stream(_STORED):
            is_current = stored.last_seen is not None
            new = self._new_key(stored)
            if new is None:
                if is_current:
                    self.stranded += 1
                # Where nothing tells, equal keys may well mean the same record.
                if self.can_trace:
                    staying.append(stored.key)
            elif is_current and winners.setdefault((new, stored.last_seen), stored.content) != stored.content:
                staying.append(stored.key)  # one run found both, so it is another record and no earlier version
            else:
                self._taken.add(new)
                if new != stored.key:
                    self.moves[stored.key] = new
        self.moves |= {key: f"{key} (former key)" for key in staying if key in self._taken}


def _key_of(data: Record, names: tuple[str, ...]) -> str | None:
    if any(data.get(name) is None for name in names):
        return None
    return str(storable(record_key(data, names)))
