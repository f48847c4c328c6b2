"""What each element of a page holds, worked out once so that nothing later has to walk a subtree."""

from collections import Counter
from collections.abc import Iterable

from pagemodel.content.blocks.layout import Box, Layout

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_LANDMARKS = frozenset(
    ("nav", "aside", "footer", "article", "main", "dialog", "navigation", "complementary", "contentinfo", "banner")
)
_CARD_TAGS = frozenset(("div", "li", "section", "article", "a"))
_ITEMS = frozenset(("th", "td", "li", "dd"))
_LONGEST_TITLE, _SHORT_CARD = 160, 600  # letters


class Outline:
    def __init__(self, layout: Layout) -> None:
        self.layout, parts, boxes = layout, layout.parts, layout.boxes
        self.depth, self.level = [0] * len(parts), [0] * len(parts)  # the level of the heading that it is in
        self.first = [len(boxes)] * len(parts)
        for n, box in reversed(list(enumerate(boxes))):
            self.first[box.holder] = n
        for n in range(len(parts) - 1, 0, -1):
            self.first[parts[n].parent] = min(self.first[parts[n].parent], self.first[n])
        self.count = self.summed(1 for _ in boxes)
        for n, part in enumerate(parts[1:], 1):
            # A wrapper around one child adds no distance.
            self.depth[n] = self.depth[part.parent] + (self.count[n] < self.count[part.parent])
            own = int(part.tag[1]) if part.tag in HEADINGS else 3 * (part.role == "heading")
            self.level[n] = own or self.level[part.parent]
        self.is_title = [self._is_title(box, boxes[n + 1 : n + 2]) for n, box in enumerate(boxes)]
        self.titles = self.summed(self.is_title)
        self.letters = self.summed(box.letters for box in boxes)
        self.has_sections = self._has_sections()
        self.twins = self._twins()
        self.is_card = [self._is_card(n) for n in range(len(parts))]
        self.region = [0] * len(parts)  # the nearest card or landmark
        for n, part in enumerate(parts[1:], 1):
            is_landmark = (part.role or part.tag) in _LANDMARKS or part.fixed
            inherits = not (is_landmark or self.is_card[n]) or self.is_small_card(self.region[part.parent])
            self.region[n] = self.region[part.parent] if inherits else n

    def summed(self, by_box: Iterable[float]) -> list[float]:
        """For each element, the sum over the boxes inside it."""
        parts = self.layout.parts
        sums = [0.0] * len(parts)
        for box, value in zip(self.layout.boxes, by_box, strict=True):
            sums[box.holder] += value
        for n in range(len(parts) - 1, 0, -1):
            sums[parts[n].parent] += sums[n]
        return sums

    def _is_title(self, box: Box, following: list[Box]) -> bool:
        if box.letters > 2 * _LONGEST_TITLE:
            return False
        if self.level[box.holder]:
            return True
        if not following or box.letters > _LONGEST_TITLE or self.layout.parts[box.holder].tag in _ITEMS:
            return False
        after = following[0]
        stands_out = box.font >= 1.2 * after.font or (box.bold == box.letters and 2 * after.bold < after.letters)
        return stands_out and 2 * after.letters > box.letters and 2 * sum(map(str.isalpha, box.text)) > box.letters

    def _has_sections(self) -> list[bool]:
        """Whether an element holds two headings of one level."""
        parts = self.layout.parts
        levels, twice = [0] * len(parts), [False] * len(parts)
        for n in range(len(parts) - 1, 0, -1):
            parent = parts[n].parent
            if self.count[n] and self.level[n] and not self.level[parent]:
                levels[n] = 1 << self.level[n]
            twice[parent] |= twice[n] or bool(levels[parent] & levels[n])
            levels[parent] |= levels[n]
        return twice

    def _twins(self) -> list[int]:
        """For an element with a head and more, how many of its siblings have the same tag and kind of head."""
        parts = self.layout.parts
        heads = [self._head_of(n) if self.count[n] > 1 else None for n in range(len(parts))]
        kinds = [head and (part.parent, part.tag, head) for part, head in zip(parts, heads, strict=True)]
        counts = Counter(filter(None, kinds))
        return [counts[kind] if kind else 0 for kind in kinds]

    def _head_of(self, part: int) -> str | None:
        """The tag of the title, link or bold line near an element's start."""
        boxes, start = self.layout.boxes, self.first[part]
        opening = range(start, start + min(3, int(self.count[part])))
        if levels := [level for n in opening if (level := self.level[boxes[n].holder])]:
            return f"h{levels[0]}"
        heads = (n for n in opening if self.is_title[n] or boxes[n].letters in (boxes[n].linked, boxes[n].bold))
        return next((self.layout.parts[boxes[n].holder].tag for n in heads), None)

    def _is_card(self, part: int) -> bool:
        """One of several like items, such as a teaser, a product or a post."""
        return self.layout.parts[part].tag in _CARD_TAGS and self.twins[part] >= (2 if self.titles[part] else 3)

    def is_small_card(self, part: int) -> bool:
        """It is one block. In a short card, a bold price or a second heading begins nothing new."""
        is_short = self.letters[part] <= _SHORT_CARD and not self.has_sections[part]
        return self.is_card[part] and self.count[part] <= 30 and (self.titles[part] <= 1 or is_short)

    def common(self, one: int, other: int) -> int:
        """The innermost element around both."""
        parts = self.layout.parts
        while one != other:
            one, other = (parts[one].parent, other) if one > other else (one, parts[other].parent)
        return one
