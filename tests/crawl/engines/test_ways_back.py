"""`back`, and items that are links: they save the replay of a pager, and change no record."""

import os
import random

import pytest

from item_apps import BACKS, LINK_HANDLERS, item_app, item_model
from sites import html

WITH_BACK = "{css: li, back: .back}"
LINKS = "li a"
SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:1").split(":")))


def quick(names, *chosen):
    return [name if name in chosen else pytest.param(name, marks=pytest.mark.long) for name in names]


def titles(count):
    return [f"Item {100 + n} after 0" for n in range(count)]


def loads(site):
    return sum(visit.path == "/" for visit in site.visits)


@pytest.mark.parametrize("back", quick(BACKS, "resets the pager unseen"))
def test_no_way_back_changes_a_record(serve, crawl, back):
    result = crawl(item_model(WITH_BACK), serve(item_app(4, 2, back=back)))
    assert result.column("title") == titles(8)


@pytest.mark.long
@pytest.mark.parametrize("link", LINK_HANDLERS)
def test_a_link_gives_the_records_of_its_click(serve, crawl, link):
    site = serve(item_app(2, 2, link=link))
    plain = crawl(item_model(LINKS), site, shortcuts=False).column("title")
    assert len(set(plain)) == 4
    assert crawl(item_model(LINKS), site).column("title") == plain


@pytest.mark.parametrize("seed", SEEDS)
def test_the_records_of_plain_replay(serve, crawl, seed):
    chance = random.Random(seed)
    pages = chance.randint(2, 4)
    grows = chance.random() < 0.3
    link = chance.choice([None, None, chance.choice(list(LINK_HANDLERS))])
    back = chance.choice(list(BACKS)[: chance.choice([5, None])])
    site = serve(item_app(pages, 2, back=back, link=link, history=chance.random() < 0.4, grows=grows))
    each = f"{{css: {LINKS if link else 'li'}{chance.choice([', back: .back'] * 3 + [''])}}}"
    plain = crawl(item_model(each, grows=grows), site, shortcuts=False).column("title")
    assert len(plain) == pages * 2
    model = item_model(each, tabs=chance.randint(1, 3), grows=grows)
    assert crawl(model, site, engine=chance.choice(["auto", "browser"])).column("title") == plain


def test_a_pager_is_replayed_only_to_prove_the_way_back(serve, crawl):
    site = serve(item_app(5, 2))
    result = crawl(item_model(WITH_BACK), site)
    assert result.column("title") == titles(10)
    assert loads(site) == 3
    assert not result.report.warnings


@pytest.mark.long
def test_a_control_that_ignores_scripts_gets_the_pointer(serve, crawl):
    site = serve(item_app(4, 3, back="wants a real click"))
    assert crawl(item_model(WITH_BACK), site).column("title") == titles(12)
    assert loads(site) == 5


def test_a_pager_over_links_is_walked_once(serve, crawl):
    site = serve(item_app(4, 3, link="nothing"))
    result = crawl(item_model(LINKS), site)
    assert len(set(result.column("title"))) == 12
    assert result.report.branches == 1 + 4 + 12
    assert [visit.number for visit in site.asked("/rows/")] == [0, 1, 2, 3]
    assert len(site.asked("/item/")) == 12


def test_a_list_of_links_is_fetched_once_without_a_browser(serve, crawl):
    rows = "".join(f'<li><a href="/item/{n}">Row {n}</a>' for n in range(4))
    site = serve({"/": rows, "/item/*": lambda visit: f"<h1>{visit.number}</h1>"})
    assert crawl(item_model(LINKS), site, engine="http").column("title") == ["0", "1", "2", "3"]
    assert loads(site) == 1


@pytest.mark.long
def test_links_that_count_rows_are_opened_while_the_session_is_at_their_page(serve, crawl):
    session = {}

    def rows(visit):
        session["page"] = visit.number
        links = "".join(f'<li><a href="/row/{n}">Row {visit.number}.{n}</a>' for n in range(2))
        return html(f"<ul>{links}</ul>" + '<button class="next">Next</button>' * (visit.number < 2))

    script = """let page = 0; const list = async () => q('main').innerHTML = await (await fetch('/rows/' + page)).text();
        onclick = event => { if (event.target.matches('.next')) { page++; list() } }; list()"""
    front = html("<main></main>", script, headers={"Set-Cookie": "session=1"})
    site = serve({"/": front, "/rows/*": rows, "/row/*": lambda visit: f"<h1>{session['page']}.{visit.number}</h1>"})
    assert crawl(item_model(LINKS), site).column("title") == [f"{page}.{n}" for page in range(3) for n in range(2)]


@pytest.mark.long
@pytest.mark.parametrize(
    ("each", "back", "advice"),
    [
        ("li", "right", "name it on `each` as `back: LOCATOR`"),
        (WITH_BACK, "is missing", "since `back` matches nothing that is visible"),
        (WITH_BACK, "resets the pager", "since `back` does not lead to the list as it was"),
    ],
)
def test_a_run_that_replays_much_names_the_key(serve, crawl, each, back, advice):
    [warning] = crawl(item_model(each), serve(item_app(5, 3, back=back))).report.warnings
    assert warning.startswith("line 8: the way to this list is replayed for each item")
    assert advice in warning


@pytest.mark.long
@pytest.mark.parametrize(
    ("each", "app", "options"),
    [
        (WITH_BACK, {}, {"tabs": 1}),
        (WITH_BACK, {}, {"tabs": 2, "engine": "auto"}),
        (WITH_BACK, {}, {"tabs": 4, "browsers": 2}),
        (WITH_BACK, {}, {"tabs": 3, "lists": 2}),
        ("li", {"history": True}, {"tabs": 2}),
        (LINKS, {"link": "nothing"}, {"tabs": 2, "engine": "auto"}),
        (LINKS, {"link": "nothing"}, {"tabs": 3, "browsers": 1}),
    ],
    ids=str,
)
def test_ten_times_the_pages_take_at_most_twelve_times_the_requests(serve, crawl, each, app, options):
    def requests(pages, tabs, lists=1, **more):
        site = serve(item_app(pages, 3, **app))
        inputs = [f"{site.url}?{n}" for n in range(lists)]
        assert len(crawl(item_model(each, tabs=tabs), *inputs, **more).column("title")) == pages * 3 * lists
        return len(site.visits)

    assert requests(20, **options) <= 12 * requests(2, **options)
