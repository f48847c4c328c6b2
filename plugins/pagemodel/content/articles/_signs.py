"""The signs by which an article is told from a listing."""

import re
from functools import cached_property
from math import log1p

import numpy as np

from pagemodel.content.articles._declared import Declared, plain, types_of
from pagemodel.content.articles._links import Target
from pagemodel.content.articles._measures import Column, Page
from pagemodel.content.articles._roles import numbers_of
from pagemodel.content.articles._segments import words_of

_INDEX_TYPE = re.compile(r"CollectionPage|SearchResultsPage|ProfilePage|ItemList|OfferCatalog")
_INDEX_URL = re.compile(
    r"/(?:(?:tags?|topics?|category|categories|section|authors?)/[^/]+|page/\d+|archives?|blog|news|posts|articles|20\d\d/\d\d?|/[^/]+)"
    r"(?:/|/index\.html?)?$",
    re.IGNORECASE,
)
# A story may have such an address or such a title, but hardly both.
_INDEX_STEP = re.compile(r"/(?:archives?|tags?|category|categories|authors?)(?:[/.]|$)|/20\d\d(?:/\d\d?)?/?$")
_INDEX_TITLE = re.compile(
    r"(?:.* [-|–] )?(?:all )?(?:archives?|tags?|category|categories|authors?)(?: ?: ?\S+(?: \S+)?)?"
    r"|(?:archives|tags|categories|authors) (?:for|on) \S+(?: \S+){0,3}|20\d\d(?:\W\d\d?)?",
    re.IGNORECASE,
)
# Weaker signs than that: a story may stand under these.
_INDEX_PATH = re.compile(
    r"/(?:tags?|topics?|[\w-]*categor\w+|sections?|authors?|collections?|browse|shop|search|c|cat|page)(?:/|$)"
)
_STORY_PATH = re.compile(r"/(?:20\d\d|blogs?|news|articles?|posts?|story|stories)/.")
_INDEX_CLASS = re.compile(r"archive|collection|listing|\bplp|\bcategory(?![-_])|\bhome\b")
_FILTERS = re.compile(r"facet|filter")
_SORTING = re.compile(r"\bsort")
_PAGER = re.compile(r"paginat|pager|load.?more|page.numbers")
_COUNT = re.compile(r"\d (?:results|products|items|jobs)\b|^(?:sort|filter)(?: by|s)?\b|^showing \d", re.IGNORECASE)
_CART = re.compile(r"\b(?:cart|basket|bag)\b", re.IGNORECASE)
_BYLINE = re.compile(r"(?:written )?by\b", re.IGNORECASE)
_CHROME = numbers_of("navigation", "footer", "aside", "header", "comments", "consent", "dialog")
_MENUS = numbers_of("navigation", "footer", "aside")
_BESIDE = numbers_of("navigation", "aside", "related", "comments")
_SMALLEST_CARD = 30  # characters
_LARGEST_CARD = 900
_PRICE_TAG = 60
_PARAGRAPH = 100
_FEW = 3
_LONG_PASSAGE = 1000


def _count(flags: Column) -> int:
    return int(np.count_nonzero(flags))


