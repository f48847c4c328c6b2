"""Rebuilds the browser's DOM, node by node. Parsing its HTML again would reshape what scripts have built."""

from typing import Any

from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from pagemodel.page.document import Conduct, Document, Element, Live, empty_tree

Report = dict[str, Any]


def _blank(report: Report, frame: str | None, owner: Element | None) -> Document:
    document = Document(report["url"], empty_tree(), hidden=set(), frame=frame, owner=owner)
    document.base = report["base"]
    document.charset = resolve_encoding(report["charset"]) or "utf-8"
    document.conduct = Conduct(**report["conduct"])
    return document


def build(
    report: Report,
    frames: dict[tuple[int, ...], tuple[str, Report]],
    frame: str | None = None,
    owner: Element | None = None,
) -> Document:
    """`frames` holds the report of each frame, by its path of window indexes."""
    top = _blank(report, frame, owner)
    made: list[tuple[Document, LexborNode]] = []
    for row in report["nodes"]:
        if len(row) == 2:
            made[row[0]][1].insert_child(row[1])
            continue
        parent, tag, attributes, hidden = row
        if parent < 0:
            document, node = top, top.root.node
        elif tag == "#shadow":
            outer, host = made[parent]
            document = outer.inner[host.mem_id] = _blank(report, frame, owner)
            document.host = Element(outer, host)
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
    for handle, facts in report["live"]:
        document, node = made[handle]
        document.live[node.mem_id] = Live(**facts)
    for handle, window in report["frames"]:
        if inner := frames.get((*report["path"], window)):
            document, node = made[handle]
            document.inner[node.mem_id] = build(inner[1], frames, inner[0], Element(document, node))
    return top
