"""Crawls through Debian's tinyproxy and microsocks. The site knows each by the address that it sends from."""

import json
import os
import subprocess
import threading
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from apps.installed import PROXIES
from certificates import Authority
from cluster.programs import start
from pagemodel.corpus.commoncrawl._service import byte_range
from pagemodel.corpus.sources import source_at
from pagemodel.doctor._webdriver import check_webdriver
from pagemodel.doctor.installation import Installation
from pagemodel.page import WebDriver
from pagemodel.page.browser import _driver_route
from pagemodel.stack._ports import LOOPBACK, free_port, is_listening
from pagemodel.stack._service import Service
from pagemodel.store.delivery.webhooks import Webhook
from sites import Reply, Site, as_json, html, links, moved

PASSWORD = "Tr0ub4dor"
ITEMS = [str(number) for number in range(6)]
WALK = "steps: [{goto: '${input}'}, {follow: a}, {extract: {title: h1}}]"

kinds = pytest.mark.parametrize("kind", ["http", "socks5"])
engines = pytest.mark.parametrize("engine", ["http", "browser"])


@dataclass
class RealProxy:
    url: str
    sends_from: str
    log: Path
    service: Service

    def kill(self):
        self.service.ask_to_stop()
        self.service.wait()


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def proxy(running, tmp_path):
    """Starts a proxy. With a `password`, its URL has the secret P for that."""
    numbers = iter(range(2, 10))

    def started(kind, password=None):
        port = free_port()
        sends_from = f"127.0.0.{next(numbers)}"
        folder = tmp_path / sends_from
        folder.mkdir()
        if kind == "http":
            lines = [f"Listen {LOOPBACK}", f"Port {port}", f"Bind {sends_from}", "Timeout 60"]
            lines += [f"BasicAuth me {password}"] * bool(password)
            (folder / "conf").write_text("\n".join([*lines, ""]))
            command = [PROXIES / "tinyproxy", "-d", "-c", folder / "conf"]
        else:
            command = [PROXIES / "microsocks", "-i", LOOPBACK, "-p", port, "-b", sends_from]
            command += ["-u", "me", "-P", password] * bool(password)
        service = start(running, folder, command)
        service.wait_until(lambda: is_listening(port))
        login = "me:${secret.P}@" * bool(password)
        return RealProxy(f"{kind}://{login}{LOOPBACK}:{port}", sends_from, folder / "output.log", service)

    return started


@pytest.fixture
def serve(running):
    return lambda routes: running.enter_context(closing(Site(routes)))


