"""Teasers of other pages are no part of an article, whatever the classifier makes of them."""

import pytest

from gazette import story
from pagemodel.content.articles import read_article
from pagemodel.content.articles._segments import outline_of
from pagemodel.content.articles._teasers import without_teasers
from pagemodel.page.parser import parse_response

OWN = story(0)
FIRST, *OTHERS = OWN.paragraphs
LINK = '<a href="/2026/02/story-{number}/">{title}</a>'
ALL_ONE_LINK = '<a href="/2026/02/story-{number}/"><div>{title}</div><div>{excerpt}</div></a>'
ENTRY = f"<h3>{LINK}</h3><p>{{excerpt}}</p>"
ANYWHERE = {
    "all one link": ("<div>{}</div>", ALL_ONE_LINK),
    "previous and next": ('<nav class="post-navigation">{}</nav>', f"<div><div>Previous</div>{ENTRY}</div>"),
    "named as related": ('<div id="relatedPosts"><h2>Efallai yr hoffech</h2>{}</div>', ENTRY),
    "an aside": ("<aside>{}</aside>", f"<p>{LINK}</p><p>{{excerpt}}</p>"),
    "headed as related": ("<div><h2>Mehr zum Thema</h2>{}</div>", ENTRY),
}
AFTER_THE_STORY = {
    "articles": ("<section>{}</section>", f"<article><time>2 March</time>{ENTRY}</article>"),
    "cards": ("<ul>{}</ul>", f'<li class="post-card">{ENTRY}</li>'),
    "cut short": ("{}", f"<div><h3>{LINK}</h3><p>{{excerpt}} […]</p></div>"),
    "with a pointer": ("{}", f'<div>{ENTRY}<p><a href="/2026/02/story-{{number}}/">Read more</a></p></div>'),
}


def teasers(around, each, count=3):
    others = {number: story(number) for number in range(1, count + 1)}
    filled = (each.format(number=n, title=other.title, excerpt=other.paragraphs[0]) for n, other in others.items())
    return around.format("".join(filled))


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(main):
    markup = f"""<!doctype html><html lang="en"><title>{OWN.title}</title>
    <meta property="article:published_time" content="2026-03-02"><main><h1>{OWN.title}</h1>{main}</main>"""
    return parse_response("https://port.example/2026/03/story/", "text/html", markup.encode())


def kept_of(main):
    """The lines that stay if all under the headline were chosen."""
    outline = outline_of(page(main))
    body = without_teasers(outline, list(range(1, len(outline.segments))), headline=0)
    return [outline.segments[number].text for number in body]


def all_of(main):
    return [segment.text for segment in outline_of(page(main)).segments[1:]]


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize("kind", ANYWHERE | AFTER_THE_STORY)
def test_teasers_after_the_story_are_dropped(kind, count):
    following = teasers(*(ANYWHERE | AFTER_THE_STORY)[kind], count)
    assert kept_of(f"<div>{paragraphs(OWN.paragraphs)}</div>{following}") == OWN.paragraphs


@pytest.mark.parametrize("kind", ANYWHERE)
def test_teasers_within_the_story_are_dropped(kind):
    assert kept_of(f"<div><p>{FIRST}</p>{teasers(*ANYWHERE[kind])}{paragraphs(OTHERS)}</div>") == OWN.paragraphs


@pytest.mark.parametrize("kind", ANYWHERE | AFTER_THE_STORY)
def test_a_brief_is_read_alone_though_teasers_outweigh_it(kind):
    following = teasers(*(ANYWHERE | AFTER_THE_STORY)[kind], count=8)
    article = read_article(page(f'<article class="post-content"><p>{FIRST}</p></article>{following}'))
    assert (article.text, article.is_article) == (FIRST, True)


BYLINE = '<p><a href="/staff/ann/">By Ann Lee, our harbour reporter</a></p>'
REPLY = '<article><h4><a href="/members/{number}">Member</a></h4><p>{excerpt}</p></article>'
STANDFIRST = "<div><p>Shopkeepers fear for their trade.</p></div>"


@pytest.mark.parametrize(
    "main",
    [
        f"<div><p>{FIRST}</p>{teasers(*AFTER_THE_STORY['cards'])}</div>",
        f"<div><p>{FIRST}</p></div>{teasers('<div>{}</div>', f'<section>{ENTRY}</section>')}",
        f"<article><p>{FIRST}</p></article>{teasers('{}', REPLY)}",
        f'{STANDFIRST}<div class="article-body">{BYLINE}<p>{FIRST}</p></div>',
        f"{STANDFIRST}<article>{BYLINE}{paragraphs([FIRST, OTHERS[0]])}</article>",
    ],
    ids=["a round-up", "a round-up under its introduction", "replies", "a brief under a standfirst", "two paragraphs"],
)
def test_text_that_only_has_a_teasers_shape_stays(main):
    assert kept_of(main) == all_of(main)
