"""Reads one page as an article."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pagemodel.content.articles._addresses import address_of_story
from pagemodel.content.articles._dates import published_of
from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._furniture import without_furniture, without_surroundings
from pagemodel.content.articles._sections import filing_of
from pagemodel.content.articles._segments import Outline, Segment, joined, outline_of, words_of
from pagemodel.content.articles._structure import structure_of
from pagemodel.content.articles._teasers import without_teasers
from pagemodel.content.articles._titles import author_of
from pagemodel.content.articles.filing import Filing
from pagemodel.page.document import Document, text_of

if TYPE_CHECKING:
    from pagemodel.content.articles._classifier import Classifier

_PARAGRAPH = 150  # characters
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Article:
    """What a page says when it is read as an article."""

    url: str | None
    title: str | None
    text: str  # the page's main text, article or not, with an empty line between paragraphs
    published: str | None  # ISO 8601: as much of date, time and offset as the page gives
    author: str | None
    language: str | None
    is_article: bool
    filing: Filing = field(default_factory=Filing)
    structure: frozenset[str] = frozenset()  # the lines of its text that are subheadings, items, cells, code or quoted

    @property
    def section(self) -> str | None:
        return self.filing.section

    @property
    def tags(self) -> list[str]:
        return list(self.filing.tags)


def read_article(document: Document) -> Article:
    if document.kind == "pdf":
        return _read_pdf(document)
    return read_with(document, None)


def _read_pdf(document: Document) -> Article:
    """All of it is text. The day on which the file was made is not taken for that of publication."""
    declared = Declared(document)
    paragraphs = [text_of(paragraph) for paragraph in document.tree.css(".page > div")]
    return Article(
        url=address_of_story(document, None),
        title=document.title or text_of(document.tree.css("p")[0]),
        text="\n\n".join(paragraphs),
        published=None,
        author=next(filter(None, declared.meta("author")), None),
        language=_language(declared),
        is_article=True,
    )


def read_with(document: Document, classifier: "Classifier | None") -> Article:
    """`classifier` stands in for the shipped one, so that a benchmark can score pages that it never saw."""
    from pagemodel.content.articles._body import body_of  # numpy is slow to import

    declared = Declared(document)
    outline = outline_of(document)
    title, body, is_article, is_a_story = body_of(outline, declared, classifier)
    is_article = is_article and document.kind == "html"
    headline = _headline(outline, title, body)
    body = [number for number in body if number != headline] or body
    url = address_of_story(document, title)
    language = _language(declared)
    datelines = _datelines(outline, headline, body)
    if is_article:
        body = without_teasers(outline, body, headline)
    body = without_furniture(outline, body)
    if is_a_story:
        body = without_surroundings(outline, body, title, url)
    text = joined([outline.segments[number] for number in body])
    # A page that a script fills in may still carry its story as data.
    if len(text) < 300 and len(stated := declared.of_story("articleBody")) > 2 * len(text):
        text = stated
        is_article = True
    return Article(
        url=url,
        title=title,
        text=text,
        published=published_of(declared, datelines, url, language),
        author=author_of(declared),
        language=language,
        is_article=is_article,
        filing=filing_of(declared, title, text),
        structure=structure_of(outline, body),
    )


def _headline(outline: Outline, title: str | None, body: list[int]) -> int | None:
    """The title's last showing before the text or at its start, an `<h1>` before any other."""
    if not body:
        return None
    words = words_of((title or "").lower())
    above = outline.segments[: body[0] + 3]
    showings = [number for number, segment in enumerate(above) if segment.words == words]
    return max(showings, key=lambda number: (above[number].tag == "h1", number), default=None)


def _datelines(outline: Outline, headline: int | None, body: list[int]) -> list[Segment]:
    """The segments in which the date of publication may stand, the likeliest first."""
    if not body:
        return []
    if headline is None:
        headline = body[0]
    # A date after the first paragraph may be that of a reply.
    paragraphs = (number for number in body if number > headline and len(outline.segments[number].text) > _PARAGRAPH)
    above_text = range(headline, min(next(paragraphs, headline + 8) + 1, headline + 8))
    under_headline = range(headline, headline + 8)
    over_headline = range(headline - 1, headline - 4, -1)
    over_text = range(body[0], body[0] - 8, -1)
    under_text = range(body[-1], body[-1] + 4)
    places = dict.fromkeys((*above_text, *over_headline, *under_headline, *over_text, *under_text))
    return [outline.segments[number] for number in places if 0 <= number < len(outline.segments)]


def _language(declared: Declared) -> str | None:
    given = (declared.document.language or "", *declared.meta("content-language", "og:locale"))
    for text in (*given, declared.of_story("inLanguage")):
        if match := _LANGUAGE.match(text.strip()):
            language, script, region = match.groups("")
            return "-".join(filter(None, (language.lower(), script.title(), region.upper())))
    return None
