"""Finds an element's like by the page's structure alone, before any selector is made."""

from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import Element
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.likeness import HEADINGS, Likeness, kinds, meaningful, share
from pagemodel.selectors.looks import kind

_LANDMARKS = ("html", "body", "main", "header", "footer", "nav", "aside", "thead", "tfoot")
_CELLS = ("td", "th")
_SAMPLE = 40
_FEW = 3  # up to so many containers with names of their own are separate lists


def lineage(node: LexborNode, scope: LexborNode) -> list[LexborNode]:
    """The node and its ancestors below the scope."""
    return list(takewhile(lambda above: above.mem_id != scope.mem_id, (node, *ancestors(node))))


def peers(scope: Element, node: LexborNode) -> list[LexborNode]:
    """It, and what stands in its place in the other items of its list. In document order."""
    cache, key = scope.document.cache, ("peers", scope.node.mem_id, node.mem_id)
    if key not in cache:
        climb = _Climb(scope, node)
        cache[key] = found = climb.result()
        # The only card of a last row shows that rows repeat, and another row shows that cards do.
        if (other := climb.better_example()) is not None:
            wider = _Climb(scope, other).result()
            if len(wider) > len(found) and {peer.mem_id for peer in found} <= {peer.mem_id for peer in wider}:
                cache[key] = wider
    return list(cache[key])


