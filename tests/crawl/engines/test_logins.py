import base64

import pyotp
import pytest

from pagemodel.crawl.secrets import Secret
from pagemodel.errors import UsageError
from sites import Reply, as_json, html, links, moved
from token_api import KEY, ORG, SETUP, TokenApi

BEARER = 'retries: 0\nsite: {concurrency: 4, rate: 1000/s, headers: {Authorization: "Bearer ${setup.token}"}}'
ITEMS = """
  - request: URL/items
  - follow: {json: "$.plain[*]"}
  - extract: {n: {json: $.n}}
"""
SIGNED_ITEMS = """
  - goto: URL/items?t=${setup.token}&user=${setup.user}
  - follow: {json: "$.signed[*]"}
  - extract: {n: {json: $.n}, org: {json: $.org}, url: {get: url}}
"""


def key(*hosts, value=KEY):
    return lambda _: Secret(value, hosts)


@pytest.mark.parametrize("engine", ["http", "auto"])
def test_all_branches_that_meet_a_401_share_one_new_login_and_no_browser(serve, crawl, engine):
    api = TokenApi(serve, uses=5, items=29)
    found = crawl(api.model(ITEMS, BEARER), engine=engine, secrets=key(), driver=None)
    assert found.column("n") == list(range(29))
    assert len(api.left) == 6
    assert not any(visit.headers["Authorization"] for visit in api.site.asked("/token"))


def test_a_link_that_carries_the_token_outlives_it(serve, crawl):
    api = TokenApi(serve, uses=2)
    found = crawl(api.model(SIGNED_ITEMS, "retries: 0"), engine="http", secrets=key())
    assert found.records == [{"n": n, "org": ORG, "url": f"{api.url}item/{n}?t=${{setup.token}}"} for n in range(6)]
    assert not found.report.warnings


def test_a_token_in_a_record_is_masked_with_a_warning(serve, crawl):
    steps = "\n  - request: URL/item/1\n  - extract: {echo: {json: $.echo}}"
    found = crawl(TokenApi(serve).model(steps, BEARER), engine="http", secrets=key())
    assert found.column("echo") == ["for ${setup.token}"]
    assert "the field `echo` held a token" in found.report.warnings[0]


def test_a_401_that_lasts_fails_its_branch_alone_after_a_few_logins(serve, crawl):
    api = TokenApi(serve)
    api.forbidden = {"/item/2"}
    found = crawl(api.model(SIGNED_ITEMS, "retries: 0"), engine="http", secrets=key())
    [failure] = found.failures
    assert [record["n"] for record in found.records] == [0, 1, 3, 4, 5]
    assert "HTTP 401" in failure.cause
    assert "`setup` did not help" in failure.cause
    assert "t-9Zx" not in failure.describe("model")
    assert len(api.left) <= 10  # each page that comes through meanwhile shows that logging in helps


def test_the_beginning_of_a_long_token_is_in_no_label_and_no_message(serve, crawl):
    token = "t-9Zx" + "aB3" * 100
    answers = {"/token": {"access_token": token, "user": 1, "org": ORG}, "/items": [f"/item?t={token}"]}
    site = serve({path: as_json(answer) for path, answer in answers.items()})
    steps = """
  - request: URL/items
  - each: {json: "$[*]"}
  - extract: {day: {json: $, type: date}}
"""
    [failure] = crawl(f"{BEARER}{SETUP}steps:{steps}".replace("URL/", site.url), engine="http", secrets=key()).failures
    assert failure.choices[-1] == "/item?t=${setup.token}…"
    assert "t-9Zx" not in failure.describe("model")


def test_a_refused_login_is_red_with_the_reason_and_starts_no_browser(serve, crawl):
    api = TokenApi(serve)
    found = crawl(api.model(SIGNED_ITEMS, "retries: 1"), engine="auto", secrets=key(value="wrong"), driver=None)
    assert "invalid_client" in found.cause
    assert len(api.site.asked("/token")) == 2


@pytest.mark.parametrize(
    ("token", "reference", "words"),
    [(None, "token", "`token` is empty"), ({"a": "x"}, "token.b", "has no `b`"), ("a\nb", "token", "control")],
)
def test_nothing_is_asked_without_the_token(serve, crawl, token, reference, words):
    site = serve({"/token": as_json({"access_token": token, "user": 1, "org": ORG})})
    model = f"{BEARER.replace('setup.token', f'setup.{reference}')}{SETUP}steps:{ITEMS}"
    assert words in crawl(model.replace("URL/", site.url), engine="http", secrets=key()).cause
    assert not site.asked("/items")


@pytest.mark.parametrize("status", [200, 403])
def test_logged_out_reads_an_answer_of_any_status(serve, crawl, status):
    answers = iter([as_json({"error": "expired"}, status=status), as_json({"n": 1})])
    api = TokenApi(serve)
    api.site.routes["/once"] = lambda _: next(answers)
    top = f"{BEARER}\nlogged_out: {{json: \"$[?@ == 'expired']\"}}"
    model = api.model("\n  - request: URL/once\n  - extract: {n: {json: $.n}}", top)
    assert crawl(model, engine="http", secrets=key()).column("n") == [1]
    assert len(api.left) == 2


