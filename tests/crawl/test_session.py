"""Live pages outside a run."""

import asyncio
import socket

import pytest

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import BranchState
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.manners.budget import LocalBudget
from pagemodel.crawl.plan import Terms
from pagemodel.crawl.secrets import Secrets
from pagemodel.crawl.session import Session, open_page
from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.page import WebDriver
from pagemodel.page.errors import PageError, Refused
from pagemodel.page.http.page import HttpPage
from sites import Reply, html

MODEL = "retries: 1\nsite: {rate: 1000/s}\nsteps: [{goto: '${input}'}, {extract: {title: h1}}]"


def no_browser():
    pytest.fail("a browser was asked for")


def session_for(url, engine="http", webdriver=no_browser, **options):
    model = parse_model(MODEL, "model.yaml")
    terms = Terms.from_now(model, engine, [url], Secrets(model, lambda _: None))
    return Session(terms, Surroundings(webdriver, files=None, **options))


def run_first_branch(url, how, **options):
    async def work():
        async with session_for(url, **options) as session:
            [branch] = session.first_branches([url])
            return await how(session, branch)

    return asyncio.run(work())


def blank_at_first():
    pages = iter(["<p>Back soon</p>"])
    return {"/": lambda _: next(pages, "<h1>Oak</h1>")}


def test_one_try_raises_its_failure(serve):
    site = serve(blank_at_first())
    with pytest.raises(BranchFailed, match="h1"):
        run_first_branch(site.url, Session.run_once)


def test_retries_give_what_a_run_would_save(serve):
    outcome = run_first_branch(serve(blank_at_first()).url, Session.run_with_retries)
    assert [record.data for record in outcome.records] == [{"title": "Oak"}]

    outcome = run_first_branch(serve({"/": "<p>Gone</p>"}).url, Session.run_with_retries)
    assert outcome.entry.state == BranchState.FAILED


def test_a_tab_keeps_to_robots_and_to_the_allowed_hosts(serve):
    site = serve({"/": "<title>Shop</title>", "/robots.txt": Reply("User-agent: *\nDisallow: /x", type="text/plain")})
    other = serve({"/": "<title>Other</title>"})

    async def work():
        async with session_for(site.url) as session:
            tab = session.http_tab()
            for refused in (f"{site.url}x", other.url):
                with pytest.raises(Refused):
                    await tab.load(Route(refused), 5)
            await tab.load(Route(site.url), 5)
            return tab.view.document.title

    assert asyncio.run(work()) == "Shop"
    assert not site.asked("/x") + other.visits


def test_all_is_closed_even_if_a_page_fails_to_close(serve):
    closed = []

    class Budget(LocalBudget):
        async def close(self):
            closed.append("budget")

    class StuckPage(HttpPage):
        async def close(self):
            closed.append("page")
            raise OSError("stuck")

    async def work():
        async with session_for(serve({}).url, budget=Budget) as session:
            session.tab_on(StuckPage(session.context.gate.client))

    with pytest.raises(OSError, match="stuck"):
        asyncio.run(work())
    assert closed == ["page", "budget"]


@pytest.mark.parametrize("how", [Session.run_once, lambda session, _: session.browser_tab()], ids=["branch", "tab"])
def test_a_webdriver_that_is_down_names_its_setting(serve, how):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        driver = WebDriver(f"http://127.0.0.1:{unanswered.getsockname()[1]}", {})
        with pytest.raises(UsageError, match="PAGEMODEL_WEBDRIVER_URL"):
            run_first_branch(serve({"/": "<h1>Oak</h1>"}).url, how, engine="browser", webdriver=lambda: driver)


def test_a_page_is_given_as_its_scripts_left_it(serve, webdriver):
    site = serve({"/": html("<h1></h1>", "q('h1').textContent = 'Drawn'")})
    surroundings = Surroundings(lambda: webdriver, files=None)
    assert asyncio.run(open_page(site.url, surroundings)).tree.css_first("h1").text() == "Drawn"
    with pytest.raises(PageError, match="404"):
        asyncio.run(open_page(f"{site.url}missing", surroundings))
