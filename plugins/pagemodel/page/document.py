"""A snapshot of a page, a frame or a shadow root, and the things in it."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagemodel.page._markup_names import MarkupNames
from pagemodel.page._xml_names import XmlNames
from pagemodel.page.fetched import Fetched
from pagemodel.page.memory import Memory, Result, Work
from pagemodel.page.urls import absolute

BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main menu nav ol optgroup option p pre "
    "search section summary table tbody td tfoot th thead title tr ul".split()
)
UNREAD = frozenset(("script", "style", "template", "noscript"))
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Also `is-disabled` and `Mui-disabled`, but not a utility class such as `disabled:opacity-50`.
_DISABLED_CLASS = re.compile(r"(?<!not-)(?<![a-z])disabled(?!\S)")


def clean(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def elements_after(node: LexborNode) -> Iterator[LexborNode]:
    following = node.next
    while following is not None:
        if following.is_element_node:
            yield following
        following = following.next


def text_of(node: LexborNode, *, trimmed: bool = True) -> str:
    """The text in a node's own markup. Items are known by it across runs, so what it gives must never change."""
    first = node.first_child
    if first is None:
        text = ""
        if node.is_text_node:
            text = node.text_content or ""
    elif first.is_text_node and first.next is None:
        text = first.text_content or ""
    else:
        text = _text_from(first)
    return clean(text) if trimmed else text


def own_text(node: LexborNode) -> str:
    """The text that stands directly in an element, and not in its children."""
    return clean(" ".join(child.text_content or "" for child in node.iter(include_text=True) if child.is_text_node))


def _text_from(first: LexborNode) -> str:
    """The text of a node and of the siblings after it, with a space at each edge of a block."""
    pieces = []
    stack: list[LexborNode | None] = [first]  # None is the end of a block
    while stack:
        current = stack.pop()
        if current is None:
            pieces.append(" ")
            continue
        if (following := current.next) is not None:
            stack.append(following)
        tag = current.tag
        if tag == "-text":
            pieces.append(current.text_content or "")
        elif tag not in UNREAD:
            if tag in BLOCKS:
                pieces.append(" ")
                stack.append(None)
            if (child := current.first_child) is not None:
                stack.append(child)
    return "".join(pieces)


def hides_itself(node: LexborNode) -> bool:
    """Whether its own markup hides it."""
    attributes = node.attributes
    return "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style") or ""))


class Live(NamedTuple):
    """What a browser knows of an element beyond its markup."""

    value: str | None = None  # typed into a textarea
    picked: list[int] | None = None  # the places of a select's chosen options
    undisplayed: bool = False  # by its own style, in a table cell that is hidden anyway
    out_of_sight: bool = False  # in a table cell: clipped away or moved off the screen
    late: bool = False  # it changed while counting up, after a socket's first message, or when scrolled to


class Conduct(NamedTuple):
    """What a page did in a browser."""

    grew_late: bool = False  # it gained elements after a socket's first message, or when scrolled to
    told_local_time: bool = False  # in a time zone that is not the browser's own
    scripts: Sequence[str] = ()  # the URLs of those that it loaded
    data: Sequence[str] = ()  # the URLs of the answers that it read


_INERT = Live()


