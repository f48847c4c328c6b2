"""What `run --save` adds to a run: a ledger in Postgres, resuming, publishing and delivery."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta

import sqlalchemy as sa

from pagemodel.cli import local
from pagemodel.cli.report import say
from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.manners.budget import Budget
from pagemodel.crawl.plan import ARCHIVE, Input, Plan
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.runs.finish import finish_run
from pagemodel.settings import settings
from pagemodel.store.delivery.webhooks import Undelivered, check_webhook, deliver
from pagemodel.store.incremental.failed_links import retry_branches
from pagemodel.store.judging.verdict import Verdict
from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace
from pagemodel.store.ledger.retention import keep_time, prune
from pagemodel.store.ledger.runs import read_plan, start_run
from pagemodel.store.tables import runs


class SavedRun:
    def __init__(self, stack: ExitStack, model: Model, secrets: Secrets) -> None:
        self._secrets = secrets
        self._webhooks = webhooks_of(model)
        keep_time()  # a bad setting is refused before the crawl, not after it
        self.database, self.seal = local.open_database(stack), local.seal()
        # Its locks tell a run that is going on from one whose process has died.
        self._presence = stack.enter_context(self.database.connect().execution_options(isolation_level="AUTOCOMMIT"))
        stack.callback(self._presence.invalidate)

    def begin(
        self, plan: Plan, inputs: Sequence[Input], first: list[Branch], *, own_inputs: bool, as_of: datetime | None
    ) -> Plan:
        """Gives the plan of an interrupted run of the same call, or else starts this one."""
        request = digest(
            plan.model.text,
            inputs,
            own_inputs,
            plan.engine,
            plan.limit,
            as_of and (plan.day, as_of < plan.started and as_of),
        )
        if earlier := self._interrupted(plan, request):
            say(f"resuming run {earlier}, which was interrupted")
            return read_plan(self.database, earlier)
        self._claim(plan.run)
        only = None if own_inputs else {branch.input for branch in first}
        again = [] if plan.engine == ARCHIVE else retry_branches(self.database, plan, self.seal, only)
        if again:
            say(f"trying again {len(again):,} of the links that failed in earlier runs")
        start_run(
            self.database,
            plan,
            [*first, *again],
            self.seal,
            own_inputs=own_inputs,
            as_of=as_of,
            request=request,
            secrets=self._secrets,
        )
        return plan

    def _interrupted(self, plan: Plan, request: str) -> str | None:
        query = sa.select(runs).where(runs.c.model == plan.model.name, runs.c.request == request)
        last = self._presence.execute(query.order_by(runs.c.started_at.desc()).limit(1)).first()
        if last is None or last.status != "running" or not self._claim(last.id):
            return None
        if plan.started - last.started_at > timedelta(seconds=plan.model.limits.time):
            say(f"run {last.id} was interrupted, but is older than `limits.time`; starting anew")
            return None
        return str(last.id)

    def _claim(self, run: str) -> bool:
        lock = sa.func.pg_try_advisory_lock(sa.func.hashtextextended(f"pagemodel run {run}", 0))
        return bool(self._presence.scalar(sa.select(lock)))

    def budget(self, plan: Plan) -> Budget:
        return SharedBudget(self.database, plan.run)

    def finish(self, plan: Plan, stopped: str | None) -> Verdict:
        verdict = finish_run(self.database, plan, stopped)
        withdraw_pace(self.database, plan.run)
        return verdict

    def follow_up(self, plan: Plan, verdict: Verdict) -> bool:
        prune(self.database)
        return notify(self.database, plan, verdict, self._webhooks)


def webhooks_of(model: Model) -> dict[str, tuple[str, str]]:
    """Each one's URL and secret."""
    return {notify.webhook: _webhook(model, notify.webhook) for notify in model.notify}


def _webhook(model: Model, name: str) -> tuple[str, str]:
    url = settings.named("WEBHOOK", name)
    secret = settings.named("WEBHOOK", name, "_SECRET")
    if not (url and secret):
        variable = f"PAGEMODEL_WEBHOOK_{name.upper()}"
        raise UsageError(
            f"{model.file}: `notify` needs the webhook's URL in {variable} and its secret in {variable}_SECRET"
        )
    check_webhook(name, url, secret)
    return url, secret


def notify(database: sa.Engine, plan: Plan, verdict: Verdict, webhooks: dict[str, tuple[str, str]]) -> bool:
    """Gives False if a message was due and did not arrive."""
    try:
        deliver(database, plan, verdict, webhooks.__getitem__)
    except Undelivered as error:
        say(str(error))
        return False
    return True
