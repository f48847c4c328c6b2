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
_SHADOW_ROOT = -1  # in place of a shape's number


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
    for handle in report["hidden"]:
        document, node = made[handle]
        assert document.hidden is not None
        document.hidden.add(node.mem_id)
    for handle, facts in report["live"]:
        document, node = made[handle]
        document.live[node.mem_id] = Live(**facts)
    for handle, window in report["frames"]:
        if inner := frames.get((*report["path"], window)):
            document, node = made[handle]
            document.inner[node.mem_id] = build(inner.report, frames, inner.id, Element(document, node))
    return top


def _make_nodes(report: Report, top: Document) -> _Made:
    if not report["nodes"]:
        return []
    rows = zip(report["parents"], report["nodes"], strict=True)
    _, root_shape = next(rows)
    root = top.root.node
    _set_attributes(root, report["shapes"][root_shape][1])
    # To copy an element is quicker than to make one, and most of a page's are alike.
    shapes = [_set_attributes(top.tree.create_node(tag), attributes) for tag, attributes in report["shapes"]]
    made: _Made = [(top, root)]
    for parent, part in rows:
        document, holder = made[parent]
        if isinstance(part, str):
            holder.insert_child(part)
        elif part == _SHADOW_ROOT:
            shadow = _shadow_root(report, Element(document, holder))
            made.append((shadow, shadow.root.node))
        else:
            holder.insert_child(shapes[part])
            node = holder.last_child
            assert node is not None
            made.append((document, node))
    for handle, (document, node) in enumerate(made):
        document.handles[node.mem_id] = handle
    return made


def _set_attributes(node: LexborNode, attributes: list[list[str]]) -> LexborNode:
    target = node.attrs
    for name, value in attributes:
        target[name] = value
    return node


def _shadow_root(report: Report, host: Element) -> Document:
    outer = host.document
    shadow = _blank(report, outer.frame, outer.owner)
    shadow.host = host
    outer.inner[host.node.mem_id] = shadow
    return shadow
