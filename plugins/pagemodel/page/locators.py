"""Finds what a selector matches in a snapshot."""

import json
import re
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode, SelectolaxError

from pagemodel.model.css import SCOPE_MARK, TEXT_MARK, as_first_spelled, chains, for_engine, without_prefixes
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page import fetched
from pagemodel.page._labels import beside_label
from pagemodel.page._xpath import by_xpath
from pagemodel.page.document import Document, Element, Item, Value, clean, document_of, elements_after, own_text
from pagemodel.page.errors import Hopeless, NeedsBrowser
from pagemodel.page.json import by_json
from pagemodel.page.parser import parse_html
from pagemodel.page.text import shown_text
from pagemodel.page.xml import foremost

_SIDEWAYS = re.compile(rf"\[{SCOPE_MARK}\]\S*?\s*[+~]")


def itself(value: Value) -> Selector:
    """A selector that matches this value anywhere, for a scope that is not on the page."""
    return Selector("value", json.dumps([value.value, value.from_json]))


def locate(scope: Document | Item, selector: Selector) -> list[Item]:
    """The matches inside the scope, in document order."""
    if selector == ITSELF:
        if isinstance(scope, Document):
            return [scope.data or scope.root]
        return [scope]
    if selector.kind == "value":
        return [Value(*json.loads(selector.text))]
    if selector.kind == fetched.SELECTOR_KIND and isinstance(scope, Document):
        return [Value(value) for value in fetched.find_answer(scope.fetched, selector)]
    if selector.kind == "json":
        return by_json(scope, selector.text)
    if isinstance(scope, Value):
        raise Hopeless(f"the current value is no element, so `{selector}` cannot look in it; use `json` or `in: page`")
    if selector.kind == "header":
        return _by_header(document_of(scope), selector.text)
    if selector.kind == "css":
        return list(by_css(scope, selector.text))
    if selector.kind == "xpath":
        return by_xpath(scope, selector.text)
    if selector.kind == "label":
        return beside_label(_element_of(scope), selector.text)
    return _by_link_text(scope, clean(selector.text), whole=selector.kind == "link_text")


def locate_first(scope: Document | Item, selector: Selector) -> list[Item]:
    """The match that a field reads, or none. In a page, the search for plain CSS stops there."""
    if isinstance(scope, Document) and scope.kind == "html" and (css := _plain_css(selector)):
        try:
            node = scope.tree.css_first(css)
        except SelectolaxError:
            raise _no_css(css) from None
        return [] if node is None else [Element(scope, node)]
    items = locate(scope, selector)
    return items and [foremost(items)]


@lru_cache(maxsize=1024)
def _plain_css(selector: Selector) -> str | None:
    """The CSS for Lexbor, if one search of a tree finds all the matches."""
    if selector.kind != "css":
        return None
    match _plan(selector.text, in_xml=False):
        case [[css]] if css != "." and SCOPE_MARK not in css and TEXT_MARK not in css:
            return css
    return None


def _no_css(css: str) -> Hopeless:
    return Hopeless(f"`{css}` is not a CSS selector once its variables are filled in")


def _by_header(document: Document, name: str) -> list[Item]:
    if (text := document.headers.get(name.lower())) is None:
        return []
    return [Value(text.encode(errors="surrogateescape").decode(errors="replace"), from_json=False)]


def _element_of(scope: Document | Element) -> Element:
    return scope.root if isinstance(scope, Document) else scope


def _by_link_text(scope: Document | Element, wanted: str, *, whole: bool) -> list[Item]:
    def fits(text: str) -> bool:
        if whole:
            return text == wanted
        return wanted in text

    return [link for link in by_css(scope, "a") if fits(link.text) or fits(shown_text(link))]


def former_matches(scope: Document | Item, selector: Selector) -> list[Item] | None:
    """What format version 1 matched, or None where that cannot differ."""
    if isinstance(scope, Value):
        return None
    document = document_of(scope)
    if document.served_as_html:
        if isinstance(scope, Document):
            return locate(_as_html(document), selector)
        return locate(as_first_parsed(scope), selector)
    if selector.kind == "label":
        return beside_label(_element_of(scope), selector.text, controls=False)
    if not document.names.namespaces:
        former = document.kind == "html" and _former_css(selector)
        return list(_select(scope, former)) if former else None
    if selector.kind == "css" and selector != ITSELF:
        return list(by_css(scope, without_prefixes(selector.text), any_namespace=True))
    if selector.kind == "xpath":
        return by_xpath(scope, selector.text, any_namespace=True)
    return None