def test_the_evidence_of_a_failed_setup_has_no_token(serve, crawl):
    model = TokenApi(serve).model(ITEMS, BEARER).replace("$.access_token", "$.token")
    [failure] = crawl(model, engine="http", secrets=key()).failures
    assert "access_token" in failure.html
    assert "t-9Zx" not in failure.html
    assert "r-5Yw" not in failure.html


@pytest.mark.parametrize(
    "step", ["goto: OTHER?t=${setup.token}", 'request: {url: OTHER, headers: {X-Token: "${setup.token}"}}']
)
def test_a_token_is_kept_to_the_hosts_of_its_secret(serve, crawl, step):
    api, other = TokenApi(serve), serve({"/": "Hello"})
    model = api.model(f"\n  - {step.replace('OTHER', other.url)}")
    found = crawl(model, engine="http", secrets=key(f"127.0.0.1:{api.site.port}"))
    assert "${setup.token} goes only where its secrets may, and the secret KEY is bound to" in found.cause
    assert [visit.path for visit in other.visits if visit.path != "/robots.txt"] == []


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_each_input_sends_its_own_token(serve, crawl, engine):
    site = serve(
        {
            "/token": lambda visit: as_json({"token": f"token-of-{visit.query['for']}"}),
            "/": links(["/1", "/2"]),
            "/*": lambda visit: f"<h1>{visit.headers['Authorization'][-1]}</h1>",
        }
    )
    model = """
        site: {concurrency: 2, rate: 1000/s, headers: {Authorization: "${setup.token}"}}
        setup:
          - request: URL/token?for=${input}
          - extract: {token: {json: $.token}}
        steps:
          - goto: URL/
          - follow: a
          - extract: {owner: h1}
    """
    assert crawl(model.replace("URL/", site.url), "a", "b", engine=engine).column("owner") == list("aabb")


@pytest.mark.parametrize("login", ["request: URL/token", "goto: URL/token"])
def test_the_scripts_of_every_browser_send_the_token(serve, crawl, login):
    page = html("", "fetch('/whose').then(a => a.text()).then(text => document.body.innerHTML = `<p>${text}`)")
    routes = {"/token": as_json({"t": "t-9Zx-1"}), "/": links(["/1", "/2", "/3"]), "/*": page}
    site = serve(routes | {"/whose": lambda visit: Reply(str(visit.headers["Authorization"] == "Bearer t-9Zx-1"))})
    setup = f"setup: [{login}, extract: {{token: {{json: $.t}}}}]"
    model = f"{BEARER}\n{setup}\nsteps: [goto: URL/, follow: a, extract: {{has: p}}]"
    assert crawl(model.replace("URL/", site.url)).column("has") == ["True"] * 3


def test_a_field_called_setup_is_an_ordinary_variable(read):
    steps = """
        - extract: {setup: {json: $.setup}}
        - extract: {fee: {value: "${setup.fee}"}}
    """
    assert read(as_json({"setup": {"fee": 5}}), steps).column("fee") == [5]


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_basic_goes_to_this_site_alone_and_is_masked(serve, crawl, engine):
    encoded = base64.b64encode("ann:p:ä ss".encode()).decode()

    def guarded(visit):
        if visit.headers["Authorization"] != f"Basic {encoded}":
            return Reply(status=401, headers={"WWW-Authenticate": "Basic realm=x"})
        return moved(other.url) if visit.path == "/away" else f"{links(['/away', '/echo'])}<p>{encoded}</p>"

    other = serve({"/": "<h1>Other</h1>"})
    site = serve({"/*": guarded})
    model = """
        retries: 0
        timeout: 1s
        site: {rate: 1000/s, allowed_hosts: 127.0.0.1, auth: {user: ann, password: "${secret.PW}"}}
        steps:
          - goto: ${input}
          - follow: a
          - extract: {title: h1}
    """
    found = crawl(model, site, engine=engine, secrets=key(value="p:ä ss"))
    assert found.records == [{"title": "Other"}]
    assert not any(visit.headers["Authorization"] for visit in other.visits)
    assert "<p>${secret.PW.base64}</p>" in found.failures[0].html
    assert "HTTP 401" in crawl(model, site, engine=engine, secrets=key(value="wrong")).cause


SEED = "JBSWY3DPEHPK3PXP"


def test_logins_side_by_side_never_send_one_code_twice(serve, crawl):
    codes = pyotp.TOTP(SEED, interval=1)

    def login(visit):
        is_good = codes.verify(visit.query["code"], valid_window=2)
        return as_json({"token": "a-good-one"}) if is_good else Reply(status=403)

    site = serve({"/login": login, "/": html("<h1>In</h1>")})
    model = """
        retries: 0
        setup:
          - request: URL/login?for=${input}&code=${totp.SEED}
        steps:
          - goto: URL/
          - extract: {title: h1}
    """.replace("URL/", site.url)
    found = crawl(model, "a", "b", "c", engine="http", secrets=key(value=f"otpauth://totp/x?secret={SEED}&period=1"))
    assert found.column("title") == ["In"] * 3
    assert len({visit.query["code"] for visit in site.asked("/login")}) == 3

    site.visits.clear()
    with pytest.raises(UsageError, match="the secret SEED gives no one-time codes"):
        crawl(model, "a", engine="http", secrets=key(value="123456"))
    assert not site.visits
