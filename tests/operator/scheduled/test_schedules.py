"""What Airflow does with the models folder unaided."""

import pytest

from repository import REPOSITORY
from scheduler import until
from sites import as_json


def test_a_cron_model_and_the_model_after_it_start_unaided(airflow, serve):
    site = serve({"/": "<li>a</li><li>b</li>", "/of/*": lambda visit: f"<h1>{visit.path}</h1>"})
    airflow.add(
        minutely=f"schedule: '* * * * *'\nengine: http\nsteps: [goto: {site.url}, each: li, extract: {{word: .}}]",
        follower=f"""
        schedule: {{after: minutely}}
        engine: http
        input: {{model: minutely, column: word}}
        steps: [goto: "{site.url}of/${{input}}", extract: {{path: h1}}]
        """,
    )
    try:
        until(lambda: airflow.runs("follower"))[0].succeeds()
    finally:
        airflow.api.call("PATCH", "/dags/pagemodel.minutely", {"is_paused": True})
    assert airflow.runs("minutely")[0].id.startswith("scheduled__")
    assert airflow.records("follower") == [{"path": "/of/a"}, {"path": "/of/b"}]


def test_a_broken_model_is_an_import_error_and_a_pool_follows_its_model(airflow):
    model = "site: {{concurrency: {}}}\nsteps: [goto: 'https://www.pool.example/', extract: {{title: h1}}]"
    airflow.write("broken", "steps:\n  - goto: https://pool.example/\n  - extrakt: {title: h1}\n")
    airflow.add(sound=model.format(3))
    [error] = until(airflow.api.import_errors)
    assert "broken.yaml:3" in error["stack_trace"]
    until(lambda: airflow.api.pools().get("pagemodel.pool.example") == 3)

    (airflow.stack.models / "broken.yaml").unlink()
    airflow.write("sound", model.format(5))
    until(lambda: airflow.api.pools()["pagemodel.pool.example"] == 5 and not airflow.api.import_errors())


@pytest.mark.long
def test_a_planted_keyword_is_searched_by_the_next_scheduled_run(airflow, serve):
    def search(visit):
        turn = sum(earlier.query["q"] == "solar power" for earlier in site.asked("/search"))
        summary = "Panels on the roof of the school." + (" The zorblax." if turn > 1 else "")
        results = [{"url": f"/{turn}/{n}", "title": "News", "summary": summary} for n in range(8)]
        return as_json({"results": results if visit.query["q"] == "solar power" else []})

    site = serve({"/search": search})
    shipped = (REPOSITORY / "models" / "keyword_search.yaml").read_text()
    pace = "schedule: '@continuous'\nsite: {rate: 100/s}\n"
    airflow.add(keyword_search=pace + shipped.replace("http://127.0.0.1:8312/", site.url))
    try:
        until(lambda: any(visit.query["q"] == "zorblax" for visit in site.asked("/search")))
    finally:
        airflow.api.call("PATCH", "/dags/pagemodel.keyword_search", {"is_paused": True})
    # The second run's results are the first to have it. The third may search its seed before or after it.
    searched = [visit.query["q"] for visit in site.asked("/search")]
    assert searched[: searched.index("zorblax")].count("solar power") in (2, 3)
    assert all(run.id.startswith("scheduled__") for run in airflow.runs("keyword_search"))
