"""Archives with the faults that real ones have. A field that cannot be read costs that field, and not the page."""

import io
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from corpora import clueweb_record, packed, response
from pagemodel.corpus.reading import Tally, read_pages
from pagemodel.page.archive.dates import warc_date
from pagemodel.page.archive.files import WarcFiles

URL = b"http://a.example/"
HEAD = b"HTTP/1.1 200 OK\nContent-Type: text/html\nDate: Tue, 13 Jan 2009 18:05:10 GMT\n\n"
HTML = b"<html><title>A</title>\n\n<p>Hello"
THREE = b"".join(clueweb_record(b"%b%d" % (URL, number), HEAD + HTML) for number in range(3))


def read(content):
    tally = Tally()
    return list(read_pages(io.BytesIO(content).read, tally)), tally


@pytest.mark.parametrize("pack", [bytes, packed])
def test_clueweb_gives_the_pages_that_warcio_gives(pack):
    pages, tally = read(pack(THREE))
    by_warcio = [record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(io.BytesIO(THREE))]
    assert [page.url for page in pages] == by_warcio
    expected = {"captured": None, "status": 200, "title": "A", "text": "Hello"}
    assert all(page.as_record().items() >= expected.items() for page in pages)
    assert tally == Tally(pages=3, incomplete=3)


def pages_by_warcio(path):
    """Each payload, as warcio unpacks it, is put in a tidy record."""
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream, arc2warc=True):
            content_type = record.http_headers and record.http_headers.get_header("Content-Type", "")
            if record.rec_type == "response" and "html" in (content_type or ""):
                url = record.rec_headers["WARC-Target-URI"]
                yield from read(response(url, record.content_stream().read(), content_type=content_type))[0]


@pytest.mark.skipif("PAGEMODEL_TEST_RECORDINGS" not in os.environ, reason="needs real archives")
def test_real_archives_give_the_pages_that_warcio_gives():
    compared = 0
    for path in Path(os.environ["PAGEMODEL_TEST_RECORDINGS"]).rglob("*"):
        if path.name.endswith((".warc", ".warc.gz", ".arc", ".arc.gz")):
            ours = [(page.url, page.text) for page in read(path.read_bytes())[0]]
            theirs = [(page.url, page.text) for page in pages_by_warcio(path)]
            assert [page for page in theirs if page not in ours] == [], path
            compared += len(theirs)
    print(f"{compared} pages")
    assert compared


def test_clueweb_keeps_what_is_before_a_cut():
    pages, tally = read(packed(THREE)[:-12])
    assert (len(pages), tally.damaged) == (2, 1)


def test_a_model_runs_over_clueweb_by_the_servers_dates(tmp_path):
    (file := tmp_path / "00.warc").write_bytes(THREE + clueweb_record(URL, b"HTTP/1.1 200 OK\n\n" + HTML))
    archive = WarcFiles([str(file)])
    [time] = archive.times("http://a.example/2")
    assert (time, archive.damage) == (datetime(2009, 1, 13, 18, 5, 10, tzinfo=UTC), [])
    assert archive.nearest(URL.decode(), time).body == HTML


@pytest.mark.parametrize(
    ("stored", "url"),
    [
        (URL + b"\n", "http://a.example/"),
        (URL + b"\n\nrest of it", "http://a.example/"),
        (URL + b"\x08\xc3\x80\xff", "http://a.example/%08À%FF"),
        (URL + b"a b", "http://a.example/a%20b"),
    ],
)
def test_an_untidy_url(stored, url):
    [page], tally = read(clueweb_record(stored, HEAD + HTML))
    assert (page.url, page.text, tally.damaged) == (url, "Hello", 0)


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"HTTP/1.1 200\r\n\r\n", 200),
        (b"HTTP/1.1 404Not Found\r\n\r\n", 404),
        (b"HTTPX/1.1 200 OK\r\n\r\n", 200),
        (b"http/1.0 200 ok\r\n\r\n", 200),
        (b"HTTP/1.1 OK\r\n\r\n", None),
        (b"HTTP/1.1 99999999999 OK\r\n\r\n", None),
        (b"HTTP/1.1 200 OK\r\nno field\r\nServer: \xff\r\n\r\n", 200),
        (b"HTTP/1.1 200 OK\r\nServer: a\nContent-Type: text/html\n\n", 200),
        (b"HTTP/1.1 200 OK\nServer: a\r\nContent-Type: text/html\r\n\r\n", 200),
        (b"HTTP/1.1 200 OK\r\nContent-Type: ; charset=none\r\n\r\n", 200),
        (b'HTTP/1.1 200 OK\r\nContent-Type: "text/html"\r\n\r\n\xef\xbb\xbf', 200),
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: UTF-8\r\nContent-Length: x\r\n\r\n\0", 200),
    ],
)
def test_an_untidy_response(head, status):
    [page], tally = read(clueweb_record(URL, head + HTML, date=b"2009-03-06T08:43:19-0800"))
    assert (page.status, page.title, page.text) == (status, "A", "Hello")
    assert tally == Tally(pages=1, incomplete=int(status is None))


@pytest.mark.parametrize(
    ("line", "url", "year"),
    [
        (b"http://a.example/?q=two words 1.2.3.4 20140216050221", "http://a.example/?q=two%20words", 2014),
        (b"http://a.example/ 1.2.3.4 199602160502", "http://a.example/", 1996),
        (b"http://a.example/ 1.2.3.4 201404010000000000", "http://a.example/", None),
    ],
)
def test_an_untidy_arc_record(line, url, year):
    start = b"filedesc://a.arc 0.0.0.0 20240518015810 text/plain 1\nx\n"
    [page], tally = read(start + b"%b text/html %d\n%b\n" % (line, len(HEAD + HTML), HEAD + HTML))
    assert (page.url, page.captured and page.captured.year, tally.damaged) == (url, year, 0)


def test_dates():
    time = datetime(2009, 3, 6, 16, 43, 19, tzinfo=UTC)
    for text in ("2009-03-06T08:43:19-0800", "2009-03-06T16:43:19", "20090306164319", "2009-03-06T16:43:19.000000000Z"):
        assert warc_date(text) == time
    for text in (None, "", "2009-03-65T08:43:19-0800", "0001-01-01T00:00:00+01:00", "2009030616431"):
        assert warc_date(text) is None
