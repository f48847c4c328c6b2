"""Links that lead to something other than they seem to: a notice, a missing page, a part of one page."""

import pytest

from sites import Reply, html, links

FOLLOW = """
retries: 0
steps:
  - goto: ${input}
  - follow: {css: a, dead: DEAD}
  - extract: {title: h1}
"""
STRICT = FOLLOW.replace("DEAD", "fail")
LENIENT = FOLLOW.replace("DEAD", "skip")
VIEWER = html("<h1>Pick one</h1>", "if (location.hash.includes('=')) q('h1').textContent = location.hash.slice(1)")


def shop(serve, odd, count=8, **more):
    """Every item is its number, but for those in `odd` and those past the end."""

    def item(visit):
        return odd.get(min(visit.number, count)) or f"<h1>Item {visit.number}</h1><p class=price>5</p>"

    return serve({"/": links(f"/item/{n}" for n in range(count)), "/item/*": item, **more})


def titles(numbers):
    return [f"Item {n}" for n in numbers]


def notice(content):
    return f'<meta http-equiv=refresh content="{content}"><h1>Item 1</h1>'


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_notice_that_a_page_has_moved_is_followed(serve, crawl, engine):
    odd = {0: notice("10; url=/new"), 1: html("<h1>Moved</h1>", headers={"Refresh": "5; url=/new"})}
    found = crawl(STRICT, shop(serve, odd, 2, **{"/new": "<h1>New</h1>"}), engine=engine)
    assert found.column("title") == ["New", "New"]
    assert found.noted("reread") == {""}


@pytest.mark.parametrize("content", ["5", "5; url=/item/1", "900; url=/new", "5; url=/slide/1"])
def test_other_refreshes_are_left_alone(serve, crawl, content):
    def slide(visit):
        return f"<meta http-equiv=refresh content='5; url=/slide/{visit.number + 1}'><h1>Slide</h1>"

    site = shop(serve, {1: notice(content)}, 2, **{"/new": "<h1>New</h1>", "/slide/*": slide})
    assert crawl(STRICT, site, engine="http").column("title") == titles(range(2))


@pytest.mark.parametrize("engine", ["http", "auto"])
def test_a_page_that_says_not_found_is_a_dead_link(serve, crawl, engine):
    site = shop(serve, {0: "<h1>Sorry, page not found</h1>"})
    found = crawl(STRICT, site, engine=engine)
    assert [record["title"] for record in found.records] == titles(range(1, 8))
    assert "dead: skip" in found.cause
    assert crawl(LENIENT, site, engine=engine).column("title") == titles(range(1, 8))


def test_a_missing_page_is_known_in_any_language_by_what_an_impossible_address_gives(serve, crawl):
    missing = "<h1>Hakuna kitu hapa</h1>"
    site = shop(serve, {6: missing, 8: missing})
    assert crawl(LENIENT, site, engine="http").column("title") == titles([0, 1, 2, 3, 4, 5, 7])


def test_real_pages_that_are_odd_or_speak_of_missing_ones_are_records(serve, crawl):
    odd = {1: "<h1>Love Not Found</h1>", 6: "<h1>Plain</h1>", 8: "<h1>Page not found</h1>"}
    pages = {"/": links(f"/item/{n}" for n in range(8)) + "<a href=/404>404</a>", "/404": "<h1>404 Not Found</h1>"}
    found = crawl(STRICT, shop(serve, odd, **pages), engine="http")
    assert found.column("title") == [
        "Item 0",
        "Love Not Found",
        *titles(range(2, 6)),
        "Plain",
        "Item 7",
        "404 Not Found",
    ]


def test_a_look_up_may_find_nothing_but_does_not_read_the_notice(serve, crawl):
    urls = [f"{site.url}item/{n}" for site in [shop(serve, {1: "<h1>Product not found</h1>"})] for n in range(2)]
    model = 'retries: 0\nsteps:\n- goto: "${input}"\n- extract: {value: {css: CSS, optional: true}}'
    assert crawl(model.replace("CSS", ".price"), *urls, engine="http").column("value") == ["5", None]
    assert "`when`" in crawl(model.replace("CSS", "h1"), *urls, engine="http").cause


def test_a_model_that_provides_for_missing_pages_decides_itself(serve, crawl):
    model = STRICT.replace("  - extract", "  - when: .price\n  - extract")
    assert crawl(model, shop(serve, {0: "<h1>Page not found</h1>"}, 3), engine="http").column("title") == titles([1, 2])


@pytest.mark.parametrize(
    ("hrefs", "expected"),
    [
        ([f"/view/1#id={n}" for n in range(6)], [f"id={n}" for n in range(6)]),
        (["/view/1#id=1", "/view/2#id=2"], ["id=1", "id=2"]),
        (["/view/1", "/view/1#id=1", "/view/1#top"], ["Pick one", "id=1"]),
        (["#id=1", "#id=2"], ["id=1", "id=2"]),
    ],
    ids=["one page", "a fragment each", "beside a plain link", "this page"],
)
def test_a_fragment_that_changes_what_is_read_is_a_page(serve, crawl, hrefs, expected):
    site = serve({"/": Reply(VIEWER.body.replace("</h1>", f"</h1>{links(hrefs)}")), "/view/*": VIEWER})
    found = crawl(STRICT, site, engine="auto")
    assert found.column("title") == expected
    assert found.noted("uncovered")


def test_anchors_are_one_page_even_where_a_value_differs_at_every_load(serve, crawl):
    page = html("<h1>Guide</h1><p id=a></p><p id=b></p>", "q('p').textContent = Math.random()")
    site = serve({"/": links(["/guide#a", "/guide#b"]), "/guide": page})
    found = crawl(STRICT.replace("title: h1", "title: h1, visits: p, url: {get: url}"), site)
    assert found.column("url") == [f"{site.url}guide"]
    assert not found.noted("uncovered")
