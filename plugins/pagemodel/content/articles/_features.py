"""Describes each segment in numbers: its text, its neighbours, and the elements around it. Nothing is rendered."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.articles._declared import Declared, types_of
from pagemodel.content.articles._segments import STYLES, Outline, Segment, shares_found_in, words_of

Column = NDArray[Any]

# What an element is for, by its tag, classes, id and role.
ROLES = {
    "body": r"(article|post|entry|story|blog|news|main|page)\W?(body|content|text)|rich\W?text|prose|markdown|wysiwyg",
    "article": r"<article>",
    "main": r"<main>|\bmain\b",
    "content": r"content|\btext\b|\bbody\b|description",
    "story": r"article|\bpost\b|entry|story",
    "navigation": r"<nav>|\bnav|menu|breadcrumb|paginat|pager|toolbar",
    "header": r"<header>|header|masthead|banner|hero",
    "footer": r"footer|copyright|legal|disclaim|disclos|contentinfo",
    "aside": r"aside|sidebar|\brail\b|complementary|widget",
    "comments": r"comment|disqus|respond|discussion",
    "forum": r"repl(y|ies)|message|answer|thread|topic|forum",
    "related": r"related|recommend|popular|trending|\bmore\b|latest|recent|similar|outbrain|taboola|\bnext\b|\bprev",
    "teaser": r"teaser|\bcard|excerpt|\btile|carousel|slide|swiper",
    "social": r"shar(e|ing)|social|follow",
    "embed": r"tweet|twitter|instagram|embed|blockquote",
    "advert": r"\bads?\b|advert|sponsor|promo|\bcta\b|newsletter|subscri|sign\W?up|paywall",
    "overlay": r"cookie|consent|gdpr|modal|popup|dialog|overlay|drawer|dropdown|tooltip",
    "hidden": r"hidden|sr only|screen reader|\bhide\b|d none",
    "byline": r"author|byline|\bbio\b|\bmeta|\bdate|time\b|signature",
    "caption": r"caption|credit|<figure>|gallery|photo",
    "tags": r"\btags?\b|categor|filter|facet",
    "contents": r"\btoc\b|table\W?of\W?content",
    "lead": r"\blead\b|intro|summary|standfirst|subtitle|\bdek\b|subhead",
    "form": r"\bform\b|button|\bbtn|login|search",
    "product": r"product|price|\bspec",
    "review": r"review|testimonial|rating",
    "questions": r"faq|accordion|<details>|\btab\b",
    "notes": r"reference|footnote|citation|source",
    "table": r"<table>",
    "list": r"<[uod]l>",
    "code": r"<pre>|<code>",
}
_ROLES = [re.compile(pattern) for pattern in ROLES.values()]
_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]+")
_TAGS = (("p",), ("h1",), ("h2",), ("h3", "h4", "h5", "h6"), ("li", "dd", "dt"), ("td", "th"), ("div", "section"))
_CUES = [
    frozenset(words.split())
    for words in (
        "subscribe newsletter sign signup inbox follow click share facebook twitter instagram email login register",
        "cookie cookies privacy copyright rights reserved terms policy affiliate commission javascript browser",
        "read related more also next previous comments comment reply advertisement posted updated tags views",
        "photo image getty images credit reuters ap afp reporting editing contributed source",
        "the of and to in that is was for with said it as",
        "we our you your us",
    )
]
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»)]*$")
_DIGITS = re.compile(r"\d+")
_LEVELS = 4


@lru_cache(maxsize=8192)
def roles_of(tag: str, names: str) -> tuple[int, ...]:
    if tag == "body":
        return ()
    spelled = f"<{tag}> {_NAME_BREAK.sub(' ', names[:300]).lower()}"
    return tuple(number for number, role in enumerate(_ROLES) if role.search(spelled))


def describe(outline: Outline, declared: Declared, opinion: str) -> Column:
    """A row for each segment. The outline must have one at least."""
    page = _Page(outline, opinion)
    columns = [*page.own(declared), *page.nearby(), *page.around(), *page.alike(), *page.whole(declared)]
    return np.column_stack([np.broadcast_to(column, len(page.size)) for column in columns]).astype(np.float32)


def _wording(segment: Segment, title: set[str], topic: set[str], copies: int, copy: int) -> tuple[float, ...]:
    """What a segment's own text is like. `copy` is its rank among the `copies` of that text on the page."""
    text = segment.text
    words = set(segment.words)
    count = len(segment.words) + 1
    opening = text[:80]
    return (
        len(words & title) / (len(words | title) + 1),
        len(words & topic) / count,
        len(text) / count,
        copies,
        copy,
        text.count(",") / count,
        len(_DIGITS.findall(text)) / count,
        sum(map(str.isupper, opening)) / (len(opening) + 1),
        text.endswith(("…", "...", "…]")),
        text.endswith(":"),
        "©" in text or "|" in text or "@" in text,
        segment.after_break,
        *(len(words & cue) / count for cue in _CUES),
    )


