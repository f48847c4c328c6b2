"""A page's links are the same from its WARC record and from a WAT record that another parser made of it."""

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


class Described(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.head, self.links = {}, []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        for name, value in attrs:
            if (tag, name) == ("base", "href"):
                self.head.setdefault("Base", value)
            elif name in ("href", "src"):
                self.links.append({"path": f"{tag.upper()}@/{name}", "url": value or ""})


def links_both_ways(url, html):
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
    return [set(page.as_record()["links"]) for page in read_pages(io.BytesIO(warc + wat).read, Tally())]


@pytest.mark.parametrize("seed", range(10))
def test_generated_pages(seed):
    chance = random.Random(seed)
    tags = ['<a href="{}">x</a>', '<area href="{}">', '<img src="{}">', '<link href="{}">', '<!-- <a href="{}"> -->']
    html = chance.choice(["", '<base href="/other/">']) + '<a href="first">x</a>'
    html += "".join(chance.choice(tags).format(target) for target in chance.choices(TARGETS, k=20))
    from_warc, from_wat = links_both_ways(URL, html)
    assert from_warc == from_wat != set()


@pytest.mark.skipif("PAGEMODEL_TEST_RECORDINGS" not in os.environ, reason="needs a folder of real archives")
def test_real_pages():
    differing, count = {}, 0
    for path in Path(os.environ["PAGEMODEL_TEST_RECORDINGS"]).rglob("*.warc.gz"):
        with path.open("rb") as stream:
            for one in ArchiveIterator(stream):
                if one.rec_type == "response" and "html" in one.http_headers.get_header("Content-Type", ""):
                    url = one.rec_headers["WARC-Target-URI"]
                    from_warc, from_wat = links_both_ways(url, one.content_stream().read().decode(errors="replace"))
                    count += len(from_wat)
                    differing |= dict.fromkeys(from_warc ^ from_wat, url)
    assert count
    assert not differing