class _Climb:
    """Goes up from the element, and wherever an ancestor has twins, follows the same way down in each."""

    def __init__(self, scope: Element, node: LexborNode) -> None:
        self.likeness = Likeness.of(scope.document)
        self.line = lineage(node, scope.node) or [node]
        self.repeats: set[int] = set()  # the levels at which all twins count, and not only the one in the same place
        self.found = [node]
        self.is_scope = node.mem_id == scope.node.mem_id

    def result(self) -> list[LexborNode]:
        for level, node in enumerate([] if self.is_scope else self.line):
            if node.tag in ("html", "body", "main"):
                break
            holders = self._twins(level, node.parent) if node.parent else []
            if len(holders) > 1:
                self._widen(level, holders)
        return self.found

    def _twins(self, level: int, parent: LexborNode) -> list[LexborNode]:
        model, likeness = self.line[level], self.likeness
        twins = [c for c in likeness.children(parent) if c.mem_id == model.mem_id or likeness.twins(model, c)]
        return twins[_index(model, twins) % 2 :: 2] if self._alternate(twins) else twins

    def _alternate(self, twins: list[LexborNode]) -> bool:
        """A title row and a row of details, by turns, are two lists."""
        if len(twins) < 6 or len(twins) % 2:
            return False
        parts = [self.likeness.parts(twin) for twin in twins[:12]]
        return max(map(share, parts, parts[1:])) < min(map(share, parts, parts[2:])) - 0.1

    def better_example(self) -> LexborNode | None:
        """A peer that has twins at a level where this element has none."""
        for level in range(min(self.repeats, default=0)):
            if self.line[level].tag in _CELLS or len(self._twins(level, self.line[level + 1])) > 1:
                continue
            for peer in self.found[:3]:
                parent = next(islice(ancestors(peer), level, None), None)
                if parent is not None and len(self._twins(level, parent)) > 1:
                    return peer
        return None

    def _widen(self, level: int, holders: list[LexborNode]) -> None:
        node = self.line[level]
        if node.tag in _CELLS and not self._is_layout(node, holders):
            return
        if len(self.found) > 1:
            holders = [holder for holder in holders if self._same_container(node, holder, len(holders))]
        repeats = {inner for inner in self.repeats if len(holders) < 2 or not self._is_slot(inner, level, holders)}
        before, self.repeats = self.repeats, repeats
        found = [match for holder in holders for match in self.down(holder, level)]
        if len(found) > (len(self.found) if repeats == before else 1):
            self.found, self.repeats = found, repeats | {level}
        else:
            self.repeats = before

    def _is_layout(self, cell: LexborNode, twins: list[LexborNode]) -> bool:
        """Cells are fields of their row, unless the table only arranges lists or cards in columns."""
        table = next((above for above in ancestors(cell) if above.tag == "table"), None)
        if cell.parent is None or table is None or table.css_first("th") is not None:
            return False
        filled = [other for other in self.likeness.children(cell.parent) if other.text(strip=True)]
        return len(twins) >= len(filled) and all(map(self.likeness.is_rich, twins))

    def _same_container(self, node: LexborNode, other: LexborNode, count: int) -> bool:
        """Rows and groups of one list, and not two lists that share a look."""
        if node.mem_id == other.mem_id:
            return True
        if node.tag in _LANDMARKS or opens_an_aside(node) != opens_an_aside(other):
            return False
        if node.tag in ("li", "tr", "article"):
            return True
        mine, theirs = meaningful(kinds(node)), meaningful(kinds(other))
        if count > _FEW:
            return mine == theirs or bool(mine & theirs)
        return mine == theirs and _own_name(node) == _own_name(other)

    def _is_slot(self, inner: int, level: int, holders: list[LexborNode]) -> bool:
        """Unnamed twins that every item has as many of, such as its two `<p>`, are different fields."""
        node = self.line[inner]
        if self.likeness.is_rich(node) or (node.tag == "li" and self._is_bare_list(inner, level)):
            return False
        parents = [parent for holder in holders[:_SAMPLE] for parent in self.down(holder, level, inner + 1)]
        counts = {len(self._twins(inner, parent)) for parent in parents}
        only_twins = level == inner + 1 and counts == {len(self.likeness.children(self.line[level]))}
        if len(parents) < 2 or (only_twins and (meaningful(kinds(node)) or node.tag == "a")):
            return False
        return len(counts) == 1 or (not meaningful(kinds(node)) and node.tag in ("p", "div") and max(counts) <= 4)

    def _is_bare_list(self, inner: int, level: int) -> bool:
        """A list with at most a heading beside it is a group of items, where one in a card lists its features."""
        return all(len(self.likeness.children(node)) <= 2 for node in self.line[inner + 2 : level + 1])

    def down(self, holder: LexborNode, level: int, last: int = 0) -> list[LexborNode]:
        nodes = [holder]
        for step in range(level - 1, last - 1, -1):
            if step in self.repeats:
                nodes = [twin for parent in nodes for twin in self._twins(step, parent)]
            else:
                nodes = [match for parent in nodes if (match := self._counterpart(step, parent)) is not None]
        return nodes if nodes or last or not level or self.repeats - {level} else self._rewrapped(holder, level)

    def _rewrapped(self, holder: LexborNode, level: int) -> list[LexborNode]:
        """A featured or discounted item wraps the same part differently."""
        node, parent = self.line[:2]
        parts = (part for part in islice(holder.traverse(), 1, 200) if part.tag == node.tag)
        if names := meaningful(kinds(node)):
            return [part for part in parts if meaningful(kinds(part)) == names][:1]
        if node.tag in HEADINGS or node.tag in ("img", "time"):
            return only if len(only := [part for part in parts if kinds(part) == kinds(node)]) == 1 else []
        if level > 1 and (parent.tag in HEADINGS or meaningful(kinds(parent))):
            return [part for part in parts if part.parent and kind(part.parent) == kind(parent)][:1]
        return []

    def _counterpart(self, level: int, parent: LexborNode) -> LexborNode | None:
        model, home = self.line[level], self.line[level + 1]
        if parent.mem_id == home.mem_id:
            return model
        likeness, names = self.likeness, kinds(model)
        here, there = likeness.children(home), likeness.children(parent)
        if model.tag in _CELLS and len(here) == len(there):
            return there[_index(model, here)]
        options = [child for child in there if child.tag == model.tag and _may_stand_for(names, kinds(child))]
        same = [child for child in options if kinds(child) == names]
        rivals = [child for child in here if child.tag == model.tag and kinds(child) == names]
        if len(same) == len(rivals):
            return same[_index(model, rivals)]
        # What has an equal beside the model is the counterpart of that one.
        taken = {kinds(child) for child in here if child.tag == model.tag} - {names}
        options = same or [child for child in options if kinds(child) not in taken]
        place = _index(model, rivals)
        ranked = (
            (share(likeness.parts(model), likeness.parts(child)) + share(names, kinds(child)), -abs(n - place), -n)
            for n, child in enumerate(options)
        )
        return options[-max(ranked)[2]] if options else None


def _own_name(node: LexborNode) -> str:
    name = node.attrs.get("id") or ""
    return name if len(name) > 2 and not any(map(str.isdigit, name)) else ""


def _may_stand_for(names: frozenset[str], others: frozenset[str]) -> bool:
    if names == others or meaningful(names & others):
        return True
    return not meaningful(names) and not meaningful(others) and share(names, others) >= 0.5


def _index(node: LexborNode, among: list[LexborNode]) -> int:
    return next((n for n, other in enumerate(among) if other.mem_id == node.mem_id), 0)


def counterpart(item: Element, node: LexborNode, other: Element) -> LexborNode | None:
    """What stands in the other item where the node stands in its own."""
    climb = _Climb(item, node)
    climb.line.append(item.node)
    return next(iter(climb.down(other.node, len(climb.line) - 1)), None)
