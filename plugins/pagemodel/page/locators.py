"""Finds what a selector matches in a snapshot."""

import json
import re
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode, SelectolaxError

from pagemodel.model.css import SCOPE_MARK, chains, for_engine, without_prefixes
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element, Item, Value, clean, elements_after
from pagemodel.page.errors import Hopeless, NeedsBrowser
from pagemodel.page.json import by_json
from pagemodel.page.labels import beside_label
from pagemodel.page.parser import parse_html
from pagemodel.page.text import shown_text
from pagemodel.page.xpath import by_xpath

_SIDEWAYS = re.compile(rf"\[{SCOPE_MARK}\]\S*?\s*[+~]")


def itself(value: Value) -> Selector:
    """A selector that matches this value anywhere, for a scope that is not on the page."""
    return Selector("value", json.dumps([value.value, value.from_json]))


def locate(scope: Document | Item, selector: Selector) -> list[Item]:
    """The matches inside the scope, in document order."""
    if selector == ITSELF:
        return [(scope.data or scope.root) if isinstance(scope, Document) else scope]
    if selector.kind == "value":
        return [Value(*json.loads(selector.text))]
    if selector.kind == "json":
        return by_json(scope, selector.text)
    if isinstance(scope, Value):
        raise Hopeless(f"the current value is no element, so `{selector}` cannot look in it; use `json` or `in: page`")
    if selector.kind == "css":
        return list(by_css(scope, selector.text))
    if selector.kind == "xpath":
        return by_xpath(scope, selector.text)
    if selector.kind == "label":
        return beside_label(scope.root if isinstance(scope, Document) else scope, selector.text)
    wanted, whole = clean(selector.text), selector.kind == "link_text"

    def fits(text: str) -> bool:
        return text == wanted if whole else wanted in text

    return [link for link in by_css(scope, "a") if fits(link.text) or fits(shown_text(link))]


def former_matches(scope: Document | Item, selector: Selector) -> list[Item] | None:
    """What format version 1 matched, or None where that cannot differ."""
    if isinstance(scope, Value):
        return None
    document = scope if isinstance(scope, Document) else scope.document
    if document.served_as_html:
        former = _as_html(document) if isinstance(scope, Document) else as_first_parsed(scope)
        return locate(former, selector)
    if selector.kind == "label":
        return beside_label(scope.root if isinstance(scope, Document) else scope, selector.text, controls=False)
    if document.names.namespaces and selector.kind == "css" and selector != ITSELF:
        return list(by_css(scope, without_prefixes(selector.text), any_namespace=True))
    if document.names.namespaces and selector.kind == "xpath":
        return by_xpath(scope, selector.text, any_namespace=True)
    return None


def as_first_parsed(element: Element) -> Element:
    """Format version 1 read a feed that is served as HTML as a page. Its items are still known by that reading."""
    document, tag = element.document, element.node.tag
    if not document.served_as_html:
        return element
    if ("as html", tag) not in document.cache:
        page = _as_html(document)
        in_feed = [node.mem_id for node in document.root.node.traverse() if node.tag == tag]
        in_page = [Element(page, node) for node in page.root.node.traverse() if _local_name(node) == tag]
        pairs = zip(in_feed, in_page, strict=True) if len(in_feed) == len(in_page) else ()
        document.cache["as html", tag] = dict(pairs)
    twins: dict[int, Element] = document.cache["as html", tag]
    return twins.get(element.node.mem_id, element)


def _as_html(feed: Document) -> Document:
    if "as html" not in feed.cache:
        feed.cache["as html"] = parse_html(feed.url, feed.served_as_html or "")
    page: Document = feed.cache["as html"]
    return page


def _local_name(node: LexborNode) -> str:
    return (node.tag or "").rpartition(":")[2]


@lru_cache(maxsize=1024)
def _plan(css: str, in_xml: bool) -> list[list[str]]:
    return [[for_engine(part) for part in chain] for chain in chains(without_prefixes(css) if in_xml else css)]


def by_css(scope: Document | Element, css: str, *, any_namespace: bool = False) -> list[Element]:
    document = scope if isinstance(scope, Document) else scope.document
    if document.names.namespaces and not any_namespace:
        css = document.names.in_css(css)
    matches = []
    for first, *deeper in _plan(css, document.kind == "xml"):
        found = _select(scope, first)
        for part in deeper:
            if document.hidden is None and any(host.node.mem_id not in host.document.inner for host in found):
                raise NeedsBrowser("`>>>` needs a browser; use `engine: auto`")
            found = [element for host in found for element in _select_inside(host, part)]
        matches += found
    return matches


def _select_inside(host: Element, css: str) -> list[Element]:
    if (inner := host.document.inner.get(host.node.mem_id)) is None:
        return []
    # The root of a shadow tree is no element of the page, so it must not match.
    return _select(inner if host.tag in ("iframe", "frame") else inner.root, css)


def _select(scope: Document | Element, css: str) -> list[Element]:
    element = scope.root if isinstance(scope, Document) else scope
    if css == ".":
        return [element]
    relative = SCOPE_MARK in css
    try:
        nodes = _relative(element.node, css) if relative else element.node.css(css)
    except SelectolaxError:
        raise Hopeless(f"`{css}` is not a CSS selector once its variables are filled in") from None
    if "," in css:  # Lexbor lists an element once for each selector that matches it
        nodes = list({node.mem_id: node for node in nodes}.values())
    if nodes and element is scope and not relative and nodes[0].mem_id == element.node.mem_id:
        del nodes[0]
    return [Element(element.document, node) for node in nodes]


def _relative(node: LexborNode, css: str) -> list[LexborNode]:
    # Searching only as far as each `+` can reach keeps a long list of siblings linear.
    reach = (None if "~" in css else css.count("+")) if _SIDEWAYS.search(css) else 0
    node.attrs[SCOPE_MARK] = ""
    try:
        return [found for start in (node, *islice(elements_after(node), reach)) for found in start.css(css)]
    finally:
        del node.attrs[SCOPE_MARK]
