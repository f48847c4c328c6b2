"""A browser's snapshot as plain data. Its HTML would not do: parsing reshapes it, and it lacks what was hidden."""

from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Conduct, Document, Element, Live, empty_tree

MEDIA_TYPES = {"html": "text/html", "xml": "application/xml", "json": "application/json", "text": "text/plain"}


def flattened(document: Document) -> dict[str, Any]:
    """A row is `[parent's row, text]`, or `[parent's row, tag, attributes, hidden, handle, inner document]`."""
    rows: list[list[Any]] = []
    live: list[tuple[int, dict[str, Any]]] = []  # by row
    stack: list[tuple[LexborNode, int]] = [(document.root.node, -1)]
    while stack:
        node, parent = stack.pop()
        if node.is_text_node:
            rows.append([parent, node.text_content or ""])
        elif node.is_element_node:
            inner = document.inner.get(node.mem_id)
            hidden, handle = node.mem_id in (document.hidden or ()), document.handles.get(node.mem_id, 0)
            rows.append([parent, node.tag, node.attributes, int(hidden), handle, inner and flattened(inner)])
            if facts := document.live.get(node.mem_id):
                live.append((len(rows) - 1, facts._asdict()))
            stack += reversed([(child, len(rows) - 1) for child in node.iter(include_text=True)])
    return {
        "url": document.url,
        "base": document.base,
        "frame": document.frame,
        "nodes": rows,
        "live": live,
        "charset": document.charset,
        "refresh": document.headers.get("refresh"),
        "conduct": document.conduct._replace(scripts=(), data=())._asdict(),
    }


def rebuilt(data: dict[str, Any], owner: Element | None = None) -> Document:
    hidden: set[int] = set()
    document = Document(data["url"], empty_tree(), hidden=hidden, frame=data["frame"], owner=owner)
    document.base = data["base"]
    # Archives of format version 1 lack these.
    document.charset = data.get("charset", "utf-8")
    if refresh := data.get("refresh"):
        document.headers["refresh"] = refresh
    document.conduct = Conduct(**data.get("conduct", {}))
    made: dict[int, LexborNode] = {}
    for number, (parent, tag, *rest) in enumerate(data["nodes"]):
        if not rest:
            made[parent].insert_child(tag)
            continue
        attributes, is_hidden, handle, inner = rest
        node = made[number] = document.root.node if parent < 0 else document.tree.create_node(tag)
        if parent >= 0:
            made[parent].insert_child(node, move=True)
        for name, value in attributes.items():
            node.attrs[name] = value or ""
        document.handles[node.mem_id] = handle
        hidden.update([node.mem_id] * is_hidden)
        if inner:
            is_frame = inner["frame"] != data["frame"]
            holder = Element(document, node)
            shown = document.inner[node.mem_id] = rebuilt(inner, holder if is_frame else owner)
            shown.host = None if is_frame else holder
    document.live = {made[row].mem_id: Live(**facts) for row, facts in data.get("live", ())}
    return document
