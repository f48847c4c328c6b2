"""The way from a scope into frames and shadow roots."""

from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element
from pagemodel.selectors.tree import ids, upwards


def root_of(scope: Document | Element) -> Element:
    if isinstance(scope, Document):
        return scope.root
    return scope


def hosts(document: Document) -> dict[int, Element]:
    """The frame elements and shadow hosts, by mem_id."""
    if not document.inner:
        return {}
    if "hosts" not in document.cache:
        nodes = (node for node in document.root.node.traverse() if node.mem_id in document.inner)
        document.cache["hosts"] = {node.mem_id: Element(document, node) for node in nodes}
    found: dict[int, Element] = document.cache["hosts"]
    return found


def entrance(scope: Element, element: Element) -> Element:
    """The element itself if it is in the scope's own document, else the host there that leads to it."""
    found: Element | None = element
    if element.document is not scope.document:
        found = _host_of(element.document, scope.document)
    if found is None or scope.node.mem_id not in ids(upwards(found.node)):
        raise UsageError("That is outside the current element. Point inside it, or go back to the whole page.")
    return found


def _host_of(shown: Document, document: Document) -> Element | None:
    # A list may have a thousand components, so they are not searched for each of its items.
    if "entrances" not in document.cache:
        document.cache["entrances"] = {id(inner): key for key, inner in document.inner.items()}
    deeper = (key for key, inner in document.inner.items() if _holds(inner, shown))
    key = document.cache["entrances"].get(id(shown)) or next(deeper, 0)
    return hosts(document).get(key)


def _holds(outer: Document, inner: Document) -> bool:
    return outer is inner or any(_holds(deeper, inner) for deeper in outer.inner.values())


def behind(host: Element) -> Element:
    """The root of what it shows."""
    return host.document.inner[host.node.mem_id].root


def is_host(element: Element) -> bool:
    return element.node.mem_id in element.document.inner


def is_frame(host: Element) -> bool:
    return host.tag in ("iframe", "frame")
