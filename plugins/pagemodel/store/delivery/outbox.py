"""What published runs owe their destinations. A delivery has its own copy of its rows until it has arrived."""

import json
from collections.abc import Generator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.model.deliver import Content, Deliver, Kind, file_name
from pagemodel.store.delivery._copies import copy_changes, copy_current, copy_differences, copy_run
from pagemodel.store.delivery._table_names import table_name
from pagemodel.store.history.published import Record, newest_run
from pagemodel.store.history.publisher import lock_publishing
from pagemodel.store.tables import OWED, changes, deliveries, owed_rows, runs

_FIRST_WAIT = timedelta(minutes=1)  # in which the process that published it gets to it
_WAIT_AFTER_FAILURE = timedelta(minutes=5)


class DeliveryState(StrEnum):
    """How a delivery stands: the column `deliveries.state`."""

    OWED = "owed"
    DELIVERED = "delivered"
    SUPERSEDED = "superseded"  # its file holds a newer run already
    GIVEN_UP = "given up"


class Queue(NamedTuple):
    """The deliveries of one entry of `deliver`, which arrive in order."""

    model: str
    kind: Kind
    destination: str
    content: Content
    path: str | None


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """A row of `deliveries`."""

    id: int
    run: str
    queue: Queue
    file: str | None
    as_of: datetime
    after_change: int
    state: DeliveryState
    problem: str | None

    @property
    def place(self) -> str:
        place = f"the {self.queue.kind} {self.queue.destination}"
        if self.file:
            return f"{self.queue.model}/{self.file} in {place}"
        return f"the table {table_name(self.queue.model, self.queue.content)} in {place}"

    def __str__(self) -> str:
        return f"run {self.run} to {self.place}"


def queue_of(model: str, entry: Deliver) -> Queue:
    return Queue(model, entry.kind, entry.name, entry.content, entry.path if entry.folder else None)


def owe(connection: sa.Connection, plan: Plan, run: sa.Row[Any]) -> None:
    """Write what a publish owes, within its transaction and under its lock."""
    if not plan.model.deliver:
        return
    last_change = connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0
    for entry in plan.model.deliver:
        queue = queue_of(run.model, entry)
        after_change = _last_covered(connection, queue)
        as_of = run.as_of
        if queue.content is Content.CURRENT:
            as_of = newest_run(connection, run.model).as_of
        row = queue._asdict() | {
            "run": run.id,
            "file": _file_of(connection, plan, queue),
            "as_of": as_of,
            "after_change": after_change,
            "last_change": last_change,
            "state": DeliveryState.OWED,
            "updated_at": sa.func.now(),
        }
        delivery = _delivery(connection.execute(deliveries.insert().values(row).returning(deliveries)).one())
        if queue.content is Content.RECORDS:
            copy_run(connection, delivery.id, plan)
        else:
            _copy_history(connection, delivery, after_change)


def _last_covered(connection: sa.Connection, queue: Queue) -> int:
    """The last change that the queue has brought or is going to bring, since it last started from the first."""
    last_start = sa.select(sa.func.max(deliveries.c.id)).where(_is_in(queue), deliveries.c.after_change == 0)
    counts = (deliveries.c.id >= last_start.scalar_subquery()) & (deliveries.c.state != DeliveryState.GIVEN_UP)
    return connection.scalar(sa.select(sa.func.max(deliveries.c.last_change)).where(_is_in(queue), counts)) or 0


def _is_in(queue: Queue) -> sa.ColumnElement[bool]:
    return sa.and_(*(deliveries.c[name] == value for name, value in queue._asdict().items()))


def _file_of(connection: sa.Connection, plan: Plan, queue: Queue) -> str | None:
    """A run that was mended publishes again. Its records replace its file, but further changes need another."""
    if queue.path is None:
        return None
    run_id = plan.run
    if queue.content is Content.CHANGES:
        counted = sa.select(sa.func.count()).where(_is_in(queue), deliveries.c.run == plan.run)
        if earlier := connection.scalar(counted):
            run_id += f"-{earlier + 1}"
    return file_name(queue.path, run_id, plan.day)


def _copy_history(connection: sa.Connection, delivery: Delivery, after_change: int) -> None:
    queue = delivery.queue
    if queue.content is Content.CHANGES:
        copy_changes(connection, delivery.id, queue.model, after_change)
    elif queue.kind is Kind.WAREHOUSE:
        copy_differences(connection, delivery.id, queue.model, after_change)
    else:
        copy_current(connection, delivery.id, queue.model)


