"""`follow` and `crawl`, in every engine."""

import random

import pytest

from sites import Reply, html, links, moved

pytestmark = pytest.mark.parametrize("engine", ["browser", "http"])


def follow(options=""):
    return f"retries: 0\nsteps: [{{goto: '${{input}}'}}, {{follow: {{css: a, {options}}}}}, {{extract: {{title: h1}}}}]"


def test_links_are_distinct_by_url_and_keep_their_letter_case(serve, crawl, engine):
    page = '<base href="/docs/">' + links(["Item", "item", "./item#part", "old", "mailto:a@b.example", "javascript:0"])
    site = serve({"/": page, "/docs/*": lambda visit: f"<h1>{visit.path}</h1>", "/docs/old": moved("../docs/new")})
    result = crawl(follow(), site, engine=engine)
    assert (result.column("title"), result.report.skipped) == (
        ["/docs/Item", "/docs/item", "/docs/new"],
        {"not http": 1},
    )


def test_error_statuses_in_the_usual_layout_are_no_records(serve, crawl, engine):
    pages = {
        "/404": html("<h1>Shop</h1>", status=404),
        "/403": html("<h1>Shop</h1>", status=403),
        "/410": Reply(status=410),
    }
    pages |= {"/loop": moved("/loop"), "/file": Reply(b"\x89PNG", type="image/png")}
    result = crawl(follow(), serve({"/": links(pages), **pages}), engine=engine)
    causes = [failure.cause.lower() for failure in result.failures]
    assert result.records == []
    assert [
        word in cause for word, cause in zip(["404", "blocks", "410", "redirects", "a file"], causes, strict=True)
    ] == [True] * 5


def test_dead_links_are_skipped_or_kept(serve, crawl, engine):
    site = serve({"/": "<li><a href=/a>A</a><li><a href=/b>B</a>", "/a": "<h1>Alive</h1>"})
    model = "steps: [{goto: '${input}'}, {each: li}, {extract: {name: .}}, {follow: {css: a, dead: HOW}}, {extract: {title: h1}}]"
    skipped = crawl(model.replace("HOW", "skip"), site, engine=engine)
    assert (skipped.column("name"), skipped.report.skipped) == (["A"], {"dead link": 1})
    assert crawl(model.replace("HOW", "keep"), site, engine=engine).column("name") == ["A", "B"]


def test_crawl_meets_each_page_once_breadth_first(serve, crawl, engine):
    chance = random.Random(7)
    graph = {n: chance.sample(range(24), 3) for n in range(24)}

    def page(visit):
        others = ["/secret/1", "/hop", "/logo.png", f"/alias/{graph[visit.number][0]}"]
        return html(links([*(f"/p/{n}" for n in graph[visit.number]), *others]), delay=chance.random() / 30)

    routes = {"/p/*": page, "/hop": moved("/secret/2"), "/logo.png": Reply(b"", type="image/png")}
    site = serve(routes | {"/alias/*": lambda visit: moved(f"/p/{visit.number}")})
    expected, level = [0], [0]
    for _ in range(3):
        level = [n for n in dict.fromkeys(n for parent in level for n in graph[parent]) if n not in expected]
        expected += level
    steps = "[{goto: '${input}p/0'}, {crawl: {depth: 3, include: /p/, exclude: secret}}, {extract: {url: {get: url}}}]"
    result = crawl(f"site: {{concurrency: 3, rate: 1000/s}}\nsteps: {steps}", site, engine=engine)
    assert result.column("url") == [f"{site.url}p/{n}" for n in expected]
    assert (site.asked("/secret"), result.report.skipped) == ([], {"excluded": 1, "not a page": 1})


def test_crawl_inside_collect(serve, crawl, engine):
    site = serve({"/": links(["/1", "/2"]), "/*": lambda visit: links(["/", "/1", "/3"])})
    collect = "{collect: {as: pages, steps: [{crawl: {depth: 2}}, {extract: {url: {get: url}}}]}}"
    [pages] = crawl(f"steps: [{{goto: '${{input}}'}}, {collect}]", site, engine=engine).column("pages")
    assert [page["url"].removeprefix(site.url) for page in pages] == ["", "1", "2", "3"]


def test_the_account_adds_up(serve, crawl, engine):
    site = serve({"/": links(["/1", "/2", "/3", "mailto:x"]), "/1": "<h1>1</h1>", "/2": "<h1>2</h1>"})
    report = crawl(follow(), site, engine=engine).report
    assert (report.branches, report.done, report.failed, report.skipped) == (5, 3, 1, {"not http": 1})
