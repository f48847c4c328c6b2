"""A branch sees the page as it was at its choice, however the engine gets there."""

import itertools

import pytest

from pagemodel.crawl import BreadthFirst
from sites import Reply, as_json, html, links

CLICK_EACH = """
timeout: 4s
steps:
  - goto: ${input}
  - each: li
  - extract: {listed: .}
  - click: .
  - extract: {detail: h1}
"""
OPEN = "document.onclick = e => document.body.innerHTML = `<h1>${e.target.closest('li').dataset.n}</h1>`;"


def items(pairs):
    return "<ul>" + "".join(f'<li data-n="{n}">{text}' for n, text in pairs) + "</ul>"


def test_a_shuffled_list_is_followed_by_content(serve, crawl):
    turns = itertools.count()

    def page(_):
        turn = next(turns)
        return html(items(((n + turn) % 5, f"Row {(n + turn) % 5}") for n in range(5)), OPEN)

    records = crawl(CLICK_EACH, serve({"/": page})).records
    assert records == [{"listed": f"Row {n}", "detail": str(n)} for n in range(5)]


def test_equal_items_are_each_met_once(serve, crawl):
    script = (
        "document.querySelectorAll('li').forEach((li, n) => li.onclick = () => q('ul').outerHTML = `<h1>${n}</h1>`)"
    )
    site = serve({"/": html("<ul><li>Same<li>Other<li>Same<li>Same</ul>", script)})
    assert crawl(CLICK_EACH, site).column("detail") == ["0", "1", "2", "3"]


def test_an_item_that_is_gone_fails_by_name(serve, crawl):
    loads = itertools.count()
    site = serve(
        {"/": lambda _: html(items((n, f"Row {n}") for n in ([0, 1, 2] if not next(loads) else [0, 2, 3])), OPEN)}
    )
    result = crawl("retries: 0\nsite: {concurrency: 1, rate: 1000/s}" + CLICK_EACH, site)
    assert [record["detail"] for record in result.records] == ["0", "2"]
    assert "“Row 1” is no longer on the page" in result.cause


def test_an_item_whose_text_changed_is_known_by_its_link(serve, crawl):
    loads = itertools.count()

    def page(_):
        age = next(loads)
        rows = ((n, f'{age} min ago <a href="/{n}"></a>') for n in range(2 + age, -1, -1))
        return html(items(rows), OPEN)

    assert crawl(CLICK_EACH, serve({"/": page})).column("detail") == ["2", "1", "0"]


def test_nodes_that_are_rebuilt_all_the_time_are_read_and_clicked(serve, crawl):
    rebuild = f"""const t = setInterval(() => {{ if (q('ul')) q('ul').outerHTML = `{items((n, n) for n in range(4))}` }}, 15);
        document.onmousedown = e => document.body.innerHTML = `<h1>${{e.target.dataset.n}}</h1>`"""
    site = serve({"/": html(items((n, n) for n in range(4)), rebuild)})
    assert crawl(CLICK_EACH, site).column("detail") == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("read", "write"),
    [
        ("window.kept", "window.kept = v"),
        ("localStorage.kept", "localStorage.kept = v"),
        ("sessionStorage.kept", "sessionStorage.kept = v"),
        ("document.cookie.slice(5)", "document.cookie = 'kept=' + v"),
        ("history.state", "history.replaceState(v, '')"),
        ("window.name", "window.name = v"),
        ("localStorage.kept", "window.onpagehide = () => localStorage.kept = v"),
    ],
    ids=["memory", "local", "session", "cookie", "history", "name", "on leaving"],
)
def test_a_sibling_leaves_no_trace(serve, crawl, read, write):
    script = f"document.onclick = e => {{ const v = ({read} || '') + e.target.textContent; {write}; q('h1').textContent = v }}"
    site = serve({"/": html("<ul><li>a<li>b<li>c</ul><h1></h1>", script)})
    assert crawl("site: {concurrency: 1, rate: 1000/s}" + CLICK_EACH, site).column("detail") == ["a", "b", "c"]


