import gzip
import random
import zlib
from itertools import product

import brotli
import pytest

from pagemodel.page.http import client
from pagemodel.page.http.codings import BadCoding, CutShort, decoded
from sites import Reply

NUMBERS = [str(number) for number in random.Random(1).sample(range(10**9), 300)]
PAGE = ("<!doctype html><ul>" + "".join(f"<li>{number}</li>" for number in NUMBERS) + "</ul>").encode()
STEPS = "- each: li\n- extract: {n: .}"
LIMIT = 10**6


def zstd(body):
    return pytest.importorskip("backports.zstd").compress(body)


CODINGS = [
    ("gzip", gzip.compress),
    ("X-Gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", brotli.compress),
    ("zstd", zstd),
    ("deflate, gzip", lambda body: gzip.compress(zlib.compress(body))),
]


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_a_body_is_read_whole_or_not_at_all(coding, compress):
    body = compress(PAGE)
    assert decoded(body, coding, LIMIT) == PAGE
    for length in range(1, len(body) - 8):
        with pytest.raises(CutShort):
            decoded(body[:length], coding, LIMIT)


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_unpacking_stops_near_the_limit(coding, compress):
    assert LIMIT < len(decoded(compress(bytes(10 * LIMIT)), coding, LIMIT)) < 5 * LIMIT


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(PAGE)[:-8]),
        ("gzip", gzip.compress(PAGE)[:-3]),
        ("gzip", gzip.compress(PAGE) + b"\r\n"),
        ("gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:])),
        ("identity", PAGE),
        ("UTF-8", PAGE),
    ],
    ids=["no trailer", "half a trailer", "stray bytes", "two members", "identity", "a charset"],
)
def test_a_careless_server_is_read_if_all_the_content_is_there(coding, body):
    assert decoded(body, coding, LIMIT) == PAGE


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br"])
def test_a_body_in_another_coding_is_damaged(coding):
    with pytest.raises(BadCoding, match="damaged"):
        decoded(PAGE, coding, LIMIT)


def zipped(body):
    return Reply(body, headers={"Content-Encoding": "gzip"})


HALF = gzip.compress(PAGE)[:1000]
CLOSING = {"Connection": "close"}
CUT_PAGES = {
    "gzip": zipped(HALF),
    "file": Reply(HALF, type="application/gzip"),
    "length": Reply(PAGE[:1000], headers={"Content-Length": len(PAGE), **CLOSING}),
}


# Chromium does not tell of a gzip stream that is cut short in a transfer that is whole.
@pytest.mark.parametrize(
    ("cut", "engine"), [*product(CUT_PAGES, ["http", "auto"]), ("file", "browser"), ("length", "browser")]
)
def test_a_page_that_is_cut_short_fails_its_branch(read, cut, engine):
    found = read(CUT_PAGES[cut], STEPS, engine=engine)
    assert (found.records, len(found.failures)) == ([], 1)


def test_a_page_that_was_cut_short_is_asked_for_again(crawl, serve):
    answers = iter([zipped(HALF), zipped(gzip.compress(PAGE))])
    site = serve({"/": lambda _: next(answers)})
    assert crawl(f"steps:\n- goto: ${{input}}\n{STEPS}", site, engine="http").column("n") == NUMBERS


def test_the_limit_is_that_of_the_plain_page(read, monkeypatch):
    monkeypatch.setattr(client, "MAX_PAGE_BYTES", LIMIT)
    assert "limit of 1 MB" in read(zipped(gzip.compress(b" " * 2 * LIMIT)), STEPS).cause
