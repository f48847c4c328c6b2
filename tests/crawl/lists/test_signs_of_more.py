"""A count above the items met, or a control that leads on, shows that a list has more."""

import pytest

from paging import NEXT, model, paged, rows
from shops import in_layout
from sites import as_json, html


def with_words(words):
    return paged(lambda page: words + NEXT * (page < 1))


@pytest.mark.parametrize(
    "words",
    [
        "<p>45 results</p>",
        "<p><b>45</b> Ergebnisse gefunden</p>",
        "<p>Celkem: 45</p>",
        "<p class=result-count>45 chairs</p>",
        "<p>Showing 3 of 45</p>",
    ],
)
def test_a_count_in_words(serve, crawl, words):
    result = crawl(model("next: .next"), serve(with_words(words)), engine="http")
    assert len(result.records) == 6
    assert "6 of 45 stated" in result.cause
    assert "`total: false`" in result.cause


@pytest.mark.parametrize("spelling", ["{}–{} of 1,045", "Zeige {} bis {} von 1.045 Einträgen", "全1045件中 {}〜{}件"])
def test_a_range_in_any_language(serve, crawl, spelling):
    site = serve(paged(lambda page: f"<p>{spelling.format(page * 3 + 1, page * 3 + 3)}</p>" + NEXT * (page < 1)))
    assert "6 of 1,045 stated" in crawl(model("next: .next"), site, engine="http").cause


@pytest.mark.parametrize(
    "words",
    [
        "<p>About 45 results</p>",
        "<p>45+ results</p>",
        "<p>45 items in your cart</p>",
        "<p>20 results per page</p>",
        "<p>Open 9–17, since 1999</p>",
        "<aside>45 results</aside>",
        "<label><input type=checkbox> Oak (45 items)</label>",
        "<h2>Reviews</h2><p>45 results</p>",
        "<p hidden>45 results</p>",
    ],
)
def test_estimates_and_other_things_counts_are_no_sign(serve, crawl, words):
    assert crawl(model("next: .next"), serve(with_words(words)), engine="http").column("n") == list(range(6))


def test_the_keys_that_overrule_a_count(serve, crawl):
    site = serve(with_words("<p>45 results</p>"))
    assert crawl(model("next: .next, total: false"), site, engine="http").column("n") == list(range(6))
    assert crawl(model("next: .next, max_pages: 1"), site, engine="http").column("n") == list(range(3))
    partial = crawl(model("next: .next", each="{css: li, partial: true}"), site, engine="http")
    assert partial.column("n") == list(range(6))
    assert list(partial.report.lists) == ["line 4: 6 of 45 stated; it may be incomplete, which `partial` accepts"]


def test_items_count_as_the_site_shows_them(serve, crawl):
    result = crawl(model("next: .next", each="li:first-child"), serve(with_words("<p>6 results</p>")), engine="http")
    assert result.column("n") == [0, 3]
    assert list(result.report.lists) == ["line 4: 6 of 6 stated; the pager offers no next page"]


def test_a_count_that_was_reached_stops_no_list(serve, crawl):
    assert crawl(model("next: .next"), serve(with_words("<p>3 results</p>")), engine="http").column("n") == [*range(6)]


def test_a_count_by_aria(serve, crawl):
    site = serve({"/": "<ul><li aria-setsize=9>1<li aria-setsize=9>2</ul>"})
    assert "2 of 9 stated (aria-setsize=9)" in crawl(model("next: .next"), site, engine="http").cause


@pytest.mark.parametrize(
    "answer",
    [
        as_json({"items": [1, 2], "meta": {"totalCount": 9}}),
        as_json({"items": [1, 2]}, headers={"X-Total-Count": 9}),
        as_json({"items": [1, 2]}, headers={"Content-Range": "0-1/9"}),
    ],
)
def test_a_count_in_json_or_headers(serve, crawl, answer):
    api = model("next: {json: $.next}", each="{json: '$.items[*]'}")
    assert "2 of 9 stated" in crawl(api, serve({"/": answer}), engine="http").cause


def test_a_pager_that_the_model_does_not_match_is_followed_with_a_warning(serve, crawl):
    renamed = "<nav class=pagination><a rel=next HREF>Weiter</a></nav>"
    site = serve(paged(lambda page: NEXT if page == 0 else renamed * (page < 2)))
    result = crawl(model("next: .next"), site, engine="http")
    assert result.column("n") == list(range(9))
    assert "`.next` did not lead on" in result.report.warnings[0]


@pytest.mark.parametrize(
    "control",
    [
        '<a rel=next href="/posts/another">Next post</a>',
        '<div class=carousel><a href="?p=1">Next</a></div>',
        '<nav class=pagination><a href="?page=2">Next</a></nav>',  # gives the same items
    ],
)
def test_other_things_controls_are_no_sign(serve, crawl, control):
    result = crawl(model("next: .next"), serve(paged(lambda _: control)), engine="http")
    assert (result.column("n"), result.report.warnings) == ([0, 1, 2], [])


UNWALKED = "steps: [{goto: '${input}'}, {each: {css: li, partial: %s}}, {extract: {n: {type: int}}}]"


@pytest.mark.parametrize("sign", ["<p>45 results</p>", "<nav class=pagination><a HREF>Next</a></nav>"])
def test_a_list_without_paginate_only_warns(serve, crawl, sign):
    site = serve({"/": in_layout(rows(0) + sign.replace("HREF", "href=?page=2"), "Numbers")})
    result = crawl(UNWALKED % "false", site, engine="http")
    assert result.column("n") == [0, 1, 2]
    assert "add a `paginate`" in result.report.warnings[0]
    assert crawl(UNWALKED % "true", site, engine="http").report.warnings == []


TALL = "<style>li { height: 500px }</style>"
ADD = "let n = 3; const add = () => { for (const end = n + 3; n < end; n++) q('ul').innerHTML += `<li>${n}` };"
WHEN_SEEN = (
    "const whenSeen = (css, act) => new IntersectionObserver(([e]) => e.isIntersecting && act()).observe(q(css));"
)


@pytest.mark.parametrize(
    ("after", "script"),
    [
        (
            "<hr>",
            "whenSeen('hr', () => { if (n < 6 && !q('button')) q('hr').outerHTML = '<button>More</button>'; wake() })",
        ),
        ("<button>More</button>", "whenSeen('button', wake)"),
    ],
    ids=["drawn when scrolled to", "woken when scrolled to"],
)
def test_a_lazy_control(serve, crawl, after, script):
    wake = "const wake = () => { if (q('button')) q('button').onclick = () => { add(); q('button').hidden = n > 8 } };"
    site = serve({"/": html(TALL + rows(0) + after, ADD + WHEN_SEEN + wake + script)})
    assert crawl(model("more: button"), site).column("n") == list(range(9))


@pytest.mark.parametrize("pager", ["scroll: page", "more: button"])
def test_scrolling_that_turns_into_a_button(serve, crawl, pager):
    script = """whenSeen('hr', () => { if (n < 9) add(); q('button').hidden = n != 9 });
        q('button').onclick = () => { add(); q('button').hidden = true }"""
    site = serve({"/": html(f"{TALL}{rows(0)}<hr><button hidden>Load more</button>", ADD + WHEN_SEEN + script)})
    assert crawl(model(pager), site).column("n") == list(range(12))


def test_a_plain_link_that_a_footer_covers(serve, crawl):
    cover = '<div style="position:fixed;inset:0;background:white"></div>'
    site = serve(paged(lambda page: NEXT * (page < 2) + cover))
    assert crawl(model("next: .next"), site).column("n") == list(range(9))
