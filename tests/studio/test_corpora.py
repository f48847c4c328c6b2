import re

import pytest
from selenium.webdriver.support.select import Select

from corpora import page_url, write_warc
from pagemodel.corpus.loader import load_file
from pagemodel.corpus.sources import file_sources
from pagemodel.studio.corpora import _routes


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PAGEMODEL_CORPUS_URL", raising=False)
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
        ("ranks", "", "pagerank"),
        ("technologies", "", "Nothing was found"),
        ("backlinks", "site1.example", "anchor"),
        ("similar", page_url(3), "similarity"),
        ("sql", "from nowhere", "does not exist"),
    ):
        Select(browser.find("#question")).select_by_visible_text(question)
        if typed:
            browser.find("input").send_keys(typed)
        browser.click("Ask")
        browser.sees(shown)
        assert not re.search(r"\.0*[1-9]\d{4}", browser.find("main").text)
