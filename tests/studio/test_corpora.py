import json
import re
import threading
from pathlib import Path

import pytest
from selenium.webdriver.support.select import Select

from corpora import page_url, write_warc
from pagemodel.corpus import loader
from pagemodel.corpus.corpus import Corpus
from pagemodel.corpus.loader import load_file
from pagemodel.corpus.sources import file_sources
from pagemodel.store.ledger.archives import move_archive
from pagemodel.studio.corpora import _routes
from sites import Reply, html, links

MODEL = "archive: true\nsteps: [{goto: '${input}'}, {follow: a}, {extract: {name: h1}}]"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PAGEMODEL_CORPUS_URL", raising=False)


@pytest.fixture
def shop(serve, home):
    item = html("<h1>Lamp</h1>", headers={"X-Powered-By": "PHP/8.3.1"})
    return serve({"/": links(["/item/1", "/item/2"]), "/item/*": item, "/robots.txt": Reply(type="text/plain")})


@pytest.fixture
def web(tmp_path, home):
    load_file("web", *file_sources(str(write_warc(tmp_path / "a.warc.gz", range(20)))))


def test_sql_reads_the_corpus_and_nothing_else(studio, web, tmp_path, monkeypatch):
    def ask(query):
        return studio.viewer.get("/api/corpora/web/sql", params={"query": query})

    assert ask("select count(*) as pages from pages").json()["rows"] == [{"pages": 20}]
    assert ask("from range(1000)").json()["has_more"]
    (tmp_path / "private.csv").write_text("hidden")
    for query in (
        f"from read_text('{tmp_path}/private.csv')",
        f"from glob('{tmp_path}/*')",
        f"copy pages to '{tmp_path}/out.csv'",
        "set enable_external_access = true",
        "select 1; select 2",
        "selec",
    ):
        assert ask(query).status_code == 400, query
    monkeypatch.setattr(_routes, "MOST_SECONDS", 0.2)
    assert "took more than" in ask("select sum(hash(range)) from range(1e12::bigint)").json()["detail"]


def test_each_question_on_the_screen(studio, web, browser):
    browser.open("/corpora")
    for question, typed, shown in (
        ("pages", "", "20 rows"),
        ("ranks", "", "Sites that link to it"),
        ("technologies", "", "Nothing was found"),
        ("backlinks", "site1.example", "Link text"),
        ("backlinks", " and more", "site1.example and more is no web address"),
        ("similar", page_url(3), "Similarity"),
        ("sql", "from nowhere", "does not exist"),
    ):
        Select(browser.find("#question")).select_by_value(question)
        if typed:
            browser.find("input").send_keys(typed)
        browser.click("Ask")
        browser.sees(shown)
        assert "Try again" not in browser.find("main").text
        assert not re.search(r"\.0*[1-9]\d{4}", browser.find("main").text)


def test_no_answer_stays_under_another_question(studio, web, browser, tmp_path, monkeypatch):
    load_file("other", *file_sources(str(tmp_path / "a.warc.gz")))
    browser.open("/corpora")
    Select(browser.find("#question")).select_by_value("ranks")
    for control, option in (("#corpus", "web"), ("[name=by]", "domain")):
        browser.click("Ask")
        browser.sees("PageRank")
        Select(browser.find(control)).select_by_visible_text(option)
        assert not browser.all("table")

    changed = threading.Event()
    late = _routes.Answer(rows=[{"late": 1}], has_more=False)
    monkeypatch.setattr(_routes, "_answer", lambda *_: changed.wait(60) and late)
    browser.driver.execute_script("performance.clearResourceTimings()")
    browser.click("Ask")
    Select(browser.find("#question")).select_by_value("backlinks")
    changed.set()
    browser.until(lambda: browser.driver.execute_script("return performance.getEntriesByType('resource').length"))
    browser.sees("or from elsewhere to a site")
    assert not browser.all("table")

    browser.driver.refresh()
    assert browser.find("#corpus").get_property("value") == "web"


def test_nested_values_are_shown_as_text(studio, web, browser):
    browser.open("/corpora")
    Select(browser.find("#question")).select_by_value("sql")
    browser.find("input").send_keys("select headers, ['a', 'b'], [], {'x': [1, 2], 'y': true} from pages limit 1\n")
    browser.find("table")
    shown = [cell.text for cell in browser.all("tbody td")]
    assert shown == ["content-type: text/html", "a, b", "\N{EN DASH}", "x: 1, 2, y: yes"]