@dataclass(eq=False)
class Document:
    """A snapshot of a page, a frame or a shadow root: its tree, and what is known beside the markup."""

    url: str
    tree: LexborHTMLParser
    kind: str = "html"  # html, xml, json or text
    source: str | None = None
    served: str | None = None  # the HTML that it was parsed from
    data: "Value | None" = None  # of a JSON response
    captured: datetime | None = None  # of a page from an archive
    headers: dict[str, str] = field(default_factory=dict)  # of the response, by lower-cased name
    charset: str = "utf-8"  # in which its links send their queries
    names: XmlNames = field(default_factory=XmlNames)
    served_as_html: str | None = None  # the text of a feed that was
    forwarded: bool = False  # a page led here by a refresh that format version 1 did not wait for
    conduct: Conduct = field(default_factory=Conduct)
    host: "Element | None" = None  # of a shadow root
    fetched: Sequence[Fetched] | None = None  # by its scripts, in order; none where no browser kept them
    # Only a browser knows these. Each is keyed by a node's mem_id.
    hidden: set[int] | None = None
    handles: dict[int, int] = field(default_factory=dict)
    live: dict[int, Live] = field(default_factory=dict)
    inner: dict[int, "Document"] = field(default_factory=dict)
    frame: str | None = None
    owner: "Element | None" = None  # the frame element that shows this document
    cache: dict[Any, Any] = field(default_factory=dict)
    memory: Memory | None = None  # of a snapshot that is kept by changes, where `cache` lasts only until the next
    warnings: set[str] = field(default_factory=set)  # what reading had to pass over

    @property
    def root(self) -> "Element":
        assert self.tree.root is not None
        return Element(self, self.tree.root)

    @property
    def has_components(self) -> bool:
        """Whether an element may show other content than its own children."""
        return bool(self.inner or self.host)

    @property
    def is_plain(self) -> bool:
        """Whether it is all that its markup says, with no browser's knowledge and no components."""
        return self.hidden is None and not self.has_components

    @cached_property
    def base(self) -> str:
        """The URL that its links are relative to."""
        if self.kind == "html" and (given := self.tree.css_first("base[href]")):
            return absolute(given.attrs.get("href") or "", self.url) or self.url
        return self.url

    @cached_property
    def language(self) -> str | None:
        return self.root.attribute("lang") or self.root.attribute("xml:lang")

    @property
    def title(self) -> str:
        if title := self.tree.css_first("title:not(svg title)"):
            return text_of(title)
        return ""

    @property
    def markup(self) -> str:
        if self.source is not None:
            return self.source
        return self.tree.html or ""

    def remembering(self, work: Work[Result], name: Hashable = None) -> Work[Result]:
        """A function of a node's own markup, which a growing list runs only once for a node that stays as it is."""
        if self.memory is None:
            return work
        return self.memory.remembering(work, name)

    def matching(self, css: str) -> Mapping[int, LexborNode]:
        """The elements whose own tag and attributes match, by mem_id and in any order."""
        if self.memory is None:
            return {node.mem_id: node for node in self.tree.css(css)}
        found = self.memory.matching(self, css)
        for gone in list(filterfalse(self.handles.__contains__, found)):
            del found[gone]
        return found

    def may_hold(self, *words: str) -> bool:
        """False if its markup has none of these. That is far quicker to find out than what the tree holds."""
        return self.served is None or any(word in self.served for word in words)

    @cached_property
    def markup_names(self) -> MarkupNames:
        return MarkupNames(self.served or self.markup)


@dataclass(slots=True, eq=False)
class Element:
    """A node, and the document that it is in."""

    document: Document
    node: LexborNode

    @property
    def text(self) -> str:
        return text_of(self.node)

    def attribute(self, name: str) -> str | None:
        if self.document.kind == "xml":
            prefix, _, name = name.rpartition(":")
            if namespace := self.document.names.namespaces.get(prefix.lower()):
                given = {key.lower(): str(value) for key, value in self._xml_twin().items()}
                return given.get(f"{{{namespace}}}{name}".lower())
        name = name.lower()
        return next((value or "" for key, value in self.node.attributes.items() if key.lower() == name), None)

    def url(self, reference: str) -> str | None:
        """The absolute URL that a reference means at this element."""
        base = self.document.base
        twin = self._xml_twin()
        if twin is not None and twin.base:  # xml:base
            base = absolute(twin.base, base) or base
        return absolute(reference, base, self.document.charset)

    @property
    def tag(self) -> str:
        if (twin := self._xml_twin()) is not None:
            return str(twin.tag)
        return (self.node.tag or "").lower()

    @property
    def markup(self) -> str:
        if (twin := self._xml_twin()) is None:
            return self.node.html or ""
        from lxml import etree

        return str(etree.tostring(twin, encoding="unicode", with_tail=False))

    def _xml_twin(self) -> Any:
        if self.document.kind != "xml":
            return None
        return self.document.cache["xpath"].twins.get(self.node.mem_id)

    @property
    def live(self) -> Live:
        return self.document.live.get(self.node.mem_id, _INERT)

    @property
    def visible(self) -> bool:
        if self.document.hidden is not None:
            return self.node.mem_id not in self.document.hidden
        node: LexborNode | None = self.node
        while node is not None and node.is_element_node:
            if hides_itself(node):
                return False
            node = node.parent
        return True

    @property
    def disabled(self) -> bool:
        """Whether it or its parent is disabled, by attribute, ARIA or class."""
        return _says_disabled(self.node) or _says_disabled(self.node.parent)


def _says_disabled(node: LexborNode | None) -> bool:
    if node is None or not node.is_element_node:
        return False
    attributes = node.attributes
    if "disabled" in attributes or attributes.get("aria-disabled") == "true":
        return True
    return bool(_DISABLED_CLASS.search((attributes.get("class") or "").lower()))


@dataclass(slots=True, eq=False)
class Value:
    """A match that is no element: a piece of JSON, an XPath result, or the text beside a label."""

    value: Any
    from_json: bool = True
    parts: Sequence[Element] = ()  # the elements and text nodes that a label's value was read from
    visible = True


Item = Element | Value


def document_of(scope: Document | Element) -> Document:
    return scope if isinstance(scope, Document) else scope.document


def empty_tree() -> LexborHTMLParser:
    tree = LexborHTMLParser("<!doctype html>")
    for part in (tree.head, tree.body):
        assert part is not None
        part.decompose()
    return tree
