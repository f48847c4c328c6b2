"""Tells everyone in a model's `notify` how a run went."""

from collections.abc import Callable, Sequence
from typing import Protocol

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.notify import Notify
from pagemodel.store.delivery.news import News
from pagemodel.store.judging.verdict import Verdict


class Recipient(Protocol):
    """A webhook, or a channel that people read."""

    def tell(self, news: News) -> None:
        """Raises `Undelivered` if the message did not arrive."""


Recipients = Callable[[Notify], Recipient]  # raises `UsageError` for one that is not set up


def check_recipients(model: Model, recipients: Recipients) -> None:
    """A missing address is better told before the crawl than after it."""
    for notify in model.notify:
        recipients(notify)


def send_notifications(
    database: sa.Engine, plan: Plan, verdict: Verdict, recipients: Recipients, *, undelivered: Sequence[str] = ()
) -> list[str]:
    """Send every message that is due, and give a problem for each that did not arrive.

    :param undelivered: a sentence on each destination that the records did not reach, which counts as a `failure`
    """
    problems = []
    for notify in plan.model.notify:
        news = News(database=database, plan=plan, verdict=verdict, notify=notify, undelivered=undelivered)
        try:
            if news.events:
                recipients(notify).tell(news)
        except UsageError as problem:
            problems.append(str(problem))
    return problems
