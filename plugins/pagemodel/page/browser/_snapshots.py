"""Rebuilds the browser's DOM, node by node. Parsing its HTML again would reshape what scripts have built."""

from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from pagemodel.page.document import Conduct, Document, Element, Live, empty_tree

Report = dict[str, Any]  # what snapshot.js gives for a page or a frame


class Frame(NamedTuple):
    """A frame, and its snapshot."""

    id: str
    report: Report


Frames = dict[tuple[int, ...], Frame]  # by their path of window indexes
_Made = list[tuple[Document, LexborNode]]  # by handle


def _blank(report: Report, frame: str | None, owner: Element | None) -> Document:
    document = Document(report["url"], empty_tree(), hidden=set(), frame=frame, owner=owner)
    document.base = report["base"]
    document.charset = resolve_encoding(report["charset"]) or "utf-8"
    document.conduct = Conduct(**report["conduct"])
    return document


def build(report: Report, frames: Frames, frame: str | None = None, owner: Element | None = None) -> Document:
    """The document of a page or a frame, with its shadow roots and the frames inside it."""
    top = _blank(report, frame, owner)
    made = _make_nodes(report, top)
    for handle, facts in report["live"]:
        document, node = made[handle]
        document.live[node.mem_id] = Live(**facts)
    for handle, window in report["frames"]:
        if inner := frames.get((*report["path"], window)):
            document, node = made[handle]
            document.inner[node.mem_id] = build(inner.report, frames, inner.id, Element(document, node))
    return top


def _make_nodes(report: Report, top: Document) -> _Made:
    made: _Made = []
    for row in report["nodes"]:
        if len(row) == 2:
            parent, text = row
            _, parent_node = made[parent]
            parent_node.insert_child(text)
            continue
        parent, tag, attributes, hidden = row
        if parent < 0:
            document = top
            node = top.root.node
        elif tag == "#shadow":
            document = _shadow_root(report, Element(*made[parent]))
            node = document.root.node
        else:
            document, parent_node = made[parent]
            node = document.tree.create_node(tag)
            parent_node.insert_child(node, move=True)
        if attributes:
            target = node.attrs
            for name, value in attributes:
                target[name] = value
        document.handles[node.mem_id] = len(made)
        if hidden and document.hidden is not None:
            document.hidden.add(node.mem_id)
        made.append((document, node))
    return made


def _shadow_root(report: Report, host: Element) -> Document:
    outer = host.document
    shadow = _blank(report, outer.frame, outer.owner)
    shadow.host = host
    outer.inner[host.node.mem_id] = shadow
    return shadow
