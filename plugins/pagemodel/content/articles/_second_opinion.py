"""What trafilatura takes for the main text. The classifier weighs this with all else that it knows."""

from selectolax.lexbor import LexborHTMLParser

from pagemodel.page.document import Document

_LARGEST = 2_000_000  # characters; its time grows faster than the page


def plain_markup(document: Document) -> str:
    """Without what the engines see differently, and what is only slow to parse."""
    tree = LexborHTMLParser(document.markup, scripting=True)
    tree.strip_tags(["script", "style", "noscript", "template", "svg", "link"])
    return tree.html or ""


def second_opinion(document: Document) -> str:
    import trafilatura

    markup = plain_markup(document)
    if len(markup) > _LARGEST:
        return ""
    return trafilatura.extract(markup, fast=True, include_comments=False) or ""
