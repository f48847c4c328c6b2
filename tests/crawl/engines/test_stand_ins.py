"""A login form, a robot check or an apology is not read as the page that a link promised."""

import pytest

from shops import LOGIN, Sabotage, in_layout
from sites import as_json, links, moved

TITLES = """
retries: 0
site: {concurrency: 1, rate: 1000/s}
steps: [{goto: '${input}'}, {follow: a}, {extract: {name: h1, price: {css: .price, optional: true}}}]
"""
NUMBERS = range(1, 5)
NAMES = [f"Chair {n}" for n in NUMBERS]
FETCH = "fetch('/price/%d').then(r => r.json()).then(d => document.querySelector('.price').textContent = d.price ?? '')"


def shop(*, fetches=False):
    def item(visit):
        name = f"Chair {visit.number}"
        return in_layout(f"<h1>{name}</h1><p class=price>9</p>", name, script=FETCH % visit.number * fetches)

    prices = as_json({"price": 7})
    return {"/": links(f"/item/{n}" for n in NUMBERS), "/item/*": item, "/price/*": prices, "/login": LOGIN}


@pytest.mark.parametrize("number", [1, 3])
@pytest.mark.parametrize("mishap", ["login", "challenge", "apology"])
def test_an_unusual_page_is_opened_again(serve, crawl, mishap, number):
    site = serve(Sabotage(mishap, f"/item/{number}", turn=1, lasting=False).over(shop()))
    result = crawl(TITLES, site, engine="http")
    assert result.column("name") == NAMES
    assert result.report.taken_back == 0


@pytest.mark.parametrize("number", [1, 3])
def test_so_is_one_whose_request_got_an_unusual_answer(serve, crawl, number):
    site = serve(Sabotage("other JSON", f"/price/{number}", turn=1, lasting=False).over(shop(fetches=True)))
    assert crawl(TITLES, site).column("price") == ["7"] * 4


def test_usual_pages_are_opened_once(serve, crawl):
    site = serve(shop())
    assert crawl(TITLES, site, engine="http").column("name") == NAMES
    assert len(site.asked("/item/")) == 4


@pytest.mark.parametrize("instead", [moved("/login"), LOGIN])
def test_a_login_that_has_expired_is_red(serve, crawl, instead):
    site = serve(shop() | {"/item/3": instead, "/item/4": instead})
    result = crawl(TITLES, site, engine="http")
    assert "in place of the page came a login form" in result.failures[-1].cause


def test_a_login_form_on_a_real_page_is_part_of_it(serve, crawl):
    members_only = in_layout("<h1>Chair 3</h1><form><input type=password></form>", "Chair 3")
    assert crawl(TITLES, serve(shop() | {"/item/3": members_only}), engine="http").column("name") == NAMES
