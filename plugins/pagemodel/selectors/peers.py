"""Finds an element's like by the page's structure alone, before any selector is made."""

from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.columns import in_column_of, is_cell
from pagemodel.selectors.likeness import ITEM_TAGS, Likeness, kinds, meaningful, share
from pagemodel.selectors.looks import kind, outline
from pagemodel.selectors.tree import HEADINGS, closest, first_parts, ids, lineage

_LANDMARKS = ("html", "body", "main", "header", "footer", "nav", "aside", "thead", "tfoot")
_HOLDERS_COMPARED = 40
_PARTS_SEARCHED = 200
_FEW_LISTS = 3  # up to so many containers with names of their own are separate lists
_FEW_FIELDS = 4  # up to so many unnamed paragraphs in an item are separate fields
_LEAST_ALTERNATING = 6


def peers(scope: Element, node: LexborNode) -> list[LexborNode]:
    """It, and what stands in its place in the other items of its list. In document order."""
    cache = scope.document.cache
    key = ("peers", scope.node.mem_id, node.mem_id)
    if key not in cache:
        cache[key] = _find_peers(scope, node)
    return list(cache[key])


def counterpart(item: Element, node: LexborNode, other: Element) -> LexborNode | None:
    """What stands in the other item, which may be on another page, where the node stands in its own."""
    line = lineage(node, item.node) or [node]
    # A snapshot must remember no node of another, which may be gone before it.
    likeness = Likeness.of(item.document) if other.document is item.document else Likeness()
    way = _Way(likeness, [*line, item.node])
    return next(iter(way.follow(other.node, len(line))), None)


def _find_peers(scope: Element, node: LexborNode) -> list[LexborNode]:
    if node.mem_id == scope.node.mem_id:
        return [node]
    climb = _Climb(scope, node)
    found = climb.result()
    # The only card of a last row shows that rows repeat, and another row shows that cards do.
    if (other := climb.better_example()) is not None:
        wider = _Climb(scope, other).result()
        if len(wider) > len(found) and ids(found) <= ids(wider):
            return wider
    return found


