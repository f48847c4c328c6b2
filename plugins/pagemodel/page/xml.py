"""XML as a document. Its elements go by their local names, and remember which prefixes they answer to."""

import re
from html.entities import html5
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.page._xml_names import OUTRANKED, PREFIXED, PREFIXES, XmlNames
from pagemodel.page._xpath import TwinTree
from pagemodel.page.document import Document, Element, Item, empty_tree
from pagemodel.page.errors import PageError
from pagemodel.page.nodes import ancestors, parent_id

_FEED_ROOT = r"(?:[\w.-]+:)?(?:rss|feed|urlset|sitemapindex)|rdf:rdf"
_PROLOG = r"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE\s(?!html)[^>\[]*(?:\[.*?\]\s*)?>)*+"
_FEED_START = re.compile(rf"{_PROLOG}<(?:{_FEED_ROOT})[\s>]", re.IGNORECASE | re.DOTALL)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(#?\w+;)?", re.DOTALL)


def is_feed(text: str) -> bool:
    """Whether it begins as a feed or a sitemap does."""
    return bool(_FEED_START.match(text[:10_000]))


def is_feed_shown_as_html(document: Document) -> bool:
    """Whether a browser was sent a feed or a sitemap, and took it for a page."""
    head = document.tree.css_first("html > head")
    body = document.tree.css_first("html > body")
    root = body and body.first_child
    return bool(head and root and head.first_child is None and re.fullmatch(_FEED_ROOT, root.tag or ""))


def with_xml_entities(text: str) -> str:
    """The text with `&nbsp;` or a bare `&` spelled as XML wants. A feed served as HTML may have them."""

    def spelled(match: re.Match[str]) -> str:
        if match[0] == "&":
            return "&amp;"
        if letters := html5.get(match[1] or ""):
            return "".join(f"&#{ord(letter)};" for letter in letters)
        return match[0]

    return _AMPERSAND.sub(spelled, text)


def parse_xml(url: str, text: str) -> Document:
    from lxml import etree

    # libxml2 refuses entities that multiply, and nesting past 256.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"the response is not well-formed XML: {error.msg}", url) from None
    document = Document(url, empty_tree(), kind="xml", source=etree.tostring(root, encoding="unicode"))
    nodes = _copy_into(document, root)
    document.names = _mark_names(root, nodes)
    for element in nodes:
        element.tag = _local(element.tag)
    if language := root.get("lang"):
        document.root.node.attrs["lang"] = language
    # XPath tells letter case apart, which the CSS tree forgets.
    document.cache["xpath"] = TwinTree(root, nodes, {node.mem_id: element for element, node in nodes.items()})
    return document


def foremost(items: list[Item]) -> Item:
    """The match that a field reads: an item's own `title`, though a `media:title` lies deeper in it and comes first."""
    first = items[0]
    if not isinstance(first, Element) or first.document.kind != "xml" or PREFIXED not in first.node.attrs:
        return first
    plain = _first_unprefixed(items, first.node.tag)
    if plain and parent_id(plain.node) in {around.mem_id for around in ancestors(first.node)}:
        return plain
    return first


def _first_unprefixed(items: list[Item], tag: str | None) -> Element | None:
    for item in items:
        if isinstance(item, Element) and item.node.tag == tag and PREFIXED not in item.node.attrs:
            return item
    return None


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _copy_into(document: Document, root: Any) -> dict[Any, LexborNode]:
    nodes: dict[Any, LexborNode] = {}
    for element in root.iter():
        node = nodes[element] = document.tree.create_node(_local(element.tag))
        for name, value in element.items():
            local = _local(name)
            if local == name or local not in element.attrib:
                element.attrib[local] = node.attrs[local.lower()] = value
        if element.text:
            node.insert_child(element.text)
        parent = nodes.get(element.getparent()) or document.root.node
        parent.insert_child(node, move=True)
        if element.tail:
            parent.insert_child(element.tail)
    return nodes


def _mark_names(root: Any, nodes: dict[Any, LexborNode]) -> XmlNames:
    from lxml import etree

    names = XmlNames()
    prefixes: dict[str, set[str]] = {}  # by namespace
    for _, (prefix, namespace) in etree.iterwalk(root, events=("start-ns",)):
        if prefix:
            prefixes.setdefault(f"{{{namespace}", set()).add(prefix.lower())
            names.namespaces.setdefault(prefix.lower(), namespace)
    if not prefixes:
        return names
    unprefixed = {(element.getparent(), _local(element.tag)) for element in nodes if not element.prefix}
    for element, node in nodes.items():
        namespace, _, local = element.tag.rpartition("}")
        if namespace in prefixes:
            node.attrs[PREFIXES] = " ".join(prefixes[namespace])
        if element.prefix:
            node.attrs[PREFIXED] = ""
            if (element.getparent(), local) in unprefixed:
                node.attrs[OUTRANKED] = ""
                names.outranked.add(local.lower())
    return names
