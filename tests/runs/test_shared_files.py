from datetime import date

from databases import SEAL
from pagemodel import parse_model
from pagemodel.crawl.secrets import Secrets, from_environment
from pagemodel.runs.plan import Request, plan_run
from pagemodel.runs.start import Starter, StartingTask, request_digest

SHARED = {"shared/a.yaml": "- extract: {a: h1}", "shared/defaults.yaml": "site: {concurrency: 7}"}


def test_a_run_keeps_its_shared_files_and_is_not_resumed_once_one_has_changed(database, history):
    def request_with(shared):
        model = parse_model("steps: [use: shared/a.yaml]", f"{history.name}.yaml", shared)
        return Request(model=model, inputs=["a"], own_inputs=False, engine="http", day=date(2026, 3, 1))

    starter = Starter(database=database, seal=SEAL, tell=print)
    task = StartingTask(dag_id="d", dag_run_id="r", task_id="plan")
    request = request_with(SHARED)
    secrets = Secrets(request.model, from_environment)
    run = starter.begin(request, plan_run(request, secrets, mark=task.mark), secrets, task)
    kept = starter.join(run.id).plan.model
    assert (kept.shared_files, kept.site.concurrency) == (SHARED, 7)
    assert starter.resume_for_task(task, request.model, None).id == run.id

    edited = request_with(SHARED | {"shared/a.yaml": "- extract: {a: h2}"})
    assert request_digest(edited) != request_digest(request)
    assert starter.resume_for_task(task, edited.model, None) is None