def start_over(connection: sa.Connection, delivery: Delivery) -> None:
    """Have a delivery hold all that there is, for a warehouse that has lost what the earlier ones brought."""
    _drop_rows(connection, delivery)
    _copy_history(connection, delivery, after_change=0)
    _update(connection, delivery, after_change=0)


def owed(connection: sa.Connection, model: str | None = None) -> list[Delivery]:
    """Those of one model or of all, in order."""
    if model is None:
        return _select(connection, OWED)
    return _select(connection, OWED, deliveries.c.model == model)


def owed_in(connection: sa.Connection, queue: Queue) -> list[Delivery]:
    return _select(connection, OWED, _is_in(queue))


def overdue(connection: sa.Connection) -> list[Delivery]:
    """What runs under Airflow owe, and nobody has seen to for a while."""
    wait = sa.case((deliveries.c.problem.is_(None), _FIRST_WAIT), else_=_WAIT_AFTER_FAILURE)
    of_airflow = sa.exists().where(runs.c.id == deliveries.c.run, runs.c.dag_id.is_not(None))
    return _select(connection, OWED, deliveries.c.updated_at + wait < sa.func.now(), of_airflow)


def deliveries_of(connection: sa.Connection, run: str) -> list[Delivery]:
    return _select(connection, deliveries.c.run == run)


def rows_of(connection: sa.Connection, delivery: Delivery) -> Generator[Record]:
    query = sa.select(owed_rows.c.data).where(owed_rows.c.delivery == delivery.id).order_by(owed_rows.c.number)
    with connection.execute(query.execution_options(yield_per=500)) as result:
        yield from map(json.loads, result.scalars())


def is_superseded(connection: sa.Connection, delivery: Delivery) -> bool:
    """Whether its file has been written with newer data."""
    if delivery.file is None:
        return False
    queue = delivery.queue
    same_file = sa.select(deliveries.c.id).filter_by(
        model=queue.model, destination=queue.destination, file=delivery.file, state=DeliveryState.DELIVERED
    )
    is_newer = sa.tuple_(deliveries.c.as_of, deliveries.c.id) > (delivery.as_of, delivery.id)
    return connection.execute(same_file.where(is_newer).limit(1)).first() is not None


def settle(connection: sa.Connection, delivery: Delivery, state: DeliveryState) -> None:
    """It is owed no longer."""
    _drop_rows(connection, delivery)
    _update(connection, delivery, state=state)


def note_problem(connection: sa.Connection, delivery: Delivery, problem: str) -> None:
    _update(connection, delivery, problem=problem)


def take_turn(connection: sa.Connection, queue: Queue) -> None:
    """Wait until nobody else delivers there, and keep it so until the transaction ends."""
    place = f"pagemodel deliver {queue.kind} {queue.destination}"
    if queue.kind is Kind.FOLDER:  # a warehouse has dlt's own tables, which all models share, and may have one writer
        place += f" {queue.model}"
    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(place, 0))))


def give_up(connection: sa.Connection, model: str, destination: str) -> list[Delivery]:
    """Drop what a model owes a destination, and give it. The next delivery of changes there includes theirs."""
    queues = {delivery.queue for delivery in owed(connection, model) if delivery.queue.destination == destination}
    for queue in sorted(queues, key=str):
        take_turn(connection, queue)
    lock_publishing(connection)  # or a publish might count on what is being dropped
    dropped = [delivery for delivery in owed(connection, model) if delivery.queue in queues]
    for delivery in dropped:
        settle(connection, delivery, DeliveryState.GIVEN_UP)
    return dropped


def _select(connection: sa.Connection, *conditions: Any) -> list[Delivery]:
    query = sa.select(deliveries).where(*conditions).order_by(deliveries.c.id)
    return [_delivery(row) for row in connection.execute(query)]


def _delivery(row: sa.Row[Any]) -> Delivery:
    return Delivery(
        id=row.id,
        run=row.run,
        queue=Queue(row.model, Kind(row.kind), row.destination, Content(row.content), row.path),
        file=row.file,
        as_of=row.as_of,
        after_change=row.after_change,
        state=DeliveryState(row.state),
        problem=row.problem,
    )


def _update(connection: sa.Connection, delivery: Delivery, **values: Any) -> None:
    this = deliveries.update().where(deliveries.c.id == delivery.id)
    connection.execute(this.values(updated_at=sa.func.clock_timestamp(), **values))


def _drop_rows(connection: sa.Connection, delivery: Delivery) -> None:
    connection.execute(owed_rows.delete().where(owed_rows.c.delivery == delivery.id))
