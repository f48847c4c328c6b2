"""`engine: auto` gives the browser's records."""

import pytest

from pagemodel.crawl.engines import dispatcher
from pagemodel.page.browser.browser import Browser
from sites import Reply, html, links

MODEL = """
site: {concurrency: 4, rate: 1000/s}
steps:
  - goto: ${input}
  - follow: a
  - extract: {price: .price, note: {css: .note, optional: true}}
"""


def shop(serve, item, count=40, **more):
    return serve({"/": links(f"/item/{n}" for n in range(count)), "/item/*": lambda visit: item(visit.number), **more})


def test_scripts_that_differ_only_in_their_data_do_not_spoil_the_gain(serve, crawl):
    def item(n):
        return html(
            f"<p class=price>{n}</p>",
            f'window.layer = {{"id": {n}, "name": "Item {n}", "tags": {list(range(1 + n % 4))}}}',
        )

    result = crawl(MODEL, shop(serve, item), engine="auto")
    assert result.column("price") == [str(n) for n in range(40)]
    assert result.report.trusted >= 30


@pytest.mark.parametrize(
    "odd",
    [
        html("<p class=price>1</p>", "q('p').textContent = 'live'"),
        html("<p class=price>1</p><script src=/live.js></script>"),
        html("<p class=price>…</p>", "if (q('p').textContent == '…') q('p').textContent = 'live'"),
        html("Checking your browser", "document.body.innerHTML = '<p class=price>live</p>'"),
    ],
    ids=["inline", "linked", "placeholder", "challenge"],
)
def test_a_page_that_differs_goes_to_the_browser(serve, crawl, odd):
    def item(n):
        return (
            odd
            if n == 29
            else html(f"<p class=price>{n}</p>", "if (q('p').textContent == '…') q('p').textContent = 'live'")
        )

    live = Reply("document.querySelector('p').textContent = 'live'", type="text/javascript")
    prices = crawl(MODEL, shop(serve, item, **{"/live.js": live}), engine="auto").column("price")
    assert prices == ["live" if n == 29 else str(n) for n in range(40)]


def test_an_element_marked_for_a_shared_script_is_checked_in_the_browser(serve, crawl):
    script = "document.querySelectorAll('[data-live]').forEach(p => p.textContent = 0)"
    site = shop(serve, lambda n: html(f"<p class=price {'data-live' * (n == 29)}>{n}</p>", script))
    assert crawl(MODEL, site, engine="auto").column("price") == [str(n * (n != 29)) for n in range(40)]


def test_a_shared_script_that_changes_a_few_pages_by_their_data_is_caught(serve, crawl):
    script = Reply("if (+document.body.firstChild.dataset.stock < 3) price.textContent = 'low'", type="text/javascript")

    def item(n):
        stock = 2 if n == 29 else 10 + n
        return f"<div data-stock={stock}><p id=price class=price>{n}</p></div><script src=/shop.js></script>"

    result = crawl(MODEL, shop(serve, item, **{"/shop.js": script}), engine="auto")
    assert result.column("price") == ["low" if n == 29 else str(n) for n in range(40)]


def test_a_shared_script_that_has_nothing_to_do_does_not_spoil_the_gain(serve, crawl):
    script = Reply("document.querySelector('[data-stock=\"0\"]')?.remove()", type="text/javascript")
    page = "<p class=price data-stock={0}>{0}</p><script src=/shop.js></script>".format
    result = crawl(MODEL, shop(serve, lambda n: page(n + 1), **{"/shop.js": script}), engine="auto")
    assert result.column("price") == [str(n + 1) for n in range(40)]
    assert result.report.trusted >= 30


def test_pages_that_fetch_data_of_their_own_are_not_trusted(serve, crawl):
    script = "fetch('/sale' + location.pathname).then(r => r.text()).then(text => text && (q('p').textContent = text))"
    sale = {"/sale/*": lambda visit: Reply("sale" * (visit.number == 6), type="text/plain")}
    site = shop(serve, lambda n: html(f"<p class=price>{n}</p>", script), count=8, **sale)
    model = MODEL.replace("concurrency: 4", "concurrency: 1")
    assert crawl(model, site, engine="auto").column("price") == ["sale" if n == 6 else str(n) for n in range(8)]


def test_a_script_that_writes_its_data_into_the_page_is_not_trusted(serve, crawl):
    site = shop(serve, lambda n: html(f"<p class=price>{n}</p>", f"q('p').textContent = {n * (n != 29)}"))
    assert crawl(MODEL, site, engine="auto").column("price") == [str(n * (n != 29)) for n in range(40)]


def test_a_missing_optional_field_is_checked_in_the_browser(serve, crawl):
    script = "if (!q('.note')) document.body.insertAdjacentHTML('beforeend', '<i class=note>late</i>')"
    site = shop(serve, lambda n: html(f"<p class=price>{n}</p>" + "<i class=note>early</i>" * (n != 29), script))
    assert crawl(MODEL, site, engine="auto").column("note") == ["late" if n == 29 else "early" for n in range(40)]


def test_samples_and_audits_share_one_browser(serve, crawl, monkeypatch):
    started = []
    start = Browser.start
    monkeypatch.setattr(Browser, "start", lambda browser: started.append(browser) or start(browser))
    monkeypatch.setattr(dispatcher, "_PATIENCE_SECONDS", 60)  # however busy this machine is
    result = crawl(MODEL, shop(serve, lambda n: html(f"<p class=price>{n}</p>", "window.layer = {}")), engine="auto")
    assert result.column("price") == [str(n) for n in range(40)]
    assert len(started) == 1


def test_a_failed_audit_redoes_what_was_trusted_and_all_that_came_of_it(serve, crawl):
    def category(n):
        return html(links([f"/stale/{n}"]), f"if ({n} > 6) q('a').href = '/fresh/{n}'")

    pages = {f"/{kind}/*": lambda visit: f"<p class=price>{visit.path}</p>" for kind in ("stale", "fresh")}
    model = MODEL.replace("  - follow: a\n", "  - follow: a\n" * 2).replace("concurrency: 4", "concurrency: 1")
    result = crawl(model, shop(serve, category, 14, **pages), engine="auto")
    assert result.column("price") == [f"/{'fresh' if n > 6 else 'stale'}/{n}" for n in range(14)]
    assert result.report.taken_back > 0


def test_a_pager_hidden_by_a_style_sheet_is_judged_by_the_browser(serve, crawl):
    def page(visit):
        control = f'<a class="next {"last" * (visit.number == 6)}" href="{visit.number + 1}">Next</a>'
        return f"<style>.last {{display: none}}</style><li>{visit.number}</li>{control}"

    model = "steps: [{goto: '${input}0'}, {paginate: {next: a}}, {each: li}, {extract: {n: {type: int}}}]"
    assert crawl(model, serve({"/*": page, "/robots.txt": Reply(status=404)}), engine="auto").column("n") == list(
        range(7)
    )


def test_a_site_that_needs_the_browser_is_not_asked_twice_for_every_page(serve, crawl):
    site = shop(serve, lambda n: html("<p class=price></p>", f"q('p').textContent = {n}"))
    assert crawl(MODEL, site, engine="auto").column("price") == [str(n) for n in range(40)]
    assert len(site.asked("/item/")) < 55
