"""Names what was asked of a page, so that a later run which asks the same finds the answer.

An archive holds no cookies. In their place a state has a *lineage*: a digest of the requests and actions that changed
its cookies or storage. It tells the list of one city from that of another at the same URL, and gives nothing away.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.state import State

SEEN, RUN = "seen", "run"  # the keys of what the ledger told the run, and of the run's description
_NAMING = ("href", "name", "type", "aria-label")


class Keys:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self.redact = redact

    def of(self, *parts: str) -> str:
        """A secret counts by its name, so a replay does not need it."""
        text = repr([self.redact(part) for part in parts])
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

    def of_load(self, how: str, url: str, state: State) -> tuple[str, str]:
        """For this URL in this state, and for it in any."""
        return self.of(how, url, state.lineage), self.of(how, url)

    def state_after(self, before: State, after: State, cause: str) -> State:
        same = (before.cookies, before.storage) == (after.cookies, after.storage)
        return replace(after, lineage=before.lineage if same else self.of(before.lineage, cause))

    def of_element(self, element: Element | None) -> str:
        """By what it is and says, not by a selector, which may be mended later. Equals go by the text around them."""
        if element is None:
            return ""
        cache, tag = element.document.cache, element.node.tag or ""
        if ("archive", tag) not in cache:
            nodes = [node for node in element.document.root.node.traverse() if node.tag == tag]
            cache["archive", tag] = self._names(nodes)
        return self.of(self.of_element(element.document.owner), cache["archive", tag][element.node.mem_id])

    def _names(self, nodes: list[LexborNode]) -> dict[int, str]:
        texts: dict[int, str] = {}

        def said(node: LexborNode) -> str:
            if node.mem_id not in texts:
                texts[node.mem_id] = self.redact(text_of(node))[:300]
            return texts[node.mem_id]

        def around(node: LexborNode) -> str:
            above = node.parent
            while above is not None and above.is_element_node and said(above) == said(node):
                above = above.parent
            # A list's own text changes as it grows, so it names none of its items.
            return said(above) if above is not None and above.is_element_node and len(said(above)) < 300 else ""

        alike: defaultdict[str, list[LexborNode]] = defaultdict(list)
        for node in nodes:
            alike[self.of(node.tag or "", said(node), *(node.attrs.get(name) or "" for name in _NAMING))].append(node)
        names, ranks = {}, defaultdict[str, int](int)
        for name, group in alike.items():
            for node in group:
                placed = name + (around(node) if group[1:] else "")
                names[node.mem_id] = f"{placed} {ranks[placed]}"
                ranks[placed] += 1
        return names
