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
            sent.remarks.append(f"run {delivery.run} is not written to {delivery.place}, which holds a newer run")
            return True
        try:
            _send(connection, delivery, destinations(queue.kind, queue.destination))
        except TableIsMissing:
            # This is committed before the load, which may be cut off and leave an empty table that looks whole.
            outbox.start_over(connection, delivery)
            return True
        except UsageError as problem:
            sent.problems.append(_note_failure(connection, owed, str(problem).rstrip(".")))
            return False
        outbox.settle(connection, delivery, DeliveryState.DELIVERED)
    sent.remarks.append(f"delivered {delivery}")
    return True


def _send(connection: sa.Connection, delivery: Delivery, destination: Destination) -> None:
    """Raises `UsageError`, with no credential in it, if the delivery did not arrive."""
    send = send_file if delivery.queue.kind is Kind.FOLDER else load_table
    try:
        with closing(outbox.rows_of(connection, delivery)) as rows:
            send(destination, delivery, rows, fields_of(read_run(connection, delivery.run)))
    except (sa.exc.DBAPIError, TableIsMissing):
        raise
    except Exception as error:  # each store has its own
        raise UsageError(textwrap.shorten(destination.redact(_in_words(error)), _LONGEST_PROBLEM)) from None


def _in_words(error: Exception) -> str:
    if isinstance(error, UsageError):
        return str(error)
    if isinstance(error, TypeError):  # as for an unexpected keyword argument
        return f"{error}; check the destination's options"
    return f"{type(error).__name__}: {error}"


def _note_failure(connection: sa.Connection, owed: list[Delivery], problem: str) -> str:
    first, *waiting = owed
    outbox.note_problem(connection, first, problem)
    for delivery in waiting:
        outbox.note_problem(connection, delivery, f"it waits for run {first.run}: {problem}")
    failure = f"the delivery of {first} failed: {problem}"
    if waiting:
        return f"{failure}. It will be tried again, and so will {len(waiting):,} that came after it"
    return f"{failure}. It will be tried again"