class _Page:
    """A page's segments as arrays. The trained trees know the columns by their order, so that must stay."""

    def __init__(self, outline: Outline, opinion: str) -> None:
        self.boxes = outline.boxes
        self.segments = outline.segments
        self.size = np.array([len(segment.text) for segment in self.segments], float) + 1
        self.styled = {
            style: np.array([segment.styled.get(style, 0) for segment in self.segments]) / self.size for style in STYLES
        }
        self.linked = self.styled["link"]
        self.chosen = np.array(shares_found_in(opinion, self.segments))
        self.ended = np.array([bool(_SENTENCE_END.search(segment.text[-5:])) for segment in self.segments], float)
        self.prose = (1 - self.linked) * (self.size > 60) * (0.3 + 0.7 * self.ended)
        self.box = np.array([segment.box for segment in self.segments])
        self.start, self.end = np.array([(box.start, max(box.start, box.end)) for box in self.boxes]).T
        self.place = np.arange(len(self.size))
        self.headline = 0

    def _amount(self, share: Column | float, start: Column | int, end: Column | int) -> Column:
        """The characters of that kind in each range of segments."""
        running = np.concatenate(([0], np.cumsum(self.size * share)))
        amount: Column = running[np.clip(end, 0, len(self.size))] - running[np.clip(start, 0, len(self.size))]
        return amount

    def _part(self, share: Column | float, start: Column | int, end: Column | int) -> Column:
        """Each range's part of all such characters on the page."""
        part: Column = self._amount(share, start, end) / ((self.size * share).sum() + 1)
        return part

    def _mix(self, start: Column, end: Column) -> Iterator[Column]:
        size = self._amount(1, start, end) + 1
        return (self._amount(share, start, end) / size for share in (self.linked, self.chosen, self.prose))

    def own(self, declared: Declared) -> Iterator[Column]:
        segments = self.segments
        yield from (self.size, self.chosen, self.ended, *self.styled.values())
        yield from (np.array([segment.tag in tags for segment in segments]) for tags in _TAGS)
        wording = self._wording(declared)
        yield from wording
        like_title = wording[0]
        self.headline = int(np.argmax(like_title + [0.5 * (segment.tag == "h1") for segment in segments]))
        yield self.place - self.headline
        yield self._amount(self.prose, self.headline, self.place)
        yield np.array(shares_found_in(declared.description, segments))
        body = declared.of_story("articleBody")
        if len(body) > 300:
            yield np.array(shares_found_in(body, segments))
        else:
            yield np.array(-1)

    def _wording(self, declared: Declared) -> Column:
        title = set(words_of(" ".join(declared.titles[:1]).lower()))
        topic = {word for word in (*title, *words_of(declared.description.lower())) if len(word) > 3}
        copies = Counter(segment.text for segment in self.segments)
        met = Counter[str]()
        rows = []
        for segment in self.segments:
            met[segment.text] += 1
            rows.append(_wording(segment, title, topic, copies[segment.text], met[segment.text]))
        return np.array(rows, float).T

    def nearby(self) -> Iterator[Column]:
        place = self.place
        yield from (self._part(share, 0, place) for share in (1.0, self.prose, self.chosen))
        yield self._part(self.chosen, place + 1, len(place))
        for start, end in ((-1, 0), (1, 2), (-4, 0), (1, 5), (-12, 13)):
            yield self._amount(1, place + start, place + end)
            yield from self._mix(place + start, place + end)

    def around(self) -> Iterator[Column]:
        """The elements that hold more and more of the page, and the nearest one of each role."""
        boxes = self.boxes
        count = self.end - self.start
        prose = self._part(self.prose, self.start, self.end)
        yield from self._nearest_of_roles(count, prose)[self.box].T
        up, depths = self._widening(count)
        images = np.array([box.images for box in boxes])
        level = np.where(count[self.box] > 1, self.box, up[self.box])
        direct = np.bincount(level, self.size * self.prose, len(boxes))
        core = int(np.argmax(direct))
        yield direct[level] / (direct[core] + 1)
        yield from (depths[self.box] - depths[core], self.place - self.start[core], self.place - self.end[core])
        yield images[self.box]
        for _ in range(_LEVELS):
            start = self.start[level]
            end = self.end[level]
            yield from (count[level], prose[level], self._part(self.chosen, start, end), images[level] / count[level])
            yield from self._mix(start, end)
            yield (self.place - start) / count[level]
            yield (start <= self.headline) & (self.headline < end)
            level = up[level]
        # The smallest elements that hold most of the prose, and most of what trafilatura chose.
        for part in (prose, self._part(self.chosen, self.start, self.end)):
            for most in (0.55, 0.9):
                best = int(np.argmin(np.where(part >= most, count, len(self.size) + 1)))
                yield (self.start[best] <= self.place) & (self.place < self.end[best])

    def _nearest_of_roles(self, count: Column, prose: Column) -> Column:
        """For each element and role, the part of the prose in the nearest element of that role around it, or -1."""
        nearest = np.full((len(self.boxes), len(ROLES)), -1.0)
        for number, box in enumerate(self.boxes[1:], 1):
            if count[number]:
                nearest[number] = nearest[box.parent]
                for role in roles_of(box.tag, box.names):
                    nearest[number, role] = prose[number]
        return nearest

    def _widening(self, count: Column) -> tuple[Column, Column]:
        """For each element, the nearest one around it that holds more segments, and how many such there are."""
        wider = [0] * len(self.boxes)
        depth = [0] * len(self.boxes)
        counts = count.tolist()
        for number, box in enumerate(self.boxes[1:], 1):
            if not counts[number]:
                continue
            if counts[box.parent] > counts[number]:
                wider[number] = box.parent
                depth[number] = depth[box.parent] + 1
            else:
                wider[number] = wider[box.parent]
                depth[number] = depth[box.parent]
        return np.array(wider), np.array(depth)

    def alike(self) -> Iterator[Column]:
        """Segments in the same kind of place, as in a body that is split over several containers."""
        paths = [0] * len(self.boxes)
        for number, box in enumerate(self.boxes[1:], 1):
            paths[number] = hash((paths[box.parent], box.tag, _DIGITS.sub("", box.names.partition(" ")[0])))
        yield from self._groups([paths[segment.box] for segment in self.segments])
        yield from self._groups([paths[self.boxes[segment.box].parent] for segment in self.segments])

    def _groups(self, keys: Sequence[Hashable]) -> Iterator[Column]:
        numbers: dict[Hashable, int] = {}
        group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        count = np.bincount(group)
        size = np.bincount(group, self.size)
        yield from (count[group], (size / count)[group], (size / self.size.sum())[group])
        for share in (self.linked, self.chosen, self.prose):
            amount = np.bincount(group, self.size * share)
            yield from ((amount / size)[group], (amount / (amount.max() + 1))[group])

    def whole(self, declared: Declared) -> Iterator[Column]:
        kinds = " ".join(map(types_of, declared.things))
        yield from (np.array(np.average(share, weights=self.size)) for share in (self.linked, self.chosen, self.prose))
        yield np.array((self.size * self.chosen).sum())
        yield np.array(bool(declared.stories) + ("article" in declared.meta("og:type")))
        yield from (np.array(bool(re.search(kind, kinds))) for kind in ("News", "Product", "Discussion|QAPage"))
