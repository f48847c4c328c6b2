"""Lists that are walked by requests: where they go on, where they end, and where they break off."""

import json

import pytest

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.secrets import Secret
from pagemodel.page.http.message import kept_secure
from sites import Reply, as_json, html

KEY = "k+7/Hq=2"
ITEMS = "{each: {json: '$.items[*]'}}, {extract: {n: {json: $}}}"
BY_CURSOR = "request: {url: '${input}', query: {at: '${cursor}'}}, cursor: {json: $.to}"
BY_NUMBER = "request: {url: '${input}', query: {at: '${page}'}}, start: 0"


def answers(*pages):
    """The pages from 0 on, by the entry `at`. Past them comes an error."""

    def respond(visit):
        at = int(visit.query.get("at", 0))
        if at >= len(pages):
            return as_json({"message": "no such page"}, status=400)
        return pages[at] if isinstance(pages[at], Reply) else as_json(pages[at])

    return {"/": respond}


@pytest.fixture
def walk(crawl):
    def run(site, paging, first="", top="", **options):
        model = f"retries: 0\n{top}\nsteps: [{first} {{paginate: {{{paging}}}}}, {ITEMS}]"
        return crawl(model, site, engine="auto", driver=None, secrets=lambda _: Secret(KEY), **options)

    return run


@pytest.mark.parametrize(
    ("paging", "pages"),
    [
        (BY_CURSOR, [{"items": [1], "to": 1}, {"items": [2], "to": ""}]),
        (BY_CURSOR, [{"items": [1], "to": 1}, {"items": [2], "to": 1}]),
        (BY_CURSOR, [{"items": [1], "to": 1}, *({"items": [], "to": n} for n in range(2, 7)), {"items": [2]}]),
        (BY_CURSOR, [{"items": [1], "to": 1}, {"items": [1], "to": 2}, {"items": [2]}]),
        (BY_CURSOR, [{"items": [1], "to": 1, "cursor": None}, {"items": [2], "cursor": 1}]),
        (BY_CURSOR + ", while: {json: $.on}", [{"items": [1], "to": 1, "on": "yes"}, {"items": [2], "to": 2}]),
        (BY_CURSOR + ", while: {json: $.mistyped}", [{"items": [1], "to": 1}, {"items": [2]}]),
        (BY_NUMBER + ", while: {json: $.on}", [{"items": [1], "on": True}, {"items": [2], "on": False}]),
        (
            BY_NUMBER + ", while: {json: '$[?$.isLast == false]'}",
            [{"isLast": False, "items": [1]}, {"isLast": True, "items": [2]}],
        ),
        (BY_NUMBER + ", while: {json: '$[?$.to > ${page}]'}", [{"items": [1], "to": 1}, {"items": [2], "to": 1}]),
        (BY_NUMBER, [{"items": [1], "total_pages": 2}, {"items": [2], "total_pages": 2}]),
        (BY_NUMBER, [{"items": [1]}, {"items": []}, {"items": [2]}, {"items": []}, {"items": []}]),
    ],
)
def test_a_list_is_read_to_its_end(walk, serve, paging, pages):
    assert walk(serve(answers(*pages)), paging).column("n") == [1, 2]


@pytest.mark.parametrize(
    ("paging", "pages", "words"),
    [
        (BY_CURSOR, [{"items": [1], "has_more": True}], "null or absent, though `$.has_more` is true"),
        (BY_CURSOR, [{"items": [1], "meta": {"next_cursor": "a"}}], "`$.meta.next_cursor` holds a cursor"),
        (BY_CURSOR, [{"items": [1], "next": "a"}], "`$.next` holds a cursor. Check `json: $.to`"),
        (BY_CURSOR, [as_json({"items": [1]}, headers={"X-Next-Cursor": "a"})], "`x-next-cursor` holds a cursor"),
        (BY_CURSOR, [as_json({"items": [1]}, headers={"X-Total-Count": 5})], "1 of 5 stated"),
        (BY_CURSOR, [{"items": [1], "to": 1}], "HTTP 400: “no such page”"),
        (BY_CURSOR, [{"items": [1], "to": 1}, {"items": [2], "errors": ["a shard is down"]}], "a shard is down"),
        (BY_NUMBER + ", while: {json: $.isLast}", [{"items": [1], "isLast": False}], "though `$.isLast` is false"),
        (BY_NUMBER, [{"items": [1], "hasNext": True}] * 3, "repeated an earlier one, though `$.hasNext` is true"),
        (BY_NUMBER, [{"items": [1]}, {"error": "too deep"}, {"error": "too deep"}], "too deep"),
    ],
)
def test_a_list_breaks_off_and_keeps_its_records(walk, serve, paging, pages, words):
    walked = walk(serve(answers(*pages)), paging)
    assert walked.records == [{"n": 1}]
    assert words in walked.cause


def test_a_cursor_that_sticks_while_there_is_more_is_red_unless_partial(walk, serve):
    site = serve(answers({"items": [1], "to": 1, "on": True}, {"items": [2], "to": 1, "on": True}))
    paging = BY_CURSOR + ", while: {json: $.on}"
    assert "the cursor repeated an earlier one, though `while` is true" in walk(site, paging).cause
    assert walk(site, paging + ", partial: true").column("n") == [1, 2]


def test_offsets_that_step_over_items_are_red(walk, serve):
    site = serve({"/": lambda visit: as_json({"items": list(range(9))[int(visit.query["at"]) :][:2]})})
    assert "had 2 items though more followed, and `step` is 5" in walk(site, BY_NUMBER + ", step: 5").cause
    assert walk(site, BY_NUMBER + ", step: 2").column("n") == list(range(9))


