"""Which lines are an article's text, which pages are articles, and what they are called."""

import pytest

from pagemodel.content.articles import read_article
from pagemodel.content.articles._roles import numbers_of, roles_of
from pagemodel.page.parser import parse_response

TITLE = "Council votes to rebuild the harbour bridge"
URL = "https://port.example/2026/03/council-votes/"
PARAGRAPHS = [
    "The council voted on Monday to rebuild the harbour bridge, which has been closed to lorries since the spring.",
    "Engineers told the meeting that the steel deck had rusted through in places, and that repairs would not last.",
    "Work is to begin in the autumn and take two years, during which a ferry will carry people across the water.",
    "Shopkeepers on the north side said that they feared for their trade, and asked the mayor for lower rents.",
]
BRIEF = "No ferry on Sunday."
DATE = '<time datetime="2026-03-02">2 March 2026</time>'
LOGO = '<h1><a href="/">Port Times</a></h1>'


def paragraphs(texts=PARAGRAPHS):
    return "".join(f"<p>{text}</p>" for text in texts)


def story(text=None, heading=f"<h1>{TITLE}</h1>"):
    return f'<article>{heading}{DATE}<div class="entry-content">{text or paragraphs()}</div></article>'


def cards(count, line="Ferry fares are to rise again, and season tickets most of all."):
    card = '<div class="card"><h3><a href="/item/{0}">Headline number {0} of the day</a></h3><p>{1}</p></div>'
    return f"<section>{''.join(card.format(number, line) for number in range(count))}</section>"


def read(main, title=f"{TITLE} | Port Times", url=URL, top="", head=""):
    markup = f"""<!doctype html><html lang="en"><title>{title}</title>{head}<body><header>{top}
    <nav><a href="/">Home</a> <a href="/sport">Sport</a></nav></header><main>{main}</main>
    <footer><p>© 2026 Port Times. All rights reserved.</p></footer>"""
    return read_article(parse_response(url, "text/html", markup.encode()))


def lines_with(inserted):
    """The text's lines, where that stands between its paragraphs."""
    text = paragraphs(PARAGRAPHS[:2]) + inserted + paragraphs(PARAGRAPHS[2:])
    return read(story(text)).text.split("\n\n")


@pytest.mark.parametrize(
    "furniture",
    [
        "<p>Advertisement</p>",
        "<p>— ANZEIGE —</p>",
        "<p>广告</p>",
        '<p><a href="/more">Read more »</a></p>',
        '<p><b>Lesen Sie auch:</b> <a href="/2026/02/fares/">Ferry fares are to rise again in the spring</a></p>',
        # In languages whose wordings are not listed.
        '<div class="inlineAd"><p>Hysbyseb</p></div>',
        "<div><p>Auglýsing</p><script>fill()</script></div>",
        "<p><button>Rhannu yr erthygl hon</button></p>",
        '<p><a href="https://www.facebook.com/sharer.php?u=x">Deila á Facebook</a></p>',
        '<div class="share-bar"><h3>Rhannu</h3><ul><li><a href="#">Facebook</a><li><a href="#">E-bost</a></ul></div>',
    ],
)
def test_furniture_between_paragraphs_is_dropped(furniture):
    assert lines_with(furniture) == PARAGRAPHS


@pytest.mark.parametrize(
    ("tag", "line"),
    [
        ("h2", "Advertisement"),
        ('h2 id="share-of-the-costs"', "Share of the costs"),
        ("p", "Read more about the vote in the minutes, the clerk said."),
        ("p", "Related: the tunnel was closed as well, for the same reason."),
    ],
)
def test_text_that_only_sounds_like_furniture_stays(tag, line):
    assert lines_with(f"<{tag}>{line}</{tag.split()[0]}>") == [*PARAGRAPHS[:2], line, *PARAGRAPHS[2:]]


