"""How a list of articles goes on, and what may be in the way of its button."""

import re
from contextlib import suppress
from itertools import takewhile
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import words
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import upwards
from pagemodel.suggest._pagination import Pagination, pagination_of
from pagemodel.suggest.clicks import alone, written
from pagemodel.suggest.news._links import Link

_OFFSETS = re.compile(r"(?i)offset|start|from|skip|first|limitstart|o")
_NO_PAGE_NUMBER = re.compile(r"(?i)id|cat|sec|rub")
_CONSENT = {"consent", "cookie", "cookies", "gdpr", "cmp", "onetrust", "didomi", "privacy"}
_BUTTONS = "button, [role=button], input[type=button], a[onclick], a[href='#']"
_OPENS_MORE = re.compile(r"(?i)setting|manage|option|einstell|config|more|mehr")
_REFUSES = re.compile(r"(?i)reject|declin|refus|necessary|essential|ablehn|notwendig|rechaz|rifiut|weiger|odm[ií]t")


def pager_of(document: Document, stories: list[Link], links: list[Link]) -> Pagination | None:
    """The keys of a `paginate`. A `url` is given as what follows the list's own."""
    with suppress(UsageError):
        if pagination := pagination_of(document, [story.element for story in stories]):
            return pagination
    listed = {story.url for story in stories}
    numbered = (_numbered(document.url, link.url) for link in links if link.url not in listed)
    return min(filter(None, numbered), key=lambda pager: pager.get("step", 1), default=None)


def _numbered(first: str, url: str) -> Pagination | None:
    """A link that is the first page's URL and a number leads on, in whichever language it says so."""
    return _numbered_in_path(first, url) or _numbered_in_query(first, url)


def _numbered_in_path(first: str, url: str) -> Pagination | None:
    second_page = re.fullmatch(rf"{re.escape(first.rstrip('/'))}(?P<before>/(?:[a-z]+[/-])?)2(?P<after>/?)", url)
    if second_page is None or urlsplit(first).query:
        return None
    before = second_page["before"]
    if first.endswith("/"):
        before = before.removeprefix("/")
    return {"url": f"{before}${{page}}{second_page['after']}", "start": 2, "optional": True}


def _numbered_in_query(first: str, url: str) -> Pagination | None:
    added = _added_number(first, url)
    if added is None:
        return None
    key, number = added
    separator = "&" if urlsplit(first).query else "?"
    suffix = f"{separator}{key}=${{page}}"
    if _OFFSETS.fullmatch(key) and number > 2:
        start = int(number % 5 == 1 and number > 6)  # 11, 21, 31 count from one
        return {"url": suffix, "start": start, "step": number - start}
    if number == 2 and not _NO_PAGE_NUMBER.search(key):
        return {"url": suffix}
    return None


def _added_number(first: str, url: str) -> tuple[str, int] | None:
    """The key and the number of a parameter, if that is all that the URL adds to the first."""
    here = urlsplit(first)
    there = urlsplit(url)
    if (here.scheme, here.netloc, here.path) != (there.scheme, there.netloc, there.path):
        return None
    own = set(parse_qsl(here.query))
    given = set(parse_qsl(there.query))
    if not own < given or len(given - own) > 1:
        return None
    [(key, value)] = given - own
    if not (value.isdecimal() and re.fullmatch(r"[\w.-]+", key)):
        return None
    return key, int(value)


def consent_button(document: Document) -> str | dict[str, str] | None:
    """The locator of a button that closes the consent banner: the one that refuses, where there is one."""
    controls = (Element(document, node) for node in document.tree.css(_BUTTONS) if _asks_for_consent(node))
    buttons = [button for button in controls if button.visible and not _OPENS_MORE.search(button.text)]
    for button in sorted(buttons, key=lambda button: not _REFUSES.search(button.text)):
        with suppress(UsageError):
            # Once the banner is gone, the selector must not find something else to click.
            selector = alone(document, button)
            if len(elements(document.root, selector)) == 1:
                return written(selector)
    return None


def _asks_for_consent(button: LexborNode) -> bool:
    around = takewhile(lambda part: part.tag not in ("body", "footer"), upwards(button, 4))
    return any(_CONSENT & words(part) or "cookie" in text_of(part)[:300].lower() for part in around)