def load(studio, run, corpus="shop", **options):
    return studio.admin.post(f"/api/corpora/{corpus}/runs", json={"run": run}, **options)


def test_finished_runs_with_an_archive_are_listed_and_loaded(studio, shop, database):
    moved = studio.run("shop", MODEL, shop)
    move_archive(database, moved)
    in_ledger = studio.run("shop", None, shop)
    live = studio.start("shop", None, shop)
    plain = studio.run("plain", MODEL.replace("true", "false"), shop)
    listed = studio.viewer.get("/api/archived-runs").json()
    assert ([run["id"] for run in listed["runs"]], listed["may_load"]) == ([in_ledger.run, moved.run], False)

    for plan in (moved, in_ledger, in_ledger):
        loaded = load(studio, plan.run).json()
        assert loaded == {"pages": 3, "summary": "3 pages in 1 file", "troubles": [], "different_pages": 3}
    counted = studio.viewer.get("/api/corpora/shop/sql", params={"query": "select count(*) as pages from pages"})
    assert counted.json()["rows"] == [{"pages": 6}]
    assert studio.host.audited[0] == ("admin", "load_corpus", "shop")

    refused = [load(studio, run, "other") for run in (live.run, plain.run, "shop")] + [load(studio, moved.run, "a b")]
    assert [answer.status_code for answer in refused] == [409, 400, 404, 400]
    assert Corpus.names() == ["shop"]


def test_the_earlier_runs_of_a_robot_are_loaded_with_a_run(studio, serve, home, database, browser):
    site = serve({"/*": lambda visit: html(f"<h1>Story {visit.number}</h1>"), "/robots.txt": Reply(type="text/plain")})
    model = "archive: true\nsteps: [{goto: '${input}'}, {extract: {name: h1}}]"
    move_archive(database, studio.run("paper", model, f"{site.url}1"))
    studio.run("other", model, f"{site.url}2")
    studio.run("paper", model.replace("true", "false"), f"{site.url}3")
    for number in (4, 5, 6):
        studio.run("paper", model, f"{site.url}{number}")
    browser.open("/corpora")
    browser.click("Load a run…")
    Select(browser.find("[name=run]")).select_by_index(1)
    browser.click("earlier runs", "dialog label")
    browser.click("Load", "dialog button")
    browser.sees("3 pages in 3 files. Without copies and error pages, the corpus now has 3 pages.")
    browser.click("Ask")
    browser.find("table")
    assert [link.text for link in browser.all("td a")] == [f"{site.url}{number}" for number in (5, 4, 1)]


def test_a_load_tells_its_progress_and_leaves_nothing_when_stopped(studio, shop, database, tmp_path, monkeypatch):
    plan = studio.run("shop", MODEL, shop)
    [file] = Path(move_archive(database, plan)).glob("*.warc.gz")
    size = write_warc(file, range(300)).stat().st_size
    read_pages = loader.read_pages
    ended = threading.Event()

    def stalling(read, *arguments, **options):
        try:
            yield from read_pages(read, *arguments, **options)
            while not ended.wait(0.01):
                read(1)
        finally:
            ended.set()

    monkeypatch.setattr(loader, "read_pages", stalling)
    events = {"Accept": "text/event-stream"}
    with studio.admin.stream("POST", "/api/corpora/shop/runs", json={"run": plan.run}, headers=events) as answer:
        told = (json.loads(line[5:]) for line in answer.iter_lines() if line.startswith("data:"))
        assert {"text": "Pages read: 300", "done": size, "total": size} in told
    assert ended.wait(60)
    assert Corpus.names() == []


def test_a_run_is_loaded_on_the_screen(studio, shop, browser):
    studio.run("shop", MODEL, shop)
    browser.open("/corpora")
    browser.click("Load a run…")
    browser.click("Load", "dialog button")
    browser.sees("Loaded into shop: 3 pages in 1 file")
    Select(browser.find("#question")).select_by_value("technologies")
    browser.click("Ask")
    assert browser.find("tr", "PHP").text.split("\n")[:2] == ["PHP", "8.3.1"]