def test_a_pull_quote_is_read_once_and_a_refrain_every_time():
    assert lines_with(f'<div class="quote"><p>{PARAGRAPHS[3]}</p></div>') == PARAGRAPHS
    assert lines_with(f"<p>{PARAGRAPHS[3]}</p>").count(PARAGRAPHS[3]) == 2


def test_a_pull_quote_may_be_part_of_a_paragraph():
    quote = "The steel deck had rusted through in places, and that repairs would not last."
    assert lines_with(f'<div class="quote"><p>{quote}</p></div>') == PARAGRAPHS


def test_a_quoted_passage_that_differs_by_a_word_stays():
    draft = PARAGRAPHS[2].replace("two years", "three years")
    assert draft in lines_with(f"<blockquote><p>{draft}</p></blockquote>")


def test_a_hidden_copy_of_the_story_is_not_read_again():
    copy = f'<div itemprop="articleBody" style="display:none">{" ".join(PARAGRAPHS)} Reporting by Ann Lee.</div>'
    assert read(story(paragraphs() + copy)).text.split("\n\n") == PARAGRAPHS


@pytest.mark.parametrize(
    ("names", "role", "has_it"),
    [
        ("sidebar", "aside", True),
        ("has-sidebar", "aside", False),
        ("widget", "aside", True),
        ("elementor-widget-container", "aside", False),
        ("post tag-reviews", "review", False),
        ("hidden", "hidden", True),
        ("overflow-hidden", "hidden", False),
        ("lg:hidden", "narrow", True),
    ],
)
def test_a_class_gives_a_role_only_if_it_says_what_the_element_is(names, role, has_it):
    [number] = numbers_of(role)
    assert (number in roles_of("div", names)) == has_it


def test_words_that_only_styles_set_apart_do_not_run_together():
    lines = lines_with(
        "<p><span>The vote was on Monday</span><span>Twelve were for it, <b>t</b><b>wo</b> against.</span></p>"
    )
    assert "The vote was on Monday Twelve were for it, two against." in lines


def test_what_a_theme_puts_under_the_story_is_no_text():
    licence = f"<div><div>{TITLE}</div><div>{URL}</div></div>"
    following = (
        f'<div><a href="/2026/03/fares/"><div>Ferry fares to rise</div><div>{PARAGRAPHS[1][::-1]}.</div></a></div>'
    )
    assert read(story() + licence + following).text.split("\n\n") == PARAGRAPHS


@pytest.mark.parametrize("others", [0, 3, 30])
def test_a_brief_is_an_article_however_many_others_are_offered(others):
    article = read(story(paragraphs([BRIEF])) + cards(others))
    assert article.is_article
    assert BRIEF in article.text


def test_a_brief_is_read_without_its_longer_comments():
    comments = "".join(f'<li class="comment"><b>Ann</b><p>{text}</p></li>' for text in PARAGRAPHS[1:])
    assert read(story(paragraphs(PARAGRAPHS[:1])) + f'<ol id="comments">{comments}</ol>').text == PARAGRAPHS[0]


def test_a_brief_with_only_a_number_for_its_address_is_no_front_page():
    assert read(story(paragraphs([BRIEF])) + cards(9), url="https://port.example/?p=12").is_article


def test_the_date_is_the_storys_and_not_the_first_replys():
    post = f"<p>1 March 2026</p><h2>{TITLE}</h2><p>{' '.join(PARAGRAPHS[:2])}</p>"
    reply = f"<p>4 March 2026</p><p>{' '.join(PARAGRAPHS[2:])}</p>"
    assert read(f"<div>{post}</div><div>{reply}</div>").published == "2026-03-01"


def whole_posts():
    heading = '<h1><a href="/2026/03/post-{0}/">Diary of the bridge, part {0}</a></h1>'
    return "".join(story(paragraphs(f"{n}. {p}" for p in PARAGRAPHS * 3), heading.format(n)) for n in range(3))


