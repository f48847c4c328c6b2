"""Makes a document of a response's bytes."""

import gzip
import io
import zlib

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from pagemodel.page._document import Document, Value, empty_tree
from pagemodel.page._errors import Hopeless, NotAPage, PageError
from pagemodel.page._json import parse_json
from pagemodel.page._xpath import TwinTree

MAX_PAGE_BYTES = 64_000_000  # above the 50 MiB that a sitemap may have
MAX_FILE_BYTES = 256_000_000
_XML_STARTS = ("<?xml", "<urlset", "<sitemapindex", "<rss", "<feed")


def too_large(limit: int, url: str) -> Hopeless:
    return Hopeless(f"the response is larger than the limit of {limit // 1_000_000} MB", url)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_html(content_type: str) -> bool:
    return media_type(content_type) in ("text/html", "application/xhtml+xml", "")


def may_be_readable(content_type: str) -> bool:
    kind = media_type(content_type)
    return not kind or kind.startswith("text/") or kind.endswith(("xml", "json", "gzip", "octet-stream", "javascript"))


def not_a_page(content_type: str, url: str) -> NotAPage:
    return NotAPage(f"this is a file ({media_type(content_type)}), not a page; `download` stores files", url)


def parse_response(url: str, content_type: str, body: bytes, *, scripting: bool = False) -> Document:
    if body.startswith(b"\x1f\x8b"):
        body, content_type = unzipped(body, url), "application/octet-stream"
    kind = media_type(content_type)
    text = html_to_unicode(content_type, body)[1]
    # Servers often send data under a general type.
    start = text[:200].lstrip()
    if is_html(kind) and (kind or not start.startswith(("{", "[", *_XML_STARTS)) or "<html" in text[:1000]):
        return _html(url, text, scripting=scripting)
    if kind.endswith("xml") or start.startswith(_XML_STARTS):
        return _xml(url, text)
    if kind.endswith("json") or start.startswith(("{", "[")):
        try:
            return _plain(url, text, "json", Value(parse_json(text)))
        except ValueError as error:
            if kind.endswith("json"):
                raise PageError(f"the response is not valid JSON: {error}", url) from None
    if "\0" in text[:2000] or not may_be_readable(kind) or body.startswith(b"%PDF"):
        raise not_a_page(content_type, url)
    return _plain(url, text, "text", None)


def unzipped(body: bytes, url: str) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_PAGE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"the gzip file is damaged: {error}", url) from None
    if len(plain) > MAX_PAGE_BYTES:
        raise too_large(MAX_PAGE_BYTES, url)
    return plain


def _html(url: str, text: str, *, scripting: bool) -> Document:
    # Parsed apart, a <div> or an unclosed tag in <noscript> cannot reshape the page around it.
    tree = LexborHTMLParser(text, scripting=True)
    for noscript in () if scripting else tree.css("noscript"):
        if (raw := noscript.first_child) is not None and raw.is_text_node:
            content = LexborHTMLParser(f"<!doctype html><body>{raw.text_content}")
            raw.decompose()
            for node in content.css("body")[0].iter(include_text=True):
                noscript.insert_child(node)
    return Document(url, tree)


def _plain(url: str, text: str, kind: str, data: Value | None) -> Document:
    tree = LexborHTMLParser("<!doctype html><pre></pre>")
    tree.css("pre")[0].insert_child(text)
    return Document(url, tree, kind, text, data)


def _xml(url: str, text: str) -> Document:
    from lxml import etree

    # libxml2 refuses entities that multiply, and nesting past 256.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"the response is not well-formed XML: {error.msg}", url) from None
    tree = empty_tree()
    document = Document(url, tree, "xml", etree.tostring(root, encoding="unicode"))
    nodes: dict[object, LexborNode] = {None: document.root.node}
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        node = nodes[element] = tree.create_node(element.tag)
        for name, value in element.items():
            local = name.rpartition("}")[2]
            if local == name or local not in element.attrib:
                element.attrib[local] = node.attrs[local.lower()] = value
        if element.text:
            node.insert_child(element.text)
        parent = nodes[element.getparent()]
        parent.insert_child(node, move=True)
        if element.tail:
            parent.insert_child(element.tail)
    if language := root.get("lang"):
        document.root.node.attrs["lang"] = language
    del nodes[None]
    # XPath tells letter case apart, which the CSS tree forgets.
    document.cache["xpath"] = TwinTree(root, nodes, {node.mem_id: element for element, node in nodes.items()})
    return document
