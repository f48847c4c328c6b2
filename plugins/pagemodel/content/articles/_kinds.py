"""Tells an article from a section, tag, index, error, login or consent page.

A skipped article is lost while a kept index is only noise, so a page is an article unless something speaks against it.
"""

import re

from pagemodel.content.articles._signs import Signs

# A headline may begin as a notice does: "400 flights unavailable after storm". So each is spelled out to its end.
_STATUS = (
    r"(?:error\W+)?[45]\d\d(?:\W+(?:(?:page|file|or|directory|internal|server|service|temporarily|access) )*"
    r"(?:error|not found|forbidden|unavailable)(?: ?[-–|:.!].*)?)?"
)
_NOTICE = re.compile(
    rf"(?:oops\W+|sorry\W+)?(?:{_STATUS}|error"
    r"|(?:(?:the|this|that) )?(?:page|article|story|content)? ?(?:not|can.?t be|cannot be|could not be) found"
    r"|nothing found|access denied|just a moment|attention required|are you a (?:robot|human)|something went wrong"
    r"|(?:please )?(?:log|sign) ?(?:in|up)(?: to (?:continue|your account|read).*)?|register|subscribe(?: now)?"
    r"|before you continue(?: to .*)?|we (?:value|care about) your privacy|your privacy(?: choices)?|we use cookies"
    r"|cookies?(?: consent| settings| policy)?|privacy (?:policy|settings)|terms (?:of (?:use|service)|and conditions)"
    r"|about us|contact(?: us)?|search results(?: for\b.*| ?[-–|:(].*)?"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página no encontrada|stránka nenalezena|страница не найдена)\W*",
    re.IGNORECASE,
)
_SHORTEST_TEXT = 40  # characters


def is_a_notice(title: str | None, text: str) -> bool:
    """Whether it is an error, login or consent page, or next to empty."""
    return bool(_NOTICE.fullmatch(title or "")) or len(text) < _SHORTEST_TEXT


def holds_article(signs: Signs, title: str | None, log_odds: float) -> bool:
    """`log_odds`: those of an article against a listing, by the classifier. They decide what no rule does."""
    if title and _NOTICE.fullmatch(title) and not signs.has_a_declared_headline:
        return False
    if signs.is_named_an_index:
        return False
    if signs.is_a_plain_post:
        return True
    if signs.is_a_row_of_posts or signs.text_size < _SHORTEST_TEXT:
        return False
    return not signs.lists_pages or log_odds > 0
