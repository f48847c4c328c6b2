import gzip
import random

import pytest
from w3lib.encoding import html_to_unicode

from pagemodel.page import parser
from pagemodel.page.errors import PageError
from sites import Reply

ATOM = """<?xml version="1.0" encoding="windows-1250"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="urn:dc" xml:base="/news/"><title>News</title>
<entry><title><![CDATA[Žluť <b>]]></title><link rel="alternate" href="one"/><dc:creator>Ann</dc:creator>
<pubDate isLocal="yes">1 March 2026</pubDate><style>Long</style></entry></feed>"""
ENTRY = {
    "title": "Žluť <b>",
    "{css: link, attr: href}": "SITE/news/one",
    "creator": "Ann",
    "'dc\\:creator'": "Ann",
    "{xpath: //dc:creator}": "Ann",
    "{xpath: //pubDate, type: date}": "2026-03-01",
    "{css: 'pubDate[isLocal]', attr: isLocal}": "yes",
    "{css: pubDate, get: tag}": "pubDate",
    "style": "Long",
}


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_feed_with_namespaces(read, engine):
    steps = "- each: feed > entry\n- extract:\n" + "".join(f"    f{n}: {spec}\n" for n, spec in enumerate(ENTRY))
    found = read(Reply(ATOM.encode("cp1250"), type="application/atom+xml"), steps, engine=engine)
    assert {spec: found.column(f"f{n}")[0] for n, spec in enumerate(ENTRY)} == ENTRY


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_sitemap_index_with_a_gzipped_part(read, engine):
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    index = Reply(f"\n<sitemapindex {space}><sitemap><loc> /a.xml.gz </loc></sitemap></sitemapindex>", type="text/xml")
    part = gzip.compress(f"<urlset {space}><url><loc>/p?a=1&amp;b=2</loc></url></urlset>".encode())
    more = {"/a.xml.gz": Reply(part, type="application/gzip"), "/p": "<h1>Page</h1>"}
    found = read(index, "- follow: loc\n- follow: url > loc\n- extract: {url: {get: url}}", engine=engine, more=more)
    assert found.column("url") == ["SITE/p?a=1&b=2"]


def test_xml_takes_its_charset_from_the_header():
    document = parser.parse_response("http://a.example/", "text/xml; charset=koi8-r", "<a>мир</a>".encode("koi8-r"))
    assert document.root.text == "мир"


def test_xml_entities_neither_multiply_nor_read_files(tmp_path):
    (tmp_path / "private").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e0 "ha">{laughs}', f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">'):
        with pytest.raises(PageError, match="not well-formed"):
            parser.parse_response("http://a.example/", "text/xml", f"<!DOCTYPE a [{entities}]><a>&e9;</a>".encode())


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("application/gzip", gzip.compress(b" " * 2_000_001), "limit of 2 MB"),
        ("application/gzip", gzip.compress(b"<urlset></urlset>")[:-9], "damaged"),
        ("text/xml", b"<urlset><url><loc>/a</loc></url>", "not well-formed"),
        ("text/xml", b"<a>" * 1000 + b"</a>" * 1000, "not well-formed"),
        ("application/json", b'{"a": [1,', "not valid JSON"),
        ("application/json", b"[" * 100_000, "not valid JSON"),
        ("application/octet-stream", b"%PDF-1.4", "PDF is damaged"),
    ],
    ids=["large", "cut gzip", "cut xml", "deep xml", "cut json", "deep json", "pdf"],
)
def test_a_response_that_cannot_be_read(monkeypatch, kind, body, words):
    monkeypatch.setattr(parser, "MAX_PAGE_BYTES", 2_000_000)
    with pytest.raises(PageError, match=words):
        parser.parse_response("http://a.example/", kind, body)


CHARSETS = {
    "/header": (Reply("<p>Žluť".encode("cp1250"), type="text/html; charset=windows-1250"), "Žluť"),
    "/meta": (Reply("<meta charset=shift_jis><p>日本①".encode("cp932"), type="text/html"), "日本①"),
    "/latin": (Reply(b"<p>\x80 \x93a\x94", type="text/html; charset=iso-8859-1"), "€ “a”"),
    "/mark": (Reply("<p>Žluť".encode("utf-16"), type="text/html; charset=iso-8859-1"), "Žluť"),
    "/damaged": (Reply(b"<p>a\xffb"), "a\ufffdb"),
    "/nul": (Reply(b"<p>a\0b"), "ab"),
}


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_charsets(read, engine):
    page = "".join(f'<a href="{path}">link</a>' for path in CHARSETS)
    more = {path: reply for path, (reply, _) in CHARSETS.items()}
    found = read(page, "- follow: a\n- extract: {p: p}", engine=engine, more=more)
    assert found.column("p") == [text for _, text in CHARSETS.values()]


def test_without_scripts_noscript_can_be_read(texts):
    page = "<p>a<noscript><div>b</div></noscript>c</p>"
    assert (texts(page, "css", "p"), texts(page, "css", "noscript div")) == (["ac"], ["b"])


def test_an_answer_that_says_it_is_utf_8_reads_as_any_other():
    chance = random.Random(0)
    pieces = (b"a", "ž".encode(), b"\xef\xbb\xbf", b"\xff\xfe", b"\xc5", b"\0", b"\r\n", b"<meta charset=latin2>")
    for _ in range(500):
        body = b"".join(chance.choices(pieces, k=chance.randrange(5)))
        content_type = chance.choice(("text/html; charset=utf-8", "application/json;charset=UTF-8"))
        assert parser._decoded(content_type, body) == html_to_unicode(content_type, body)


def test_a_large_page_reads_as_a_small_one(read):
    page = f"<!doctype html><h1>Žluť</h1>{'<p>Filler</p>' * 6000}<noscript><b>Last</b></noscript>"
    assert read(Reply(page), "- extract: {first: h1, last: b}").records == [{"first": "Žluť", "last": "Last"}]
