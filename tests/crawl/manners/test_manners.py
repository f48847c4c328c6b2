"""robots.txt, hosts, addresses, the rate, and what a site asks for. Every server here is the test's own."""

import base64
import gzip
import ipaddress
import itertools
from dataclasses import replace

import pytest

from pagemodel.crawl.secrets import Secret
from pagemodel.crawl.worker import RunStopped
from sites import Reply, html, links, most_at_once, moved

both = pytest.mark.parametrize("engine", ["browser", "http"])


def model(site="", extra="retries: 0"):
    rate = "" if "rate" in site else "rate: 1000/s, "
    return (
        f"{extra}\nsite: {{{rate}{site}}}\nsteps: [{{goto: '${{input}}'}}, {{follow: a}}, {{extract: {{title: h1}}}}]"
    )


def shop(count=3, **more):
    return {"/": links(f"/item/{n}" for n in range(count)), "/item/*": lambda visit: f"<h1>{visit.number}</h1>", **more}


def robots(text, **options):
    return {"/robots.txt": Reply(text, type="text/plain", **options)}


@both
def test_robots_is_kept_for_our_name_and_through_redirects(serve, crawl, engine):
    rules = robots("User-agent: *\nDisallow: /\n\nUser-agent: PageModel\nDisallow: /item/1\nDisallow: /private")
    site = serve(shop(**rules, **{"/item/2": moved("/private")}))
    result = crawl(model(), site, engine=engine)
    assert (result.column("title"), result.report.skipped) == (["0"], {"robots.txt": 2})
    assert not site.asked("/item/1") + site.asked("/private")
    assert all("pagemodel/" in visit.headers["User-Agent"] for visit in site.visits)


def test_robots_can_be_turned_off_and_a_failing_one_is_no_permission(serve, crawl):
    site = serve(shop(**robots("", status=500)))
    assert "robots.txt cannot be read" in crawl(model(), site, engine="http").cause
    assert len(site.visits) == 1
    assert len(crawl(model("robots: false"), site, engine="http").column("title")) == 3


@pytest.mark.parametrize(("rate", "rules"), [("rate: 5/s", ""), ("", "User-agent: *\nCrawl-delay: 0.2")])
def test_page_loads_are_spaced(serve, crawl, rate, rules):
    site = serve(shop(6, **robots(rules)))
    crawl(model(f"concurrency: 4, {rate}"), site, engine="http")
    times = [visit.began for visit in site.visits[1:]]
    assert times[-1] - times[0] >= 6 * 0.2 - 0.15


def test_pages_in_flight_are_capped(serve, crawl):
    site = serve(shop(12, **{"/item/*": html("<h1>x</h1>", delay=0.1)}))
    crawl(model("concurrency: 3"), site, engine="http", pages=8)
    assert most_at_once(site.visits) == 3


@both
def test_retry_after_pauses_the_whole_site(serve, crawl, engine):
    def busy(visit):
        return Reply(status=429, headers={"Retry-After": 1}) if len(site.asked("/item/0")) == 1 else "<h1>0</h1>"

    site = serve(shop(**{"/item/0": busy}))
    assert crawl(model("concurrency: 1"), site, engine=engine).column("title") == ["0", "1", "2"]
    refused, following = site.asked("/item/")[:2]
    assert following.began - refused.ended >= 1


def test_a_long_retry_after_is_reported_as_a_block(serve, crawl):
    site = serve(shop(**{"/item/*": Reply(status=429, headers={"Retry-After": 86400})}))
    result = crawl(model("concurrency: 1"), site, engine="http")
    assert all("blocks this crawl" in failure.cause for failure in result.failures)
    assert (len(result.failures), len(site.asked("/item/"))) == (3, 1)


def test_a_block_also_ends_the_wait_for_a_slot(serve, crawl):
    site = serve(shop(**{"/item/*": Reply(status=429, headers={"Retry-After": 86400}, delay=0.1)}))
    result = crawl(model("concurrency: 2"), site, engine="http")
    assert all("blocks this crawl" in failure.cause for failure in result.failures)
    assert (len(result.failures), len(site.asked("/item/"))) == (3, 2)


def test_an_outage_is_sat_out(serve, crawl):
    answers = itertools.count()
    routes = shop(2)

    def flaky(visit):
        route = routes["/"] if visit.path == "/" else routes["/item/*"](visit)
        return Reply(status=502) if 2 <= next(answers) < 4 else route

    site = serve({"/": flaky, "/item/*": flaky})
    assert crawl(model("concurrency: 1"), site, engine="http").column("title") == ["0", "1"]


