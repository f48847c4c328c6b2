"""`request`: what is sent, and what becomes of the answer."""

import json
from urllib.parse import unquote

import pytest

from pagemodel.crawl.secrets import Secret
from pagemodel.model import ModelError, parse_model
from pagemodel.page.headers import next_in_link
from pagemodel.page.json_errors import errors_in
from sites import Reply, as_json, html

KEY = "k+7/Hq=2"
NAME = "{extract: {name: {json: $.name}}}"


def echo(visit):
    return as_json({"method": visit.method, "target": visit.target, "body": visit.body})


@pytest.fixture
def send(crawl):
    """Runs steps with no browser to be had."""

    def run(site, steps, top="retries: 0", hosts=(), engine="browser"):
        model = f"{top}\nsteps: [{steps}]"
        return crawl(model, site, engine=engine, driver=None, secrets=lambda _: Secret(KEY, hosts))

    return run


def test_a_body_keeps_its_types(crawl, serve):
    site = serve({"/ids": as_json({"id": 7, "tags": ["a"]}), "/": echo})
    model = """
    steps:
      - request: ${input}ids
      - extract: {id: {json: $.id}, tags: {json: $.tags}}
      - request:
          url: /?a=1&b=2
          query: {b: "x&y", gone: null, tag: "${tags}"}
          body: {n: 3, on: true, value: null, text: "3", zip: 01234, id: "${id}", in: "#${id}", tags: "${tags}"}
      - extract: {body: {json: $.body}, target: {json: $.target}}
    """
    [record] = crawl(model, site, engine="http").records
    sent = {"n": 3, "on": True, "value": None, "text": "3", "zip": "01234", "id": 7, "in": "#7", "tags": ["a"]}
    assert json.loads(record["body"]) == sent
    assert record["target"] == "/?a=1&b=x%26y&tag=a"
    assert site.visits[-1].headers["Content-Type"] == "application/json"


def test_a_header_is_read_from_inside_an_item(send, serve):
    site = serve({"/": as_json([1, 2], headers={"X-Left": "9"})})
    steps = "{request: '${input}'}, {each: {json: '$[*]'}}, {extract: {left: {header: x-left, type: int}}}"
    assert send(site, steps).column("left") == [9, 9]


@pytest.mark.parametrize(("status", "arrives"), [(302, ("GET", "")), (303, ("GET", "")), (307, ("POST", "a=b+c"))])
def test_a_redirect_keeps_the_body_as_its_status_says(send, serve, status, arrives):
    site = serve({"/": Reply(status=status, headers={"Location": "/new"}), "/new": as_json({"name": "a"})})
    steps = "{request: {url: '${input}', form: {a: b c}, headers: {X-Key: '${secret.K}'}}}, " + NAME
    assert send(site, steps).column("name") == ["a"]
    last = site.visits[-1]
    assert (last.method, last.body, last.headers["X-Key"]) == (*arrives, KEY)


def test_no_header_and_no_body_follows_to_another_origin(send, serve):
    other = serve({"/": as_json({"name": "a"})})
    site = serve({"/": Reply(status=307, headers={"Location": other.url})})
    top = "retries: 0\nsite: {rate: 1000/s, robots: false, allowed_hosts: [127.0.0.1]}"
    steps = "{request: {url: '${input}', headers: {X-Key: '${secret.K}'}, auth: {user: me} BODY}}, " + NAME
    assert "no body follows" in send(site, steps.replace("BODY", ", body: {a: 1}"), top).cause
    assert send(site, steps.replace("BODY", ""), top).column("name") == ["a"]
    [visit] = other.visits
    assert (visit.headers["X-Key"], visit.headers["Authorization"]) == (None, None)


@pytest.mark.parametrize("place", ["headers", "body", "form", "query"])
def test_a_bound_secret_goes_to_no_other_host(send, serve, place):
    site = serve({"/": echo})
    steps = f"{{request: {{url: '${{input}}', {place}: {{key: '${{secret.K}}'}}}}}}, {NAME}"
    assert "is bound to api.example" in send(site, steps, hosts=("api.example",)).cause
    assert not site.visits


def test_an_error_status_is_quoted_without_the_secret(send, serve):
    site = serve({"/": as_json({"error": {"message": f"{KEY} has run out"}}, status=402)})
    failed = send(site, "{request: {url: '${input}', query: {key: '${secret.K}'}}}, " + NAME)
    assert failed.cause == "HTTP 402: “${secret.K} has run out”"


def test_the_url_of_an_answer_is_without_its_key(send, serve):
    site = serve({"/": echo})
    steps = "{request: {url: '${input}', query: {key: '${secret.K}'}}}, {extract: {url: {get: url}}}"
    assert [unquote(url) for url in send(site, steps).column("url")] == [site.url + "?key=${secret.K}"]


def test_an_incremental_model_that_robots_txt_keeps_out_is_red(send, serve):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")})
    assert "robots: false" in send(site, "{request: '${input}?from=${run.since}'}, " + NAME).cause


