"""XPath over a snapshot, through a twin of its tree in lxml."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.paths import XPATH_LITERAL, replace_prefixes
from pagemodel.page.document import Document, Element, Item, Value, clean
from pagemodel.page.errors import Hopeless
from pagemodel.page.xml_names import OUTRANKED, PREFIXES

_NOT_XML_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_XML_NAME = re.compile(r"^[^a-zA-Z_]|[^\w.-]", re.ASCII)


class TwinTree(NamedTuple):
    root: Any
    nodes: dict[Any, LexborNode]  # by twin
    twins: dict[int, Any]  # by mem_id


def by_xpath(scope: Document | Element, xpath: str, *, any_namespace: bool = False) -> list[Item]:
    from lxml import etree

    document = scope if isinstance(scope, Document) else scope.document
    tree = document.cache.get("xpath") or document.cache.setdefault("xpath", _twin(document))
    start = tree.twins.get(scope.node.mem_id) if isinstance(scope, Element) else None
    try:
        inside = start is not None
        named = xpath if any_namespace or not document.names.namespaces else document.names.in_xpath(xpath)
        if named == xpath:
            compiled = _compiled(xpath, inside, document.kind == "xml")
        else:
            compiled = _with_namespaces(_spelled(named, inside, in_xml=True), document, tree)
        result = compiled(start if inside else tree.root)
    except (etree.XPathError, ValueError) as error:
        raise Hopeless(f"the XPath `{xpath}` failed: {error}") from None
    if isinstance(result, float):
        return [Value(int(result) if result.is_integer() else result)] if math.isfinite(result) else []
    if not isinstance(result, list):
        return [Value(result) if isinstance(result, bool) else Value(clean(result), from_json=False)]
    return [
        Value(clean(match), from_json=False) if isinstance(match, str) else Element(document, tree.nodes[match])
        for match in result
        # The white space between tags is no value.
        if not isinstance(match, str) or match.strip() or getattr(match, "is_attribute", False)
    ]


@lru_cache(maxsize=256)
def _compiled(xpath: str, inside: bool, in_xml: bool) -> Any:
    from lxml import etree

    return etree.XPath(_spelled(xpath, inside, in_xml))


def _with_namespaces(xpath: str, document: Document, tree: TwinTree) -> Any:
    from lxml import etree

    def answers_to(context: Any, prefix: str) -> bool:
        return prefix in (tree.nodes[context.context_node].attrs.get(PREFIXES) or "").split()

    if ("xpath", xpath) not in document.cache:
        namespaces = document.names.namespaces
        functions = {
            (None, "answers-to"): answers_to,
            (None, "is-outranked"): lambda context: OUTRANKED in tree.nodes[context.context_node].attrs,
            (None, "namespace-of"): lambda _, prefix: namespaces[prefix],
        }
        document.cache["xpath", xpath] = etree.XPath(xpath, extensions=functions)
    return document.cache["xpath", xpath]


def _spelled(xpath: str, inside: bool, in_xml: bool) -> str:
    depth = 0

    def from_here(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] == "[") - (token[0] == "]")
        return f"{token[1]}.//" if token[1] is not None and not depth else token[0]

    if inside:
        xpath = re.sub(rf"{XPATH_LITERAL}|[\[\]]|((?:^|[(|,])\s*)//", from_here, xpath)
    return replace_prefixes(xpath, "" if in_xml else r"\1_")


def _twin(document: Document) -> TwinTree:
    from lxml import etree

    nodes: dict[Any, Any] = {}
    twins: dict[int, Any] = {}
    last_child: dict[int, Any] = {}
    for node in document.root.node.traverse(include_text=True):
        parent_id = node.parent.mem_id if node.parent else 0
        parent = twins.get(parent_id)
        if node.is_text_node and parent is not None:
            text = _NOT_XML_TEXT.sub("", node.text_content or "")
            if (before := last_child.get(parent_id)) is None:
                parent.text = (parent.text or "") + text
            else:
                before.tail = (before.tail or "") + text
        elif node.is_element_node:
            tag = _NOT_XML_NAME.sub("_", node.tag or "_")
            attributes = {_NOT_XML_NAME.sub("_", k): _NOT_XML_TEXT.sub("", v or "") for k, v in node.attributes.items()}
            attributes.pop("xmlns", None)
            twin = etree.Element(tag, attributes) if parent is None else etree.SubElement(parent, tag, attributes)
            nodes[twin] = node
            twins[node.mem_id] = last_child[parent_id] = twin
    return TwinTree(twins[document.root.node.mem_id], nodes, twins)
