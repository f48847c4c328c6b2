"""Pages and blocks that only this release, or only the first, keeps are no news. What the site did meanwhile is."""

import re
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from databases import empty_url, postgres  # noqa: F401
from furniture import restore, start_run
from gazette import story
from portals import stories
from sifted import BRIEF, CELLS, LISTING, MASTHEAD, MODELS, TEASERS, URL, WARES, edition, open_site
from sites import html

pytestmark = pytest.mark.xdist_group("the port of the sifted site")


class Upgraded:
    """The database that the first release wrote, and the site."""

    def __init__(self, url, site, folder):
        self.url = url
        self.site = site
        self._folder = folder

    def run(self, model, *flags):
        """Gives the run's counts of added, changed and removed records."""
        run = start_run(model, self._folder, self.url, "--save", *flags, models=MODELS)
        _, report = run.communicate(timeout=120)
        assert run.returncode == 0, report
        return tuple(map(int, re.search(r"(\d+) added, (\d+) changed, (\d+) removed", report).groups()))

    def comings_and_goings(self, field, *, upgrade):
        query = """
            select change, coalesce(after, before) ->> %s from pagemodel.changes join pagemodel.runs on runs.id = run
            where format_version > 1 and change in ('added', 'removed') and upgrade = %s
        """
        with psycopg.connect(self.url) as connection:
            return set(connection.execute(query, [field, upgrade]))


@pytest.fixture
def upgraded(empty_url, tmp_path):  # noqa: F811
    restore(Path(__file__).parent / "version_1/sifted.sql.gz", empty_url)
    with closing(open_site()) as site:
        yield Upgraded(empty_url, site, tmp_path)


@pytest.mark.parametrize("model", ["followed", pytest.param("crawled", marks=pytest.mark.long)])
def test_a_page_that_is_told_better_is_no_news_but_one_that_came_or_went_is(upgraded, model):
    apology = html("<title>Page not found</title><h1>Page not found</h1><p>" + "We have looked for it everywhere. " * 3)
    upgraded.site.routes = edition(articles=range(1, 7)) | {"/news/2": apology}
    # A run with a new skip removes nothing.
    assert [upgraded.run(model), upgraded.run(model)] == [(1, 0, 0), (0, 0, 2)]
    assert upgraded.comings_and_goings("url", upgrade=True) == {("added", URL + BRIEF), ("removed", URL + LISTING)}
    assert upgraded.comings_and_goings("title", upgrade=False) == {
        ("added", story(6).title),
        ("removed", story(0).title),
        ("removed", story(2).title),
    }


def test_a_block_that_is_told_or_split_better_is_no_news_but_one_that_came_or_went_is(upgraded):
    [new] = stories("new", 1, 2)
    gone, *others = TEASERS
    upgraded.site.routes = edition(teasers=[*others, new])
    assert upgraded.run("split") == (1, 0, 1)
    assert upgraded.comings_and_goings("title", upgrade=False) == {("added", new[0]), ("removed", gone[0])}
    marked = upgraded.comings_and_goings("title", upgrade=True)
    assert marked >= {("removed", MASTHEAD), ("added", WARES[0])}
    assert len(marked & {("added", title) for title, _ in CELLS}) == len(CELLS) - 1  # one takes over the history


@pytest.mark.long
def test_from_then_on_such_a_block_is_news(upgraded):
    assert upgraded.run("split") == (0, 0, 0)
    shop = upgraded.site.routes["/shop"]
    upgraded.site.routes["/shop"] = shop.replace(WARES[0], "Ferry ticket")
    assert upgraded.run("split") == (1, 0, 1)


@pytest.mark.long
def test_from_then_on_a_page_that_turns_into_another_kind_is_news(upgraded):
    assert [upgraded.run("followed"), upgraded.run("followed")] == [(0, 0, 0)] * 2
    upgraded.site.routes[LISTING] = edition(articles=[9])["/news/9"]
    assert upgraded.run("followed") == (1, 0, 0)
    upgraded.site.routes = edition()
    assert [upgraded.run("followed"), upgraded.run("followed")] == [(0, 0, 0), (0, 0, 1)]


@pytest.mark.long
def test_a_run_with_a_limit_does_not_use_the_upgrade_up(upgraded):
    assert [upgraded.run("split", "--limit", "1"), upgraded.run("split")] == [(0, 0, 0)] * 2


@pytest.mark.long
def test_the_marks_outlast_a_backfill(upgraded):
    assert upgraded.run("followed") == (0, 0, 0)
    upgraded.run("followed", "--date", "2025-01-01")
    with psycopg.connect(upgraded.url) as connection:
        query = "select change, upgrade from pagemodel.changes where after ->> 'url' = %s order by as_of desc"
        assert connection.execute(query, [URL + BRIEF]).fetchone() == ("added", True)
