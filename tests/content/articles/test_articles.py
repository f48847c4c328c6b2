import gzip
import json

import pytest

from pagemodel.cli._article_files import SavedPages
from pagemodel.content.articles import read_article, story_url
from pagemodel.content.articles._dates import read_stamp
from pagemodel.content.articles.repeats import Repeats
from pagemodel.page.parser import parse_response

TITLE = "Council votes to rebuild the harbour bridge"
PARAGRAPHS = [
    "The council voted on Monday to rebuild the harbour bridge, which has been closed to lorries since the spring.",
    "Engineers told the meeting that the steel deck had rusted through in places, and that repairs would not last.",
    "Work is to begin in the autumn and take two years, during which a ferry will carry people across the water.",
    "Shopkeepers on the café side said that they feared for their trade, and asked the mayor for lower rents.",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
TEXT = "\n\n".join(PARAGRAPHS)
STAMP = '<meta property="article:published_time" content="2026-03-02T08:30:00+0100">'
TEASERS = "".join(
    f'<article><h2><a href="/news/{n}">Headline number {n} of the day</a></h2><p>{text}</p></article>'
    for n, text in enumerate(PARAGRAPHS)
)


def page(body=BODY, head="", title=TITLE):
    return f"""<!doctype html><html lang="en-gb"><head><title>{title} | Port Times</title>{head}</head><body>
    <nav><a href="/">Home</a> <a href="/sport">Sport</a></nav><main><h1>{title}</h1>{body}</main>
    <aside><h3>Most read</h3><a href="/news/9">Ten things to do this weekend</a></aside>
    <footer><p>© 2019 Port Times. All rights reserved.</p></footer></body></html>"""


def read(markup, url="https://port.example/news/bridge-vote-4711"):
    return read_article(parse_response(url, "text/html", markup.encode()))


def test_a_body_split_over_containers_is_whole():
    halves = [f'<div class="text"><p>{a}</p><p>{b}</p></div>' for a, b in (PARAGRAPHS[:2], PARAGRAPHS[2:])]
    article = read(
        page('<div class="ad">Advertisement</div>'.join(halves), '<meta name="author" content="By Ann Lee">')
    )
    assert (article.title, article.text, article.author, article.language) == (TITLE, TEXT, "Ann Lee", "en-GB")
    assert article.is_article
    assert article.published is None  # the copyright year is no date


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (page("<p>The ferry will not run on Sunday because of the storm.</p>"), True),
        (page(TEASERS, title="Local news"), False),
        (page("".join(f'<li><a href="/{n}">Headline number {n} of the day</a>' for n in range(9)), title="Tag"), False),
        (page(f"<p>{PARAGRAPHS[0]}</p>", title="Page not found"), False),
        (page("<p>Enter your email address and password to go on reading.</p>", title="Sign in"), False),
        (page(title="We value your privacy"), False),
        ("", False),
    ],
    ids=["brief", "section", "tag", "error", "login", "consent", "empty"],
)
def test_articles_are_told_from_other_pages(markup, expected):
    assert read(markup).is_article is expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("500 families forbidden to return home", True),
        ("400 flights unavailable after storm", True),
        ("404 error pages cost shops millions", True),
        ("Search results are getting worse, study finds", True),
        ("Before you continue that diet, ask a doctor", True),
        ("404", False),
        ("Error 404: Page not found", False),
        ("404 - File or directory not found.", False),
        ("500 Internal Server Error", False),
        ("503 Service Temporarily Unavailable", False),
        ("403 Forbidden: you may not see this", False),
        ("Search results for “bridge”", False),
        ("Search results: bridge", False),
        ("Before you continue to Port Times", False),
    ],
)
def test_a_headline_may_begin_as_a_notice_does(title, expected):
    assert read(page(head=STAMP, title=title)).is_article is expected


@pytest.mark.parametrize("title", ["Cookies", "Contact", "Access denied"])
def test_a_story_may_be_named_like_a_notice_if_it_says_so(title):
    story = json.dumps({"@type": "NewsArticle", "headline": title})
    assert read(page(head=f'<script type="application/ld+json">{story}</script>', title=title)).is_article
    assert not read(page(head=STAMP, title=title)).is_article


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2026-03-02T08:30:00.123Z", None, "2026-03-02T08:30:00+00:00"),
        ("Mon, 02 Mar 2026 08:30:00 -0500", None, "2026-03-02T08:30:00-05:00"),
        ("March 2, 2026 at 8:30 pm", "en", "2026-03-02T20:30:00"),
        ("2. března 2026", "cs", "2026-03-02"),
        ("02/03/2026", "en-US", "2026-02-03"),
        ("02/03/2026", "fr", "2026-03-02"),
        ("02/03/2026", "en", None),
        ("March 2", "en", None),
        ("0001-01-01T00:00:00Z", None, None),
    ],
)
def test_a_date_has_what_the_page_gives_and_no_more(text, language, expected):
    assert read_stamp(text, language) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.example/x?utm_source=rss&id=5&fbclid=1#top", "https://a.example/x?id=5"),
        ("https://amp.a.example/x/amp/?amp=1", "https://a.example/x/"),
        ("https://a-example.cdn.ampproject.org/c/s/a.example/x.amp.html", "https://a.example/x.html"),
        ("https://a.example/?ref=4711#/story/2", "https://a.example/?ref=4711#/story/2"),
    ],
)
def test_story_url(url, expected):
    assert story_url(url) == expected