class _Way:
    """The way from an ancestor down to an element, which can be followed in that ancestor's twins."""

    def __init__(self, likeness: Likeness, line: list[LexborNode]) -> None:
        self._likeness = likeness
        self._line = line  # the element, at level 0, and its ancestors
        self.repeats: set[int] = set()  # the levels at which all twins count, and not only the one in the same place

    def twins(self, level: int, parent: LexborNode) -> list[LexborNode]:
        """The children of a parent that are like the element at this level."""
        model = self._line[level]
        likeness = self._likeness
        found = [
            child for child in likeness.children(parent) if child.mem_id == model.mem_id or likeness.twins(model, child)
        ]
        if self._alternate(found):
            return found[_index(model, found) % 2 :: 2]
        return found

    def _alternate(self, twins: list[LexborNode]) -> bool:
        """Whether they are two lists by turns, such as a title row and a row of details."""
        if len(twins) < _LEAST_ALTERNATING or len(twins) % 2:
            return False
        parts = [self._likeness.parts(twin) for twin in twins[:12]]
        is_named_alike = kinds(twins[0]) == kinds(twins[1]) and twins[0].tag != "tr"
        if is_named_alike and (parts[0] <= parts[1] or parts[1] <= parts[0]):
            return False  # every other card happens to have one more part, such as a badge
        like_the_next = max(map(share, parts, parts[1:]))
        like_the_next_but_one = min(map(share, parts, parts[2:]))
        return like_the_next < like_the_next_but_one - 0.1

    def follow(self, holder: LexborNode, level: int) -> list[LexborNode]:
        """What stands for the element in a twin of its ancestor at this level."""
        found = self.down(holder, level, to=0)
        if found or level == 0 or self.repeats - {level}:
            return found
        return self._rewrapped(holder, level)

    def down(self, holder: LexborNode, level: int, *, to: int) -> list[LexborNode]:
        nodes = [holder]
        for step in reversed(range(to, level)):
            if step in self.repeats:
                nodes = [twin for parent in nodes for twin in self.twins(step, parent)]
            else:
                nodes = [match for parent in nodes if (match := self._counterpart(step, parent)) is not None]
        return nodes

    def _rewrapped(self, holder: LexborNode, level: int) -> list[LexborNode]:
        """The element's like anywhere in the holder. A featured or discounted item wraps the same part differently."""
        node = self._line[0]
        parts = [part for part in first_parts(holder, _PARTS_SEARCHED) if part.tag == node.tag]
        if names := meaningful(kinds(node)):
            return [part for part in parts if meaningful(kinds(part)) == names][:1]
        if node.tag in (*HEADINGS, "img", "time"):
            return _if_single([part for part in parts if kinds(part) == kinds(node)])
        return self._by_parent(parts, level)

    def _by_parent(self, parts: list[LexborNode], level: int) -> list[LexborNode]:
        parent = self._line[1]
        if level > 1 and (parent.tag in HEADINGS or meaningful(kinds(parent))):
            return [part for part in parts if part.parent and kind(part.parent) == kind(parent)][:1]
        return []

    def _counterpart(self, level: int, parent: LexborNode) -> LexborNode | None:
        """The child of a parent that stands for the element at this level."""
        model = self._line[level]
        home = self._line[level + 1]
        if parent.mem_id == home.mem_id:
            return model
        here = self._likeness.children(home)
        there = self._likeness.children(parent)
        if is_cell(model) and (cell := in_column_of(model, there)) is not None:
            return cell
        if is_cell(model) and len(here) == len(there):
            return there[_index(model, here)]
        siblings = [child for child in here if child.tag == model.tag]
        options = [child for child in there if child.tag == model.tag]
        return self._choose(model, siblings, options)

    def _choose(self, model: LexborNode, siblings: list[LexborNode], options: list[LexborNode]) -> LexborNode | None:
        names = kinds(model)
        rivals = [sibling for sibling in siblings if kinds(sibling) == names]
        same = [option for option in options if kinds(option) == names]
        place = _index(model, rivals)
        if len(same) == len(rivals):
            return same[place]
        options = same or _stand_ins(names, siblings, options)
        if not options:
            return None
        parts = self._likeness.parts

        written = outline(text_of(model))

        def fit(n: int) -> tuple[float, bool, int]:
            option = options[n]
            markup = share(parts(model), parts(option)) + share(names, kinds(option))
            return markup, outline(text_of(option)) == written, -abs(n - place)

        return options[max(range(len(options)), key=fit)]


