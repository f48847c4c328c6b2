"""Lists end where they end, and say why."""

import random

import pytest

from pagemodel.crawl.lists.batches import unmet
from paging import NEXT, model, paged, rows
from shops import in_layout
from sites import Reply, as_json, html

UNCONFIRMED = ", and no count confirms the end"
ENDINGS = {
    "gone": (paged(lambda p: NEXT * (p < 2)), f"the pager offers no next page{UNCONFIRMED}"),
    "hidden": (
        paged(lambda p: NEXT if p < 2 else f"<p style='display:none'>{NEXT}</p>"),
        f"Next is hidden{UNCONFIRMED}",
    ),
    "parent class": (paged(lambda p: f"<p class='item {'disabled' * (p > 1)}'>{NEXT}</p>"), "Next is disabled"),
    "aria": (
        paged(lambda p: NEXT.replace("HREF", f"HREF aria-disabled={str(p > 1).lower()}")),
        "Next is disabled",
    ),
    "hidden twin": (
        paged(lambda p: f"<a class=next hidden href=/x>›</a>{NEXT * (p < 2)}"),
        f"Next is hidden{UNCONFIRMED}",
    ),
    "goes round": (paged(lambda _: NEXT, lambda p: p % 3), "a page repeated an earlier one"),
    "sticks": (paged(lambda _: NEXT, lambda p: min(p, 2)), "a page repeated an earlier one"),
}


@pytest.mark.parametrize("engine", ["browser", "http"])
def test_each_way_that_a_pager_ends(serve, crawl, engine):
    sites = [serve(routes) for routes, _ in ENDINGS.values()]
    result = crawl(model("next: .next"), *sites, engine=engine)
    assert result.column("n") == list(range(9)) * len(sites)
    reasons = [f"line 4: {reason}" for _, reason in ENDINGS.values()]
    assert result.report.lists == {reason: reasons.count(reason) for reason in reasons}


def test_a_control_that_does_nothing_ends_the_list(serve, crawl):
    assert crawl(model("next: button"), serve({"/": rows(0) + "<button>Next</button>"})).column("n") == [0, 1, 2]


def test_a_page_that_turns_after_a_long_timer_is_no_repeat(serve, crawl):
    turn = f"q('button').onclick = () => setTimeout(() => document.body.innerHTML = '{rows(1)}', 2200)"
    site = serve({"/": html(rows(0) + "<button>Next</button>", turn)})
    assert crawl(model("next: button").replace("2s", "6s"), site).column("n") == list(range(6))


EMPTY = "<h1>Numbers</h1><ul></ul>"


def test_the_lists_own_empty_page_ends_it(serve, crawl):
    site = serve(paged(lambda _: NEXT, instead={1: in_layout(EMPTY, "Numbers")}))
    result = crawl(model("next: .next"), site, engine="http")
    assert result.column("n") == [0, 1, 2]
    assert list(result.report.lists) == ["line 4: the list's own page came empty"]


@pytest.mark.parametrize(("empty_pages", "numbers"), [([1, 2], [0, 1, 2, 9, 10, 11]), ([1, 2, 3], [0, 1, 2])])
def test_empty_pages_with_a_live_control_are_passed_over_up_to_the_third(serve, crawl, empty_pages, numbers):
    instead = {
        page: in_layout(f'{EMPTY}<a class=next href="?p={page + 1}">Next</a>', "Numbers") for page in empty_pages
    }
    site = serve(paged(lambda page: NEXT * (page < 3), instead=instead))
    assert crawl(model("next: .next"), site, engine="http").column("n") == numbers


def test_numbered_pages_go_on_behind_a_missing_one(serve, crawl):
    site = serve(paged(lambda _: "", instead={1: None, 3: None, 4: None}))
    result = crawl(model("url: '?p=${page}', start: 0"), site, engine="http")
    assert result.column("n") == [0, 1, 2, 6, 7, 8]
    assert "a page of the list is missing" in result.report.warnings[0]


def test_an_empty_page_that_should_say_so_fails(serve, crawl):
    site = serve(
        {"/": lambda visit: "<p>Are you human?</p>" if visit.query else rows(0) + '<a class=next href="?p=1">Next</a>'}
    )
    result = crawl(model("next: .next", each="{css: li, empty: .none}"), site, engine="http")
    assert "does not show `.none`" in result.cause


@pytest.mark.parametrize("pager", ["next: .next", "url: '?p=${page}', start: 0"])
def test_an_error_page_never_ends_a_list_even_within_max_failed(serve, crawl, pager):
    good = paged(lambda _: NEXT)["/"]
    site = serve({"/": lambda visit: html("<ul></ul>", status=500) if visit.query.get("p") == "2" else good(visit)})
    result = crawl(model(pager, "checks: {max_failed: 5}"), site, engine="http")
    assert (len(result.records), result.cause, result.faults) == (6, "HTTP 500", ["1 list broke off at a failed page"])


def test_numbered_pages_end_at_a_missing_one(serve, crawl):
    site = serve({"/": "<p>Home</p>", "/page/*": lambda visit: rows(visit.number - 1) if visit.number < 4 else None})
    result = crawl(model("url: 'page/${page}'"), site, engine="http")
    assert (result.column("n"), list(result.report.lists)) == (
        list(range(9)),
        ["line 4: the next page is missing"],
    )


