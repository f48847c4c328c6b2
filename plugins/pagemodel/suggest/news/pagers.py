"""How a list of articles goes on, and what may be in the way of its button."""

import re
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import ancestors, words
from pagemodel.selectors.matches import elements
from pagemodel.suggest.clicks import alone, written
from pagemodel.suggest.news.links import Link
from pagemodel.suggest.pagination import pagination_of

_OFFSETS = re.compile(r"(?i)offset|start|from|skip|first|limitstart|o")
_CONSENT = {"consent", "cookie", "cookies", "gdpr", "cmp", "onetrust", "didomi", "privacy"}
_BUTTONS = "button, [role=button], input[type=button], a[onclick], a[href='#']"
_OPENS_MORE = re.compile(r"(?i)setting|manage|option|einstell|config|more|mehr")
_REFUSES = re.compile(r"(?i)reject|declin|refus|necessary|essential|ablehn|notwendig|rechaz|rifiut|weiger|odm[ií]t")


def pager_of(document: Document, stories: list[Link], links: list[Link]) -> dict[str, Any] | None:
    """The keys of a `paginate`. A `url` is given as what follows the list's own."""
    with suppress(UsageError):
        if pagination := pagination_of(document, [story.element for story in stories]):
            return pagination
    listed = {story.url for story in stories}
    numbered = (_numbered(document.url, link.url) for link in links if link.url not in listed)
    return min(filter(None, numbered), key=lambda pager: pager.get("step", 1), default=None)


def _numbered(first: str, url: str) -> dict[str, Any] | None:
    """A link that is this page's URL and a number leads on, in whichever language it says so."""
    here, there = urlsplit(first), urlsplit(url)
    if not here.query and (rest := re.fullmatch(rf"{re.escape(first.rstrip('/'))}(/(?:[a-z]+[/-])?)2(/?)", url)):
        return {"url": f"{rest[1][first.endswith('/') :]}${{page}}{rest[2]}", "start": 2, "optional": True}
    own, given = set(parse_qsl(here.query)), set(parse_qsl(there.query))
    if here[:3] != there[:3] or not own < given or len(given - own) > 1:
        return None
    [(key, value)] = given - own
    if not (value.isdecimal() and re.fullmatch(r"[\w.-]+", key)):
        return None
    number, suffix = int(value), f"{'&' if here.query else '?'}{key}=${{page}}"
    if _OFFSETS.fullmatch(key) and number > 2:
        start = int(number % 5 == 1 and number > 6)  # 11, 21, 31 count from one
        return {"url": suffix, "start": start, "step": number - start}
    return {"url": suffix} if number == 2 and not re.search(r"(?i)id|cat|sec|rub", key) else None


def consent_button(document: Document) -> str | dict[str, str] | None:
    """The one that refuses, where there is one."""
    controls = (Element(document, node) for node in document.tree.css(_BUTTONS) if _asks_for_consent(node))
    buttons = [button for button in controls if button.visible and not _OPENS_MORE.search(button.text)]
    for button in sorted(buttons, key=lambda button: not _REFUSES.search(button.text)):
        with suppress(UsageError):
            # Once the banner is gone, the selector must not find something else to click.
            if len(elements(document.root, selector := alone(document, button))) == 1:
                return written(selector)
    return None


def _asks_for_consent(button: LexborNode) -> bool:
    around = takewhile(lambda part: part.tag not in ("body", "footer"), (button, *islice(ancestors(button), 4)))
    return any(_CONSENT & words(part) or "cookie" in text_of(part)[:300].lower() for part in around)