def test_a_followed_link_gets_the_cookies_and_storage_of_its_moment(serve, crawl):
    choose = "document.onclick = e => { localStorage.size = e.target.textContent; document.cookie = 'size=' + localStorage.size }"
    spoil = "q('h1').textContent = localStorage.size; localStorage.size = 'spoilt'"

    def item(visit):
        return html(f"<h1></h1><p>{visit.headers['Cookie']}</p>", spoil, headers={"Set-Cookie": "size=spoilt; Path=/"})

    site = serve({"/": html("<button>S</button><button>L</button>" + links(["/i/1", "/i/2"]), choose), "/i/*": item})
    model = "steps: [{goto: '${input}'}, {each: button}, {click: .}, {follow: a}, {extract: {stored: h1, sent: p}}]"
    assert crawl(model, site).records == [{"stored": size, "sent": f"size={size}"} for size in "SSLL"]


def _app(serve, on_back, on_open=""):
    script = f"""let page = 0, opened = 0;
        const list = async () => {{ const ids = await (await fetch('/list/' + page)).json();
          q('main').innerHTML = ids.map(n => `<li onclick="show(${{n}})">Row ${{n}}</li>`).join('')
            + (page < 3 ? '<button onclick="page++; list()">Next</button>' : '') }};
        const show = n => {{ history.pushState(1, ''); q('main').innerHTML = `<h1>${{n}}{on_open}</h1>` }};
        onpopstate = () => {{ {on_back}; list() }}; list()"""
    return serve(
        {"/": html("<main></main>", script), "/list/*": lambda v: as_json([v.number * 4 + n for n in range(4)])}
    )


PAGED = "site: {concurrency: 1, rate: 1000/s}" + CLICK_EACH.replace(
    "  - each", "  - paginate: {next: button}\n  - each"
)


def test_back_is_used_where_it_restores_the_list(serve, crawl):
    site = _app(serve, "")
    assert crawl(PAGED, site).column("detail") == [str(n) for n in range(16)]
    assert len([visit for visit in site.visits if visit.path == "/"]) == 3  # two turns of the page are proved
    assert len(site.asked("/list/")) <= 16 + 4 + 1 + 5


def test_back_that_resets_the_list_is_not_trusted(serve, crawl):
    assert crawl(PAGED, _app(serve, "page = 0")).column("detail") == [str(n) for n in range(16)]


def test_back_is_not_trusted_where_the_page_remembers_what_was_opened(serve, crawl):
    site = _app(serve, "", on_open=" after ${opened++}")
    assert crawl(PAGED, site).column("detail") == [f"{n} after 0" for n in range(16)]


def test_a_list_is_walked_once_and_the_strategy_does_not_change_the_order(serve, crawl):
    def page(visit):
        following = f'<a class="next" href="/list/{visit.number + 1}">Next</a>' * (visit.number < 3)
        return f"<p>{links(f'/item/{visit.number * 3 + n}' for n in range(3))}</p>{following}"

    site = serve({"/list/*": page, "/item/*": lambda visit: f"<h1>{visit.number}</h1>"})
    model = "steps: [{goto: '${input}list/0'}, {paginate: {next: .next}}, {follow: p a}, {extract: {n: h1}}]"
    assert crawl(model, site, strategy=BreadthFirst()).column("n") == [str(n) for n in range(12)]
    assert [visit.number for visit in site.asked("/list/")] == [0, 1, 2, 3]


def test_a_script_that_changes_the_page_is_undone_for_its_siblings(serve, crawl):
    site = serve({"/": Reply("<li>a<li>b")})
    model = """
    steps:
      - goto: ${input}
      - each: li
      - script: {js: "window.all = (window.all || '') + element.textContent; return window.all", as: all}
      - yield: [all]
    """
    assert crawl(model, site).column("all") == ["a", "b"]


def test_the_scope_follows_a_card_that_a_click_rebuilds(serve, crawl):
    script = """const draw = open => q('main').innerHTML = [0, 1, 2].map(n =>
        `<div><h2>Card ${n}</h2>${n == open ? `<p>Phone ${n}</p>` : `<button onclick="draw(${n})">Show</button>`}</div>`).join('');
        draw(-1)"""
    model = "steps: [{goto: '${input}'}, {each: div}, {click: button}, {extract: {name: h2, phone: p}}]"
    records = crawl(model, serve({"/": html("<main></main>", script)})).records
    assert records == [{"name": f"Card {n}", "phone": f"Phone {n}"} for n in range(3)]
