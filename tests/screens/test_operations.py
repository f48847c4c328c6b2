"""The list of models, a model, and a run."""

from databases import History, items

MODEL = """
    description: Lamps, desks and rugs of the autumn catalogue, with their prices over time
    schedule: "0 6 * * *"
    key: id
    steps: [{goto: 'https://shop.example/'}, {extract: {id: h1}}]
"""


def with_runs(studio, name, *found, **options):
    studio.write(name, MODEL)
    history = History(studio.host.engine, name)
    for one in found:
        history.run(one, **options)
    return history


def test_models(gallery, studio):
    gallery.open("/")
    gallery.look("models-empty", "No models yet")
    with_runs(studio, "lamps", items(*"ab"), items(*"abc"))
    with_runs(studio, "held_back", items(*range(30)), items(1))
    with_runs(studio, "a_model_with_a_long_name_that_has_failed", items(1), [*items(1), "fail"])
    History(studio.host.engine, "deleted").run(items(1))
    studio.write("broken", "steps: 1")
    gallery.open("/")
    gallery.look("models-full", "broken.yaml:1")
    gallery.look_unanswered("models-unanswered")


def test_model(gallery, studio):
    studio.write("shop", MODEL)
    gallery.open("/models/{model}", model="shop")
    gallery.look("model-empty", "has not run yet")
    with_runs(studio, "shop", items(*"ab"), [*items("a"), "fail"], items(*"abc", price=2))
    studio.host.paused.add("shop")
    gallery.open("/models/{model}", model="shop")
    gallery.look("model-full", "Search records")
    gallery.dialog("model-resume", "Run")
    gallery.browser.click("More")
    gallery.look("model-menu", "Open the DAG")
    gallery.dialog("model-run-with-inputs", "Run with inputs")
    gallery.browser.click("More")
    gallery.dialog("model-delete", "Delete…")
    studio.write("shop", "steps: 1")
    gallery.open("/models/{model}", model="shop")
    gallery.look("model-failed", "shop.yaml:1")


def test_run(gallery, studio):
    history = with_runs(studio, "shop", items(*range(30)), items(*range(2, 33), price=2))
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-full", "Published")
    history.run(items(3))
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-held", "Held back")
    gallery.dialog("run-accept", "Accept")
    history.run(["fail"])
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-failed", "1 failure")


def test_a_run_at_work(gallery, studio):
    studio.host.dag_runs["first"] = "running"
    gallery.open("/runs/{run}", run=studio.start("shop", MODEL, dag_run_id="first").run)
    gallery.look("run-empty", "No records yet")
    gallery.dialog("run-stop", "Stop")


def test_a_run_that_has_not_begun(gallery, studio):
    studio.host.dag_runs |= {"first": "queued", "second": "failed"}
    gallery.open("/dags/{dag_id}/runs/{dag_run_id}", dag_id="pagemodel.shop", dag_run_id="first")
    gallery.look("waiting-empty", "Waiting for Airflow")
    gallery.open("/dags/{dag_id}/runs/{dag_run_id}", dag_id="pagemodel.shop", dag_run_id="second")
    gallery.look("waiting-failed", "log of plan")