class Signs:
    """How a page's chosen text lies among its headline and its links to other pages."""

    def __init__(self, page: Page, declared: Declared, body: list[int], title: str | None) -> None:
        self._page = page
        self._declared = declared
        self.is_named_an_index = bool(_INDEX_STEP.search(page.path) and _INDEX_TITLE.fullmatch((title or "")[:200]))
        self._title = words_of((title or "").lower())
        self._in_body = np.isin(page.place, body)
        self._span = slice(max(0, body[0] - 4), body[-1] + 1)
        self._is_link = page.styled[Target.ON_SITE] > 0.7
        self._is_teaser = self._is_link & (page.is_heading | (page.words > 3))
        self._in_main = ~page.is_in(_CHROME)
        self._in_card, self._cards = self._linked_cards()
        self._headline = self._own_headline(body[0])
        self._text = page.size * self._in_body * (1 - page.styled[Target.ON_SITE])
        self._near = slice(max(0, (self._headline or page.headline) - 4), (self._headline or page.headline) + 8)
        self._is_date = page.is_date | (page.styled["time"] > 0)
        headlines = {plain(story.get("headline")) for story in declared.stories}
        self.has_a_declared_headline = title in headlines  # a recipe may be "Cookies", and a film "Contact"
        says_so = bool(headlines) or any(declared.meta("article:published_time"))
        self._is_declared = says_so and len(headlines) < _FEW  # a listing may declare each of its stories

    def _linked_cards(self) -> tuple[Column, Column]:
        """Whether each segment is in a card that leads to another page, and whether it is the first of one."""
        page = self._page
        inside = np.zeros(len(page.size), bool)
        first = np.zeros_like(inside)
        size_before = page.amount(1, 0, np.arange(len(inside) + 1))
        links_before = page.amount(self._is_link, 0, np.arange(len(inside) + 1))
        for deck in page.decks:
            sizes = size_before[deck.end] - size_before[deck.start]
            has_link = links_before[deck.end] > links_before[deck.start]
            is_teaser = has_link & (sizes >= _SMALLEST_CARD) & (sizes < _LARGEST_CARD)
            if is_teaser.sum() < max(3, 0.7 * len(sizes)):
                continue
            for start, end in zip(deck.start[is_teaser], deck.end[is_teaser], strict=True):
                first[start] |= not inside[start]
                inside[start:end] = True
        return inside, first & self._in_main

    def _own_headline(self, body_start: int) -> int | None:
        """Where the title shows, unless as a link to another page. A list of other stories may link to it too."""
        segments = self._page.segments
        showings = [n for n, segment in enumerate(segments) if segment.words == self._title and not self._is_link[n]]

        def likelihood(number: int) -> tuple[bool, bool, int]:
            segment = segments[number]
            return segment.tag == "h1", not segment.share_in("link"), -abs(number - body_start)

        return max(showings, key=likelihood, default=None)

    @property
    def text_size(self) -> float:
        """The characters of the text that are no links."""
        return float(self._text.sum())

    @property
    def is_a_plain_post(self) -> bool:
        """A dated text with no teaser in it. Length tells nothing: a brief has one sentence."""
        page = self._page
        text = np.flatnonzero(self._text * ~self._in_card * (page.place > (self._headline or -1)))
        if self._is_at_an_index or self._is_mostly_links or not text.size:
            return False
        if self._headline is None:
            return self._is_declared and not self._teaser_headings[self._span].any()
        own_text = text[~page.is_in(_BESIDE)[text]]
        story = slice(self._headline, own_text[-1] if own_text.size else text[-1])
        if self._is_declared:
            return not self._teaser_headings[story].any()
        is_dated = page.is_heading[self._headline] and self._is_date[self._near].any()
        return bool(is_dated and max(_count(self._is_teaser[story]), _count(self._is_date[story])) < _FEW)

    @property
    def is_a_row_of_posts(self) -> bool:
        """A blog's front page or archive. It may show its posts whole, each under a dated link to its own page."""
        is_dated = np.convolve(self._is_date, np.ones(7))[3:-3] > 0
        is_beside = self._page.is_in(_BESIDE)
        posts = _count((self._teaser_headings & is_dated & ~is_beside)[self._span])
        if not self._is_at_an_index:
            return self._headline is None and not self._is_declared and posts >= 2
        is_broken_up = _count(self._is_teaser[self._span]) >= _FEW and self._longest_passage < _LONG_PASSAGE
        return posts > 0 or is_broken_up or self._is_a_row_of_dated_links

    @property
    def _is_a_row_of_dated_links(self) -> bool:
        """As in "Ferry fares to rise, 2 March 2026", with no long text in between."""
        page = self._page
        is_entry = page.is_date & (page.styled[Target.ON_SITE] > 0.3) & self._in_body
        return _count(is_entry) >= _FEW and np.bincount(np.cumsum(is_entry), self._text).max() < _LONG_PASSAGE

    @property
    def _is_at_an_index(self) -> bool:
        """Some sites give every page a time of publication. A count of results belies it."""
        is_a_story = self._is_declared and (bool(self._declared.stories) or not self._has_a_count)
        return bool(_INDEX_URL.search(self._page.url)) and not is_a_story

    @cached_property
    def _has_a_count(self) -> bool:
        return any(_COUNT.search(segment.text) for segment in self._page.segments if len(segment.text) < 40)

    @property
    def is_a_story(self) -> bool:
        """By its own word, or by its form."""
        return self.is_a_plain_post or (self._is_declared and not self._is_mostly_links)

    @property
    def _is_mostly_links(self) -> bool:
        """Related posts and the like do not count, or a brief with many of them would be no story."""
        teasers = _count(self._is_teaser & self._in_body & ~self._page.is_in(_BESIDE))
        return teasers > 2 * _FEW and self.text_size < 0.2 * self._page.total(self._in_body)

    @property
    def lists_pages(self) -> bool:
        """Whether it has several teasers or prices besides its menus, or several links or dates in its text.

        Of a list that scripts draw, only the pager or the count may be there.
        """
        page = self._page
        in_no_menu = ~page.is_in(_MENUS)
        entries = ((page.linked > 0.7) | self._is_date) & self._in_body
        offers = (self._cards, self._is_teaser & in_no_menu, page.is_price & (page.size < _PRICE_TAG), entries)
        controls = self._controls()
        return max(map(_count, offers)) >= _FEW or bool(controls["a pager"] or controls["a count"])

    @property
    def _teaser_headings(self) -> Column:
        headings: Column = self._is_link & self._page.is_heading
        return headings

    @property
    def _longest_passage(self) -> float:
        """The most text with no teaser in between."""
        return float(np.bincount(np.cumsum(self._is_teaser), self._text).max())

    def numbers(self) -> list[float]:
        """Each is about 0 to 3. The classifier knows them by their order."""
        return [*self._said().values(), *self._controls().values(), *self._flow().values()]

    def _said(self) -> dict[str, float]:
        """What the page says of itself."""
        page = self._page
        declared = self._declared
        classes = next((box.names.lower() for box in page.boxes if box.tag == "body"), "")
        has_byline = any(_BYLINE.match(segment.text) for segment in page.segments[self._near])
        return {
            "a story": len(declared.stories) > 0,
            "a time": any(declared.meta("article:published_time")),
            "shared as an article": "article" in next(declared.meta("og:type"), ""),
            "an index": any(_INDEX_TYPE.search(types_of(thing)) for thing in declared.things),
            "classed as an index": bool(_INDEX_CLASS.search(classes)),
            "an index's path": page.is_home or bool(_INDEX_PATH.search(page.path)),
            "a story's path": bool(_STORY_PATH.search(page.path)),
            "slug": log1p(min(page.words_in_slug, 8) if page.url else 3),
            "title": log1p(min(len(self._title), 12)),
            "a headline": self._headline is not None,
            "a dateline": (self._is_date & ~self._in_card)[self._near].any(),
            "an author": has_byline or any(declared.meta("author")),
        }

    def _controls(self) -> dict[str, float]:
        page = self._page
        names = " ".join({box.names.lower() for box in page.boxes if box.end > box.start})
        return {
            "filters": (bool(_FILTERS.search(names)) + bool(_SORTING.search(names))) / 2,
            "a pager": bool(_PAGER.search(names)),
            "a count": self._has_a_count,
            "a cart": any(_CART.search(segment.text) for segment in page.segments if len(segment.text) < 30),
            "prices": log1p((page.is_price & (page.size < _PRICE_TAG)).sum()) / 2,
        }

    def _flow(self) -> dict[str, float]:
        page = self._page
        passage = self._longest_passage
        prose = self._text * (page.size > _PARAGRAPH) * ~self._in_card
        is_before_text = np.cumsum(prose) <= min(300, 0.9 * prose.sum())
        is_under_headline = page.place > (self._headline or 0)
        return {
            "passage": log1p(min(passage, 4000)) / 2,
            "unbroken": passage / (self._text.sum() + 1),
            "paragraphs": log1p(min(_count(prose), 15)) / 2,
            "teasers in the text": log1p(self._is_teaser[self._span].sum()) / 2,
            "linked headings in the text": log1p(self._teaser_headings[self._span].sum()) / 2,
            "text in cards": page.total(self._in_body & self._in_card) / page.total(self._in_body),
            "cards": log1p(self._cards.sum()) / 2,
            "cards before the text": log1p((self._cards & is_before_text & is_under_headline).sum()) / 2,
            "main part in cards": page.total(self._in_card & self._in_main) / (page.total(self._in_main) + 1),
            "main part in text": self._text.sum() / (page.total(self._in_main | self._in_body) + 1),
        }
