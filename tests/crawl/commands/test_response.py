import itertools

import pytest

from databases import database, history, postgres  # noqa: F401
from pagemodel.page import WebDriver
from pagemodel.page.browser import _kept
from sites import Reply, as_json, html

ITEMS = "- each: {json: '$.items[*]'}\n- extract: {n: {json: $.n}}"
# It shows how many items it has drawn, and none of them.
LIST = """let page = 0, drawn = 0, waiting = 0;
const load = async () => {
  if (!waiting) {
    const answer = await fetch(`/api?page=${page++}&once=${Math.random()}`);
    const data = await answer.json().catch(() => ({}));
    waiting = data.items?.length ?? 0;
  }
  const more = Math.min(waiting, AT_A_TIME);
  q('button').hidden = !more;
  waiting -= more;
  q('p').textContent = `drawn: ${drawn += more}`;
};
q('button').onclick = load; load();"""


def items(*numbers, **beside):
    return as_json({"items": [{"n": n} for n in numbers], **beside})


def listed(size=2, at_a_time=2, instead=None, **beside):
    """Three pages of JSON, each with a timestamp, and then empty ones."""
    clock = itertools.count()

    def answer(visit):
        page = int(visit.query["page"])
        if instead and (reply := instead(page)):
            return reply
        return items(*range(3 * size)[page * size : (page + 1) * size], took=next(clock), **beside)

    return html("<p></p><button>More</button>", LIST.replace("AT_A_TIME", str(at_a_time))), {"/api": answer}


@pytest.fixture(params=["devtools", pytest.param("bidi", marks=pytest.mark.long)])
def each_wire(request, webdriver):
    return WebDriver(webdriver.url, webdriver.capabilities | {"webSocketUrl": request.param == "bidi"})


def test_every_kind_of_request_is_met_once_and_in_the_order_asked(crawl, serve, each_wire):
    script = """fetch('/api/slow').then(answer => answer.text()); fetch('/other');
    const request = new XMLHttpRequest(); request.open('GET', '/api/big'); request.responseType = 'json'; request.send();
    const post = body => fetch('/api/post', {method: 'POST', body}).then(answer => answer.text());
    (async () => {
      await post('3'); await post('4'); await post('4');
      await fetch('/api/flaky'); await (await fetch('/api/flaky')).json();
      const stop = new AbortController(); fetch('/api/never', {signal: stop.signal}).catch(() => {}); stop.abort();
      document.body.insertAdjacentHTML('beforeend', '<iframe src=/frame></iframe>');
    })()"""
    flaky = iter([Reply("Sorry", status=500)])
    site = serve(
        {
            "/": html("", script),
            "/frame": html("", "fetch('/api/framed').then(answer => answer.json())"),
            "/other": items(0),
            "/api/slow": Reply(")]}',\n" + items(1).body, type="text/plain", delay=0.2),
            "/api/big": items(2**62 + 1),
            "/api/post": lambda visit: items(int(visit.body), took=visit.began),
            "/api/flaky": lambda _: next(flaky, items(5)),
            "/api/framed": items(6),
            "/api/never": Reply(delay=60),
        }
    )
    model = f"retries: 0\nsteps:\n- goto: ${{input}}\n- response: /api/\n{ITEMS}"

    assert crawl(model, site, engine="auto", driver=each_wire).column("n") == [1, 2**62 + 1, 3, 4, 5, 6]


@pytest.mark.parametrize("pager", ["more", "next"])
def test_a_list_goes_on_while_it_draws_what_it_fetched_earlier(read, pager):
    page, routes = listed(size=4, at_a_time=1)
    found = read(page, f"- paginate: {{{pager}: button}}\n- response: /api\n{ITEMS}", engine="browser", more=routes)

    assert found.column("n") == list(range(12))
    assert len(found.site.asked("/api")) == 4


