"""A run's changes, its lists, and what accepting it would do."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from python_calamine import CalamineWorkbook

from databases import History, items
from pagemodel.runs import acceptance
from pagemodel.runs.publication import judge_and_publish
from pagemodel.store.database import connect
from pagemodel.store.ledger.retention import prune
from sites import html


@pytest.fixture
def history(studio, database):
    return History(database, "shop")


def test_changes_come_by_kind_and_page_with_an_upgrades_apart(studio, history):
    history.run(items(*range(70)))
    history.run([*items(*range(1, 64), price=2), *items(*range(64, 71))])
    history.sql("update pagemodel.changes set upgrade = true where key in ('5', '6') and change = 'changed'")
    path = f"/api/runs/{history.plan.run}/changes"
    groups = [tuple(group.values()) for group in studio.viewer.get(path).json()["groups"]]
    assert groups == [("added", False, 1), ("changed", False, 61), ("removed", False, 1), ("changed", True, 2)]

    def page(kind, **params):
        return studio.viewer.get(f"{path}/{kind}", params=params).json()

    first = page("changed")
    second = page("changed", after=first["changes"][-1]["id"])
    assert (first["has_more"], second["has_more"]) == (True, False)
    keys = [int(change["key"]) for change in first["changes"] + second["changes"]]
    assert keys == [key for key in range(1, 64) if key not in (5, 6)]
    assert [change["key"] for change in page("changed", upgrade=True)["changes"]] == ["5", "6"]
    [removed] = page("removed")["changes"]
    assert (removed["before"], removed["after"]) == (*items(0), None)
    assert studio.viewer.get(f"{path}/rekeyed").status_code == 422


def test_a_sheet_of_changes_has_before_beside_after_and_keeps_text_as_text(studio, history):
    history.run(items("=1+1", "gone", price="01234"))
    history.run(items("=1+1", "new", price="@SUM(A1)"))

    def download(suffix):
        wish = {"format": suffix, "changes": True, "side_by_side": True}
        return studio.viewer.get(f"/api/runs/{history.plan.run}/download", params=wish).content

    sheet = CalamineWorkbook.from_filelike(io.BytesIO(download("xlsx"))).get_sheet_by_index(0)
    assert sheet.to_python() == [
        ["change", "key", "changed fields", "id before", "id after", "price before", "price after"],
        ["changed", "=1+1", "price", "=1+1", "=1+1", "01234", "@SUM(A1)"],
        ["added", "new", "", "", "new", "", "@SUM(A1)"],
        ["removed", "gone", "", "gone", "", "01234", ""],
    ]
    rows = list(csv.reader(download("csv").decode("utf-8-sig").splitlines()))
    assert rows[1] == ["changed", "'=1+1", "price", "'=1+1", "'=1+1", "01234", "'@SUM(A1)"]


def test_a_preview_changes_nothing_and_accepting_does_what_it_showed(studio, history):
    history.run(items(*range(30)))
    history.run([*items(1), *items(2, 99, price=5)], top="key: id\ndeliver: {folder: lake}")
    path = f"/api/runs/{history.plan.run}/accept"
    before = history.current
    preview = studio.admin.post(f"{path}/preview").json()
    assert preview["effect"] == {"added": 1, "changed": 1, "removed": 28, "current_before": 30, "current_after": 3}
    assert (history.current, history.sql("select id from pagemodel.deliveries")) == (before, [])
    assert studio.viewer.get(f"/api/runs/{history.plan.run}").json()["status"] == "held"
    studio.host.add_user("runner", {"view", "run"})
    assert studio.client("runner").post(f"{path}/preview").json() == preview | {"leaving": []}

    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: studio.admin.post(path, json=preview["effect"]).status_code, range(4))
    assert sorted(answers) == [200, 400, 400, 400]
    gone = [record for key, record in before.items() if key not in history.current]
    assert (len(gone), len(preview["leaving"])) == (28, 10)
    assert all(record in gone for record in preview["leaving"])


def test_an_outdated_preview_is_refused_and_a_new_one_knows_of_the_newer_run(studio, history):
    history.run(items(*range(30)))
    history.run(items(1))
    path = f"/api/runs/{history.plan.run}/accept"
    outdated = studio.admin.post(f"{path}/preview").json()
    history.run(items(*range(31)))
    assert studio.admin.post(path, json=outdated["effect"]).status_code == 409

    preview = studio.admin.post(f"{path}/preview").json()
    assert (preview["superseded"], preview["leaving"], preview["effect"]["current_after"]) == (True, [], 31)
    assert studio.admin.post(path, json=preview["effect"]).is_success
    assert len(history.current) == 31


def test_a_preview_holds_up_its_own_model_alone(history, database, monkeypatch):
    history.run(items(*range(30)))
    history.run(items(1))
    impatient = connect(database.url.update_query_dict({"options": "-c lock_timeout=200"}))

    def publish_meanwhile(*_):
        assert History(impatient, "other").run(items(1)).published
        with impatient.begin() as connection, pytest.raises(sa.exc.OperationalError, match="lock timeout"):
            acceptance.lock_history(connection, "shop")
        return ["it was tried"]

    monkeypatch.setattr(acceptance, "_leaving", publish_meanwhile)
    monkeypatch.setattr("databases.judge_and_publish", judge_and_publish.__wrapped__)  # or it would try again
    assert acceptance.try_accepting(database, history.plan).leaving == ["it was tried"]
    impatient.dispose()


def test_accepting_is_not_offered_for_no_records_though_a_script_may_ask_for_it(studio, history):
    history.run(items(1, 2))
    assert history.run([]).status == "held"
    path = f"/api/runs/{history.plan.run}"
    assert not studio.admin.get(path).json()["acceptable"]
    assert studio.admin.post(f"{path}/accept").is_success
    assert history.keys == ""


def listing(number, *, last, above=""):
    more = f'<a class="next" href="/{number + 1}">Next</a>' if number < last else ""
    return f"<main>{above}<ul><li>a{number}</li><li>b{number}</li></ul><nav>{more}</nav></main>"


@pytest.mark.parametrize(
    ("pager", "last", "above", "standing", "words"),
    [
        ("{next: a.next}", 2, "<p>4 results</p>", "complete", "Read 4 items on 2 pages. The site's own count was"),
        ("{next: a.next}", 2, "", "complete", "Read 4 items on 2 pages. That is the end: the last page offers no way"),
        ("{next: a.next, max_pages: 1}", 2, "", "cut short", "Read 2 items on 1 page. It was cut short"),
        ("{next: a.next}", 2, "<p>9 results</p>", "incomplete", "4 of 9"),
        ("{next: a.next}", 3, "", "incomplete", "HTTP 403"),
        (None, 1, "", "one page", "Read 2 items. The model turns no pages here. No sign of more"),
        (None, 2, "<p>4 results</p>", "doubtful", "only this page is read"),
    ],
)
def test_a_list_says_why_it_is_complete_or_not(studio, serve, pager, last, above, standing, words):
    pages = {f"/{number}": listing(number, last=last, above=above) for number in (1, 2)}
    site = serve(pages | {"/3": html("No", status=403)})
    steps = [f"goto: {site.url}1", pager and f"paginate: {pager}", "each: li", "extract: {name: .}"]
    plan = studio.run("shop", "retries: 0\nsteps:\n" + "".join(f"- {step}\n" for step in steps if step))
    [found] = studio.viewer.get(f"/api/runs/{plan.run}").json()["lists"]
    assert (found["line"], found["standing"]) == ("4", standing)
    assert words in found["findings"][0]["words"]
    assert found["title"] == f"The list on {site.url.removeprefix('http://')}1 (name)"
    at_a_glance = studio.viewer.get("/api/models/shop/overview").json()["standing"]
    assert at_a_glance == (None if standing == "incomplete" else standing)


def test_the_lists_of_a_step_are_added_up_and_what_was_left_out_is_said(studio, serve):
    pages = {f"/{number}": listing(number, last=2) for number in (1, 2)}
    site = serve(pages | {"/": '<a href="/1">All</a><a href="/2">Some</a>'})
    steps = f"- goto: {site.url}\n- follow: a\n- paginate: {{next: a.next}}\n- each: li\n- extract: {{name: .}}"
    plan = studio.run("shop", f"key: name\nsteps:\n{steps}")
    run = studio.viewer.get(f"/api/runs/{plan.run}").json()
    links, paged = run["lists"]
    assert links["title"].startswith("The list of links on 127.0.0.1")
    assert paged["title"] == "The list on each opened page (name)"
    [finding] = paged["findings"]
    assert finding["lists"] == 2
    assert finding["words"].startswith("Read 6 items on 3 pages.")
    assert run["remarks"] == ["Left out: 2 repeats of an earlier record, 0 of them with other values"]


def test_a_list_that_an_earlier_release_walked_keeps_its_reason(studio, serve, history):
    site = serve({"/": listing(1, last=1)})
    steps = f"- goto: {site.url}\n- paginate: {{next: a.next}}\n- each: li\n- extract: {{name: .}}"
    plan = studio.run("shop", f"steps:\n{steps}")
    history.sql("update pagemodel.runs set account = account - 'extents' where model = :model")
    [found] = studio.viewer.get(f"/api/runs/{plan.run}").json()["lists"]
    assert found["standing"] == "unknown"
    assert found["findings"][0]["words"].endswith("no count confirms the end")


def test_a_list_that_broke_off_does_not_turn_complete_when_its_failure_is_pruned(studio, serve, history):
    site = serve({"/1": listing(1, last=1), "/2": listing(2, last=3), "/3": html("No", status=403)})
    steps = "- goto: ${input}\n- paginate: {next: a.next}\n- each: li\n- extract: {name: .}"
    plan = studio.run("shop", f"retries: 0\ninput: [{site.url}1, {site.url}2]\nsteps:\n{steps}")

    def standings():
        return [one["standing"] for one in studio.viewer.get(f"/api/runs/{plan.run}").json()["lists"]]

    assert standings() == ["incomplete"]
    history.sql("update pagemodel.runs set finished_at = now() - interval '10 years' where model = :model")
    prune(history.engine)
    assert standings() == ["unknown"]
