"""What the blocks of one page are measured against: where its prose is, and what its elements are called."""

import re
from collections import Counter

import numpy as np

from pagemodel.content.blocks.layout import Box, Part
from pagemodel.content.blocks.outline import Outline

# What the tags, roles, ids and classes around a block call it.
HINTS = [
    re.compile(pattern)
    for pattern in (
        r"\bnav|menu|breadcrumb|\btoc\b|pagina|pager|toolbar|skip",
        r"footer|contentinfo|copyright|legal|disclaim",
        r"aside|sidebar|side bar|complementary|\brail\b",
        r"\bheader\b|masthead|\bbanner\b|topbar",
        r"\bads?\b|advert|sponsor|promo|newsletter|subscri|signup|\bcta\b|share|social",
        r"cookie|consent|modal|dialog|popup|drawer|\bcart\b|login|\bfixed\b",
        r"related|recommend|popular|trending|recent|latest|similar|upsell|\b(more|also|next|prev)\b",
        r"comment|\brepl(y|ies)|respond|review|testimonial",
        r"\bform\b|filter|facet|\bsort|search",
        r"author|byline|\bbio\b|\bmeta\b|\btags?\b|caption|\bdate\b|signature",
        r"\b(content|body|entry|prose|rich|rte|text|description|markdown|message|faq|accordion)",
    )
]
ASIDES = 0b11110111  # the hints that speak against the text under them
LONG_WORD = re.compile(r"\w{4,}")
PRICE = re.compile(r"[$€£¥] ?\d|\d ?[$€£]")
_WORD_STARTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]")


def prose_of(box: Box) -> float:
    """The letters that read like running text."""
    return max(0, box.letters - box.linked - box.pressable - 30)


def _hints_of(part: Part) -> int:
    names = _WORD_STARTS.sub(" ", f"{part.tag} {part.role} {part.names} {'fixed' * part.fixed}").lower()
    return sum(1 << n for n, hint in enumerate(HINTS) if hint.search(names))


def _quantile(values: list[float], share: float, weights: list[float]) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


class Survey:
    """The measures of a whole page. Lists are by element, and element 0 is the page."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        boxes = outline.layout.boxes
        self.letters = outline.letters
        self.linked = outline.summed(box.linked for box in boxes)
        self.hints = self._inherited_hints(outline.summed(map(prose_of, boxes)))
        self.within = {tag: self._within(tag) for tag in ("main", "article", "li", "table")}
        self.has_main = any(self.within["main"][box.holder] for box in boxes)
        self.controls = self._controls()
        self.repeats = Counter(box.text for box in boxes)
        self.title_words = set(LONG_WORD.findall(outline.layout.title.lower()))
        self.headline = self._headline()
        self.path = self._paths()
        weights = [self._weight(box) for box in boxes]
        self._measure_prose(weights)
        self._measure_column(weights)

    def _weight(self, box: Box) -> float:
        """A box's prose, which counts for little in an aside."""
        weight = prose_of(box) + 1
        if self.hints[box.holder] & ASIDES:
            return weight * 0.1
        return weight

    def _measure_prose(self, weights: list[float]) -> None:
        boxes = self.outline.layout.boxes
        self.prose = self.outline.summed(weights)
        self.before = np.cumsum([0, *weights]) / sum(weights)
        self.core = max(n for n, prose in enumerate(self.prose) if prose > 0.5 * self.prose[0])
        self.on_path = np.bincount([self.path[box.holder] for box in boxes], weights) / sum(weights)
        running = (box.text for box, weight in zip(boxes, weights, strict=True) if weight > 20)
        self.vocabulary = Counter(LONG_WORD.findall(" ".join(running).lower()))

    def _measure_column(self, weights: list[float]) -> None:
        boxes = self.outline.layout.boxes
        self.font = _quantile([box.font for box in boxes], 0.5, weights)
        left = _quantile([box.left for box in boxes], 0.15, weights)
        right = _quantile([box.right for box in boxes], 0.85, weights)
        self.column = (left, right)
        self.height = max(1, *(box.bottom for box in boxes))

    def _controls(self) -> list[int]:
        parts = self.outline.layout.parts
        controls = [part.controls for part in parts]
        for n in range(len(parts) - 1, 0, -1):
            controls[parts[n].parent] += controls[n]
        return controls

    def _headline(self) -> int | None:
        """The box in an `<h1>` that is most like the page's title."""
        boxes = self.outline.layout.boxes
        headlines = [n for n, box in enumerate(boxes) if self.outline.level[box.holder] == 1]
        return max(headlines, key=lambda n: self.like_title(boxes[n].text), default=None)

    def _paths(self) -> list[int]:
        """A number for each element's path of tags. Text on the same path is usually of one kind."""
        numbers: dict[tuple[int, str], int] = {}
        paths = [0] * len(self.outline.layout.parts)
        for n, part in enumerate(self.outline.layout.parts[1:], 1):
            paths[n] = numbers.setdefault((paths[part.parent], part.tag), len(numbers) + 1)
        return paths

    def _inherited_hints(self, prose: list[float]) -> list[int]:
        parts = self.outline.layout.parts
        hints = [0] * len(parts)
        for n, part in enumerate(parts[1:], 1):
            # `with-sidebar` on a wrapper of the whole page says nothing about what is in it.
            is_wrapper = prose[n] > 0.6 * prose[0] and self.letters[n] > 0.25 * self.letters[0]
            if self.letters[n] and not is_wrapper:
                hints[n] = hints[part.parent] | _hints_of(part)
        return hints

    def _within(self, tag: str) -> list[bool]:
        found = [False] * len(self.letters)
        for n, part in enumerate(self.outline.layout.parts[1:], 1):
            found[n] = found[part.parent] or tag in (part.tag, part.role)
        return found

    def like_title(self, text: str) -> float:
        words = set(LONG_WORD.findall(text.lower()))
        return len(words & self.title_words) / (len(words) + 1)

    def around(self, part: int, letters: float) -> int:
        """The innermost element with that many letters."""
        while part and self.letters[part] < letters:
            part = self.outline.layout.parts[part].parent
        return part
