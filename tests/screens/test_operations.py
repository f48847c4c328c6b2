"""The list of models, a model, and a run."""

from datetime import UTC, datetime, timedelta

from databases import History, items
from pagemodel.studio.host import LatestDagRun
from sites import html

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
    gallery.open("/")
    gallery.look("models-calm", "Nothing needs you")
    with_runs(studio, "held_back", items(*range(30)), items(1))
    with_runs(studio, "a_model_with_a_long_name_that_has_failed", items(1), [*items(1), "fail"])
    with_runs(studio, "rugs", *[items(*range(40))] * 5, items(*range(25), price=None))
    with_runs(studio, "desks")
    studio.host.latest_dag_runs["desks"] = LatestDagRun("first", "queued", datetime.now(UTC) - timedelta(hours=2))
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
    gallery.dialog("model-schedule", "Change…")
    gallery.browser.click("More")
    gallery.look("model-menu", "Open in Airflow")
    gallery.dialog("model-run-with-inputs", "Run with inputs")
    gallery.browser.click("More")
    gallery.dialog("model-delete", "Delete…")
    studio.write("shop", "steps: 1")
    gallery.open("/models/{model}", model="shop")
    gallery.look("model-failed", "shop.yaml:1")


def test_run(gallery, studio):
    history = with_runs(studio, "shop", items(*range(30)), items(*range(2, 33), price=2))
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-full", "Download all 31")
    history.run(items(3))
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-held", "Held back")
    gallery.dialog("run-accept", "Accept", showing="what would be removed")
    history.run(["fail"])
    gallery.open("/runs/{run}", run=history.plan.run)
    gallery.look("run-failed", "1 failure")


def test_the_lists_of_a_run(gallery, studio, serve):
    def shelf(name, count):
        return f"<main><p>{count} results</p><ul><li>{name} 1</li><li>{name} 2</li></ul></main>"

    shelves = {"/lamps": shelf("lamp", 2), "/desks": shelf("desk", 9), "/rugs": html("No", status=403)}
    site = serve(shelves | {"/": "".join(f'<a href="{path}">{path[1:]}</a>' for path in shelves)})
    steps = [f"goto: {site.url}", "follow: a", "paginate: {next: a.next}", "each: li", "extract: {name: .}"]
    plan = studio.run("shop", "retries: 0\nsteps:\n" + "".join(f"- {step}\n" for step in steps))
    gallery.open("/runs/{run}", run=plan.run)
    gallery.browser.click("Technical details", "summary")
    gallery.look("run-lists", "count was reached")
    gallery.open("/models/{model}", model="shop")
    gallery.look("model-lists", "count was reached")


def test_changes(gallery, studio):
    def lamps(numbers, price, wood):
        text = f"A lamp for the desk, with a shade of linen and a foot of {wood}, turned by hand. " * 3
        return [{"id": f"https://shop.example/lamps/{number}", "price": price, "text": text} for number in numbers]

    history = with_runs(studio, "shop", lamps(range(60), 25, "oak"), lamps(range(2, 63), 19.5, "walnut"))
    gallery.open("/runs/{run}/changes", run=history.plan.run)
    gallery.look("changes-added", "1 to 3 of 3")
    gallery.browser.click("Changed")
    gallery.browser.click("Next")
    gallery.look("changes-full", "51 to 58 of 58")
    history.run([])
    gallery.open("/runs/{run}/changes", run=history.plan.run)
    gallery.look("changes-empty", "are not stored")
    gallery.look_unanswered("changes-unanswered")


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
