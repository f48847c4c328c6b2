"""The way from a scope into frames and shadow roots."""

from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element
from pagemodel.page.nodes import ancestors


def root_of(scope: Document | Element) -> Element:
    return scope.root if isinstance(scope, Document) else scope


def _holds(outer: Document, inner: Document) -> bool:
    return outer is inner or any(_holds(deeper, inner) for deeper in outer.inner.values())


def hosts(document: Document) -> dict[int, Element]:
    """The frame elements and shadow hosts, by mem_id."""
    if "hosts" not in document.cache:
        nodes = document.root.node.traverse() if document.inner else ()
        document.cache["hosts"] = {n.mem_id: Element(document, n) for n in nodes if n.mem_id in document.inner}
    found: dict[int, Element] = document.cache["hosts"]
    return found


def entrance(scope: Element, element: Element) -> Element:
    """The element itself if it is in the scope's own document, else the host there that leads to it."""
    document = scope.document
    found: Element | None = element
    if element.document is not document:
        if (ways := document.cache.get("entrances")) is None:
            ways = document.cache["entrances"] = {id(inner): key for key, inner in document.inner.items()}
        deeper = (key for key, inner in document.inner.items() if _holds(inner, element.document))
        found = hosts(document).get(ways.get(id(element.document)) or next(deeper, 0))
    if found is None or all(node.mem_id != scope.node.mem_id for node in (found.node, *ancestors(found.node))):
        raise UsageError("That is outside the current element. Point inside it, or go back to the whole page.")
    return found


def behind(host: Element) -> Element:
    """The root of what it shows."""
    return host.document.inner[host.node.mem_id].root


def is_frame(host: Element) -> bool:
    return host.tag in ("iframe", "frame")