@pytest.fixture
def run(tmp_path):
    """Gives the exit status, the titles and all that was said. No branch has a retry to spend."""

    def ran(steps, proxies, *inputs, engine, robots=True):
        site = {"rate": "100/s", "robots": robots, "proxy": [proxy.url for proxy in proxies]}
        if not proxies:
            del site["proxy"]
        text = f"retries: 0\ntimeout: 5s\ninput: {json.dumps(inputs)}\nsite: {json.dumps(site)}\n{steps}"
        (tmp_path / "model.yaml").write_text(text)
        environment = os.environ | {"PAGEMODEL_HOME": str(tmp_path / "home"), "PAGEMODEL_SECRET_P": PASSWORD}
        command = ["pagemodel", "run", "model.yaml", "--engine", engine, "--output", "out.json"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        said = " ".join((done.stdout + done.stderr).split())
        print(said)
        assert PASSWORD not in said
        output = tmp_path / "out.json"
        records = json.loads(output.read_text()) if output.exists() else []
        return done.returncode, [record["title"] for record in records], said

    return ran


def shop(item=lambda visit: f"<h1>{visit.number}</h1>"):
    return {"/": links(f"/item/{number}" for number in ITEMS), "/item/*": item}


def peers_by_cookie(site):
    peers = defaultdict(set)
    for visit in site.visits:
        if visit.headers["Cookie"]:
            peers[visit.headers["Cookie"]].add(visit.peer)
    return peers


@engines
def test_socks_carries_everything_and_resolves_the_name(proxy, serve, run, engine):
    socks, site = proxy("socks5"), serve(shop())
    assert run(WALK, [socks], f"http://localhost:{site.port}/", engine=engine)[:2] == (0, ITEMS)
    assert {visit.peer for visit in site.visits} == {socks.sends_from}
    assert all("pagemodel/" in visit.headers["User-Agent"] for visit in site.visits)
    assert site.asked("/robots.txt")
    assert f"connected to localhost:{site.port}" in socks.log.read_text()
    assert f"connected to {LOOPBACK}" not in socks.log.read_text()


@pytest.mark.parametrize("engine", ["http", "browser", "auto"])
def test_each_session_keeps_the_proxy_that_it_began_with(proxy, serve, run, engine):
    peers_met = set()
    both_have_come = threading.Event()

    def listing(visit):
        peers_met.add(visit.peer)
        if len(peers_met) == 2:
            both_have_come.set()
        both_have_come.wait(8)  # or one browser may do it all while the other starts
        return html(shop()["/"], headers={"Set-Cookie": f"session={visit.peer}-{visit.began}; Path=/"})

    site = serve(shop() | {"/list/*": listing})
    proxies = [proxy("http"), proxy("socks5")]
    inputs = [f"{site.url}list/{number}" for number in range(3)]
    assert run(WALK, proxies, *inputs, engine=engine)[:2] == (0, ITEMS * 3)
    sessions = peers_by_cookie(site)
    assert len(sessions) >= 3
    assert all(peers == {cookie.partition("=")[2].partition("-")[0]} for cookie, peers in sessions.items())
    assert {visit.peer for visit in site.visits} == {proxy.sends_from for proxy in proxies}


@kinds
@engines
def test_a_login_is_made_again_when_its_proxy_dies(proxy, serve, run, engine, kind):
    first, second = proxy(kind), proxy(kind)

    def item(visit):
        if visit.number == 2 and visit.peer == first.sends_from:
            first.kill()
        return f"<h1>{visit.number}</h1>"

    site = serve(shop(item) | {"/in": lambda visit: moved("/", **{"Set-Cookie": f"login={visit.peer}"})})
    setup = f"setup: [{{{'request' if engine == 'http' else 'goto'}: '{site.url}in'}}]\n"
    status, titles, said = run(setup + WALK, [first, second], site.url, engine=engine)
    assert (status, titles) == (0, ITEMS)
    assert f"warning: proxy 1 ({first.url}) is down" in said
    assert peers_by_cookie(site) == {f"login={one.sends_from}": {one.sends_from} for one in (first, second)}


@pytest.mark.parametrize(("kind", "engine"), [("http", "http"), ("socks5", "http"), ("http", "browser")])
def test_a_proxy_that_refuses_the_password_is_set_aside(proxy, serve, run, kind, engine):
    proxies, site = [proxy(kind, "another"), proxy(kind, PASSWORD), proxy(kind, "another")], serve(shop())
    status, titles, said = run(WALK, proxies, site.url, engine=engine)
    assert (status, titles) == (0, ITEMS)
    assert "is down: it refuses the login" in said
    assert {visit.peer for visit in site.visits} == {proxies[1].sends_from}


def test_a_browser_says_that_it_cannot_log_in_to_socks(proxy, serve, run):
    site = serve(shop())
    status, _, said = run(WALK, [proxy("socks5", PASSWORD)], site.url, engine="browser")
    assert (status, site.visits) == (2, [])
    assert "a browser cannot log in to the SOCKS proxy" in said


@kinds
@engines
def test_a_dead_site_is_not_blamed_on_the_proxies(proxy, serve, run, engine, kind):
    proxies, site = [proxy(kind), proxy(kind)], serve({})
    site.close()
    status, _, said = run(WALK, proxies, site.url, engine=engine, robots=False)
    assert status == 1
    assert "is down" not in said


@engines
def test_with_every_proxy_dead_the_run_is_red_and_nothing_goes_direct(proxy, serve, run, engine):
    proxies, site = [proxy("http", PASSWORD), proxy("socks5")], serve(shop())
    for one in proxies:
        one.kill()
    status, _, said = run(WALK, proxies, site.url, engine=engine)
    assert (status, site.visits) == (1, [])
    assert "no proxy of `site.proxy` works" in said


@kinds
@engines
def test_a_post_that_reached_the_site_is_not_sent_through_another(proxy, serve, run, engine, kind):
    proxies = [proxy(kind), proxy(kind)]

    def order(visit):
        next(one for one in proxies if one.sends_from == visit.peer).kill()
        return as_json({"title": "ordered"})

    site = serve({"/": "<form method=post action=/order><button>Order</button></form>", "/order": order})
    sending = {"http": "{request: {url: /order, form: {a: b}}}", "browser": "{click: button}"}[engine]
    steps = f"steps: [{{goto: '${{input}}'}}, {sending}, {{extract: {{title: {{json: $.title}}}}}}]"
    status, _, said = run(steps, proxies, site.url, engine=engine)
    assert (status, len(site.asked("/order"))) == (1, 1)
    assert "a POST may have reached the site" in said


def test_a_page_whose_data_was_lost_with_its_proxy_is_read_again(proxy, serve, run):
    proxies = [proxy("socks5"), proxy("socks5")]

    def data(visit):
        if len(site.asked("/data")) == 1:
            next(one for one in proxies if one.sends_from == visit.peer).kill()
        return Reply("loaded", type="text/plain")

    script = "fetch('/data').then(answer => answer.text()).then(text => q('h1').textContent = text)"
    site = serve({"/": html("<h1>loading</h1>", script), "/data": data})
    steps = "steps: [{goto: '${input}'}, {extract: {title: h1}}]"
    assert run(steps, proxies, site.url, engine="browser")[:2] == (0, ["loaded"])


@pytest.fixture
def company(tmp_path, monkeypatch):
    """The authority that the environment names."""
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    return authority


def with_password(proxy):
    return proxy.url.replace("${secret.P}", PASSWORD)


@engines
def test_the_environment_gives_each_scheme_its_proxy(proxy, serve, run, company, monkeypatch, engine):
    steps = "steps: [{goto: '${input}'}, {download: {css: a, as: file}}, {extract: {title: h1}}]"
    routes = {"/": "<h1>shop</h1><a href=/file>file</a>", "/file": Reply(b"abc", type="application/zip")}
    plain = serve(routes)
    secure = company.secure(serve(routes))
    exempt = serve(routes)
    for_http = proxy("http", PASSWORD)
    for_https = proxy("http", PASSWORD)
    monkeypatch.setenv("http_proxy", with_password(for_http))
    monkeypatch.setenv("HTTPS_PROXY", with_password(for_https))
    monkeypatch.setenv("NO_PROXY", f".corp.example, {LOOPBACK}:{exempt.port}")
    assert run(steps, [], plain.url, secure.url, exempt.url, engine=engine)[:2] == (0, ["shop"] * 3)
    for site, peer in ((plain, for_http.sends_from), (secure, for_https.sends_from), (exempt, LOOPBACK)):
        assert {(visit.path, visit.peer) for visit in site.visits} == {
            (path, peer) for path in (*routes, "/robots.txt")
        }
    assert "/session" not in for_http.log.read_text()


@engines
def test_all_proxy_may_be_socks(proxy, serve, run, company, monkeypatch, engine):
    socks = proxy("socks5")
    sites = [serve(shop()), company.secure(serve(shop()))]
    monkeypatch.setenv("all_proxy", socks.url)
    assert run(WALK, [], *(site.url for site in sites), engine=engine)[:2] == (0, ITEMS * 2)
    assert {visit.peer for site in sites for visit in site.visits} == {socks.sends_from}


@engines
def test_a_password_of_the_environment_that_is_refused_is_not_shown(proxy, serve, run, monkeypatch, engine):
    site = serve(shop())
    monkeypatch.setenv("http_proxy", with_password(proxy("http", "another")))
    status, _, said = run(WALK, [], site.url, engine=engine, robots=False)
    assert (status, site.visits) == (1, [])
    assert "is down: it refuses the login; check http_proxy" in said


@kinds
def test_webhooks_common_crawl_and_corpora_take_the_same_way(proxy, serve, company, monkeypatch, caplog, kind):
    caplog.set_level("DEBUG")
    routes = {"/hook": Reply(), "/file": Reply("abc", status=206), "/a.warc": Reply("WARC")}
    way = proxy(kind, PASSWORD)
    monkeypatch.setenv("ALL_PROXY", with_password(way))
    for site in (serve(routes), company.secure(serve(routes))):
        Webhook(name="hook", url=f"{site.url}hook", secret="s")._send({})
        monkeypatch.setenv("PAGEMODEL_COMMONCRAWL_DATA_URL", site.url)
        assert byte_range("file", 0, 3) == b"abc"
        with source_at(f"{site.url}a.warc").open() as stream:
            assert stream.read() == b"WARC"
        assert {(visit.path, visit.peer) for visit in site.visits} == {(path, way.sends_from) for path in routes}
        assert not any(visit.headers["Proxy-Authorization"] for visit in site.visits)
    assert PASSWORD not in caplog.text


def test_the_doctor_reaches_a_cloud_grid_through_the_proxy(proxy, serve, company, monkeypatch):
    monkeypatch.setattr(_driver_route, "is_loopback", lambda _: False)  # as if it were on another machine
    grid = company.secure(serve({"/status": as_json({"value": {"ready": True}})}))
    installation = Installation(is_airflow=False, database_url=None, webdriver=lambda: WebDriver(grid.url), seal=None)
    way = proxy("http", PASSWORD)
    monkeypatch.setenv("https_proxy", with_password(way))
    [finding] = check_webdriver(installation)
    assert (finding.status, [visit.peer for visit in grid.visits]) == ("ok", [way.sends_from])

    way.kill()
    for broken in (way, proxy("http", "another")):
        monkeypatch.setenv("https_proxy", with_password(broken))
        [finding] = check_webdriver(installation)
        assert (finding.status, "through the proxy" in finding.message) == ("down", True)
        assert PASSWORD not in str(finding)
    assert len(grid.visits) == 1
