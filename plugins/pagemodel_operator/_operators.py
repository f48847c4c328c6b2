"""The operators. The engine is imported only when one runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, Context, TriggerRule
from airflow.sdk.exceptions import AirflowFailException

from pagemodel.errors import UsageError
from pagemodel_operator._folder import model_path
from pagemodel_operator._links import FailuresLink, failures_path
from pagemodel_operator._names import asset_of

if TYPE_CHECKING:
    from pagemodel_operator._run import Run

# For crashes. A failed branch has had its own tries, and fails its task for good.
RETRIES: dict[str, Any] = {"retries": 3, "retry_delay": timedelta(seconds=5)}

_RUN_KEY = "run"


class RunHeld(AirflowFailException):
    """A check keeps the run's records back until it is accepted."""


@contextmanager
def _without_retries() -> Iterator[None]:
    """Trying again does not mend what its user has to."""
    try:
        yield
    except UsageError as error:
        raise AirflowFailException(str(error)) from None


class _Starting(BaseOperator):
    template_fields = ("input", "limit")

    def __init__(self, *, model: str | Path, input: Any = None, limit: Any = None, **options: Any) -> None:
        super().__init__(**options)
        self.model, self.input, self.limit = str(model), input, limit

    def start(self, context: Context, given: dict[str, Any]) -> "Run":
        from pagemodel_operator._planning import start

        run = start(model_path(self.model), given, context["dag_run"], self.task_id)
        context["ti"].xcom_push(_RUN_KEY, run.plan.run)
        return run


class _Crawling(BaseOperator):
    operator_extra_links = (FailuresLink(),)
    failures_link = ""
    _stop: Callable[[], None] | None = None

    def crawl(self, context: Context, run: "Run", task: str, *, pages: int | None, alone: bool = False) -> int:
        """Work through a batch, and give the number of its failed branches."""
        from pagemodel_operator._replaying import Replay

        replay = Replay(run, task, pages=pages, alone=alone, resumed=context["dag_run"].start_date)
        self._stop = replay.stop
        return replay.work()

    def on_kill(self) -> None:
        if self._stop:
            self._stop()

    def publish(self, context: Context, run: "Run") -> dict[str, Any]:
        from pagemodel_operator._publishing import publish

        verdict, summary = publish(run)
        if verdict.status != "success":
            raise (RunHeld if verdict.status == "held" else AirflowFailException)(verdict.message)
        context["outlet_events"][asset_of(run.plan.model.name)].extra = summary
        return summary


def _planned_run(context: Context, plan_task: str) -> "Run":
    from pagemodel_operator._run import Run

    if not (run := context["ti"].xcom_pull(task_ids=plan_task, key=_RUN_KEY)):
        raise UsageError(f"the crawl never began; the log of the task `{plan_task}` says why")
    return Run.open(run)


class PlanOperator(_Starting):
    """Starts the run, and deals its inputs to the first stage."""

    ui_color = "#dbeafe"

    def __init__(self, *, reads_conf: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.reads_conf = reads_conf

    def execute(self, context: Context) -> list[dict[str, Any]]:
        from pagemodel_operator._batches import batches

        given = (context["dag_run"].conf or {}) if self.reads_conf else {"input": self.input, "limit": self.limit}
        with _without_retries(), self.start(context, dict(given)) as run:
            return batches(run, 0)


class ReplayOperator(_Crawling):
    """Works through one batch of branches, with one browser."""

    ui_color = "#fef3c7"

    def __init__(self, *, batch: dict[str, Any], **options: Any) -> None:
        super().__init__(**options)
        self.batch = batch

    def execute(self, context: Context) -> None:
        from pagemodel_operator._run import Run

        self.failures_link = failures_path(self.batch["run"], self.batch["task"])
        with _without_retries(), Run.open(self.batch["run"]) as run:
            if failed := self.crawl(context, run, self.batch["task"], pages=1):
                raise UsageError(f"{failed:,} of this task's branches failed. Clear the task to try them again.")


class GatherOperator(BaseOperator):
    """Deals what a stage has found to the next one. It asks the ledger, since a failed task leaves no XCom."""

    ui_color = "#dbeafe"

    def __init__(self, *, plan_task: str, stage: int, **options: Any) -> None:
        options["trigger_rule"] = TriggerRule.ALL_DONE
        super().__init__(**options)
        self.plan_task, self.stage = plan_task, stage

    def execute(self, context: Context) -> list[dict[str, Any]]:
        from pagemodel_operator._batches import batches

        with _without_retries(), _planned_run(context, self.plan_task) as run:
            return batches(run, self.stage)


class LoadOperator(_Crawling):
    """Judges the run and publishes its records. It always runs, and so decides the colour of the DAG run."""

    ui_color = "#dcfce7"

    def __init__(self, *, model: str, plan_task: str, stages: int, **options: Any) -> None:
        options["trigger_rule"] = TriggerRule.ALL_DONE
        super().__init__(**options)
        self.model, self.plan_task, self.stages = model, plan_task, stages

    def execute(self, context: Context) -> dict[str, Any]:
        from pagemodel_operator._publishing import tell_of_false_start

        try:
            run = _planned_run(context, self.plan_task)
        except UsageError as error:
            tell_of_false_start(model_path(self.model), str(error))
            raise AirflowFailException(str(error)) from None
        with _without_retries(), run:
            self.failures_link = failures_path(run.plan.run)
            if run.stages > self.stages:  # an edit of the model has taken stages from under the run
                for stage in range(self.stages, run.stages):
                    for batch in run.deal(stage):
                        self.crawl(context, run, batch.task, pages=1, alone=True)
            return self.publish(context, run)


class CrawlOperator(_Starting, _Crawling):
    """Crawls a model and publishes its records, all in one task with up to `site.concurrency` browsers.

    It returns the run's id and counts. A retry after a crash goes on where the last try stopped.

    :param model: the model's file; a relative path starts at the models folder
    :param input: a value, a row or a list of them, in place of the model's `input` (templated)
    :param limit: the most records to take (templated)
    """

    ui_color = "#fef3c7"

    def __init__(self, *, model: str | Path, **options: Any) -> None:
        outlets = [*(options.pop("outlets", None) or ()), asset_of(Path(model).stem)]
        super().__init__(model=model, outlets=outlets, **options)

    def execute(self, context: Context) -> dict[str, Any]:
        with _without_retries(), self.start(context, {"input": self.input, "limit": self.limit}) as run:
            self.failures_link = failures_path(run.plan.run)
            self.crawl(context, run, "1.1", pages=None, alone=True)
            return self.publish(context, run)
