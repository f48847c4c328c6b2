"""Tells a webhook how a run went, in a signed message."""

import hashlib
import hmac
import json
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sqlalchemy as sa
import tenacity
import urllib3

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.plan import Plan
from pagemodel.errors import UsageError
from pagemodel.model.notify import Notify
from pagemodel.store.database import reconnecting
from pagemodel.store.delivery.topics import Interest
from pagemodel.store.judging.verdict import Verdict, summary
from pagemodel.store.kinds import ChangeKind, RunStatus
from pagemodel.store.tables import changes

TRIES = 5
SAMPLE = 100
_SECONDS = 15
_SAMPLE_BYTES = 500_000

Addresses = Callable[[str], tuple[str, str]]  # by a webhook's name: its URL, and the secret that signs its messages
Change = dict[str, Any]
Message = dict[str, Any]


class Undelivered(UsageError):
    """The webhook did not take the message. The run's records are published all the same."""


class _TryLater(Exception):
    """The webhook failed in a way that may pass."""


def check_webhook(name: str, url: str, secret: str) -> None:
    """Raise `UsageError` unless the webhook can be sent to."""
    try:
        parsed = urllib3.util.parse_url(url)
    except ValueError:
        parsed = None
    if not (parsed and parsed.scheme in ("http", "https") and parsed.host):
        raise UsageError(f"the webhook {name} needs a URL that starts with http:// or https://")
    if not secret:
        raise UsageError(f"the webhook {name} needs a secret to sign its messages with")


def deliver(engine: sa.Engine, plan: Plan, verdict: Verdict, address_of: Addresses, *, pause: float = 1) -> int:
    """Send the model's webhooks their messages, and give how many were sent.

    Raises `Undelivered`, after trying all webhooks. The `pause` doubles at each try.
    """
    sent = 0
    problems = []
    for notify in plan.model.notify:
        try:
            for message in _messages(engine, plan, verdict, notify):
                url, secret = address_of(notify.webhook)
                _send(notify.webhook, url, secret, message, pause)
                sent += 1
        except UsageError as problem:
            problems.append(str(problem))
    if problems:
        raise Undelivered("\n".join(problems))
    return sent


def _messages(engine: sa.Engine, plan: Plan, verdict: Verdict, notify: Notify) -> Iterator[Message]:
    """One message with a sample of the changes, or as many as it takes to send all that the webhook asked for."""
    interest = Interest(notify.section, notify.keyword)
    batches: Iterator[list[Change]] = iter(())
    if verdict.published:
        batches = _batches(_changes(engine, plan, interest))
    first_batch = next(batches, [])
    events = _events(notify, verdict, has_changes=bool(first_batch))
    if not events:
        return
    message = summary(plan, verdict) | {"events": events, "message": verdict.message}
    message |= {name: value for name, value in interest._asdict().items() if value}
    wants_every_change = notify.every_change or any(interest)
    if "changes" in events and wants_every_change:
        yield from _in_parts(message, first_batch, batches)
    else:
        yield message | {"id": digest(message), "changes": first_batch}


def _events(notify: Notify, verdict: Verdict, *, has_changes: bool) -> list[str]:
    """Those of the webhook's `on` that have happened."""
    status = RunStatus(verdict.status)
    happened = {
        "changes": has_changes,
        "failure": status is RunStatus.FAILED,
        "held": status is RunStatus.HELD,
    }
    return [event for event in notify.on if happened[event]]


def _in_parts(message: Message, batch: list[Change], later_batches: Iterator[list[Change]]) -> Iterator[Message]:
    part = 1
    while batch:
        following = next(later_batches, [])
        yield message | {"id": digest(message, part), "part": part, "last": not following, "changes": batch}
        batch = following
        part += 1


def _changes(engine: sa.Engine, plan: Plan, interest: Interest) -> Iterator[Change]:
    after = 0
    while rows := _changes_after(engine, plan, after):
        yield from (row for row in rows if interest.takes(row["after"]) or interest.takes(row["before"]))
        after = rows[-1]["id"]


@reconnecting
def _changes_after(engine: sa.Engine, plan: Plan, after: int) -> list[Change]:
    columns = changes.c["id", "change", "key", "before", "after", "fields"]
    is_news = ~changes.c.upgrade & (changes.c.change != ChangeKind.REKEYED)
    query = sa.select(*columns).where(changes.c.run == plan.run, changes.c.id > after, is_news).order_by(changes.c.id)
    with engine.connect() as connection:
        return [row._asdict() for row in connection.execute(query.limit(10 * SAMPLE))]


def _batches(found: Iterable[Change]) -> Iterator[list[Change]]:
    batch: list[Change] = []
    size = 0
    for change in found:
        length = len(json.dumps(change))
        if batch and (len(batch) == SAMPLE or size + length > _SAMPLE_BYTES):
            yield batch
            batch = []
            size = 0
        batch.append(change)
        size += length
    if batch:
        yield batch


def _send(name: str, url: str, secret: str, message: Message, pause: float) -> None:
    check_webhook(name, url, secret)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_TryLater),
        wait=tenacity.wait_exponential(pause),
        stop=tenacity.stop_after_attempt(TRIES),
        reraise=True,
    )
    try:
        status = retrying(_post, url, json.dumps(message, ensure_ascii=False).encode(), secret)
    except _TryLater as problem:
        raise Undelivered(f"the webhook {name} failed {TRIES} times ({problem}); check its URL") from None
    if status >= 300:
        raise Undelivered(f"the webhook {name} answered HTTP {status}; check its URL and its secret")


def _post(url: str, body: bytes, secret: str) -> int:
    now = str(int(time.time()))
    signature = hmac.new(secret.encode(), f"{now}.".encode() + body, hashlib.sha256).hexdigest()
    headers = {"Content-Type": "application/json", "Pagemodel-Time": now, "Pagemodel-Signature": f"sha256={signature}"}
    try:
        # No redirect is followed: the message is for the address that the administrator gave.
        with urllib3.PoolManager(timeout=_SECONDS, retries=False) as pool:
            answer = pool.request("POST", url, body=body, headers=headers, redirect=False, preload_content=False)
            answer.close()
    except urllib3.exceptions.HTTPError as error:
        raise _TryLater(type(error).__name__) from None  # its text has the URL, which may hold a token
    if answer.status >= 500 or answer.status in (408, 429):
        raise _TryLater(f"HTTP {answer.status}")
    return answer.status
