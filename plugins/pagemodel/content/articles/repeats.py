"""Finds the paragraphs that a site repeats under different stories, such as a plea to subscribe: its furniture."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from pagemodel.content.articles._furniture import is_a_usual_label

_LONGEST_LABEL = 50
_ENDS_A_CLAUSE = re.compile(r"(?<!\.\.)[.!?:;,。！？।؟][\"”’»)\]]*$")
_QUOTED = re.compile(r"[\"“„«‘'「]")


class Form(StrEnum):
    """What a paragraph looks like, which decides how often it must recur to be furniture."""

    LABEL = "label"  # a few words that are no sentence
    PROSE = "prose"
    STRUCTURE = "structure"  # a subheading, a list's item, a cell, code or a quotation


class Paragraph(NamedTuple):
    """All that is remembered of a paragraph."""

    digest: str
    size: int
    form: Form


class Story(NamedTuple):
    """A text as evidence. Those of one name are one story, however often it was saved or revised."""

    name: str
    paragraphs: Sequence[Paragraph]


class _Share(NamedTuple):
    """How many of a site's stories, as a count and as a part of all."""

    fewest: int
    part: float

    def is_reached(self, count: int, total: int) -> bool:
        return count >= self.fewest and count / total >= self.part


_SOME = _Share(3, 1 / 5)
_MANY = _Share(5, 1 / 3)
_NEARLY_ALL = _Share(3, 4 / 5)
_BEYOND_DOUBT = _Share(5, 4 / 5)


def digest_of(text: str) -> str:
    """It is stored, so it never changes."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def story_in(title: str | None, text: str, structure: Collection[str] = ()) -> Story:
    """`structure` is that of an `Article`."""
    paragraphs = [Paragraph(digest_of(part), len(part), _form(part, structure)) for part in text.split("\n\n")]
    return Story(digest_of(title or text), paragraphs)


def _form(paragraph: str, structure: Collection[str]) -> Form:
    is_short = len(paragraph) <= _LONGEST_LABEL
    if is_short and is_a_usual_label(paragraph):  # however it is marked up
        return Form.LABEL
    if _QUOTED.match(paragraph) or all(line in structure for line in paragraph.split("\n")):
        return Form.STRUCTURE
    if is_short and not _ENDS_A_CLAUSE.search(paragraph):
        return Form.LABEL
    return Form.PROSE


def without(text: str, furniture: Collection[str]) -> str:
    """The text without the paragraphs of those digests, unless it has no others."""
    return "\n\n".join(part for part in text.split("\n\n") if digest_of(part) not in furniture) or text


class Tally:
    """How many different stories of one site hold each paragraph. Their order plays no part."""

    def __init__(self, stories: Iterable[Story]) -> None:
        named: defaultdict[str, set[Paragraph]] = defaultdict(set)
        for story in stories:
            named[story.name].update(story.paragraphs)
        distinct = _without_copies(list(named.values()))
        self._counts = _counted(distinct)
        self._total = len(distinct)

    def furniture_in(self, story: Story) -> set[str]:
        """Digests. Prose within a text takes the most evidence, since background and quotations recur too."""
        paragraphs = story.paragraphs
        at_the_start = takewhile(self._is_furniture_at_an_end, paragraphs)
        at_the_end = takewhile(self._is_furniture_at_an_end, reversed(paragraphs))
        anywhere = filter(self._is_furniture_anywhere, paragraphs)
        return {paragraph.digest for paragraph in (*at_the_start, *at_the_end, *anywhere)}

    def evident_furniture_in(self, story: Story) -> set[str]:
        """The part of it that no further stories could make doubtful."""
        evident = {paragraph.digest for paragraph in story.paragraphs if self._is_in(_BEYOND_DOUBT, paragraph)}
        return evident & self.furniture_in(story)

    def _is_furniture_anywhere(self, paragraph: Paragraph) -> bool:
        if paragraph.form == Form.LABEL:
            return self._is_in(_SOME, paragraph)
        return paragraph.form == Form.PROSE and self._is_in(_NEARLY_ALL, paragraph)

    def _is_furniture_at_an_end(self, paragraph: Paragraph) -> bool:
        is_common = self._is_in(_MANY, paragraph) or self._is_in(_NEARLY_ALL, paragraph)
        return is_common or self._is_furniture_anywhere(paragraph)

    def _is_in(self, share: _Share, paragraph: Paragraph) -> bool:
        return share.is_reached(self._counts[paragraph.digest], self._total)


def _counted(stories: Iterable[set[Paragraph]]) -> Counter[str]:
    return Counter(digest for story in stories for digest in {paragraph.digest for paragraph in story})


def _size(paragraphs: Iterable[Paragraph]) -> int:
    return sum(paragraph.size for paragraph in paragraphs)


def _without_copies(stories: list[set[Paragraph]]) -> list[set[Paragraph]]:
    """A story joins a longer one that holds most of its text: it is that story under another headline."""
    counts = _counted(stories)
    # Or short stories under one long plea would pass for copies of each other.
    everywhere = {digest for digest, count in counts.items() if _BEYOND_DOUBT.is_reached(count, len(stories))}
    distinct: list[set[Paragraph]] = []
    first_holders: dict[str, int] = {}  # of each paragraph, as places in `distinct`
    for story in sorted(stories, key=lambda story: (-_size(story), sorted(story))):
        own = [paragraph for paragraph in story if paragraph.digest not in everywhere] or list(story)
        shared: Counter[int] = Counter()
        for paragraph in own:
            if paragraph.digest in first_holders:
                shared[first_holders[paragraph.digest]] += paragraph.size
        place = next((holder for holder, size in shared.items() if 2 * size > _size(own)), len(distinct))
        if place == len(distinct):
            distinct.append(set())
        distinct[place] |= story
        for paragraph in story:
            first_holders.setdefault(paragraph.digest, place)
    return distinct


class Repeats:
    """The furniture of several sites whose pages are all at hand. Note every page first."""

    def __init__(self) -> None:
        self._stories: defaultdict[str, list[Story]] = defaultdict(list)
        self._tallies: dict[str, Tally] = {}

    def note(self, site: str, title: str | None, text: str, structure: Collection[str] = ()) -> None:
        self._stories[site].append(story_in(title, text, structure))
        self._tallies.pop(site, None)

    def without_repeats(self, site: str, text: str, structure: Collection[str] = ()) -> str:
        if site not in self._tallies:
            self._tallies[site] = Tally(self._stories[site])
        return without(text, self._tallies[site].furniture_in(story_in(None, text, structure)))