@pytest.mark.parametrize("opening", ["request", "goto"])
def test_errors_fail_an_answer_unless_the_model_reads_them(send, serve, opening):
    site = serve({"/": as_json({"data": {"name": None}, "errors": [{"message": "No access"}]})})
    steps = f"{{{opening}: '${{input}}'}}, {{extract: {{name: {{json: 'PATH', optional: true}}}}}}"
    assert "“No access”" in send(site, steps.replace("PATH", "$.data.name"), engine="http").cause
    assert send(site, steps.replace("PATH", "$.errors[0].message"), engine="http").column("name") == ["No access"]


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ({"data": None, "errors": [{"message": "a"}, {"message": "b"}]}, "a; b"),
        ([{"data": {"a": 1}}, {"errors": [{"message": "a"}]}], "a"),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -1, "message": "a"}}, "a"),
        ({"ok": False, "error": "a"}, "a"),
        ({"status": "error", "message": "a", "data": []}, "a"),
        ({"items": [1], "errors": ["a"]}, "a"),
        ({"success": False, "message": "a", "total": 0, "page": {"items": []}}, "a"),
        ({"id": 3, "status": "failed", "items": []}, None),
        ({"items": [1], "errors": [], "error": None}, None),
        ({"id": 3, "amount": 5, "status": "failed", "error": "declined"}, None),
        ({"id": 3, "status": "failed"}, None),
        ({"requests": 90, "errors": 3}, None),
        ([{"error": "a"}], None),
    ],
)
def test_errors_are_told_from_records_of_failures(answer, text):
    assert errors_in(answer) == text


@pytest.mark.parametrize(
    ("header", "reference"),
    [
        ('</a>; rel="prev", </b?f=1,2;3>; rel="next"', "/b?f=1,2;3"),
        ('</a>; title="x, rel=next"; rel=last, </b>;REL=Next', "/b"),
        ('</a>; rel="last next"', "/a"),
        ('</a>; rel="next-archive"', None),
    ],
)
def test_a_link_header_gives_its_next(header, reference):
    assert next_in_link(header) == reference


def test_cookies_go_between_a_browser_and_requests(crawl, serve):
    routes = {
        "/": html("<button>Go</button>", "q('button').onclick = () => document.cookie = 'a=1'"),
        "/api": lambda visit: as_json({"name": visit.headers["Cookie"]}, headers={"Set-Cookie": "b=2"}),
        "/after": html("<p></p>", "q('p').textContent = document.cookie.split('; ').sort().join()"),
    }
    steps = "{goto: '${input}'}, {click: button}, {request: /api}, NAME, {goto: /after}, {extract: {jar: p}}"
    assert crawl(f"steps: [{steps.replace('NAME', NAME)}]", serve(routes)).records == [
        {"name": "a=1", "jar": "a=1,b=2"}
    ]


@pytest.mark.parametrize("order", ["PAGE, POST", "POST, PAGE"])
def test_auto_posts_once_though_it_runs_a_branch_twice(crawl, serve, order):
    site = serve({"/": html("<h1>a</h1>", "q('h1').textContent = 'b'"), "/api": as_json({})})
    steps = order.replace("PAGE", "{goto: '${input}'}, {extract: {title: h1}}")
    steps = steps.replace("POST", "{request: {url: '${input}api', method: post}}")
    assert crawl(f"steps: [{steps}]", site, engine="auto").column("title") == ["b"]
    assert len(site.asked("/api")) == 1


def test_a_post_is_repeated_by_retries_and_not_for_its_items(send, serve):
    answers = iter([Reply(status=409), as_json([1, 2, 3])])
    site = serve({"/": lambda _: next(answers), "/item/*": as_json({"name": "a"})})
    steps = "{request: {url: '${input}', body: {}}}, {each: {json: '$[*]', as: n}}, {request: '/item/${n}'}, " + NAME
    assert send(site, steps, "retries: 1", engine="auto").column("name") == ["a"] * 3
    assert [visit.method for visit in site.visits].count("POST") == 2


def test_only_new_tells_requests_by_their_bodies_and_tries_a_failed_one_again(crawl, serve, history):
    listed, broken = ["a", "b"], {"b"}

    def item(visit):
        name = json.loads(visit.body)["id"]
        return Reply(status=409) if name in broken else as_json({"name": name})

    site = serve({"/": lambda _: as_json(listed), "/item": item})
    steps = "{request: '${input}'}, {each: {json: '$[*]', as: id}}, "
    model = f"retries: 0\nsteps: [{steps}{{request: {{url: /item, body: {{id: '${{id}}'}}, only_new: true}}}}, {NAME}]"
    assert crawl(model, site, history=history).records == [{"name": "a"}]
    listed.append("c")
    broken.clear()
    assert crawl(model, site, history=history).column("name") == ["b", "c"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("request: {url: /, body: '{\"a\": 1}'}", "write it as a mapping"),
        ("request: {url: /, body: {a: 1}, form: {b: 2}}", "exclude each other"),
        ("request: {url: /, method: SEND}", "GET"),
        ("request: {url: /, query: {filter: {a: 1}}}", '"filter[a]": VALUE'),
        ("request: {url: /, headers: {'X Key': a}}", "not the name of a header"),
        ("request: {url: /, body: {a: ['${b}']}}", "`${b}` is not set"),
        ("request: {url: /, params: {a: 1}}", "here it is called `query`"),
        ("request: '/${run.highest.id}'", "`id` is not a field"),
        ("paginate: {request: {url: '/${cursor}', cursor: {json: $.a}}}", "beside `request`"),
        ("paginate: {request: {url: /}}", "needs ${page} or ${cursor}"),
        ("paginate: {request: '/${cursor}'}", "needs `cursor`"),
        ("paginate: {request: '/${page}', cursor: {json: $.a}}", "does not use the cursor"),
        ("paginate: {url: '/${page}', while: {json: $.a}}", "only goes with `request`"),
    ],
)
def test_a_mistake_is_named_with_its_line(step, words):
    with pytest.raises(ModelError, match=r"model\.yaml:3") as caught:
        parse_model(f"steps:\n  - goto: https://api.example/\n  - {step}\n", "model.yaml")
    assert words in str(caught.value)
