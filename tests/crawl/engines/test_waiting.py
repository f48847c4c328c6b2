"""Content that arrives late, and pages that never go quiet."""

import random

import pytest

from sites import Reply, as_json, html, links

READ = """
timeout: 3s
steps:
  - goto: ${input}
  - extract: {title: h1}
"""
DETAILS = """
timeout: 2500ms
site: {concurrency: 1, rate: 1000/s}
steps:
  - goto: ${input}
  - follow: a
  - extract: {title: h1}
"""
SHOW = "q('h1').textContent = 'Ready'"
LATE = {
    "chained fetch": f"fetch('/a').then(r => r.json()).then(() => fetch('/b')).then(r => r.text()).then(() => {SHOW})",
    "xhr": f"const x = new XMLHttpRequest(); x.open('GET', '/a'); x.onload = () => {SHOW}; x.send()",
    "timer, then fetch": f"setTimeout(() => fetch('/a').then(() => setTimeout(() => {SHOW}, 150)), 500)",
    "timer with a string": f'setTimeout("{SHOW}", 300)',
    "script tag": "document.head.append(Object.assign(document.createElement('script'), {src: '/late.js'}))",
    "dynamic import": "import('/late.js')",
    "frames": f"requestAnimationFrame(() => requestAnimationFrame(() => {SHOW}))",
    "chain of messages": "const { port1, port2 } = new MessageChannel(); let n = 0; port2.postMessage(0);"
    f"port1.onmessage = () => ++n < 5 ? port2.postMessage(0) : {SHOW}",
    "digest of an answer": "fetch('/a').then(r => r.arrayBuffer()).then(b => crypto.subtle.digest('SHA-1', b))"
    f".then(() => {SHOW})",
    "interval that stops": f"let n = 0; const t = setInterval(() => {{ if (++n > 5) {{ clearInterval(t); {SHOW} }} }}, 60)",
    "polling for a job": f"(async () => {{ for (let n = 0; n < 5; n++) await new Promise(r => setTimeout(r, 80)); {SHOW} }})()",
    "worker": "const w = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 200, 1)'])));"
    f"w.onmessage = () => {SHOW}; w.postMessage(0)",
    "redirect by script": "setTimeout(() => location.replace('/ready'), 200)",
    "meta refresh": "document.head.innerHTML = '<meta http-equiv=refresh content=\"1; url=/ready\">'",
}


def test_a_placeholder_is_never_read(serve, crawl):
    scripts = list(LATE.values())
    site = serve(
        {
            "/page/*": lambda visit: html("<h1>Loading</h1>", scripts[visit.number]),
            "/a": as_json([], delay=0.2),
            "/b": as_json([], delay=0.2),
            "/late.js": Reply("document.querySelector('h1').textContent = 'Ready'", type="text/javascript", delay=0.3),
            "/ready": "<h1>Ready</h1>",
        }
    )
    titles = crawl(READ, *(f"{site.url}page/{n}" for n in range(len(LATE)))).column("title")
    assert dict(zip(LATE, titles, strict=True)) == dict.fromkeys(LATE, "Ready")


# Ways to put off what comes next.
DELAYS = [
    "fetch('/a').then(r => r.json()).then(next)",
    "const x = new XMLHttpRequest(); x.open('GET', '/a'); x.onload = next; x.send()",
    "setTimeout(next, 10)",
    "requestAnimationFrame(next)",
    "const { port1, port2 } = new MessageChannel(); port1.onmessage = next; port2.postMessage(0)",
    "onmessage = next; postMessage(0)",
    "document.head.append(Object.assign(document.createElement('script'), {src: '/kept.js', onload: next}))",
    "import('/kept.js?' + Math.random()).then(next)",
]


def test_a_placeholder_outlasts_no_chain_of_delays(serve, crawl):
    def item(visit):
        script = SHOW
        for delay in random.Random(visit.number).sample(DELAYS, 2):
            script = f"((next) => {{ {delay} }})(() => {{ {script} }})"
        return html("<script src=/kept.js></script><h1>Loading</h1>", script)

    kept = Reply("", type="text/javascript", headers={"Cache-Control": "max-age=600"})
    site = serve({"/": links(f"/item/{n}" for n in range(12)), "/item/*": item, "/a": as_json([]), "/kept.js": kept})
    assert crawl(DETAILS, site).column("title") == ["Ready"] * 12


# What a click may leave to the browser, which calls back a little later.
CALLBACKS = {
    "view transition": "document.startViewTransition(show)",
    "history": "history.pushState(0, '', '?open'); onpopstate = show; history.back()",
    "dialog": "const d = q('dialog'); d.show(); d.onclose = show; d.close()",
    "scroll of the page": "onscroll = show; scrollTo(0, 50)",
    "scroll of a box": "q('div').onscroll = show; q('div').scrollTop = 50",
}


