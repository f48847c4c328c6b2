"""The tree of one page or frame, which takes the changes that changes.js reports."""

from typing import Any

from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from pagemodel.page.document import Conduct, Document, Element, Live, empty_tree
from pagemodel.page.memory import Memory

Report = dict[str, Any]  # of one frame. Archives hold these, so their form never changes

_NONE = -1  # in place of a handle
_CACHED = ("language", "markup_names")  # properties of a document


class KeptTree:
    """A frame's document and its shadow roots, changed in place."""

    def __init__(self, frame: str | None, memory: Memory) -> None:
        self._frame = frame
        self._memory = memory
        self._parts: dict[Document, None] = {}  # in the order of their making
        self.document = self._new_part()
        self.last_change = ""
        # By handle. Those that are gone stay here too, so that no other node gets their mem_id.
        self.elements: list[Element] = []
        self._data: list[str] = []
        self._shown_frames: list[Element] = []

    @property
    def size(self) -> int:
        """How many elements it has now."""
        return sum(len(part.handles) for part in self._parts)

    def _new_part(self) -> Document:
        part = Document("", empty_tree(), hidden=set(), frame=self._frame, memory=self._memory)
        self._parts[part] = None
        return part

    def take(self, report: Report) -> None:
        while self._shown_frames:
            owner = self._shown_frames.pop()
            owner.document.inner.pop(owner.node.mem_id, None)
        for change in report["changes"]:
            self._apply(change)
        charset = resolve_encoding(report["charset"]) or "utf-8"
        conduct = Conduct(**report["conduct"])._replace(data=self._data)
        for part in self._parts:
            part.url = report["url"]
            part.base = report["base"]
            part.charset = charset
            part.conduct = conduct
            _forget_readings(part)

    def show_in(self, outer: "KeptTree", handle: int) -> None:
        """Become the content of a frame element, until the tree around it takes the next report."""
        owner = outer.elements[handle]
        owner.document.inner[owner.node.mem_id] = self.document
        outer._shown_frames.append(owner)
        for part in self._parts:
            part.owner = owner

    def _apply(self, change: dict[str, Any]) -> None:
        old = len(self.elements)  # the handles below this were there before
        changed = {row[0] for row in (*change["cuts"], *change["nodes"])}
        for parent, after, before in change["cuts"]:
            self._cut(parent, after, before)
        for parent, before, tag, text in change["nodes"]:
            self._add(parent, before, tag, text)
            if tag and (parent < old or tag == "#shadow"):
                self._note_restated(self.elements[-1])
        for handle, attributes, hidden, facts in change["states"]:
            element = self.elements[handle]
            _restate(element, hidden, facts)
            if attributes is None:
                continue
            _replace_attributes(element.node, attributes)
            if handle < old:
                changed.add(handle)
                self._note_restated(element)
        self._memory.forget(_with_ancestors([self.elements[handle].node for handle in changed if 0 <= handle < old]))
        self._data = [*self._data, *change["data"]]
        self.last_change = change["id"]

    def _note_restated(self, element: Element) -> None:
        self._memory.note_restated(element.document, element.node)

    def _cut(self, parent: int, after: int, before: int) -> None:
        """Remove what stands between two of an element's children."""
        holder = self.elements[parent]
        node = holder.node.first_child if after == _NONE else self.elements[after].node.next
        end = None if before == _NONE else self.elements[before].node.mem_id
        while node is not None and node.mem_id != end:
            following = node.next
            if node.is_element_node:
                self._drop(holder.document, node)
            node.decompose(recursive=False)
            node = following

    def _drop(self, document: Document, top: LexborNode) -> None:
        """Forget all that is known beside the markup of an element, and of those in it."""
        stack = [(document, top)]
        while stack:
            part, start = stack.pop()
            assert part.hidden is not None
            for node in start.traverse():
                part.handles.pop(node.mem_id, None)
                part.hidden.discard(node.mem_id)
                part.live.pop(node.mem_id, None)
                if shadow := part.inner.pop(node.mem_id, None):
                    del self._parts[shadow]
                    stack.append((shadow, shadow.root.node))

    def _add(self, parent: int, before: int, tag: str | None, text: str) -> None:
        if tag is None:
            self._insert(text, parent, before)
            return
        if parent == _NONE:
            element = self.document.root
        elif tag == "#shadow":
            element = self._shadow_root(self.elements[parent])
        else:
            document = self.elements[parent].document
            element = Element(document, document.tree.create_node(tag))
            self._insert(element.node, parent, before)
        element.document.handles[element.node.mem_id] = len(self.elements)
        self.elements.append(element)

    def _insert(self, content: LexborNode | str, parent: int, before: int) -> None:
        if before == _NONE:
            self.elements[parent].node.insert_child(content, move=True)
        else:
            self.elements[before].node.insert_before(content, move=True)

    def _shadow_root(self, host: Element) -> Element:
        shadow = self._new_part()
        shadow.host = host
        host.document.inner[host.node.mem_id] = shadow
        return shadow.root


def _forget_readings(document: Document) -> None:
    document.cache.clear()
    document.warnings.clear()
    for name in _CACHED:
        vars(document).pop(name, None)


def _restate(element: Element, hidden: int, facts: dict[str, Any] | None) -> None:
    document = element.document
    key = element.node.mem_id
    assert document.hidden is not None
    if hidden:
        document.hidden.add(key)
    else:
        document.hidden.discard(key)
    if facts:
        document.live[key] = Live(**facts)
    else:
        document.live.pop(key, None)


def _replace_attributes(node: LexborNode, attributes: list[tuple[str, str]]) -> None:
    target = node.attrs
    for name in node.attributes:
        del target[name]
    for name, value in attributes:
        target[name] = value


def _with_ancestors(nodes: list[LexborNode]) -> set[LexborNode]:
    found: set[LexborNode] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node not in found:
            found.add(node)
            node = node.parent
    return found
