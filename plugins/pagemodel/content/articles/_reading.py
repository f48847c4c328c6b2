"""Reads one page as an article."""

from dataclasses import dataclass

from pagemodel.content.articles._addresses import address_of_story
from pagemodel.page._document import Document


@dataclass(frozen=True, slots=True)
class Article:
    url: str | None
    title: str | None
    text: str  # the page's main text, article or not, with an empty line between paragraphs
    published: str | None  # ISO 8601: as much of date, time and offset as the page gives
    author: str | None
    language: str | None
    is_article: bool


def read_article(document: Document) -> Article:
    import trafilatura

    found = trafilatura.bare_extraction(document.markup, with_metadata=True, include_comments=False)
    if found is None or isinstance(found, dict):
        return Article(address_of_story(document, None), document.title or None, "", None, None, None, False)
    text, url = found.text or "", address_of_story(document, found.title)
    stamp = document.tree.css_first("meta[property='article:published_time']")
    published = stamp.attrs.get("content") if stamp else found.date
    linked = sum(len(link.text()) for link in document.tree.css("main a, article a"))
    is_article = len(text) > max(100, 3 * linked)
    return Article(url, found.title, text, published, found.author, document.language, is_article)
