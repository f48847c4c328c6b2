"""A Grid that stays full for longer than its queue holds a request."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from cluster.grid import start_impatient_grid
from pagemodel.errors import UsageError
from pagemodel.page import WebDriver
from scheduler import until

MODEL = "timeout: 60s\nretries: 0\nsteps: [{goto: '${input}'}, {extract: {title: h1}}]"


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    with ExitStack() as running:
        yield start_impatient_grid(running, tmp_path_factory.mktemp("grid"))


@pytest.fixture
def webdriver(grid):
    return WebDriver(grid.url)


def test_a_worker_that_is_turned_away_asks_again(grid, serve, crawl, caplog):
    with ThreadPoolExecutor(1) as thread, grid.filled():
        crawling = thread.submit(crawl, MODEL, serve({"/": "<h1>At last</h1>"}))
        until(lambda: crawling.done() or "is full" in caplog.text)
    assert crawling.result().column("title") == ["At last"]
    assert grid.sessions() == []


def test_nobody_waits_for_a_browser_that_the_grid_lacks(grid, serve, crawl):
    with grid.filled(), pytest.raises(UsageError, match="gave no browser"):
        crawl(MODEL, serve({}), driver=WebDriver(grid.url, {"browserName": "firefox"}))
