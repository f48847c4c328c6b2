"""A page's links, which mean the same whether they were read from its HTML or from a WAT record."""

import re
from collections.abc import Callable

from pagemodel.corpus.reading.page import Link, Page
from pagemodel.page.urls import absolute, is_web

Resolver = Callable[[str], str | None]

# Most links are such that the URL standard leaves them as they are, and parsing them is the main cost of a page.
_PLAIN_LINK = re.compile(
    r"(?P<origin>https?://(?:(?!xn--)[a-z\d-]+\.)+[a-z]+(?=/))?(?!//)(?:/(?!\.|%2[eE])[\w.~%:,()+=@-]*)+"
    r"(?:\?[\w.~%:,()+=&/-]*)?(?:#[\w.%-]*)?",
    re.ASCII,
)
_ORIGIN = re.compile(r"https?://[^/]+")
_NOFOLLOW = re.compile(r"(?i)\b(nofollow|ugc|sponsored)\b")
_FOLLOWS_NONE = re.compile(r"(?i)(^|[,\s])nofollow\b|(^|,)\s*none\s*(,|$)")
_LONGEST_ANCHOR = 500


def resolver(url: str, base: str | None) -> Resolver:
    """A function that makes a page's references absolute. One that leads to no web address gives None."""
    start = (base and absolute(base, url)) or absolute(url)
    origin = _ORIGIN.match(start or "")

    def resolve(reference: str) -> str | None:
        if origin and (plain := _PLAIN_LINK.fullmatch(reference)):
            if plain["origin"]:
                return reference
            return origin[0] + reference
        target = absolute(reference, start)
        if target and is_web(target):
            return target
        return None

    return resolve


def follows_none(page: Page) -> bool:
    """Whether a robots meta tag makes every link of the page nofollow."""
    return any(name == "robots" and _FOLLOWS_NONE.search(value) for name, value in page.meta)


def link_to(target: str, anchor: str, rel: str, *, unfollowed: bool) -> Link:
    return target, " ".join(anchor.split())[:_LONGEST_ANCHOR], unfollowed or bool(_NOFOLLOW.search(rel))