def _more(serve, api):
    script = """let page = 0; q('button').onclick = async () => { const answer = await fetch('/more/' + ++page);
        const batch = answer.ok ? await answer.json() : [];
        q('ul').innerHTML += batch.map(n => `<li>${n}`).join(''); q('button').hidden = !batch.length }"""
    return serve({"/": html(rows(0) + "<button>More</button>", script), "/more/*": api})


def test_more_meets_each_item_once_also_equal_ones(serve, crawl):
    site = _more(serve, lambda visit: as_json({1: [2, 2, 0], 2: [2, 2, 0]}.get(visit.number, [])))
    assert crawl(model("more: button"), site).column("n") == [0, 1, 2, 2, 2, 0, 2, 2, 0]


@pytest.mark.parametrize(("reply", "cause"), [(Reply(status=500), "HTTP 500"), (as_json([7], delay=30), "still open")])
def test_a_batch_that_fails_or_hangs_is_no_end(serve, crawl, reply, cause):
    assert cause in crawl(model("more: button"), _more(serve, reply)).cause


def test_max_pages_and_total(serve, crawl):
    site = serve(paged(lambda page: "<b>12 results</b>" + NEXT * (page < 2)))
    assert crawl(model("next: .next, max_pages: 2, total: b"), site, engine="http").column("n") == list(range(6))
    assert "9 of 12 stated (`total`)" in crawl(model("next: .next, total: b"), site, engine="http").cause


def test_total_sees_through_items_that_slip_to_the_next_page(serve, crawl):
    def page(visit):
        shown = [0, 1, 2] if not visit.query else [2, 3, 4]
        items = "".join(f'<li><a href="/{n}">{n}</a>' for n in shown)
        return f"<b>6</b><ul>{items}</ul>" + '<a class=next href="?p=1">Next</a>' * (not visit.query)

    assert "5 of 6 stated" in crawl(model("next: .next, total: b"), serve({"/": page}), engine="http").cause


def test_limit_takes_the_first_records_and_stops_walking(serve, crawl):
    site = serve(paged(lambda _: NEXT))
    result = crawl(model("next: .next"), site, engine="http", limit=7)
    assert result.column("n") == list(range(7))
    assert len(site.visits) <= 6


@pytest.mark.parametrize("footer", [0, 3000])
def test_a_load_marker_is_found_wherever_it_stands(serve, crawl, footer):
    script = """let page = 0; new IntersectionObserver(async ([entry]) => { if (entry.isIntersecting)
        q('ul').insertAdjacentHTML('beforeend', (await (await fetch('/more/' + page++)).json()).map(n => `<li style="height:400px">${n}`).join(''))
        }).observe(q('hr'))"""
    page = html(f'<ul></ul><hr><footer style="height:{footer}px"></footer>', script)
    site = serve(
        {"/": page, "/more/*": lambda v: as_json([v.number * 4 + n for n in range(4) if v.number < 3], delay=0.1)}
    )
    assert crawl(model("scroll: page"), site).column("n") == list(range(12))


def test_a_recycling_list_with_pooled_nodes_and_equal_rows(serve, crawl):
    values = [n if n % 20 < 4 else 0 for n in range(60)]
    script = f"""const values = {values}, nodes = document.querySelectorAll('li'), draw = () => {{
        const first = Math.min(Math.floor(q('div').scrollTop / 40), 52);
        for (let n = first; n < first + 8; n++) {{ nodes[n % 8].textContent = values[n]; nodes[n % 8].style.top = n * 40 + 'px' }} }};
        q('div').onscroll = draw; draw()"""
    pool = '<li style="position:absolute;height:40px"></li>' * 8
    box = f'<div style="height:240px;overflow:auto"><ul style="position:relative;height:2400px;margin:0">{pool}</ul></div>'
    assert crawl(model("scroll: div"), serve({"/": html(box, script)})).column("n") == values


@pytest.mark.parametrize("seed", range(40))
def test_batches_join_without_loss_or_repeat(seed):
    chance = random.Random(seed)
    located, grows = seed % 2 == 0, seed % 4 < 2
    keys = [f"k{chance.randrange(4) if (located or grows) and chance.random() < 0.4 else 10 + n}" for n in range(400)]
    met, result, start, end = [], [], 0, chance.randint(5, 12)
    while len(result) < len(keys):
        window = [(keys[n], n * 30 if located else None, "") for n in range(start, min(end, len(keys)))]
        new, met = unmet(met, window)
        result += [window[n][0] for n in new]
        step = chance.randint(0, 4)
        start, end = 0 if grows else start + step, end + step
    assert result == keys


@pytest.mark.parametrize("kind", ["link ", ""])
def test_items_that_a_late_picture_pushes_down_are_not_new(kind):
    def window(*tops):
        return [(f"{kind}{n}", top, "") for n, top in enumerate(tops)]

    new, _ = unmet(window(0, 30, 60, 90), window(0, 30, 260, 290, 320, 350))
    assert new == [4, 5]


@pytest.mark.long
def test_a_scrolled_list_whose_items_get_taller_repeats_none(serve, crawl):
    script = """let made = 0; const grow = () => {
        q('li:nth-last-child(2)')?.style.setProperty('height', '500px');
        for (let n = 0; n < 8; n++) q('ul').insertAdjacentHTML('beforeend', `<li><p style="height:200px">${made++}`) };
        onscroll = () => made < 24 && scrollY + innerHeight > q('ul').offsetHeight - 100 && grow(); grow()"""
    assert crawl(model("scroll: page"), serve({"/": html("<ul></ul>", script)})).column("n") == list(range(24))
