"""Hints: the things that CSS can say of some wanted elements and their ancestors, to tell them from strays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element
from pagemodel.selectors import costs
from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.marks import Marks, shared, tag_and_marks, tag_of
from pagemodel.selectors.spelling import ANY_TAG, SCOPE, in_order, is_id, is_pseudo_class, is_tag
from pagemodel.selectors.tree import first_parts, lineage, spread

Line = list[LexborNode]  # an element, at level 0, and its ancestors below the scope

_NEAR = 4  # the levels whose content may tell an element from a stray
_PARTS_LOOKED_AT = 16

_HINT_SURCHARGE = 1
_NEGATION_SURCHARGE = 5
_OUTSIDE_SURCHARGE = 8
_HAS_SURCHARGE = 6
_JOINT_COST = 0.8  # of each `>`
_DEPTH_COST = 5.0
_HAS_CELLS_COST = 3.0
_HAS_TAG_COST = 9.0


class Hint(NamedTuple):
    """Something to say of the ancestor at a level, from which `>` leads down to the level `joined`."""

    level: int
    css: str
    cost: float
    joined: int


class Prospect(NamedTuple):
    """A hint, with the share of the strays that it may remove."""

    hint: Hint
    gain: float


class Hints:
    """Finds the hints that hold for a sample of the wanted elements, and writes them as a selector."""

    def __init__(self, scope: Element, wanted: Sequence[LexborNode]) -> None:
        self._scope = scope
        self._known_marks: dict[int, Marks] = scope.document.cache.setdefault("marks", {})
        self._known_traits: dict[tuple[int, bool], Marks] = scope.document.cache.setdefault("traits", {})
        self._lines = [lineage(node, scope.node) for node in spread(wanted)]
        self.tags = [_shared_tag(level) for level in zip(*self._lines, strict=False)]

    def shared_marks(self, level: int) -> Marks:
        return shared(self._marks(line[level]) for line in self._lines)

    def anchors(self, strays: list[Line]) -> Iterator[Prospect]:
        """The names that an ancestor of every wanted element has."""
        theirs = [self._marks_above(line) for line in strays]
        always = set.intersection(*map(self._marks_above, self._lines))
        for level in range(1, len(self.tags)):
            for css, cost in self._marks(self._lines[0][level]).items():
                if css in always:
                    hint = Hint(level, css, _placed(css, cost + _HINT_SURCHARGE, level), joined=level)
                    yield Prospect(hint, sum(css not in seen for seen in theirs) / len(strays))

    def differences(self, strays: list[Line]) -> Iterator[Prospect]:
        """What tells the wanted from the strays at the same level, where only the strays lie, and how deep."""
        for level in range(len(self.tags)):
            if _meet_at(level, [*strays, *self._lines]):
                break
            yield from self._differences_at(level, strays)
        yield from self._foreign_places(strays)
        yield from self._depth(strays)

    def _differences_at(self, level: int, strays: list[Line]) -> Iterator[Prospect]:
        ours = [self._traits(line, level) for line in self._lines]
        theirs = [self._traits(line, level) for line in strays]
        for css, cost in shared(ours).items():
            gain = sum(css not in traits for traits in theirs) / len(strays)
            yield from _joined(level, css, _placed(css, cost + _HINT_SURCHARGE, level), gain)
        for css, cost in _only_in(theirs, ours).items():
            if not is_tag(css):
                gain = sum(css in traits for traits in theirs) / len(strays)
                yield from _joined(level, f":not({css})", _placed(css, cost + _NEGATION_SURCHARGE, level), gain)

    def _foreign_places(self, strays: list[Line]) -> Iterator[Prospect]:
        ours = [self._marks(node) for line in self._lines for node in line]
        theirs = [self._marks(node) for line in strays for node in line[1:]]
        above_each = [self._marks_above(line) for line in strays]
        for css, cost in _only_in(theirs, ours).items():
            hint = Hint(0, f":not({css} *)", cost + _OUTSIDE_SURCHARGE + costs.of_length(css), joined=0)
            yield Prospect(hint, sum(css in above for above in above_each) / len(strays))

    def _depth(self, strays: list[Line]) -> Iterator[Prospect]:
        depths = {len(line) for line in self._lines}
        if len(depths) == 1 and self._scope.node.tag != "html":
            depth = depths.pop()
            hint = Hint(depth, SCOPE, _DEPTH_COST + depth, joined=0)
            yield Prospect(hint, sum(len(line) != depth for line in strays) / len(strays))

    def _marks(self, node: LexborNode) -> Marks:
        if node.mem_id not in self._known_marks:
            found = tag_and_marks(node).items()
            self._known_marks[node.mem_id] = {css: cost + costs.of_coincidence(css) for css, cost in found}
        return self._known_marks[node.mem_id]

    def _marks_above(self, line: Line) -> set[str]:
        return set[str]().union(*map(self._marks, line[1:]))

    def _traits(self, line: Line, level: int) -> Marks:
        """The marks of the element at a level, and what else CSS can say of it: its position, and what it holds."""
        if level >= len(line):
            return {}
        node = line[level]
        is_near = level < _NEAR
        key = (node.mem_id, is_near)
        if key not in self._known_traits:
            traits = self._marks(node) | {Likeness.of(self._scope.document).position(node): costs.POSITION}
            if is_near:
                traits |= self._contents(node)
            self._known_traits[key] = traits
        return self._known_traits[key]

    def _contents(self, node: LexborNode) -> Marks:
        found = {}
        for part in first_parts(node, _PARTS_LOOKED_AT):
            if part.tag == "td":
                found[":has(td)"] = _HAS_CELLS_COST
            elif part.tag not in ("div", "span"):
                found[f":has({tag_of(part)})"] = _HAS_TAG_COST
            for css, cost in self._marks(part).items():
                if cost <= costs.MODULE_STEM and not is_id(css):
                    found[f":has({css})"] = cost + _HAS_SURCHARGE
        return found

    def written(self, hints: Sequence[Hint]) -> str:
        """The selector that says all of them."""
        parents = {level for hint in hints for level in range(hint.joined + 1, hint.level + 1)}
        levels = {hint.level for hint in hints} | {level - 1 for level in parents}
        pieces = []
        for level in sorted(levels, reverse=True):
            pieces.append(self._compound(level, hints))
            if level in parents:
                pieces.append(">")
        return " ".join(pieces)

    def _compound(self, level: int, hints: Sequence[Hint]) -> str:
        parts = in_order(dict.fromkeys(hint.css for hint in hints if hint.level == level))
        if len(parts) > 1 and ANY_TAG in parts:
            parts.remove(ANY_TAG)
        if parts != [SCOPE] and all(map(is_pseudo_class, parts)):
            parts.insert(0, self._subject(level))
        return "".join(parts)

    def _subject(self, level: int) -> str:
        """What to call an element that no hint names."""
        common = self.shared_marks(level).items()
        named = [(cost, css) for css, cost in common if cost <= costs.MEANINGFUL_CLASS and not is_id(css)]
        if not named:
            return self.tags[level]
        _, css = min(named)
        return css


def _shared_tag(nodes: Sequence[LexborNode]) -> str:
    tags = set(map(tag_of, nodes))
    return tags.pop() if len(tags) == 1 else ANY_TAG


def _meet_at(level: int, lines: list[Line]) -> bool:
    """Whether all lie in one element at this level, so that nothing from there up tells them apart."""
    return all(level < len(line) for line in lines) and len({line[level].mem_id for line in lines}) == 1


def _only_in(theirs: list[Marks], ours: list[Marks]) -> Marks:
    taken = set[str]().union(*ours)
    return {css: cost for found in theirs for css, cost in found.items() if css not in taken}


def _placed(css: str, cost: float, level: int) -> float:
    return cost + costs.of_distance(level) + costs.of_length(css)


def _joined(level: int, css: str, cost: float, gain: float) -> Iterator[Prospect]:
    """The hint, tied more or less tightly to the levels below it."""
    if not gain:
        return
    lowest = {max(level - 1, 0), max(level - 2, 0), 0}
    if is_pseudo_class(css):
        lowest.add(level)
    for joined in lowest:
        yield Prospect(Hint(level, css, cost + _JOINT_COST * (level - joined), joined), gain)
