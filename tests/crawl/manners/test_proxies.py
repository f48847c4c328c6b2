"""Lists of proxies. A test's site stands in for each; tests/apps has real ones, and SOCKS."""

import ipaddress
import json

import pytest

from pagemodel.crawl.secrets import Secret
from pagemodel.errors import UsageError
from pagemodel.model import ModelError, parse_model
from pagemodel.page.state import State
from sites import Reply, as_json, html, links

WALK = "[{goto: '${input}'}, {follow: a}, {extract: {title: h1}}]"
SHOP = {"/": links(f"/item/{n}" for n in range(4)), "/item/*": lambda visit: f"<h1>{visit.number}</h1>"}
TITLES = ["0", "1", "2", "3"]


def model(*proxies, steps=WALK, retries=0):
    urls = [getattr(proxy, "url", proxy) for proxy in proxies]
    return f"retries: {retries}\nsite: {{rate: 1000/s, proxy: {json.dumps(urls)}}}\nsteps: {steps}"


@pytest.fixture
def dead(serve):
    proxy = serve({})
    proxy.close()
    return proxy


@pytest.mark.parametrize("engine", ["browser", "http"])
def test_a_dead_proxy_is_set_aside_at_no_cost(serve, crawl, dead, engine):
    site, proxy = serve({}), serve(SHOP)
    text = model(f"http://me:${{secret.P}}@127.0.0.1:{dead.port}", proxy)
    result = crawl(text, site, engine=engine, secrets=lambda _: Secret("p@ss"))
    assert (result.column("title"), site.visits) == (TITLES, [])
    warning = f"proxy 1 (http://127.0.0.1:{dead.port}) is down: it takes no connection, so it was set aside"
    assert result.report.warnings == [warning]


def test_pages_without_cookies_take_turns_and_a_session_stays(serve, crawl):
    proxies = [serve(SHOP), serve(SHOP)]
    assert crawl(model(*proxies), serve({}), engine="http").column("title") == TITLES
    assert [len(proxy.asked("/item")) for proxy in proxies] == [2, 2]

    routes = SHOP | {"/": html(SHOP["/"], headers={"Set-Cookie": "session=1"})}
    proxies = [serve(routes), serve(routes)]
    assert crawl(model(*proxies), serve({}), engine="http").column("title") == TITLES
    assert sorted(len(proxy.visits) - len(proxy.asked("/robots")) for proxy in proxies) == [0, 5]


def test_a_stored_session_keeps_its_proxy():
    state = State(proxy=2).after_response("https://shop.example/", ["a=1"])
    assert State.from_json(json.loads(json.dumps(state.to_json()))) == state
    assert state.proxy == 2


def test_a_proxy_that_answers_407_is_set_aside(serve, crawl):
    refusing = serve({"/*": Reply(status=407), "/robots.txt": Reply(status=407)})
    result = crawl(model(refusing, serve(SHOP)), serve({}), engine="http")
    assert result.column("title") == TITLES
    assert "it refuses the login" in result.report.warnings[0]


def test_with_no_proxy_left_the_branch_fails_and_names_them(serve, crawl, dead):
    site = serve(SHOP)
    cause = crawl(model(dead, f"socks5://127.0.0.1:{dead.port}"), site, engine="http").cause
    assert cause.startswith("no proxy of `site.proxy` works: proxy 1 (http://")
    assert "proxy 2 (socks5://" in cause
    assert site.visits == []


def test_a_post_goes_through_another_proxy_only_if_it_was_never_sent(serve, crawl, dead):
    steps = "[{request: {url: '${input}order', form: {a: b}}}, {goto: /}, {extract: {title: a}}]"
    routes = SHOP | {"/order": as_json({})}
    proxy = serve(routes)
    text = model(dead, proxy, steps=steps).replace("rate:", "robots: false, rate:")
    assert crawl(text, serve({}), engine="http").column("title") == ["link"]
    assert len(proxy.asked("/order")) == 1

    text = model(proxy, dead, steps=steps, retries=2).replace("rate:", "robots: false, rate:")
    result = crawl(text, serve({}), engine="http")
    assert len(proxy.asked("/order")) == 2
    assert "a POST may have reached the site" in result.cause


def test_every_proxy_needs_leave_for_a_private_address(serve, crawl):
    proxy, other = serve(SHOP), serve(SHOP, host="127.0.0.2")
    allowed = (ipaddress.ip_network("127.0.0.1"),)
    cause = crawl(model(proxy, other), serve({}), engine="http", private_networks=allowed).cause
    assert f"the proxy {other.url.rstrip('/')} may not be used" in cause
    assert "PAGEMODEL_ALLOW_PRIVATE" in cause
    assert proxy.visits + other.visits == []


def test_a_secret_that_is_no_proxy_is_refused_unseen(serve, crawl):
    with pytest.raises(UsageError, match=r"proxy 1 of `site\.proxy`, once filled in: write") as raised:
        crawl(model("${secret.P}"), serve({}), engine="http", secrets=lambda _: Secret("me:hunter2@host"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("written", "line", "repair"),
    [
        (" host:3128", 2, "like http://host:3128"),
        (" []", 2, "leave the key out"),
        (" http://one:3128, http://two:3128", 2, "as a list"),
        ("\n    - http://one:3128\n    - socks4://two:1080", 4, "write socks5://"),
        ("\n    - http://me:hunter2@one:port", 3, "host or port cannot be read"),
        (" http://me:hunter2/x@one:3128", 2, "percent-encode"),
    ],
)
def test_a_bad_proxy_gets_its_line_and_the_repair(written, line, repair):
    with pytest.raises(ModelError) as raised:
        parse_model(f"site:\n  proxy:{written}\nsteps: {WALK}", "m.yaml")
    assert f"m.yaml:{line}:" in str(raised.value)
    assert repair in str(raised.value)
