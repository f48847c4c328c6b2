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


class Survey:
    def __init__(self, outline: Outline) -> None:
        self.outline, parts, boxes = outline, outline.layout.parts, outline.layout.boxes
        self.letters = outline.letters
        self.linked = outline.summed(box.linked for box in boxes)
        self.hints = self._inherited_hints(outline.summed(map(prose_of, boxes)))
        weights = [(prose_of(box) + 1) * (0.1 if self.hints[box.holder] & ASIDES else 1) for box in boxes]
        self.prose, self.before = outline.summed(weights), np.cumsum([0, *weights]) / sum(weights)
        self.within = {tag: self._within(tag) for tag in ("main", "article", "li", "table")}
        self.controls = [part.controls for part in parts]
        for n in range(len(parts) - 1, 0, -1):
            self.controls[parts[n].parent] += self.controls[n]
        self.repeats = Counter(box.text for box in boxes)
        self.has_main = any(self.within["main"][box.holder] for box in boxes)

        def quantile(values: list[float], share: float) -> float:
            return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))

        self.font = quantile([box.font for box in boxes], 0.5)
        self.column = quantile([box.left for box in boxes], 0.15), quantile([box.right for box in boxes], 0.85)
        self.height = max(1, *(box.bottom for box in boxes))
        self.title_words = set(LONG_WORD.findall(outline.layout.title.lower()))
        running = (box.text for box, weight in zip(boxes, weights, strict=True) if weight > 20)
        self.vocabulary = Counter(LONG_WORD.findall(" ".join(running).lower()))
        headlines = [n for n, box in enumerate(boxes) if outline.level[box.holder] == 1]
        self.headline = max(headlines, key=lambda n: self.like_title(boxes[n].text), default=None)
        self.core = max(n for n in range(len(parts)) if self.prose[n] > 0.5 * self.prose[0])
        # Text on the same path of tags is usually of one kind.
        paths: dict[tuple[int, str], int] = {}
        self.path = [0] * len(parts)
        for n, part in enumerate(parts[1:], 1):
            self.path[n] = paths.setdefault((self.path[part.parent], part.tag), len(paths) + 1)
        self.on_path = np.bincount([self.path[box.holder] for box in boxes], weights) / sum(weights)

    def _inherited_hints(self, prose: list[float]) -> list[int]:
        parts, hints = self.outline.layout.parts, [0] * len(prose)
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
