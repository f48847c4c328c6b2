"""Takes what is owed from the outbox to its destinations. Every step may be cut off and repeated."""

import textwrap
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field

import sqlalchemy as sa

from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.deliver import Kind
from pagemodel.store.database import reconnecting
from pagemodel.store.delivery import outbox
from pagemodel.store.delivery._folder import check_folder, send_file
from pagemodel.store.delivery._warehouse import TableIsMissing, check_warehouse, load_table
from pagemodel.store.delivery.destinations import Destination, FindDestination
from pagemodel.store.delivery.outbox import Delivery, DeliveryState, Queue
from pagemodel.store.history.published import fields_of
from pagemodel.store.ledger.runs import read_run

_LONGEST_PROBLEM = 600


@dataclass
class Sent:
    """What came of delivering, in sentences."""

    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_destinations(model: Model, destinations: FindDestination) -> None:
    """What is not set up or not installed is told before the crawl. A destination that is down stops no crawl."""
    for entry in model.deliver:
        try:
            destination = destinations(entry.kind, entry.name)
            if entry.folder:
                check_folder(destination, model.name, entry.path)
            else:
                check_warehouse(destination)
        except UsageError as error:
            raise UsageError(f"{model.file}: cannot deliver to the {entry.kind} {entry.name}: {error}") from None


def deliver_for(database: sa.Engine, model: Model, destinations: FindDestination) -> Sent:
    """Send all that a model owes. What it owes a destination that it no longer has is no problem of this run's."""
    owed = _owed_by(database, model.name)
    queues = {outbox.queue_of(model.name, entry) for entry in model.deliver}
    former = deliver_owed(database, (delivery for delivery in owed if delivery.queue not in queues), destinations)
    present = deliver_owed(database, (delivery for delivery in owed if delivery.queue in queues), destinations)
    warnings = [f"warning: {problem}. That entry has left `deliver`" for problem in former.problems]
    return Sent(remarks=[*former.remarks, *warnings, *present.remarks], problems=present.problems)


def deliver_owed(database: sa.Engine, owed: Iterable[Delivery], destinations: FindDestination) -> Sent:
    """Empty the queues of these deliveries, each up to its first failure."""
    sent = Sent()
    for queue in dict.fromkeys(delivery.queue for delivery in owed):
        while _deliver_next(database, queue, destinations, sent):
            pass
    return sent


@reconnecting
def _owed_by(database: sa.Engine, model: str) -> list[Delivery]:
    with database.connect() as connection:
        return outbox.owed(connection, model)


@reconnecting
def _deliver_next(database: sa.Engine, queue: Queue, destinations: FindDestination, sent: Sent) -> bool:
    """Gives whether to go on. The transaction lasts as long as the sending, since its lock keeps others off."""
    with database.begin() as connection:
        connection.execute(sa.text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        outbox.take_turn(connection, queue)
        owed = outbox.owed_in(connection, queue)
        if not owed:
            return False
        delivery = owed[0]
        if outbox.is_superseded(connection, delivery):
            outbox.settle(connection, delivery, DeliveryState.SUPERSEDED)
            remark = f"run {delivery.run} is not written to {delivery.place}, which holds a newer run"
        elif problem := _try_to_send(connection, delivery, destinations):
            sent.problems.append(_note_failure(connection, owed, problem))
            return False
        else:
            outbox.settle(connection, delivery, DeliveryState.DELIVERED)
            remark = f"delivered {delivery}"
    sent.remarks.append(remark)
    return True


def _try_to_send(connection: sa.Connection, delivery: Delivery, destinations: FindDestination) -> str | None:
    """Gives the problem, if it did not arrive."""
    try:
        destination = destinations(delivery.queue.kind, delivery.queue.destination)
    except UsageError as error:
        return str(error)
    try:
        _send(connection, delivery, destination)
    except sa.exc.DBAPIError:
        raise
    except UsageError as error:
        problem = str(error)
    except Exception as error:  # each store has its own
        problem = f"{type(error).__name__}: {error}"
    else:
        return None
    return textwrap.shorten(destination.redact(problem), _LONGEST_PROBLEM).rstrip(".")


def _send(connection: sa.Connection, delivery: Delivery, destination: Destination) -> None:
    fields = fields_of(read_run(connection, delivery.run))
    with closing(outbox.rows_of(connection, delivery)) as rows:
        if delivery.queue.kind is Kind.FOLDER:
            send_file(destination, delivery, rows, list(fields))
            return
        try:
            load_table(destination, delivery, rows, fields)
        except TableIsMissing:
            _send(connection, outbox.start_over(connection, delivery), destination)


def _note_failure(connection: sa.Connection, owed: list[Delivery], problem: str) -> str:
    first, *waiting = owed
    outbox.note_problem(connection, first, problem)
    for delivery in waiting:
        outbox.note_problem(connection, delivery, f"it waits for run {first.run}: {problem}")
    failure = f"the delivery of {first} failed: {problem}"
    if waiting:
        return f"{failure}. It stays owed, with {len(waiting):,} after it"
    return f"{failure}. It stays owed"