@lru_cache(maxsize=1024)
def _former_css(selector: Selector) -> str | None:
    """None where Lexbor is given the same now."""
    if (css := _plain_css(selector)) is None:
        return None
    former = as_first_spelled(selector.text)
    return former if former != css else None


def as_first_parsed(element: Element) -> Element:
    """The element as format version 1 parsed it, which took a feed served as HTML for a page.

    The items of such a feed are still known by that reading.
    """
    document = element.document
    if not document.served_as_html:
        return element
    key = ("as html", element.node.tag)
    if key not in document.cache:
        document.cache[key] = _twins_in_html(document, element.node.tag)
    twins: dict[int, Element] = document.cache[key]
    return twins.get(element.node.mem_id, element)


def _twins_in_html(feed: Document, tag: str | None) -> dict[int, Element]:
    page = _as_html(feed)
    in_feed = [node.mem_id for node in feed.root.node.traverse() if node.tag == tag]
    in_page = [Element(page, node) for node in page.root.node.traverse() if _local_name(node) == tag]
    if len(in_feed) != len(in_page):
        return {}
    return dict(zip(in_feed, in_page, strict=True))


def _as_html(feed: Document) -> Document:
    if "as html" not in feed.cache:
        feed.cache["as html"] = parse_html(feed.url, feed.served_as_html or "")
    page: Document = feed.cache["as html"]
    return page


def _local_name(node: LexborNode) -> str:
    return (node.tag or "").rpartition(":")[2]


@lru_cache(maxsize=1024)
def _plan(css: str, in_xml: bool) -> list[list[str]]:
    """Each alternative of a selector, as its parts between `>>>`."""
    if in_xml:
        css = without_prefixes(css)
    return [[for_engine(part) for part in chain] for chain in chains(css)]


def by_css(scope: Document | Element, css: str, *, any_namespace: bool = False) -> list[Element]:
    document = scope if isinstance(scope, Document) else scope.document  # no call, as this runs for every field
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
    if host.tag in ("iframe", "frame"):
        return _select(inner, css)
    # The root of a shadow tree is no element of the page, so it must not match.
    return _select(inner.root, css)


def _select(scope: Document | Element, css: str) -> list[Element]:
    element = scope.root if isinstance(scope, Document) else scope
    if css == ".":
        return [element]
    worded = _mark_texts(element.node) if TEXT_MARK in css else ()
    try:
        if SCOPE_MARK in css:
            nodes = _relative(element.node, css)
        else:
            nodes = element.node.css(css)
            while nodes and element is scope and nodes[0].mem_id == element.node.mem_id:
                del nodes[0]  # an element is not inside itself
    except SelectolaxError:
        raise _no_css(css) from None
    finally:
        for node in worded:
            del node.attrs[TEXT_MARK]
    if "," in css:  # Lexbor lists an element once for each selector that matches it
        nodes = list({node.mem_id: node for node in nodes}.values())
    return [Element(element.document, node) for node in nodes]


def _mark_texts(scope: LexborNode) -> list[LexborNode]:
    """Gives the elements that have a text of their own, and now have it in an attribute too."""
    marked = []
    for node in scope.css("*"):
        if text := own_text(node):
            node.attrs[TEXT_MARK] = text
            marked.append(node)
    return marked


def _relative(node: LexborNode, css: str) -> list[LexborNode]:
    siblings = islice(elements_after(node), _sideways_reach(css))
    node.attrs[SCOPE_MARK] = ""
    try:
        return [found for start in (node, *siblings) for found in start.css(css)]
    finally:
        del node.attrs[SCOPE_MARK]


def _sideways_reach(css: str) -> int | None:
    """How many following siblings a selector can reach, or None for all. Stopping there keeps long lists linear."""
    if not _SIDEWAYS.search(css):
        return 0
    if "~" in css:
        return None
    return css.count("+")
