"""A browser's snapshot as plain data. Its HTML would not do: parsing reshapes it, and it lacks what was hidden."""

from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Conduct, Document, Element, Live, empty_tree
from pagemodel.page.fetched import Fetched, as_json

MEDIA_TYPES = {
    "html": "text/html",
    "xml": "application/xml",
    "json": "application/json",
    "text": "text/plain",
    "pdf": "text/html",
    "workbook": "text/plain",
}


def flattened(document: Document) -> dict[str, Any]:
    """The document as JSON, with a row for each node.

    A row is `[parent's row, text]`, or `[parent's row, tag, attributes, hidden, handle, inner document]`.
    """
    rows: list[list[Any]] = []
    live: list[tuple[int, dict[str, Any]]] = []  # by row
    stack: list[tuple[LexborNode, int]] = [(document.root.node, -1)]
    while stack:
        node, parent = stack.pop()
        if node.is_text_node:
            rows.append([parent, node.text_content or ""])
        elif node.is_element_node:
            inner = document.inner.get(node.mem_id)
            hidden = node.mem_id in (document.hidden or ())
            handle = document.handles.get(node.mem_id, 0)
            rows.append([parent, node.tag, node.attributes, int(hidden), handle, inner and flattened(inner)])
            if facts := document.live.get(node.mem_id):
                live.append((len(rows) - 1, facts._asdict()))
            stack += reversed([(child, len(rows) - 1) for child in node.iter(include_text=True)])
    stored: dict[str, Any] = {
        "url": document.url,
        "base": document.base,
        "frame": document.frame,
        "nodes": rows,
        "live": live,
        "charset": document.charset,
        "refresh": document.headers.get("refresh"),
        "conduct": document.conduct._replace(scripts=(), data=())._asdict(),
    }
    if document.fetched is not None:
        stored["fetched"] = as_json(document.fetched)
    return stored


def rebuilt(data: dict[str, Any], owner: Element | None = None) -> Document:
    """The document that `flattened` was given."""
    document = Document(data["url"], empty_tree(), hidden=set(), frame=data["frame"], owner=owner)
    document.base = data["base"]
    # Archives of format version 1 lack these.
    document.charset = data.get("charset", "utf-8")
    if refresh := data.get("refresh"):
        document.headers["refresh"] = refresh
    document.conduct = Conduct(**data.get("conduct", {}))
    if "fetched" in data:
        document.fetched = [Fetched.from_json(stored) for stored in data["fetched"]]
    made = _make_nodes(document, data["nodes"])
    document.live = {made[row].mem_id: Live(**facts) for row, facts in data.get("live", ())}
    return document


def _make_nodes(document: Document, rows: list[list[Any]]) -> dict[int, LexborNode]:
    """Fill the document's tree, and give its elements by row."""
    assert document.hidden is not None
    made: dict[int, LexborNode] = {}
    for number, row in enumerate(rows):
        if len(row) == 2:
            parent, text = row
            made[parent].insert_child(text)
            continue
        parent, tag, attributes, is_hidden, handle, inner = row
        if parent < 0:
            node = document.root.node
        else:
            node = document.tree.create_node(tag)
            made[parent].insert_child(node, move=True)
        made[number] = node
        for name, value in attributes.items():
            node.attrs[name] = value or ""
        document.handles[node.mem_id] = handle
        if is_hidden:
            document.hidden.add(node.mem_id)
        if inner:
            document.inner[node.mem_id] = _rebuilt_inside(Element(document, node), inner)
    return made


def _rebuilt_inside(holder: Element, data: dict[str, Any]) -> Document:
    """The document of the frame that an element shows, or of its shadow root."""
    if data["frame"] != holder.document.frame:
        return rebuilt(data, owner=holder)
    shadow = rebuilt(data, holder.document.owner)
    shadow.host = holder
    return shadow
