"""What the HTML of a page says."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from pagemodel.corpus.reading._language import language_of
from pagemodel.corpus.reading._page import Page
from pagemodel.page._urls import absolute, is_web

_HTML_START, _HTML_END = 24_000, 8_000
_UNSEEN = ["script", "style", "template", "noscript", "title", "iframe"]
_BEFORE_BLOCK = re.compile(
    r"<(?=/?(?:d(?:iv|[dtl]|etails)|li|p|t(?:[dhr]|able)|h(?:[1-6r]|eader)|b(?:r|lockquote|utton)|[uo]l|option|nav|main"
    r"|s(?:ection|ummary)|a(?:rticle|side|ddress)|f(?:ooter|orm|igure|igcaption)|pre|c(?:aption|enter))[\s/>])",
    re.IGNORECASE | re.ASCII,
)
# Most links are such that the URL standard leaves them as they are, and parsing them is the main cost of a page.
_PLAIN_LINK = re.compile(
    r"(https?://(?:(?!xn--)[a-z\d-]+\.)+[a-z]+(?=/))?(?!//)(?:/(?!\.|%2[eE])[\w.~%:,()+=@-]*)+"
    r"(?:\?[\w.~%:,()+=&/-]*)?(?:#[\w.%-]*)?",
    re.ASCII,
)
_ORIGIN = re.compile(r"https?://[^/]+")
_NOFOLLOW = re.compile(r"(?i)\b(nofollow|ugc|sponsored)\b")


def resolver(url: str, base: str | None) -> Callable[[str], str | None]:
    """Makes a page's references absolute. One that leads to no web address gives None."""
    start = (base and absolute(base, url)) or absolute(url)
    origin = _ORIGIN.match(start or "")

    def resolve(reference: str) -> str | None:
        if origin and (plain := _PLAIN_LINK.fullmatch(reference)):
            return reference if plain[1] else origin[0] + reference
        target = absolute(reference, start)
        return target if target and is_web(target) else None

    return resolve


def read_markup(page: Page, html: str, *, in_detail: bool) -> None:
    """The details are those that only a corpus keeps: anchor texts, meta tags, scripts and markup."""
    # The spaces keep the words of two blocks apart, while a word with a tag inside stays whole.
    tree = LexborHTMLParser(_BEFORE_BLOCK.sub(" <", html))
    base = tree.css_first("base[href]")
    resolve = resolver(page.url, base.attrs.get("href") if base else None)
    if title := tree.css_first("title:not(svg title)"):
        page.title = " ".join(title.text().split()) or None
    if in_detail:
        page.html = html if len(html) <= _HTML_START + _HTML_END else f"{html[:_HTML_START]}\n{html[-_HTML_END:]}"
        page.scripts = [url for node in tree.css("script[src]") if (url := resolve(node.attrs.get("src") or ""))]
        for attributes in (node.attributes for node in tree.css("meta[content]")):
            if name := attributes.get("name") or attributes.get("property"):
                page.meta.append((name.lower(), attributes["content"] or ""))
    follows_none = any(name == "robots" and _NOFOLLOW.search(value) for name, value in page.meta)
    for node in tree.css("a[href], area[href]"):
        if not (target := resolve(node.attrs.get("href") or "")):
            continue
        if not in_detail:
            page.links.append((target, "", False))
            continue
        anchor = " ".join(node.text().split())
        if not anchor:
            anchor = (node.css_first("img[alt]") or node).attrs.get("alt") or ""
        page.links.append((target, anchor[:500], follows_none or bool(_NOFOLLOW.search(node.attrs.get("rel") or ""))))
    tree.strip_tags(_UNSEEN)
    page.text = " ".join(tree.body.text().split()) if tree.body else ""
    page.language = language_of(page.text, tree.root.attrs.get("lang") if tree.root else None)
