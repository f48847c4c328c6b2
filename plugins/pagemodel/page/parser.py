"""Makes a document of a response's bytes."""

import gzip
import io
import re
import zlib
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.page.document import Document, Element, Value, empty_tree
from pagemodel.page.errors import Hopeless, NotAPage, PageError
from pagemodel.page.files import FileDocument, Taken, is_file_type, is_pdf, is_workbook, taken
from pagemodel.page.json import parse_json
from pagemodel.page.xml import is_feed, parse_xml, with_xml_entities

MAX_PAGE_BYTES = 64_000_000  # above the 50 MiB that a sitemap may have
MAX_FILE_BYTES = 256_000_000
_XML_STARTS = ("<?xml", "<urlset", "<sitemapindex", "<rss", "<feed")
_TEMPLATE_TAGS = re.compile(r"""^<template(?:"[^"]*"|[^">])*>|</template>$""")
_TAG_OF_A_PAGE = re.compile(r"<(?:html|head|body|title|table|form|input|script|noscript|template)\b", re.IGNORECASE)
_SAYS_UTF_8 = re.compile(r"[\w/+.-]+; ?charset=utf-8", re.IGNORECASE)
_SHADOW_ROOT = "template[shadowrootmode=open i]"
_DEEPEST_SHADOW = 20  # each level is parsed anew


def too_large(limit: int, url: str) -> Hopeless:
    return Hopeless(f"the response is larger than the limit of {limit // 1_000_000} MB", url)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_html(content_type: str) -> bool:
    return media_type(content_type) in ("text/html", "application/xhtml+xml", "")


def may_be_readable(content_type: str, wanted: Taken | None = None) -> bool:
    """`wanted` is for a caller outside the task that asked for the page."""
    kind = media_type(content_type)
    if is_file_type(kind) and (wanted or taken()) is not Taken.PAGES:
        return True
    return not kind or kind.startswith("text/") or kind.endswith(("xml", "json", "gzip", "octet-stream", "javascript"))


def not_a_page(content_type: str, url: str) -> NotAPage:
    return NotAPage(f"this is a file ({media_type(content_type)}), not a page; `download` stores files", url)


def parse_response(url: str, content_type: str, body: bytes, *, scripting: bool = False) -> Document:
    """The document in a response. Servers often send data under a general type, so its start counts too."""
    if body.startswith(b"\x1f\x8b"):
        body = unzipped(body, url)
        content_type = "application/octet-stream"
    if taken() is not Taken.PAGES and (file := _parse_file(url, content_type, body)):
        return file
    kind = media_type(content_type)
    charset, text = _decoded(content_type, body)
    if not kind.endswith(("/xml", "rss+xml", "atom+xml")) and is_feed(text):
        return _parse_mislabelled_feed(url, kind, text)
    if _holds_html(kind, text):
        if _is_bare_text(text):
            tree = LexborHTMLParser(text)
            return FileDocument(url, tree, served=text, charset=charset, content=body, content_type=content_type)
        document = parse_html(url, text, scripting=scripting)
        document.charset = charset
        return document
    if data := _parse_data(url, kind, text):
        return data
    if "\0" in text[:2000] or not may_be_readable(kind) or body.startswith(b"%PDF"):
        raise not_a_page(content_type, url)
    return FileDocument(url, _in_pre(text), kind="text", source=text, content=body, content_type=content_type)


def _decoded(content_type: str, body: bytes) -> tuple[str, str]:
    """The charset and the text. Most answers say that they are UTF-8 and are, which spares the search for a charset."""
    if _SAYS_UTF_8.fullmatch(content_type):
        with suppress(UnicodeDecodeError):
            return "utf-8", body.decode().removeprefix("\ufeff")
    return html_to_unicode(content_type, body)


def _parse_file(url: str, content_type: str, body: bytes) -> Document | None:
    """The document of a PDF or a workbook, whatever type it is served as. None for anything else."""
    if is_workbook(body):
        return FileDocument(url, _in_pre(""), kind="workbook", source="", content=body, content_type=content_type)
    if not is_pdf(body):
        if media_type(content_type).endswith("pdf"):
            raise PageError("the answer is said to be a PDF, but is none", url)
        return None
    try:
        require_extra("pdf", "reading a PDF")
    except UsageError as error:
        raise NotAPage(f"{error}. Without it, `download` stores the file", url) from None
    from pagemodel.page._pdf import parse_pdf

    return parse_pdf(url, content_type, body)


