"""What the HTML of a page says."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagemodel.corpus.reading._language import language_of
from pagemodel.corpus.reading._links import Resolver, follows_none, link_to, resolver
from pagemodel.corpus.reading.page import Link, Page, Pairs

_HTML_START = 24_000  # characters that are kept of long markup
_HTML_END = 8_000
_LINKS = "a[href], area[href]"
_UNSEEN = ["script", "style", "template", "noscript", "title", "iframe"]
_BEFORE_BLOCK = re.compile(
    r"<(?=/?(?:d(?:iv|[dtl]|etails)|li|p|t(?:[dhr]|able)|h(?:[1-6r]|eader)|b(?:r|lockquote|utton)|[uo]l|option|nav|main"
    r"|s(?:ection|ummary)|a(?:rticle|side|ddress)|f(?:ooter|orm|igure|igcaption)|pre|c(?:aption|enter))[\s/>])",
    re.IGNORECASE | re.ASCII,
)


def read_markup(page: Page, html: str, *, in_detail: bool) -> None:
    """Fill in the page from its HTML. The details are anchor texts, meta tags, scripts and markup."""
    # The spaces keep the words of two blocks apart, while a word with a tag inside stays whole.
    tree = LexborHTMLParser(_BEFORE_BLOCK.sub(" <", html))
    resolve = resolver(page.url, _attribute(tree.css_first("base[href]"), "href"))
    page.title = _text(tree.css_first("title:not(svg title)")) or None
    if in_detail:
        page.html = _both_ends(html)
        page.scripts = _addresses(tree.css("script[src]"), "src", resolve)
        page.meta = _meta_tags(tree)
        page.links = _links_in_detail(tree, resolve, unfollowed=follows_none(page))
    else:
        page.links = [(target, "", False) for target in _addresses(tree.css(_LINKS), "href", resolve)]
    tree.strip_tags(_UNSEEN)
    page.text = _text(tree.body)
    page.language = language_of(page.text, _attribute(tree.root, "lang"))


def _attribute(node: LexborNode | None, name: str) -> str | None:
    if node is None:
        return None
    return node.attrs.get(name)


def _text(node: LexborNode | None) -> str:
    if node is None:
        return ""
    return " ".join(node.text().split())


def _both_ends(html: str) -> str:
    if len(html) <= _HTML_START + _HTML_END:
        return html
    return f"{html[:_HTML_START]}\n{html[-_HTML_END:]}"


def _addresses(nodes: list[LexborNode], attribute: str, resolve: Resolver) -> list[str]:
    return [url for node in nodes if (url := resolve(node.attrs.get(attribute) or ""))]


def _meta_tags(tree: LexborHTMLParser) -> Pairs:
    tags = []
    for node in tree.css("meta[content]"):
        attributes = node.attributes
        if name := attributes.get("name") or attributes.get("property"):
            tags.append((name.lower(), attributes["content"] or ""))
    return tags


def _links_in_detail(tree: LexborHTMLParser, resolve: Resolver, *, unfollowed: bool) -> list[Link]:
    links = []
    for node in tree.css(_LINKS):
        if target := resolve(node.attrs.get("href") or ""):
            anchor = node.text().strip() or (node.css_first("img[alt]") or node).attrs.get("alt") or ""
            links.append(link_to(target, anchor, node.attrs.get("rel") or "", unfollowed=unfollowed))
    return links