@pytest.mark.parametrize(
    ("own", "canonical", "believed"),
    [
        ("/local/bridge-4711", "/news/bridge-4711", True),
        ("/s/81", "/news/council-votes-to-rebuild-bridge", True),
        ("/news/bridge-4711", "/", False),
        ("/news/bridge-4711", "/news/", False),
        ("/2026/03/bridge", "/2026/03", False),
        ("/story.php?id=7", "/story.php", False),
        ("/news/bridge-4711", "/news/some-other-story-12", False),
        ("/news/bridge-4711", "https://wire.example/news/bridge-4711", False),
    ],
)
def test_a_canonical_link_counts_only_where_it_names_this_story(own, canonical, believed):
    article = read(page(head=f'<link rel="canonical" href="{canonical}">'), f"https://port.example{own}")
    assert article.url == f"https://port.example{canonical if believed else own}"


def test_what_a_site_repeats_is_dropped_but_never_a_story_met_twice():
    repeats, texts = Repeats(), {f"Story {n}": f"{text}\n\nSupport us." for n, text in enumerate(PARAGRAPHS)}
    for title, text in [*texts.items()] * 3:
        repeats.note("port", title, text)
    assert [repeats.without_repeats("port", text) for text in texts.values()] == PARAGRAPHS
    assert repeats.without_repeats("other", texts["Story 0"]) == texts["Story 0"]


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_one_story_under_several_urls_is_one_record(crawl, serve, engine):
    links = "".join(f'<a class="n" href="{to}">go</a>' for to in ("/s/1?utm_medium=x", "/s/1/amp", "/local"))
    site = serve({"/": links, "/s/*": page(head=STAMP), "/local": page(TEASERS, title="Local news")})
    model = """
        key: [url]
        steps:
          - goto: ${input}
          - follow: a.n
          - extract: {author: {value: Desk}, title: {css: .none, optional: true}}
          - article:
    """
    crawled = crawl(model, site, engine=engine)
    assert crawled.column("url") == [f"{site.url.rstrip('/')}/s/1"]
    expected = {"title": TITLE, "text": TEXT, "author": "Desk", "published": "2026-03-02T08:30:00+01:00"}
    assert crawled.records[0].items() >= expected.items()


def test_paging_ends_when_the_article_repeats(crawl, serve):
    site = serve({"/*": lambda visit: page(title=f"Bridge diary, part {min(visit.number, 2)}")})
    crawled = crawl(
        'steps: [{paginate: {url: "${input}/p/${page}"}}, {article: }]', site.url.rstrip("/"), engine="http"
    )
    assert crawled.column("title") == ["Bridge diary, part 1", "Bridge diary, part 2"]


def test_saved_pages_read_alike_however_they_were_saved(tmp_path):
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(page().encode()))
    (tmp_path / "b.HTM").write_bytes(page().encode("utf-16"))
    (tmp_path / "c").write_bytes(page(head='<meta charset="windows-1252">').encode("cp1252"))
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    assert [record["text"] for record in SavedPages([tmp_path]).records()] == [TEXT] * 3


def test_an_unreadable_file_is_named_and_the_others_are_written(cli, tmp_path):
    (tmp_path / "good.html").write_text(page(head=STAMP))
    (tmp_path / "cut.html.gz").write_bytes(gzip.compress(page().encode())[:50])
    done = cli("article", "good.html", "cut.html.gz", "--output", "out.json")
    assert done.returncode == 1
    assert "cut.html.gz was not read" in done.stderr
    [record] = json.loads((tmp_path / "out.json").read_text())
    assert (record["source"], record["text"]) == ("good.html", TEXT)


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ('<script type="application/ld+json">{"datePublished": "2026-03-02T08:30:00+01:00",, }</script>', "2026-03-02T08:30:00+01:00"),
        ('<!-- <rdf:Description dc:date="2026-03-02T22:00:00+09:00" /> -->', "2026-03-02T22:00:00+09:00"),
        ('<meta name=pubdate content="2026-03-03T02:18:11Z"><script>at = "2026-03-02 21:18:11"</script>', "2026-03-02T21:18:11-05:00"),
        ('<meta name=pubdate content="2026-03-03T02:00:00Z"><script>at = "2026-03-02 21:00:00"</script>', "2026-03-03T02:00:00+00:00"),
    ],
)  # fmt: skip
def test_a_time_in_broken_data_or_by_the_pages_own_clock(head, published):
    page = parse_response(
        "https://port.example/a", "text/html", f"<head>{head}</head><h1>{TITLE}</h1><p>{TEXT}</p>".encode()
    )
    assert read_article(page).published == published


def test_what_older_formats_read_otherwise_is_noted(crawl, serve):
    model = "steps: [{goto: '${input}'}, {extract: {title: h1}}, {article: }]"
    notes = crawl(model, serve({"/": page()}), engine="http").notes
    assert {(note.text, note.data) for note in notes if note.kind == "reread"} == {("text", 4), ("published", 4)}