def test_a_retried_batch_repeats_nothing_though_the_answers_differ(crawl, serve):
    mishaps = iter([Reply("<h1>Sorry</h1>")])
    clock = itertools.count()

    def signed(page):
        if page == 2:
            return next(mishaps, None)
        return page < 2 and as_json({"items": [{"n": 2 * page + n, "signature": next(clock)} for n in range(2)]})

    page, routes = listed(instead=signed)
    model = f"steps:\n- goto: ${{input}}\n- paginate: {{more: button}}\n- response: /api\n{ITEMS}"

    assert crawl(model, serve({"/": page, **routes})).column("n") == list(range(6))


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (as_json({"error": {"message": "quota"}}), "quota"),
        (as_json({"message": "maintenance"}), "broke off"),
        (items(total=6), "4 of 6 stated"),
    ],
)
def test_a_list_that_breaks_off_is_red_and_keeps_its_records(read, reply, said):
    page, routes = listed(instead=lambda page: page == 2 and reply, total=6)
    found = read(page, f"- paginate: {{more: button}}\n- response: /api\n{ITEMS}", engine="browser", more=routes)

    assert [record["n"] for record in found.records] == [0, 1, 2, 3]
    assert said in found.cause


def test_numbered_pages_end_at_one_that_repeats(read):
    routes = {"/api": lambda visit: items(min(int(visit.query["page"]), 2), took=visit.began)}
    page = html("<h1>List</h1>", "fetch('/api' + location.search).then(answer => answer.json())")
    steps = f"- paginate: {{url: '?page=${{page}}'}}\n- response: '/api\\?'\n{ITEMS}"

    assert read(page, steps, engine="browser", more=routes | {"/api": _or_first(routes["/api"])}).column("n") == [1, 2]


def _or_first(route):
    return lambda visit: route(visit) if visit.query else items(1)


def test_each_branch_has_only_the_answers_of_its_own_clicks(read):
    script = """fetch('/api/list');
    for (const button of document.querySelectorAll('button')) button.onclick = () => {
      history.pushState({}, '', '#' + button.id); fetch('/api/detail?id=' + button.id) }"""
    routes = {
        "/api/list": lambda visit: items(1, 2, took=visit.began),
        "/api/detail": lambda visit: as_json({"url": f"/page/{visit.query['id']}"}),
        "/page/*": lambda visit: f"<h1>Page {visit.number}</h1>",
    }
    steps = f"""- response: /api/list\n{ITEMS}
- click: {{css: "[id='${{n}}']", in: page}}
- response: /api/detail
- follow: {{json: $.url}}
- extract: {{title: h1}}"""
    found = read(html("<button id=1>a</button><button id=2>b</button>", script), steps, engine="browser", more=routes)

    assert found.records == [{"n": 1, "title": "Page 1"}, {"n": 2, "title": "Page 2"}]


def test_absent_late_and_oversized_answers(crawl, serve, monkeypatch):
    monkeypatch.setattr(_kept, "MAX_PAGE_BYTES", 1000)
    scripts = {
        "none": "",
        "empty": "q('p').className = 'nothing'",
        "late": "fetch('/api/late')",
        "large": "fetch('/api/large')",
    }
    routes = {f"/{name}": html("<p>.</p>", script) for name, script in scripts.items()}
    site = serve(routes | {"/api/late": Reply(delay=60), "/api/large": items(*range(200))})
    model = "retries: 0\nsteps:\n- {goto: '${input}', timeout: 1s}\n- {response: {url: /api/, empty: .nothing}, timeout: 1s}"
    found = crawl(model, *(site.url + name for name in scripts))

    none, late, large = (failure.cause for failure in found.failures)
    assert "fetched nothing from a URL that matches `/api/`, and does not show `.nothing`" in none
    assert "is still open after 1s" in late
    assert "MB that an answer may have" in large


def test_only_new_skips_the_answers_of_an_earlier_run(crawl, serve, history):  # noqa: F811
    answers = {"/api/1": items(1), "/api/2": items(2)}
    site = serve({"/": html("", "fetch('/api/1'); fetch('/api/2')"), **answers})
    model = f"steps:\n- goto: ${{input}}\n- response: {{url: /api/, only_new: true}}\n{ITEMS}"
    assert crawl(model, site, history=history).column("n") == [1, 2]

    site.routes["/api/2"] = items(3)
    assert crawl(model, site, history=history).column("n") == [3]