@pytest.mark.parametrize(("length", "is_red"), [(2, False), (3, True)])
def test_a_short_first_page_is_the_whole_list_only_if_nothing_follows_it(walk, serve, length, is_red):
    site = serve({"/": lambda visit: as_json({"items": list(range(length))[int(visit.query["at"]) :][:2]})})
    walked = walk(site, BY_NUMBER + ", step: 100")
    assert walked.records == [{"n": 0}, {"n": 1}]
    assert ["Set `step`" in failure.cause for failure in walked.failures] == [True] * is_red


def test_offsets_that_overlap_are_red_without_a_key(crawl, serve):
    items = [{"id": n} for n in range(9)]
    site = serve({"/": lambda visit: as_json(items[int(visit.query["at"]) :][:4])})
    steps = "{each: {json: '$[*]'}}, {extract: {id: {json: $.id}}}"
    model = f"steps: [{{paginate: {{{BY_NUMBER}, step: 2}}}}, {steps}]"
    walked = crawl(model, site, driver=None)
    assert walked.records == items[:4]
    assert "repeated 2 of the 4 items" in walked.cause
    assert crawl(f"key: id\n{model}", site, driver=None).column("id") == list(range(9))


def test_cursors_without_end_or_items_stop_with_a_warning(walk, serve):
    pages = [{"items": [1] * (n == 0), "to": n + 1} for n in range(20)]
    walked = walk(serve(answers(*pages)), BY_CURSOR)
    assert walked.column("n") == [1]
    assert "say how the list ends" in walked.report.warnings[0]


def test_a_next_url_with_a_cursor_leads_past_many_empty_answers(walk, serve):
    pages = [{"items": [1] * (n == 0), "next": f"?at={n + 1}&skip={'abcdef'[n]}"} for n in range(6)]
    site = serve(answers(*pages, {"items": [2]}))
    assert walk(site, "next: {json: $.next}", "{request: '${input}'},").column("n") == [1, 2]


def test_a_cursor_that_the_model_does_not_follow_is_named(crawl, walk, serve):
    site = serve(answers({"items": [1, 2], "nextPageToken": "a"}))
    first = "{request: '${input}'},"
    assert "`$.nextPageToken` holds a cursor" in walk(site, "next: {json: $.next}", first).cause
    assert "add a `paginate`" in crawl(f"steps: [{first} {ITEMS}]", site, driver=None).report.warnings[0]


@pytest.mark.parametrize(
    ("link", "asked", "scheme"),
    [
        ("http://api.example/?p=2", "https://api.example/", "https"),
        ("http://api.example/?p=2", "http://api.example/", "http"),
        ("http://cdn.example/?p=2", "https://api.example/", "http"),
    ],
)
def test_a_next_url_does_not_fall_back_to_http(link, asked, scheme):
    assert kept_secure(link, asked) == link.replace("http", scheme)


def test_a_cursor_keeps_its_type_and_each_page_is_posted_once(walk, serve, history):
    def respond(visit):
        [n] = json.loads(visit.body)["after"] or [0]
        return as_json({"items": [n], "to": [n + 1] if n < 2 else None})

    site = serve({"/": respond})
    paging = "request: {url: '${input}', body: {after: '${cursor}'}}, cursor: {json: $.to}"
    assert walk(site, paging, history=history).column("n") == [0, 1, 2]
    assert [json.loads(visit.body)["after"] for visit in site.visits if visit.body] == [None, [1], [2]]


def test_until_seen_stops_at_an_answer_with_nothing_new(walk, serve, history):
    site = serve(answers({"items": [2], "to": 1}, {"items": [1]}))
    paging = BY_CURSOR + ", until: seen"
    assert walk(site, paging, history=history).column("n") == [2, 1]
    site.routes = answers({"items": [3], "to": 1}, {"items": [2], "to": 2})
    assert walk(site, paging, history=history).column("n") == [3, 2]


def test_credentials_go_with_next_pages_but_to_no_other_origin_and_into_no_branch(walk, serve, monkeypatch):
    stored = []
    to_json = Branch.to_json
    monkeypatch.setattr(Branch, "to_json", lambda branch, *large: stored.append(to_json(branch, *large)) or stored[-1])
    other = serve({"/": as_json({"items": [4]})})
    links = ["?at=1&key=k%2b7/Hq%3D2", "?at=2", other.url]
    site = serve(answers(*({"items": [n], "next": link} for n, link in enumerate(links, 1))))
    first = "{request: {url: '${input}', query: {key: '${secret.K}'}, headers: {X-Key: '${secret.K}'}}},"
    top = "site: {rate: 1000/s, robots: false, allowed_hosts: [127.0.0.1]}"
    assert walk(site, "next: {json: $.next}", first, top).column("n") == [1, 2, 3, 4]
    assert [(visit.query["key"], visit.headers["X-Key"]) for visit in site.visits] == [(KEY, KEY)] * 3
    assert [(visit.target, visit.headers["X-Key"]) for visit in other.visits] == [("/", None)]
    assert len(stored) > 3 and not any("Hq" in branch for branch in stored)


def test_the_links_of_a_posted_page_are_opened_with_its_headers(crawl, serve):
    def respond(visit):
        n = int(visit.query.get("p", 1))
        return html(f"<ul><li>{n}{visit.headers['X-Town']}</ul>" + f"<a href='?p={n + 1}'>Next</a>" * (n < 3))

    site = serve({"/": respond})
    first = "{request: {url: '${input}', form: {q: a}, headers: {X-Town: b}}}"
    model = f"steps: [{first}, {{paginate: {{next: a}}}}, {{each: li}}, {{extract: {{n: .}}}}]"
    assert crawl(model, site, driver=None).column("n") == ["1b", "2b", "3b"]
    assert [visit.method for visit in site.visits if visit.path == "/"] == ["POST", "GET", "GET"]
