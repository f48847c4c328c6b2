"""Names what was asked of a page, so that a later run which asks the same finds the answer.

An archive holds no cookies. In their place a state has a *lineage*: a digest of the requests and actions that changed
its cookies or storage. It tells the list of one city from that of another at the same URL, and gives nothing away.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.http.message import Message
from pagemodel.page.nodes import ancestors
from pagemodel.page.state import State

SEEN = "seen"  # the key of what the ledger told the run
RUN = "run"  # the key of the run's description
_LONGEST_TEXT = 300
_NAMING = ("href", "name", "type", "aria-label")


class LoadKeys(NamedTuple):
    """The two keys under which the load of a URL is written."""

    in_this_state: str
    in_any_state: str


class Keys:
    """Makes the keys under which an archive holds its answers."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self.redact = redact

    def of(self, *parts: str) -> str:
        """The key of these parts. A secret counts by its name, so a replay does not need it."""
        text = repr([self.redact(part) for part in parts])
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

    def of_load(self, how: str, url: str, state: State) -> LoadKeys:
        return LoadKeys(in_this_state=self.of(how, url, state.lineage), in_any_state=self.of(how, url))

    def of_fetch(self, url: str, state: State, message: Message) -> LoadKeys:
        return self.of_load(f"fetch{message.name}", url.partition("#")[0], state)

    def state_after(self, before: State, after: State, cause: str) -> State:
        """The later state, with a lineage that names the cause if anything changed."""
        if before.cookies == after.cookies and before.storage == after.storage:
            return replace(after, lineage=before.lineage)
        return replace(after, lineage=self.of(before.lineage, cause))

    def of_element(self, element: Element | None) -> str:
        """A key by what the element is and says, not by a selector, which may be mended later."""
        if element is None:
            return ""
        cache = element.document.cache
        tag = element.node.tag or ""
        if ("archive", tag) not in cache:
            nodes = [node for node in element.document.root.node.traverse() if node.tag == tag]
            cache["archive", tag] = self._names(nodes)
        return self.of(self.of_element(element.document.owner), cache["archive", tag][element.node.mem_id])

    def _names(self, nodes: list[LexborNode]) -> dict[int, str]:
        """A name for each node, by mem_id. Equals go by the text around them, and then by their order."""
        texts = _Texts(self.redact)
        alike: defaultdict[str, list[LexborNode]] = defaultdict(list)
        for node in nodes:
            attributes = [node.attrs.get(name) or "" for name in _NAMING]
            alike[self.of(node.tag or "", texts.of(node), *attributes)].append(node)
        names = {}
        ranks: Counter[str] = Counter()
        for name, group in alike.items():
            for node in group:
                placed = name
                if len(group) > 1:
                    placed += texts.around(node)
                names[node.mem_id] = f"{placed} {ranks[placed]}"
                ranks[placed] += 1
        return names


class _Texts:
    """The start of what nodes say, without secrets. Each is read only once."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._known: dict[int, str] = {}

    def of(self, node: LexborNode) -> str:
        if node.mem_id not in self._known:
            self._known[node.mem_id] = self._redact(text_of(node))[:_LONGEST_TEXT]
        return self._known[node.mem_id]

    def around(self, node: LexborNode) -> str:
        """The text of the nearest ancestor that says more than the node."""
        texts = map(self.of, ancestors(node))
        more = next((text for text in texts if text != self.of(node)), "")
        if len(more) == _LONGEST_TEXT:
            return ""  # a list's own text changes as it grows, so it names none of its items
        return more