class _Climb:
    """Goes up from an element, and wherever an ancestor has twins, follows the same way down in each."""

    def __init__(self, scope: Element, node: LexborNode) -> None:
        self._likeness = Likeness.of(scope.document)
        self._line = lineage(node, scope.node)
        self._way = _Way(self._likeness, self._line)
        self._found = [node]

    def result(self) -> list[LexborNode]:
        for level, node in enumerate(self._line):
            if node.tag in ("html", "body", "main") or node.parent is None:
                break
            holders = self._way.twins(level, node.parent)
            if len(holders) > 1 and (not is_cell(node) or self._is_layout(node, holders)):
                self._widen(level, holders)
        return self._found

    def better_example(self) -> LexborNode | None:
        """A peer that has twins at a level where this element has none."""
        way = self._way
        for level in range(min(way.repeats, default=0)):
            if is_cell(self._line[level]) or len(way.twins(level, self._line[level + 1])) > 1:
                continue
            for peer in self._found[:3]:
                parent = next(islice(ancestors(peer), level, None), None)
                if parent is not None and len(way.twins(level, parent)) > 1:
                    return peer
        return None

    def _widen(self, level: int, holders: list[LexborNode]) -> None:
        """Takes in what the twins of the ancestor at this level hold, if that is more."""
        way = self._way
        if len(self._found) > 1:
            holders = [holder for holder in holders if _of_one_list(self._line[level], holder, len(holders))]
        slots = {inner for inner in way.repeats if len(holders) > 1 and self._is_slot(inner, level, holders)}
        way.repeats -= slots
        found = [match for holder in holders for match in way.follow(holder, level)]
        to_beat = 1 if slots else len(self._found)
        if len(found) > to_beat:
            self._found = found
            way.repeats.add(level)
        else:
            way.repeats |= slots

    def _is_layout(self, cell: LexborNode, twins: list[LexborNode]) -> bool:
        """Whether the table only arranges lists or cards in columns. Otherwise cells are fields of their row."""
        table = closest(cell, "table")
        if cell.parent is None or table is None or table.css_first("th") is not None:
            return False
        filled = [other for other in self._likeness.children(cell.parent) if other.text(strip=True)]
        return len(twins) >= len(filled) and all(map(self._likeness.is_rich, twins))

    def _is_slot(self, inner: int, level: int, holders: list[LexborNode]) -> bool:
        """Whether the twins at the inner level are different fields of an item, such as the two `<p>` that each has."""
        node = self._line[inner]
        if self._likeness.is_rich(node) or (node.tag == "li" and self._is_bare_list(inner, level)):
            return False
        counts = self._twin_counts(inner, level, holders)
        if len(counts) < 2:
            return False
        is_named = bool(meaningful(kinds(node)))
        if len(set(counts)) > 1:
            return not is_named and node.tag in ("p", "div") and max(counts) <= _FEW_FIELDS
        fill_their_holder = level == inner + 1 and counts[0] == len(self._likeness.children(self._line[level]))
        return not (fill_their_holder and (is_named or node.tag == "a"))

    def _twin_counts(self, inner: int, level: int, holders: list[LexborNode]) -> list[int]:
        """How many twins of the inner level each of their parents in the holders has."""
        way = self._way
        parents = (parent for holder in holders[:_HOLDERS_COMPARED] for parent in way.down(holder, level, to=inner + 1))
        return [len(way.twins(inner, parent)) for parent in parents]

    def _is_bare_list(self, inner: int, level: int) -> bool:
        """A list with at most a heading beside it is a group of items, where one in a card lists its features."""
        return all(len(self._likeness.children(node)) <= 2 for node in self._line[inner + 2 : level + 1])


def _of_one_list(node: LexborNode, other: LexborNode, count: int) -> bool:
    """Whether two of so many containers are rows or groups of one list, and not two lists that share a look."""
    if node.mem_id == other.mem_id:
        return True
    if node.tag in _LANDMARKS or opens_an_aside(node) != opens_an_aside(other):
        return False
    if node.tag in ITEM_TAGS:
        return True
    mine = meaningful(kinds(node))
    theirs = meaningful(kinds(other))
    if count > _FEW_LISTS:
        return mine == theirs or bool(mine & theirs)
    return mine == theirs and _own_name(node) == _own_name(other)


def _own_name(node: LexborNode) -> str | None:
    """Its id, unless that only counts the groups of a list, by a number or a letter."""
    name = node.attrs.get("id") or ""
    if len(name) <= 2 or any(map(str.isdigit, name)):
        return None
    return name


def _stand_ins(names: frozenset[str], siblings: list[LexborNode], options: list[LexborNode]) -> list[LexborNode]:
    """The options that are named much like the element. One that is named as its sibling stands for that sibling."""
    taken = set(map(kinds, siblings))
    return [option for option in options if kinds(option) not in taken and _may_stand_for(names, kinds(option))]


def _may_stand_for(names: frozenset[str], others: frozenset[str]) -> bool:
    if meaningful(names & others):
        return True
    return not meaningful(names) and not meaningful(others) and share(names, others) >= 0.5


def _if_single(nodes: list[LexborNode]) -> list[LexborNode]:
    return nodes if len(nodes) == 1 else []


def _index(node: LexborNode, among: list[LexborNode]) -> int:
    return next((n for n, other in enumerate(among) if other.mem_id == node.mem_id), 0)