def test_a_click_is_over_only_when_the_browser_has_called_back(serve, crawl):
    scripts = list(CALLBACKS.values())
    body = """<h1>Loading</h1><button></button><dialog></dialog>
        <div style="height: 9px; overflow: auto"><p style="height: 200px"></div><p style="height: 200vh">"""

    def page(visit):
        return html(body, f"const show = () => {{ {SHOW} }}; q('button').onclick = () => {{ {scripts[visit.number]} }}")

    site = serve({"/page/*": page})
    model = READ.replace("  - extract", "  - click: button\n  - extract")
    titles = crawl(model, *(f"{site.url}page/{n}" for n in range(len(scripts)))).column("title")
    assert dict(zip(CALLBACKS, titles, strict=True)) == dict.fromkeys(CALLBACKS, "Ready")


def test_a_page_that_asks_for_data_is_copied_once(serve, crawl):
    count = """const { snapshot } = __pagemodel; let copies = 0;
        __pagemodel.snapshot = (...given) => { q('h1').textContent = ++copies; return snapshot(...given) };"""
    ask = "onload = () => fetch('/a').then(r => r.json()).then(() => fetch('/a')).then(r => r.json())"
    site = serve({"/": html("<h1></h1>", count + ask), "/a": as_json([], delay=0.1)})
    assert crawl(READ, site).column("title") == ["1"]


def test_a_service_worker_answers_for_no_page(serve, crawl):
    worker = """onactivate = () => clients.claim();
        onfetch = (event) => event.respondWith(new Response('<h1>Kept</h1>', {headers: {'Content-Type': 'text/html'}}))"""
    register = """const { serviceWorker } = navigator; serviceWorker.register('/worker.js');
        serviceWorker.oncontrollerchange = async () => document.body.innerHTML = await (await fetch('/list')).text()"""
    site = serve(
        {
            "/": html("", register),
            "/worker.js": Reply(worker, type="text/javascript"),
            "/list": links(["/item/1", "/item/2"]),
            "/item/*": lambda visit: f"<h1>Item {visit.number}</h1>",
        }
    )
    assert crawl(DETAILS.replace("2500ms", "10s"), site).column("title") == ["Item 1", "Item 2"]


def test_an_element_after_a_long_timer_is_awaited(serve, crawl):
    site = serve({"/": html("", "setTimeout(() => document.body.innerHTML = '<h1>Ready</h1>', 2100)")})
    assert crawl(READ.replace("3s", "6s"), site).column("title") == ["Ready"]


def test_a_list_drawn_by_a_chain_of_timers_is_read_whole(serve, crawl):
    draw = "let n = 0; (function add() { q('ul').innerHTML += `<li>${n}`; if (++n < 60) setTimeout(add, 5) })()"
    site = serve({"/": html("<ul></ul>", draw)})
    model = "steps: [{goto: '${input}'}, {each: li}, {extract: {n: {type: int}}}]"
    assert crawl(model, site).column("n") == list(range(60))


def test_a_list_still_being_drawn_at_the_timeout_fails(serve, crawl):
    site = serve({"/": html("<h1>x</h1>", "(function add() { q('h1').append(new Image()); setTimeout(add, 5) })()")})
    assert "still being built" in crawl(READ.replace("3s", "1s\nretries: 0"), site).cause


def test_hash_routes_are_pages_of_their_own(serve, crawl):
    route = """const draw = async () => { if (location.hash.length > 2)
        q('main').innerHTML = `<h1>${await (await fetch('/api/' + location.hash.slice(2))).json()}</h1>` };
        onhashchange = draw; draw()"""
    page = html(links(["#/1", "#/2", "#top", "#/3"]) + "<main></main>", route)
    site = serve({"/": page, "/api/*": lambda visit: as_json(f"Item {visit.number}", delay=0.1)})
    assert crawl(DETAILS, site).column("title") == ["Item 1", "Item 2", "Item 3"]


