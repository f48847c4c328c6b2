"""A snapshot of a page, a frame or a shadow root, and the things in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagemodel.page._urls import absolute

BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main menu nav ol optgroup option p pre "
    "search section summary table tbody td tfoot th thead title tr ul".split()
)
UNREAD = frozenset(("script", "style", "template", "noscript"))
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def clean(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def elements_after(node: LexborNode) -> Iterator[LexborNode]:
    following = node.next
    while following is not None:
        if following.is_element_node:
            yield following
        following = following.next


def text_of(node: LexborNode, *, trimmed: bool = True) -> str:
    """A field's `text`: the same in every engine, whatever the styles."""
    pieces = [node.text_content or ""] if node.is_text_node else []
    stack: list[LexborNode | None] = [first] if (first := node.first_child) else []  # None is the end of a block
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
    return clean("".join(pieces)) if trimmed else "".join(pieces)


@dataclass(eq=False)
class Document:
    url: str
    tree: LexborHTMLParser
    kind: str = "html"  # html, xml, json or text
    source: str | None = None
    data: "Value | None" = None  # of a JSON response
    captured: datetime | None = None  # of a page from an archive
    headers: dict[str, str] = field(default_factory=dict)  # of the response, by lower-cased name
    # Only a browser knows these. Each is keyed by a node's mem_id.
    hidden: set[int] | None = None
    handles: dict[int, int] = field(default_factory=dict)
    inner: dict[int, "Document"] = field(default_factory=dict)
    frame: str | None = None
    owner: "Element | None" = None  # the frame element that shows this document
    cache: dict[Any, Any] = field(default_factory=dict)
    warnings: set[str] = field(default_factory=set)  # what reading had to pass over

    @property
    def root(self) -> "Element":
        assert self.tree.root is not None
        return Element(self, self.tree.root)

    @cached_property
    def base(self) -> str:
        given = self.tree.css_first("base[href]") if self.kind == "html" else None
        return (given and absolute(given.attrs.get("href") or "", self.url)) or self.url

    @cached_property
    def language(self) -> str | None:
        return self.root.attribute("lang") or self.root.attribute("xml:lang")

    @property
    def title(self) -> str:
        title = self.tree.css_first("title:not(svg title)")
        return text_of(title) if title else ""

    @property
    def markup(self) -> str:
        return self.source if self.source is not None else self.tree.html or ""


@dataclass(slots=True, eq=False)
class Element:
    document: Document
    node: LexborNode

    @property
    def text(self) -> str:
        return text_of(self.node)

    def attribute(self, name: str) -> str | None:
        name = (name.rpartition(":")[2] if self.document.kind == "xml" else name).lower()
        return next((value or "" for key, value in self.node.attributes.items() if key.lower() == name), None)

    def url(self, reference: str) -> str | None:
        twin = self._xml_twin()
        base = twin is not None and twin.base and absolute(twin.base, self.document.base)  # xml:base
        return absolute(reference, base or self.document.base)

    @property
    def tag(self) -> str:
        twin = self._xml_twin()
        return (self.node.tag or "").lower() if twin is None else str(twin.tag)

    @property
    def markup(self) -> str:
        if (twin := self._xml_twin()) is None:
            return self.node.html or ""
        from lxml import etree

        return str(etree.tostring(twin, encoding="unicode", with_tail=False))

    def _xml_twin(self) -> Any:
        return self.document.cache["xpath"].twins.get(self.node.mem_id) if self.document.kind == "xml" else None

    @property
    def visible(self) -> bool:
        if self.document.hidden is not None:
            return self.node.mem_id not in self.document.hidden
        node: LexborNode | None = self.node
        while node is not None and node.is_element_node:
            attributes = node.attributes
            if "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or ""):
                return False
            node = node.parent
        return True

    @property
    def disabled(self) -> bool:
        """By attribute, ARIA or a `disabled` class, on the element or its parent."""
        for node in (self.node, self.node.parent):
            attributes = node.attributes if node is not None and node.is_element_node else {}
            if "disabled" in attributes or attributes.get("aria-disabled") == "true":
                return True
            # Also `is-disabled` and `Mui-disabled`, but not a utility class such as `disabled:opacity-50`.
            if re.search(r"(?<!not-)(?<![a-z])disabled(?!\S)", (attributes.get("class") or "").lower()):
                return True
        return False


@dataclass(slots=True, eq=False)
class Value:
    """A match that is no element: a piece of JSON, an XPath result, or the text beside a label."""

    value: Any
    from_json: bool = True
    visible = True


Item = Element | Value


def empty_tree() -> LexborHTMLParser:
    tree = LexborHTMLParser("<!doctype html>")
    for part in (tree.head, tree.body):
        assert part is not None
        part.decompose()
    return tree
