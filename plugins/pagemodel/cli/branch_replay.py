"""Runs one branch of a saved run again, aloud, and writes nothing to the ledger."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from pagemodel.cli import local
from pagemodel.cli.report import save_evidence, say, show_warnings
from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import Entry, Outcome
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.plan import ARCHIVE, Plan
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import load_model
from pagemodel.page.browser.session import NoBrowser
from pagemodel.page.errors import PageError
from pagemodel.settings import settings
from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace
from pagemodel.store.ledger.runs import find_run, plan_of
from pagemodel.store.ledger.sql_ledger import SqlLedger
from pagemodel.store.tables import branches

_MOST_LISTED = 10


def replay_branch(run_id: str, branch_id: str, edited: Path | None) -> int:
    """Gives the exit status."""
    show_warnings()
    with contextlib.ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            run = find_run(connection, run_id)
            if run.compacted_at or run.pruned_at:
                why = "were pruned" if run.pruned_at else "are not kept, as none of them failed"
                raise UsageError(f"the branches of the run {run.id} {why}; run the model again")
            payload = _find_branch(connection, run.id, branch_id)
        if (plan := plan_of(run)).engine == ARCHIVE:
            raise UsageError(f"the run {run.id} read an archive, and `debug` opens the live site; run it again instead")
        branch = SqlLedger(database, plan, local.seal()).unseal(payload)
        model = load_model(edited) if edited else plan.model
        if not Program(model).lines_up_with(Program(plan.model)):
            raise UsageError(
                f"{edited}: steps were added, removed or replaced since the run, so the branch has no place in it. "
                "Change only selectors and options, or use `pagemodel run`."
            )
        plan = replace(plan, run=f"{plan.run}-debug", model=model.model_copy(update={"retries": 0}), engine="browser")
        surroundings = local.surroundings(stack)
        redact = Secrets(model, surroundings.secrets).redact
        surroundings.on_step = lambda text: say(redact(text))
        surroundings.budget = lambda: SharedBudget(database, plan.run)
        stack.callback(withdraw_pace, database, plan.run)
        say(f"replaying {branch.label}")
        outcome = local.until_stopped(_replay(plan, surroundings, branch))
    return _report(plan, outcome) if outcome else 1


def _find_branch(connection: sa.Connection, run: str, start: str) -> bytes:
    of_run = sa.select(branches).where(branches.c.run == run).order_by(branches.c.position).limit(_MOST_LISTED)
    found = connection.execute(of_run.where(branches.c.id.startswith(start, autoescape=True))).all()
    if len(found) == 1:
        return bytes(found[0].payload)
    problem = f"several branches that start with `{start}`:" if found else f"no branch `{start}`. Failed ones:"
    found = found or connection.execute(of_run.where(branches.c.state == "failed")).all()
    choices = "".join(f"\n  {row.id}  {row.state}  {row.label!r}" for row in found)
    raise UsageError(f"the run {run} has {problem}{choices or ' none'}")


async def _nothing_is_seen(_: Sequence[str]) -> set[str]:
    return set()


async def _replay(plan: Plan, surroundings: Surroundings, branch: Branch) -> Outcome:
    context = Context(plan, surroundings, _nothing_is_seen)
    engines = Engines(context, 1, set())
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(context.close)
        stack.push_async_callback(engines.close)
        try:
            outcome = await engines.run(branch)
        except BranchFailed as failed:
            if isinstance(failed.error, NoBrowser):
                raise UsageError(f"{failed.error}. Check PAGEMODEL_WEBDRIVER_URL.") from None
            _save(plan, branch, failed.failure.screenshot, failed.failure.html)
            return Outcome(Entry(branch, "failed", failure=failed.failure))
        if outcome.engine and (tab := await engines.idle_browser()).last_view:
            picture = None
            with contextlib.suppress(PageError):
                picture = await tab.page.screenshot(conceal=context.secrets.texts)
            _save(plan, branch, picture, context.secrets.redact(tab.last_view.document.markup))
        return outcome


def _save(plan: Plan, branch: Branch, screenshot: bytes | None, html: str | None) -> None:
    save_evidence(settings.home / "failures" / plan.run, branch.id, screenshot, html)


def _report(plan: Plan, outcome: Outcome) -> int:
    for record in outcome.records:
        print(json.dumps(record.data, ensure_ascii=False))
    failures = [entry.failure for entry in (outcome.entry, *outcome.children) if entry.failure]
    for failure in failures:
        say(f"FAILED {failure.describe(plan.model.file)}")
    if further := sum(entry.state in ("pending", "waiting") for entry in outcome.children):
        say(f"not replayed: the branches that it leads to ({further:,})")
    if not failures:
        say(f"the branch was skipped ({outcome.entry.reason})" if outcome.entry.reason else "the branch succeeded")
    return int(bool(failures))
