"""A page's links into its own site, and what their look says of them."""

import re
from itertools import islice
from typing import NamedTuple

from pagemodel.content.articles import story_url
from pagemodel.page.document import Document, Element
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, words
from pagemodel.page.urls import address_of, site_of, without_anchor
from pagemodel.suggest.news.shapes import shape_of

_FILE = re.compile(r"(?i)\.(jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|css|js|ico|xml|rss|atom|gz|json|txt)$")
_NO_SECTION = re.compile(
    r"(?i)[/=?](tags?|authors?|autor\w*|auteurs?|schlagwort|etiquetas?|search|suche|login|log-in|sign-?(in|up)|register|"
    r"account|subscri\w+|abo|newsletters?|privacy[\w-]*|datenschutz|impressum|terms[\w-]*|cookies?[\w-]*|"
    r"contact(-us)?|kontakt|about(-us)?|advertis\w+|feeds?|rss|wp-\w+|offset|paged|page/\d+|page=\d+)([/.=?&]|$)"
)
_HEADINGS = ("h1", "h2", "h3", "h4")
_LAYOUT = {"has", "with", "no", "layout", "content", "container", "wrapper"}  # of an element that merely has a sidebar


class Link(NamedTuple):
    url: str
    element: Element
    headline: bool
    place: str  # menu, footer, aside or main


def links_of(document: Document) -> list[Link]:
    site, links = site_of(document.url), []
    for node in document.tree.css("a[href]") if document.kind == "html" else ():
        url = link_target(element := Element(document, node))
        if url and site_of(url) == site and not _FILE.search(address_of(url).path):
            place = _place(element)
            headline = place in ("main", "aside") and _is_headline(element)
            links.append(Link(without_anchor(url), element, headline, place))
    return links


def _is_headline(link: Element) -> bool:
    if {"tag", "author"}.intersection((link.attribute("rel") or "").split()):
        return False
    text = link.text
    unspaced = len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]", text))
    if len(text.split()) >= 4 or unspaced >= 8:
        return True
    parent = link.node.parent
    return (parent is not None and parent.tag in _HEADINGS) or link.node.css_first(", ".join(_HEADINGS)) is not None


def _place(link: Element) -> str:
    place = "main"
    for node in ancestors(link.node):
        role = node.attrs.get("role") if node.is_element_node else None
        if node.tag in ("article", "main") or role == "main":
            return "aside" if place == "aside" else "main"
        if node.tag in ("body", "html"):
            break
        if node.tag == "footer" or role == "contentinfo" or node.id == "footer":
            place = "footer"
        elif node.tag in ("nav", "header") or role in ("navigation", "banner"):
            place = "menu"
        elif node.tag == "aside" or (place == "main" and "sidebar" in words(node) and not words(node) & _LAYOUT):
            place = "aside"
    return place


def shows_headlines(document: Document) -> bool:
    """Enough of them to take the page for whole without its scripts."""
    return len({story_url(link.url) for link in links_of(document) if link.headline and link.place == "main"}) >= 3


def section_candidates(home: Document, links: list[Link], stories: set[str]) -> list[str]:
    """The menu first, and in it the top level first. From a page deep in the site, only what lies under it."""
    here = address_of(home.url)
    headlines = {story_url(link.url) for link in links if link.headline and shape_of(link.url).is_telling}
    story_shapes = {shape_of(url) for url in headlines | stories}
    ranks: dict[str, tuple[int, int]] = {}
    for link in links:
        name, there = story_url(link.url), address_of(link.url)
        if name in stories or name in headlines or name == story_url(home.url) or _NO_SECTION.search(link.url):
            continue
        if link.place != "menu" and (shape_of(name) in story_shapes or not 0 < len(link.element.text) <= 40):
            continue
        if link.place == "main" and _is_in_a_teaser(link, headlines):
            continue
        if there.host.removeprefix("www.") == here.host.removeprefix("www.") and there.path.startswith(_folder(home)):
            rank = ("menu", "main", "aside", "footer").index(link.place), there.path.rstrip("/").count("/")
            ranks[link.url] = min(rank, ranks.get(link.url, rank))
    return sorted(ranks, key=ranks.__getitem__)


def _is_in_a_teaser(link: Link, headlines: set[str]) -> bool:
    """Beside one headline stand its author and its tags. A section's name stands over several."""
    for node in islice(ancestors(link.element.node), 3):
        inner = node.css("a[href]")
        targets = (link_target(Element(link.element.document, anchor)) for anchor in inner[:30])
        if stories := {story_url(url) for url in targets if url} & headlines:
            return len(stories) == 1 and len(inner) < 30 and node.tag != "body"
    return False


def _folder(home: Document) -> str:
    path = address_of(home.url).path
    is_front = re.fullmatch(r"(?i)/(home|start|[^/]*\.\w+)?/?", path)
    return "/" if is_front else re.sub(r"/index\.\w+$", "", path).rstrip("/")