@pytest.mark.parametrize(
    "noise",
    [
        "setInterval(() => document.title = Date.now(), 20)",
        "(function tick() { document.title = Date.now(); setTimeout(tick, 100) })()",
        "(function draw() { document.title = Date.now(); requestAnimationFrame(draw) })()",
        "(async () => { for (;;) await fetch('/hang?t=' + Date.now()) })()",
        "(async () => { for (;;) await fetch('/quick?t=' + Date.now()) })()",
        "new EventSource('/hang'); new WebSocket(`ws://${location.host}/hang`)",
    ],
    ids=["interval", "timer chain", "animation", "long poll", "busy poll", "sockets"],
)
def test_a_page_that_never_rests_still_shows_its_data(serve, crawl, noise):
    def item(visit):
        load = f"fetch('/api/{visit.number}').then(r => r.json()).then(t => q('h1').textContent = t)"
        return html("<h1>Loading</h1>", f"{noise}; {load}")

    site = serve(
        {
            "/": links(f"/item/{n}" for n in range(4)),
            "/item/*": item,
            "/api/*": lambda visit: as_json(f"Item {visit.number}", delay=0.15),
            "/hang": as_json([], delay=60),
            "/quick": as_json([], delay=0.05),
        }
    )
    assert crawl(DETAILS, site).column("title") == [f"Item {n}" for n in range(4)]


def _shop_with_api(serve, api, extra=""):
    load = "fetch('/api' + location.pathname).then(r => r.json()).then(t => q('h1').textContent = t);"
    return serve({"/": links(["/1", "/2", "/3"]), "/*": html("<h1>Loading</h1>", load + extra), **api})


def test_a_failed_request_for_data_fails_the_branch_not_the_value(serve, crawl):
    api = {"/api/*": lambda visit: Reply(status=500) if visit.number == 2 else as_json(f"Item {visit.number}")}
    result = crawl("retries: 1" + DETAILS, _shop_with_api(serve, api))
    assert result.records == [{"title": "Item 1"}, {"title": "Item 3"}]
    assert "/api/2 failed (HTTP 500)" in result.cause


def test_a_request_that_never_works_is_a_warning(serve, crawl):
    api = {"/api/*": lambda visit: as_json(f"Item {visit.number}"), "/beacon": Reply(status=500)}
    result = crawl("retries: 1" + DETAILS, _shop_with_api(serve, api, "fetch('/beacon')"))
    assert result.column("title") == ["Item 1", "Item 2", "Item 3"]
    assert "/beacon" in result.report.warnings[0]


def test_ignored_requests_are_neither_awaited_nor_judged(serve, crawl):
    api = {"/api/*": as_json("Item"), "/beacon": Reply(status=500)}
    model = DETAILS.replace("concurrency: 1", "ignore_requests: [beacon]")
    result = crawl(model, _shop_with_api(serve, api, "fetch('/beacon')"))
    assert (result.column("title"), result.report.warnings) == (["Item"] * 3, [])


def test_wait_knows_what_settling_cannot(serve, crawl):
    script = """let n = 0; setInterval(() => { n++;
        if (n == 5) q('.spinner').hidden = true; if (n == 10) q('h1').hidden = false; if (n == 15) window.done = true;
        q('p').textContent = n }, 40)"""
    site = serve({"/": html("<i class=spinner>…</i><h1 hidden>x</h1><p>0</p>", script)})
    model = """
    steps:
      - goto: ${input}
      - wait: {gone: .spinner}
      - extract: {a: {css: p, type: int}}
      - wait: h1
      - extract: {b: {css: p, type: int}}
      - wait: {script: window.done}
      - extract: {c: {css: p, type: int}}
      - wait: {seconds: 0.3}
      - extract: {d: {css: p, type: int}}
    """
    [seen] = crawl(model, site).records
    assert (seen["a"] >= 5, seen["b"] >= 10, seen["c"] >= 15, seen["d"] > seen["c"]) == (True,) * 4


def test_work_that_ended_beside_a_long_poll_is_not_taken_for_background(serve, crawl):
    script = """fetch('/hang');
        Promise.all([1, 2, 3].map(n => fetch('/api/' + n))).then(() => {
          let n = 0; (function count() { q('h1').textContent = ++n; if (n < 5) setTimeout(count, 40) })() })"""
    routes = {"/*": html("<h1>Loading</h1>", script), "/api/*": as_json([], delay=0.15), "/hang": as_json([], delay=60)}
    assert crawl(DETAILS, serve({"/": links(["/1", "/2", "/3"]), **routes})).column("title") == ["5"] * 3


def test_a_chain_that_goes_by_timers_and_frames_in_turn_is_awaited(serve, crawl):
    script = """
        let steps = 0, isDue = true;
        (function paint() {
          requestAnimationFrame(paint);
          if (!isDue) return;
          isDue = false;
          if (++steps < 30) setTimeout(() => (isDue = true), 0);
          else q('p').textContent = 'done';
        })();
    """
    site = serve({"/": html("<p>working</p>", script)})
    model = "steps: [{goto: '${input}'}, {extract: {state: p}}]"
    assert crawl(model, site, engine="browser").column("state") == ["done"]
