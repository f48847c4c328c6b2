"""A page's links are the same from its WARC record, from a WAT record that another parser made, and in Chromium."""

import io
import json
import os
import random
from html.parser import HTMLParser
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from corpora import record, response
from pagemodel.corpus.reading import Tally, read_pages
from studios import opened_browser

URL = "https://a.example/shop/lamps?page=2"
TARGETS = [
    "b",
    "../c/",
    "/d?x=1&amp;y=2",
    "//b.example/e",
    "?page=3",
    "#top",
    " f ",
    "čaj",
    "mailto:a@b",
    "HTTP://B.example",
]
TAGS = [
    '<a href="{}">Salt &amp;\n pepper </a>',
    '<a href="{}" rel="NoFollow">x <b>y</b></a>',
    '<a href="{}" rel="noopener sponsored">x</a>',
    '<area href="{}" alt="North">',
    '<img src="{}">',
    '<link href="{}">',
    '<!-- <a href="{}"> -->',
]
ROBOTS = {"": False, "noindex": False, "noindex, NOFOLLOW": True, "none": True, "max-image-preview: none": False}
real_archives = pytest.mark.skipif("PAGEMODEL_TEST_RECORDINGS" not in os.environ, reason="needs real archives")
# A document of DOMParser's loads nothing and runs no script.
LINKS_IN_CHROMIUM = """
const [url, html] = arguments;
const parsed = new DOMParser().parseFromString(html, "text/html");
const base = new URL(parsed.querySelector("base[href]")?.getAttribute("href") ?? "", url);
const targets = [...parsed.links].map((link) => URL.parse(link.getAttribute("href"), base)?.href);
return [...new Set(targets.filter((target) => /^https?:/.test(target)))];
"""


class Described(HTMLParser):
    """The keys are those that Common Crawl's WAT generator, ia-web-commons, writes."""

    def __init__(self, html):
        super().__init__()
        self.head, self.links, self.open_link = {"Metas": []}, [], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = {name: value or "" for name, value in reversed(attrs)}
        if tag == "base" and "href" in given:
            self.head.setdefault("Base", given["href"])
        elif tag == "meta":
            self.head["Metas"].append(given)
        elif name := next((name for name in ("href", "src") if name in given), None):
            more = {key: given[key] for key in ("rel", "alt") if key in given}
            self.links.append({"path": f"{tag.upper()}@/{name}", "url": given[name], **more})
            if tag == "a":
                self.open_link = self.links[-1]

    def handle_data(self, data):
        if self.open_link:
            self.open_link["text"] = self.open_link.get("text", "") + data

    def handle_endtag(self, tag):
        if tag == "a":
            self.open_link = None


def pages_both_ways(url, html):
    described = Described(html)
    metadata = {
        "Response-Message": {"Status": "200"},
        "HTML-Metadata": {"Head": described.head, "Links": described.links},
    }
    envelope = {
        "WARC-Header-Metadata": {"WARC-Date": "2024-05-18T01:58:10Z"},
        "Payload-Metadata": {"HTTP-Response-Metadata": metadata},
    }
    wat = record(
        url, json.dumps({"Envelope": envelope}).encode(), "metadata", "application/json", "WARC-Refers-To: <a>\r\n"
    )
    warc = response(url, html.encode(), content_type="text/html; charset=utf-8")
    return list(read_pages(io.BytesIO(warc + wat).read, Tally(), in_detail=True))


def generated(seed):
    chance = random.Random(seed)
    html = chance.choice(["", '<base href="/other/">']) + '<a href="first">x</a>'
    return html + "".join(chance.choice(TAGS).format(target) for target in chance.choices(TARGETS, k=20))


def real_pages():
    for path in Path(os.environ["PAGEMODEL_TEST_RECORDINGS"]).rglob("*.warc.gz"):
        with path.open("rb") as stream:
            for one in ArchiveIterator(stream):
                if one.rec_type == "response" and "html" in one.http_headers.get_header("Content-Type", ""):
                    url = one.rec_headers["WARC-Target-URI"].strip("<>")
                    yield url, one.content_stream().read().decode(errors="replace")


@pytest.mark.parametrize("seed", range(10))
def test_generated_pages_have_the_same_targets_anchors_and_nofollow(seed):
    from_warc, from_wat = pages_both_ways(URL, generated(seed))
    assert from_warc.links == from_wat.links != []


@pytest.mark.parametrize(("robots", "nofollow"), ROBOTS.items())
def test_a_page_may_disown_all_its_links(robots, nofollow):
    pages = pages_both_ways(URL, f'<meta name="Robots" content="{robots}"><a href="/b">b</a>')
    assert [page.links for page in pages] == 2 * [[("https://a.example/b", "b", nofollow)]]


@pytest.mark.parametrize(
    "pages", [((URL, generated(seed)) for seed in range(10)), pytest.param(real_pages(), marks=real_archives)]
)
def test_links_are_those_that_chromium_finds(webdriver, pages):
    with opened_browser(webdriver, "") as browser:
        for url, html in pages:
            wanted = browser.driver.execute_script(LINKS_IN_CHROMIUM, url, html)
            assert pages_both_ways(url, html)[0].as_record()["links"] == wanted


@real_archives
def test_real_pages_have_the_same_targets_and_nofollow():
    differing, count = {}, 0
    for url, html in real_pages():
        from_warc, from_wat = ({(link[0], link[2]) for link in page.links} for page in pages_both_ways(url, html))
        count += len(from_wat)
        differing |= dict.fromkeys(from_warc ^ from_wat, url)
    assert count
    assert not differing