def _parse_mislabelled_feed(url: str, kind: str, text: str) -> Document:
    document = parse_xml(url, with_xml_entities(text))
    if kind and is_html(kind):
        document.served_as_html = text
    return document


def _start_of(text: str) -> str:
    return text[:200].lstrip()


def _holds_html(kind: str, text: str) -> bool:
    if "excel" in kind and may_be_readable(kind):  # many an export for Excel is a table in HTML
        return _start_of(text).startswith("<") and not _start_of(text).startswith("<?xml")
    if kind:
        return is_html(kind)
    starts_as_data = _start_of(text).startswith(("{", "[", *_XML_STARTS))
    return not starts_as_data or "<html" in text[:1000]


def _is_bare_text(text: str) -> bool:
    """Whether it starts with no tag and has none of a page, as a CSV file that is served as HTML."""
    return _start_of(text)[:1] not in ("", "<") and not _TAG_OF_A_PAGE.search(text)


def _parse_data(url: str, kind: str, text: str) -> Document | None:
    """The document of XML or JSON. None for any other text."""
    start = _start_of(text)
    if kind.endswith("xml") or start.startswith(_XML_STARTS):
        return parse_xml(url, text)
    if kind.endswith("json") or start.startswith(("{", "[")):
        try:
            return Document(url, _in_pre(text), kind="json", source=text, data=Value(parse_json(text)))
        except ValueError as error:
            if kind.endswith("json"):
                raise PageError(f"the response is not valid JSON: {error}", url) from None
    return None


def unzipped(body: bytes, url: str) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_PAGE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"the gzip file is damaged: {error}", url) from None
    if len(plain) > MAX_PAGE_BYTES:
        raise too_large(MAX_PAGE_BYTES, url)
    return plain


def parse_html(url: str, text: str, *, scripting: bool = True) -> Document:
    tree = LexborHTMLParser(text, scripting=True)
    if not scripting:
        _unfold_noscripts(tree)
    document = Document(url, tree, served=text)
    if document.may_hold("<template", "<TEMPLATE"):
        _attach_shadow_roots(document, document.tree)
    return document


def _unfold_noscripts(tree: LexborHTMLParser) -> None:
    # Parsed apart, a <div> or an unclosed tag in <noscript> cannot reshape the page around it.
    for noscript in tree.css("noscript"):
        raw = noscript.first_child
        if raw is not None and raw.is_text_node:
            markup = raw.text_content or ""
            raw.decompose()
            _append_markup(noscript, markup)


def _append_markup(parent: LexborNode, markup: str) -> LexborHTMLParser:
    """Returns the tree that the nodes were copied from."""
    parsed = LexborHTMLParser(f"<!doctype html><body>{markup}")
    for node in parsed.css("body")[0].iter(include_text=True):
        parent.insert_child(node)
    return parsed


def _attach_shadow_roots(outer: Document, original: LexborHTMLParser, depth: int = 0) -> None:
    """Attach the shadow roots that the markup declares. A copied template is empty, so the original's is read."""
    if depth == _DEEPEST_SHADOW:
        return
    for copy, template in zip(outer.tree.css(_SHADOW_ROOT), original.css(_SHADOW_ROOT), strict=True):
        host = copy.parent
        if host is None or host.mem_id in outer.inner:
            continue
        shadow = Document(outer.url, empty_tree(), host=Element(outer, host))
        shadow.base = outer.base
        content = _append_markup(shadow.root.node, _TEMPLATE_TAGS.sub("", template.html or ""))
        outer.inner[host.mem_id] = shadow
        _attach_shadow_roots(shadow, content, depth + 1)


def _in_pre(text: str) -> LexborHTMLParser:
    tree = LexborHTMLParser("<!doctype html><pre></pre>")
    tree.css("pre")[0].insert_child(text)
    return tree
