"""An answer that is not the list's own does not end it."""

import pytest

from paging import NEXT, model, paged, rows
from shops import LOGIN, MISHAPS, in_layout
from sites import Reply, as_json, html, moved

SEEN = {
    "login": "a login form (“Přihlášení”)",
    "redirect to a login": "a login form",
    "challenge": "a robot check",
    "apology": "another page (“Lo sentimos”)",
    "blank": "a blank page",
    "error in JSON": "an error in JSON (error)",
}


def broken_at_the_third_page(answer, control=lambda _: NEXT):
    return paged(control, instead={2: answer}) | {"/login": LOGIN}


@pytest.mark.parametrize("pager", ["next: .next", "url: '?p=${page}', start: 0"])
@pytest.mark.parametrize(("mishap", "seen"), SEEN.items())
def test_a_foreign_page_breaks_the_list_off(serve, crawl, pager, mishap, seen):
    result = crawl(model(pager), serve(broken_at_the_third_page(MISHAPS[mishap](None))), engine="http")
    assert [record["n"] for record in result.records] == list(range(6))
    assert seen in result.cause
    assert "`empty`" in result.cause
    assert "`partial: true`" in result.cause


def test_the_browser_keeps_a_picture_of_it(serve, crawl):
    [failure] = crawl(model("next: .next"), serve(broken_at_the_third_page(LOGIN))).failures
    assert "a login form" in failure.cause
    assert failure.screenshot.startswith(b"\x89PNG")


def test_a_page_that_stops_among_its_items_is_not_the_last(serve, crawl):
    whole = in_layout(f"<h1>Numbers</h1>{rows(2)}", "Numbers").body
    cut_short = Reply(whole[: whole.index("<li>8")])
    assert "cut short" in crawl(model("next: .next"), serve(broken_at_the_third_page(cut_short)), engine="http").cause


def test_a_login_that_expires_within_the_list_is_made_again(serve, crawl):
    good, logins = paged(lambda page: NEXT * (page < 2))["/"], []

    def log_in(_):
        logins.append(len(logins))
        return html("<p>Welcome</p>", headers={"Set-Cookie": f"login={logins[-1]}"})

    def page(visit):
        has_expired = visit.headers["Cookie"] == "login=0" and visit.query.get("p") == "2"
        return LOGIN if has_expired else good(visit)

    site = serve({"/": page, "/enter": log_in})
    with_setup = model("next: .next", f"setup: [{{goto: '{site.url}enter'}}]")
    assert crawl(with_setup, site).column("n") == list(range(9))


def test_empty_names_a_last_page_that_looks_different(serve, crawl):
    site = serve(broken_at_the_third_page(html("<p class=fin>Fin</p>")))
    assert crawl(model("next: .next, empty: .fin"), site, engine="http").column("n") == list(range(6))


def test_a_count_that_was_reached_excuses_a_bad_answer(serve, crawl):
    site = serve(broken_at_the_third_page(LOGIN, lambda _: f"<p>6 results</p>{NEXT}"))
    result = crawl(model("next: .next"), site, engine="http")
    assert result.column("n") == list(range(6))
    assert list(result.report.lists) == ["line 4: 6 of 6 stated; the site gave no further page"]


def test_any_answer_twice_over_ends_numbered_pages(serve, crawl):
    sorry = html("<h1>Nothing here</h1>")
    site = serve(paged(lambda _: "", instead={2: sorry, 3: sorry}))
    assert crawl(model("url: '?p=${page}', start: 0"), site, engine="http").column("n") == list(range(6))


def test_but_not_where_the_page_before_gives_it_too(serve, crawl):
    good = paged(lambda _: "")["/"]
    site = serve({"/": lambda visit: good(visit) if len(site.asked("/")) < 5 else html("<h1>Banned</h1>")})
    assert "“Banned”" in crawl(model("url: '?p=${page}', start: 0"), site, engine="http").cause


def test_partial_accepts_it_and_removes_nothing(serve, crawl, history):
    site = serve(paged(lambda page: NEXT * (page < 2)))
    partial = model("next: .next, partial: true", "key: n")
    crawl(partial, site, engine="http", history=history)
    site.routes = broken_at_the_third_page(LOGIN)
    assert crawl(partial, site, engine="http", history=history).column("n") == list(range(6))
    assert history.keys == "012345678"


API = """
retries: 0
steps: [{goto: '${input}'}, {paginate: {next: {json: $.next}}}, {each: {json: '$.items[*]'}}, {extract: {n: {json: $}}}]
"""


@pytest.mark.parametrize(
    ("second", "is_green"),
    [
        ({"items": [], "next": None}, True),
        ({"items": None, "next": None}, True),
        ({"errors": [{"message": "quota"}], "items": []}, False),
        ({"success": False, "items": [], "next": None}, False),
        ({"message": "maintenance"}, False),
    ],
)
def test_json_has_to_keep_its_shape(serve, crawl, second, is_green):
    site = serve({"/": as_json({"items": [1, 2], "next": "/2"}), "/2": as_json(second)})
    result = crawl(API, site, engine="http")
    assert (len(result.records), not result.faults) == (2, is_green)


@pytest.mark.parametrize("last", [{"next": None}, {"next": ""}, {}])
def test_json_ends_by_its_next_url_and_not_by_a_control(serve, crawl, last):
    site = serve({"/": as_json({"items": [1, 2], "next": "/2"}), "/2": as_json({"items": [3], **last})})
    result = crawl(API, site, engine="http")
    assert result.column("n") == [1, 2, 3]
    assert list(result.report.lists) == ["line 3: the next URL is null or absent, and no count confirms the end"]


def test_json_that_ends_before_its_count_names_its_next_url(serve, crawl):
    site = serve({"/": as_json({"items": [1, 2], "total": 9, "next": None})})
    assert "and then the next URL (`json: $.next`) was null or absent" in crawl(API, site, engine="http").cause


SWALLOWS = """let page = 0; q('button').onclick = async () => { let batch = [];
    try { batch = (await (await fetch('/more/' + ++page)).json()).items ?? [] } catch {}
    q('ul').innerHTML += batch.map(n => `<li>${n}`).join(''); q('button').hidden = !batch.length }"""


@pytest.mark.parametrize(
    ("second", "seen"),
    [(as_json({"error": "quota"}), "an error in JSON"), (moved("/login"), "not JSON"), (Reply(""), "not JSON")],
)
def test_a_batch_that_the_page_swallows(serve, crawl, second, seen):
    routes = {"/more/1": as_json({"items": [3, 4]}), "/more/2": second, "/login": LOGIN}
    site = serve({"/": html(rows(0) + "<button>More</button>", SWALLOWS), **routes})
    result = crawl(model("more: button"), site)
    assert len(result.records) == 5
    assert seen in result.cause
