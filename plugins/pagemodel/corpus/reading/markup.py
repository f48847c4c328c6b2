"""What the HTML of a page says."""

import re

from selectolax.lexbor import LexborHTMLParser

from pagemodel.corpus.reading.language import language_of
from pagemodel.corpus.reading.links import follows_none, link_to, resolver
from pagemodel.corpus.reading.page import Page

_HTML_START, _HTML_END = 24_000, 8_000
_UNSEEN = ["script", "style", "template", "noscript", "title", "iframe"]
_BEFORE_BLOCK = re.compile(
    r"<(?=/?(?:d(?:iv|[dtl]|etails)|li|p|t(?:[dhr]|able)|h(?:[1-6r]|eader)|b(?:r|lockquote|utton)|[uo]l|option|nav|main"
    r"|s(?:ection|ummary)|a(?:rticle|side|ddress)|f(?:ooter|orm|igure|igcaption)|pre|c(?:aption|enter))[\s/>])",
    re.IGNORECASE | re.ASCII,
)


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
    unfollowed = follows_none(page)
    for node in tree.css("a[href], area[href]"):
        if not (target := resolve(node.attrs.get("href") or "")):
            continue
        if not in_detail:
            page.links.append((target, "", False))
            continue
        anchor = node.text().strip() or (node.css_first("img[alt]") or node).attrs.get("alt") or ""
        page.links.append(link_to(target, anchor, node.attrs.get("rel") or "", unfollowed=unfollowed))
    tree.strip_tags(_UNSEEN)
    page.text = " ".join(tree.body.text().split()) if tree.body else ""
    page.language = language_of(page.text, tree.root.attrs.get("lang") if tree.root else None)
