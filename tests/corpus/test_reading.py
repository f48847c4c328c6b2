import gzip
import io
import json
import random

import brotli
import pytest

from corpora import packed, page, page_url, record, response
from pagemodel.corpus.reading import Tally, read_pages
from pagemodel.corpus.reading._links import resolver
from pagemodel.errors import UsageError
from pagemodel.page.urls import absolute, is_web

URL = "https://a.example/shop/"
HTML = b"<title>A  b</title><p>He<b>llo</p><p>you<script>x</script> <a href=c#d>c</a><a href=mailto:a@b></a>"
RECORDS = [response(page_url(number), page(number)) for number in range(6)]


def read(content):
    tally = Tally()
    return [found.as_record() for found in read_pages(io.BytesIO(content).read, tally)], tally.damaged


def chunked(body):
    return b"5\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


@pytest.mark.parametrize(
    "content",
    [
        response(URL, HTML),
        response(f"<{URL}>", HTML),
        response(URL, chunked(HTML), "Transfer-Encoding: chunked\r\n"),
        response(URL, chunked(packed(HTML)), "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"),
        response(URL, packed(HTML), "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"),
        response(URL, HTML, "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"),
        response(URL, brotli.compress(HTML), "Content-Encoding: br\r\n"),
        response(URL, HTML.decode().encode("utf-16")),
        response(URL, HTML, "Content-Length: 9000\r\n", extra="WARC-Truncated: length\r\n"),
        record(URL, HTML, "resource", "text/html") + record(URL, b"{}", "metadata", "application/json"),
        response(URL, HTML) + record(URL, b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n", "revisit"),
        b"filedesc://a.arc 0.0.0.0 20240518015810 text/plain 1\nx\n%b 1.2.3.4 20240518015810 text/html %d\n%b\n"
        % (URL.encode(), len(HTML) + 44, b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML),
    ],
    ids=range(12),
)
def test_a_page_reads_the_same_however_it_is_stored(content):
    for stored in (content, packed(content)):
        [found], damaged = read(stored)
        del found["language"]
        capture = {"url": URL, "captured": "2024-05-18T01:58:10Z", "status": 200}
        assert (found, damaged) == (capture | {"title": "A b", "text": "Hello you c", "links": [f"{URL}c#d"]}, 0)


def test_wet_and_wat():
    text = "Příliš žluťoučký kůň běžel přes řeku, protože se chtěl napít čerstvé vody."
    html = {"Head": {"Title": "A"}, "Links": [{"path": "A@/href", "url": "c"}, {"path": "IMG@/src", "url": "i"}]}
    envelope = {
        "WARC-Header-Metadata": {"WARC-Date": "2020-01-01T00:00:00Z"},
        "Payload-Metadata": {"HTTP-Response-Metadata": {"Response-Message": {"Status": "200"}, "HTML-Metadata": html}},
    }
    content = record(URL, text.encode(), "conversion", "text/plain")
    described = json.dumps({"Envelope": envelope}).encode()
    (wet, wat), _ = read(content + record(URL, described, "metadata", "application/json", "WARC-Refers-To: <a>\r\n"))
    assert (wet["text"], wet["language"]) == (text, "cs")
    assert (wat["title"], wat["links"], wat["captured"]) == ("A", [f"{URL}c"], "2020-01-01T00:00:00Z")


@pytest.mark.parametrize("pack", [bytes, packed])
@pytest.mark.parametrize("harm", ["cut", "flip", "length", "garbage"])
def test_damage_costs_its_own_record_and_is_counted(harm, pack):
    whole, _ = read(b"".join(RECORDS))
    for seed in range(25):
        chance, parts = random.Random(seed), [pack(one) for one in RECORDS]
        hit = chance.randrange(len(parts))
        part = bytearray(parts[hit])
        if harm == "cut":
            del part[chance.randrange(12, len(part) - 10) :]
        elif harm == "flip":  # nothing guards the header of a plain record
            part[chance.randrange(10 if pack is packed else 300, len(part) - 9)] ^= 0xFF
        elif harm == "length":
            head, _, rest = RECORDS[hit].partition(b"Content-Length: ")
            wrong = chance.choice([0, 50, 2000, 5000, 10**12])
            part = pack(b"%bContent-Length: %d%b" % (head, wrong, rest.lstrip(b"0123456789")))
        else:
            part += b"?" + chance.randbytes(chance.randrange(300))
        parts[hit] = bytes(part)
        found, damaged = read(b"".join(parts))
        assert found == (whole if harm == "garbage" else whole[:hit] + whole[hit + 1 :]), seed
        assert damaged == 1, seed


def test_a_file_gzipped_as_a_whole_keeps_what_is_before_the_cut():
    found, damaged = read(packed(b"".join(RECORDS))[:-40])
    assert (len(found), damaged) == (5, 1)


def test_bombs_are_refused_and_the_rest_is_kept():
    bomb = gzip.compress(bytes(70_000_000), 4)
    for harmful in (bomb, packed(response(URL, bomb, "Content-Encoding: gzip\r\n"))):
        found, damaged = read(harmful + packed(RECORDS[0]))
        assert ([one["url"] for one in found], damaged > 0) == ([page_url(0)], True)


@pytest.mark.parametrize("content", [b"", HTML, packed(HTML)])
def test_what_is_no_archive_is_called_so(content):
    with pytest.raises(UsageError, match="no record of a WARC"):
        read(content)


def test_the_quick_way_to_resolve_a_link_agrees_with_the_standard():
    chance, resolve = random.Random(1), resolver(URL, None)
    pieces = ["https://b.example", "http://B.example:80", *"///.?#a'é \\@", "..", "%2e", "x=1"]
    for _ in range(5000):
        reference = "".join(chance.choices(pieces, k=chance.randrange(6)))
        expected = absolute(reference, URL)
        assert resolve(reference) == (expected if expected and is_web(expected) else None)