@both
def test_a_page_cannot_steer_to_another_host(serve, crawl, engine):
    other = serve(shop(), host="127.0.0.2")
    away = f"{other.url}item/1"
    pages = {
        "/redirect": moved(away),
        "/refresh": Reply(f'<meta http-equiv="refresh" content="0; url={away}">'),
        "/file": moved("file:///etc/hostname"),
        "/frame": f'<h1>Frame</h1><iframe src="{away}"></iframe>',
    }
    result = crawl(model(), serve({"/": links([away, *pages]), **pages}), engine=engine)
    assert (result.records, other.visits) == ([{"title": "Frame"}], [])
    assert result.report.skipped["other host"] == 3


def test_a_script_cannot_steer_to_another_host(serve, crawl):
    other = serve(shop(), host="127.0.0.2")
    site = serve({"/": links(["/go"]), "/go": html("<h1>x</h1>", f"location = '{other.url}'")})
    assert (crawl(model(), site).report.skipped, other.visits) == ({"other host": 1}, [])


def test_a_star_is_no_private_address_but_a_name_is(serve, crawl):
    other = serve(shop(), host="127.0.0.2")
    site = serve({"/": links([f"{other.url}item/1", f"http://localhost:{other.port}/"])})
    assert crawl(model('allowed_hosts: "*"'), site, engine="http").report.skipped == {"private address": 2}
    assert other.visits == []
    assert crawl(model("allowed_hosts: [127.0.0.2]"), site, engine="http").column("title") == ["1"]


def test_private_networks_need_an_administrator(serve, crawl):
    other = serve({"/*": "x"}, host="127.0.0.2")
    site = serve(shop(1, **{"/item/*": html("<h1>0</h1>", f"fetch('{other.url}x', {{mode: 'no-cors'}})")}))
    assert "PAGEMODEL_ALLOW_PRIVATE" in crawl(model(), site, private_networks=()).cause
    assert site.visits == []
    assert crawl(model(), site, private_networks=(ipaddress.ip_network("127.0.0.1"),)).column("title") == ["0"]
    assert other.visits == []


@both
def test_headers_go_to_this_site_alone(serve, crawl, engine):
    other = serve(shop(), host="127.0.0.2")
    widget = html("<h1>0</h1>", f"fetch('/item/9'); fetch('{other.url}item/9', {{mode: 'no-cors'}})")
    site = serve(shop(2, **{"/item/0": widget, "/item/1": moved(f"{other.url}item/1")}))
    text = model("allowed_hosts: 127.0.0.2, user_agent: tester/1, headers: {X-Key: 'k ${secret.KEY}'}")
    assert crawl(text, site, engine=engine, secrets=lambda _: Secret("abc123")).column("title") == ["0", "1"]
    assert {(visit.headers["X-Key"], visit.headers["User-Agent"]) for visit in site.visits} == {
        ("k abc123", "tester/1")
    }
    assert {visit.headers["X-Key"] for visit in other.visits} == {None}


@both
def test_everything_goes_through_the_proxy(serve, crawl, engine):
    site, routes = serve({}), shop(2)

    def relay(visit):
        if visit.headers["Proxy-Authorization"] != f"Basic {base64.b64encode(b'me:p@ss').decode()}":
            return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="proxy"'})
        return routes["/item/*"](visit) if "item" in visit.path else routes.get(visit.path)

    proxy = serve({"/*": relay})
    text = model(f"proxy: 'http://me:${{secret.P}}@127.0.0.1:{proxy.port}'")
    assert crawl(text, site, engine=engine, secrets=lambda _: Secret("p@ss")).column("title") == ["0", "1"]
    assert site.visits == []


@both
def test_a_response_past_the_limit_is_refused(serve, crawl, engine):
    bomb = Reply(gzip.compress(b" " * 70_000_000), headers={"Content-Encoding": "gzip"})
    site = serve(shop(2, **{"/item/0": bomb, "/item/1": replace(bomb, type="application/json")}))
    failures = crawl("timeout: 30s\n" + model(), site, engine=engine).failures
    assert [failure.cause for failure in failures] == ["the response is larger than the limit of 64 MB"] * 2


@pytest.mark.parametrize("limit", ["branches: 20", "time: 300ms"])
def test_a_run_that_never_ends_is_stopped(serve, crawl, limit):
    site = serve({"/*": lambda visit: f"<h1>{visit.number}</h1>"})
    text = f"limits: {{{limit}}}\nsteps: [{{paginate: {{url: '${{input}}${{page}}'}}}}, {{extract: {{title: h1}}}}]"
    with pytest.raises(RunStopped, match=f"limits.{limit.partition(':')[0]}"):
        crawl(text, site, engine="http")
