import pytest

from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.page import WebDriver
from sites import html

SEEN = """navigator.geolocation.getCurrentPosition(({coords}) => q('p').textContent = [
  innerWidth, devicePixelRatio, navigator.maxTouchPoints, navigator.language, (1234.5).toLocaleString(), coords.latitude
].join(' '))"""
PAGE = html("<meta name=viewport content='width=device-width'><p></p><a href=/next target=_blank>Next</a>", SEEN)
OPTIONS = "browser: {device: phone, language: de_de, geolocation: {latitude: 48.2, longitude: 16.4}}"


@pytest.mark.parametrize("bidi", [False, True])
def test_a_page_and_the_tab_that_it_opens_are_seen_as_the_model_says(crawl, serve, webdriver, bidi):
    site = serve({"/": PAGE, "/next": PAGE})
    steps = "[{goto: '${input}'}, {extract: {first: p}}, {click: a}, {extract: {second: p}}]"
    driver = WebDriver(webdriver.url, webdriver.capabilities | {"webSocketUrl": bidi})
    found = crawl(f"{OPTIONS}\nsteps: {steps}", site, driver=driver)

    assert found.column("first") == found.column("second") == ["390 2 5 de-DE 1.234,5 48.2"]
    languages = {visit.path: visit.headers["Accept-Language"] for visit in site.visits}
    assert languages["/"] == "de-DE,de;q=0.9"
    assert languages["/next"] == ("de-DE" if bidi else "de-DE,de;q=0.9")  # BiDi cannot stop a new tab's first request


def test_both_engines_ask_for_the_same_page(read):
    def page(visit):
        return f"<h1>{visit.headers['Accept-Language']}</h1><p>{visit.headers['User-Agent']}</p>"

    by_http, by_browser = (
        read(page, "- extract: {language: h1, agent: p}", engine=engine, top=OPTIONS).records
        for engine in ("http", "browser")
    )
    assert by_http == by_browser
    assert "pagemodel" in by_http[0]["agent"]
    assert by_http[0]["agent"].endswith(" Mobile")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("viewport: wide", "like 1920x1080"),
        ("viewport: 10x10", "from 200 to 8,000"),
        ("device: iPhone", "did you mean `phone`"),
        ("language: German", "like de or en-GB"),
        ("geolocation: {latitude: 91, longitude: 0}", "90"),
    ],
)
def test_a_bad_option_is_refused_at_its_line(options, said):
    with pytest.raises(UsageError, match=f":3.*{said}"):
        parse_model(f"steps: [{{goto: 'https://site.example/'}}]\nbrowser:\n  {options}")