def dated_links():
    entry = '<p><a href="/blog/part-{0}">Diary, part {0}</a>, {0} March 2026<br>Ann Lee</p><p>{1}</p>'
    return "".join(entry.format(number, text) for number, text in enumerate(PARAGRAPHS, 1))


@pytest.mark.parametrize(
    ("main", "title", "path"),
    [
        (whole_posts(), "Port Times", "/"),
        (whole_posts(), "Port Times", "/page/2/"),
        (whole_posts(), "Diary | Port Times", "/diary/"),
        (f"<h1>Oars</h1><button>Sort by</button>{cards(24, '€49.90')}{paragraphs()}", "Oars | Port Shop", "/oars"),
        (f"<h1>Sport</h1>{cards(12)}", "Sport | Port Times", "/sport/"),
        (f"<h1>Archives</h1>{DATE}{cards(12, DATE)}", "Archives | Port Times", "/archives/index.html"),
        (f"<h1>The Port Blog</h1>{dated_links()}", "The Port Blog", "/blog/"),
    ],
    ids=["front page", "second page", "blog", "shop with a long blurb", "section", "archive", "dated links"],
)
def test_a_listing_is_no_article_however_much_prose_it_has(main, title, path):
    assert not read(main, title, f"https://port.example{path}").is_article


def test_a_category_with_a_count_is_no_article_though_it_has_a_time_of_publication():
    head = '<meta property="article:published_time" content="2026-03-02T09:00:00Z">'
    offers = "".join(f'<div><a href="/oar/{n}">Ash oar of {n} feet</a><p>€49.90</p></div>' for n in range(24))
    main = f"<h1>Oars</h1>{paragraphs(PARAGRAPHS[:1])}<p>24 results</p>{offers}"
    assert not read(main, "Oars | Port Shop", "https://port.example/category/oars", head=head).is_article


@pytest.mark.parametrize(
    ("title", "path", "is_article"),
    [
        ("Archive: 2026/3", "/archives/2026/03/", False),
        ("2026", "/archives/2026/", False),
        ("Tag: harbour", "/tags/harbour/", False),
        ("Authors on Port Times", "/authors.html", False),
        (TITLE, "/archives/2026", True),
        ("Archive: how the council lost its own minutes", "/archives/812", True),
        ("Archives", "/2026/03/archives-812/", True),
    ],
)
def test_an_index_of_one_post_is_known_by_its_address_and_title_together(title, path, is_article):
    head = '<meta property="article:published_time" content="2026-03-02T09:00:00Z">'
    main = story(paragraphs(PARAGRAPHS[:1]), f"<h1>{title}</h1>")
    assert read(main, title, f"https://port.example{path}", head=head).is_article == is_article


CONSENT = '<div class="cookie-banner"><h1>We value your privacy</h1></div>'


@pytest.mark.parametrize(
    ("heading", "title", "top", "head"),
    [
        (f"<h2>{TITLE}</h2>", "Home", "", ""),
        (f"<h2>{TITLE}</h2>", "Port Times", LOGO, ""),
        (f"<h2>{TITLE}</h2>", "Home | Port Times", LOGO, ""),
        (f"<h2>{TITLE}</h2>", "Port Times", '<h1 class="site-title">Port Times</h1>', ""),
        (f"<h1>{TITLE}</h1>", f"{TITLE} - The Harbour Book", "<h1>The Harbour Book</h1>", ""),
        ("", TITLE, "", '<meta property="og:title" content="Home">'),
        ("", TITLE, CONSENT, ""),
    ],
)
def test_a_title_is_the_headline_and_not_the_sites_name(heading, title, top, head):
    article = read(story(heading=heading), title, top=top, head=head)
    assert (article.title, article.is_article) == (TITLE, True)


def test_a_front_page_is_called_by_the_sites_name():
    assert read(cards(9), "Home - Port Times", "https://port.example/", top=LOGO).title == "Port Times"
