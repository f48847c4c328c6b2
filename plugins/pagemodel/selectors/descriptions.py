"""Makes the cheapest CSS that matches a given set of elements and no others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element
from pagemodel.page.locators import by_css
from pagemodel.selectors.candidates import FRAGILE, UTILITY, marks, tag_mark
from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.peers import lineage

Thing = TypeVar("Thing")
_POSITION, _GOOD_ENOUGH = 16.0, 7.0
_SAMPLE, _STARTS, _ROUNDS, _TRIES = 8, 3, 6, 6
_MOST_SEARCHES = 60  # of the page, after which a set that no selector fits is given up
_NEAR = 4  # the levels above an element whose content and place may tell it from a stray


class _Hint(NamedTuple):
    """Something to say of the ancestor at a level, from which `>` leads down to the level `joined`."""

    level: int
    text: str
    cost: float
    joined: int


@dataclass
class Description:
    css: str
    cost: float
    matched: dict[int, LexborNode]
    hints: tuple[_Hint, ...] = field(default=(), repr=False)


def spread(things: Sequence[Thing], count: int = _SAMPLE) -> list[Thing]:
    """A sample that has the first and the last."""
    if len(things) <= count:
        return list(things)
    return [things[n * (len(things) - 1) // (count - 1)] for n in range(count)]


def risk(css: str) -> float:
    """That every link here leads into one folder, or that every item has a flag, says little about the next page."""
    return 7.0 if "[href" in css else 2.0 if re.search(r"\[data-[a-z-]+\]", css) else 0.0


def describe(scope: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode] = ()) -> Description:
    """It matches all the nodes. It matches others only where nothing tells them apart, and the shunned ones last."""
    return _Search(scope, nodes, shunned).best()


class _Search:
    def __init__(self, scope: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode]) -> None:
        self.scope, self.likeness = scope, Likeness.of(scope.document)
        self.wanted, self.shunned = {node.mem_id for node in nodes}, list(shunned)
        self.known: dict[int, dict[str, float]] = scope.document.cache.setdefault("marks", {})
        self.lines = [lineage(node, scope.node) for node in spread(nodes)]
        self.tags = [
            tags.pop() if len(tags := {tag_mark(node)[0] for node in level}) == 1 else "*"
            for level in zip(*self.lines, strict=False)
        ]
        self.tried: dict[str, dict[int, LexborNode]] = {}

    def best(self) -> Description:
        own = sorted(self._common(0).items(), key=lambda entry: entry[1] + len(entry[0]) / 100)
        starts = (self._try((_Hint(0, text, cost, 0),)) for text, cost in own if cost < FRAGILE)
        best: Description | None = None
        for start in chain(islice(filter(None, starts), _STARTS), self._bare()):
            if best is None or start.cost + 2 * (len(start.matched) > len(self.wanted)) < self._badness(best):
                found = self._narrowed(start)
                best = min(best or found, found, key=self._badness)
            if self._badness(best) < 6:
                break
        assert best is not None
        return self._anchored(best)

    def _bare(self) -> Iterator[Description]:
        found = self._try((_Hint(0, self.tags[0], 6.0, 0),)) or self._try((_Hint(0, "*", FRAGILE, 0),))
        yield from filter(None, [found])

    def _badness(self, found: Description) -> float:
        strays = len(found.matched) - len(self.wanted)
        shunned = sum(node.mem_id in found.matched for node in self.shunned)
        return found.cost + 1000 * shunned + (60 + 60 * strays / len(found.matched) if strays else 0)

    def _narrowed(self, found: Description) -> Description:
        for _ in range(_ROUNDS):
            strays = [node for key, node in found.matched.items() if key not in self.wanted]
            if not strays or len(self.tried) > _MOST_SEARCHES or not (better := self._step(found, strays)):
                break
            found = better
        for hint in found.hints[1:-1]:  # a later hint can make an earlier one needless
            shorter = self._try(tuple(other for other in found.hints if other != hint))
            found = shorter if shorter and len(shorter.matched) == len(found.matched) else found
        return found

    def _step(self, found: Description, strays: list[LexborNode]) -> Description | None:
        """Adds the hint that removes most strays for its cost. A sample says which are worth a search."""
        sample = [node for node in self.shunned if node.mem_id in found.matched][:_SAMPLE] + spread(strays)
        lines = [lineage(node, self.scope.node) for node in sample]
        # An ancestor's name is the usual answer, and far cheaper to look for than the rest.
        best = self._best_of(self._anchors(lines), found)
        if best is None or best[0] > _GOOD_ENOUGH:
            best = min(filter(None, (best, self._best_of(self._hints(lines), found))), key=itemgetter(0), default=None)
        return best[1] if best else None

    def _best_of(self, hints: Iterator[tuple[_Hint, float]], found: Description) -> tuple[float, Description] | None:
        hopes = sorted((hint.cost / gain**2, hint) for hint, gain in hints if gain)
        strays = len(found.matched) - len(self.wanted)
        best: tuple[float, Description] | None = None
        for tries, (hope, hint) in enumerate(hopes):
            if (best and (hope >= best[0] or tries >= _TRIES)) or tries >= 3 * _TRIES:
                break
            if (tried := self._try((*found.hints, hint))) and (gone := len(found.matched) - len(tried.matched)) > 0:
                price = hint.cost / (gone / strays) ** 2
                best = (price, tried) if best is None or price < best[0] else best
        return best

    def _anchors(self, strays: list[list[LexborNode]]) -> Iterator[tuple[_Hint, float]]:
        """Each with the share of the strays that it may remove."""
        around = [set[str]().union(*map(self._marks, line[1:])) for line in strays]
        always = set.intersection(*(set[str]().union(*map(self._marks, line[1:])) for line in self.lines))
        for level, node in enumerate(self.lines[0][1 : len(self.tags)], 1):
            for text, cost in self._marks(node).items():
                if text in always:
                    gain = sum(text not in seen for seen in around) / len(strays)
                    yield _Hint(level, text, cost + 1 + level / 10 + len(text) / 100, level), gain

    def _hints(self, strays: list[list[LexborNode]]) -> Iterator[tuple[_Hint, float]]:
        """What tells the wanted from the strays at the same level, and where only the strays lie."""
        around = [set[str]().union(*map(self._marks, line[1:])) for line in strays]
        ours = {text for line in self.lines for node in line for text in self._marks(node)}
        for level in range(len(self.tags)):
            level_strays = [line[level] if level < len(line) else None for line in strays]
            if len({node and node.mem_id for node in (*level_strays, *(line[level] for line in self.lines))}) == 1:
                break  # all lie in this one
            theirs = [self._traits(node, level) if node else {} for node in level_strays]
            mine = [self._traits(line[level], level) for line in self.lines]
            for text, cost in mine[0].items():
                if all(text in traits for traits in mine):
                    gain = sum(text not in traits for traits in theirs) / len(strays)
                    yield from self._joined(level, text, cost + 1 + level / 10 + len(text) / 100, gain)
            for text, cost in {text: cost for traits in theirs for text, cost in traits.items()}.items():
                if not text[0].isalpha() and not any(text in traits for traits in mine):
                    gain = sum(text in traits for traits in theirs) / len(strays)
                    yield from self._joined(level, f":not({text})", cost + 5 + level / 10 + len(text) / 100, gain)
        foreign = {text: cost for line in strays for node in line[1:] for text, cost in self._marks(node).items()}
        for text in foreign.keys() - ours:
            gain = sum(text in seen for seen in around) / len(strays)
            yield _Hint(0, f":not({text} *)", foreign[text] + 8 + len(text) / 100, 0), gain
        if len(depths := {len(line) for line in self.lines}) == 1 and self.scope.node.tag != "html":
            depth = depths.pop()
            yield _Hint(depth, ":scope", 5.0 + depth, 0), sum(len(line) != depth for line in strays) / len(strays)

    def _joined(self, level: int, text: str, cost: float, gain: float) -> Iterator[tuple[_Hint, float]]:
        loosest = level if text[0] == ":" or not level else level - 1
        for joined in {loosest, max(level - 1, 0), max(level - 2, 0), 0} if gain else ():
            yield _Hint(level, text, cost + 0.8 * (level - joined), joined), gain

    def _marks(self, node: LexborNode) -> dict[str, float]:
        if node.mem_id not in self.known:
            self.known[node.mem_id] = {text: cost + risk(text) for text, cost in (tag_mark(node), *marks(node).items())}
        return self.known[node.mem_id]

    def _traits(self, node: LexborNode, level: int) -> dict[str, float]:
        """Its marks, and what else CSS can say of it: its place, and what it holds."""
        known = self.scope.document.cache.setdefault("traits", {})
        if (key := (node.mem_id, level < _NEAR)) not in known:
            traits = self._marks(node) | {self.likeness.place(node): _POSITION}
            for part in islice(node.traverse(), 1, 16 if level < _NEAR else 1):
                if part.is_element_node and part.tag not in ("div", "span"):
                    traits[f":has({tag_mark(part)[0]})"] = 3.0 if part.tag == "td" else UTILITY + 2
                for text, cost in self._marks(part).items() if part.is_element_node else ():
                    if cost <= 3 and text[0] != "#":
                        traits[f":has({text})"] = cost + 6
            known[key] = traits
        found: dict[str, float] = known[key]
        return found

    def _common(self, level: int) -> dict[str, float]:
        first, *others = (self._marks(line[level]) for line in self.lines)
        return {text: cost for text, cost in first.items() if all(text in other for other in others)}

    def _anchored(self, found: Description) -> Description:
        """A bare `li` that happens to be exact here would match more on the next page."""
        if found.cost < 5 or self.scope.node.tag != "html" or any(h.text[0] in ".#[" for h in found.hints):
            return found
        offers = [
            _Hint(level, text, cost + level / 2, level)
            for level in range(1, min(len(self.tags), 6))
            for text, cost in self._common(level).items()
            if cost <= 5 and text not in ("li", "tr", "a", "tbody", *(hint.text for hint in found.hints))
        ]
        tried = (self._try((*found.hints, hint)) for hint in sorted(offers, key=lambda hint: hint.cost)[:3])
        return next(filter(None, tried), found)

    def _try(self, hints: tuple[_Hint, ...]) -> Description | None:
        """None if it misses one of the wanted."""
        css = self._css(hints)
        if css not in self.tried:
            self.tried[css] = {match.node.mem_id: match.node for match in by_css(self.scope, css)}
        matched = self.tried[css]
        cost = sum(hint.cost for hint in hints)
        return Description(css, cost, matched, hints) if self.wanted <= matched.keys() else None

    def _css(self, hints: tuple[_Hint, ...]) -> str:
        tight = {level for hint in hints for level in range(hint.joined + 1, hint.level + 1)}
        css = ""
        for level in sorted({hint.level for hint in hints} | {level - 1 for level in tight}, reverse=True):
            said = sorted(dict.fromkeys(hint.text for hint in hints if hint.level == level), key=_in_compound)
            said = [text for text in said if text != "*" or len(said) == 1]
            if said != [":scope"] and (not said or said[0][0] == ":"):
                said.insert(0, self._filler(level))
            css += "".join(said) + (" > " if level in tight else " ")
        return css.strip()

    def _filler(self, level: int) -> str:
        named = [(cost, text) for text, cost in self._common(level).items() if cost <= 2 and text[0] != "#"]
        return min(named)[1] if named else self.tags[level]


def _in_compound(text: str) -> int:
    return 0 if text[0].isalpha() or text == "*" else 2 if text[0] == ":" else 1
