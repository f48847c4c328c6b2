"""Decides which of a site's URLs are articles, by reading a few of each shape."""

from collections import Counter
from itertools import zip_longest

from pagemodel.content.articles import Article, read_article, story_url
from pagemodel.page.document import Document
from pagemodel.page.urls import address_of, site_of
from pagemodel.suggest.news._links import Link, ListPage
from pagemodel.suggest.news._shapes import Shape, by_shape, is_list_url, names_a_story, shape_of
from pagemodel.suggest.news._sources import Source
from pagemodel.suggest.news.visitor import Visitor

Articles = dict[str, None]  # their URLs, as an ordered set

_SAMPLE = 5
_MOST_READ = 18
_TRIES_A_SHAPE = 3
_LEAST_TEXT = 300  # characters of an article that is whole without its scripts
_MANY = 5  # pages of one shape, which are then no terms of use

# How much it speaks for a URL that it is...
_ANNOUNCED = 8
_A_HEADLINE = 4
_MERELY_LISTED = 1


def _candidates(links: list[Link], announced: list[str], mapped: list[str]) -> dict[Shape, list[str]]:
    """The shapes that may be articles, the likeliest first, each with its URLs in that order."""
    weights = _weights(links, announced, mapped)
    likely = (url for url, weight in weights.most_common() if weight >= _A_HEADLINE or not is_list_url(url))
    groups = by_shape(likely)
    ranked = sorted(groups, key=lambda shape: -sum(weights[url] for url in groups[shape]))
    return {shape: groups[shape] for shape in ranked}


def _weights(links: list[Link], announced: list[str], mapped: list[str]) -> Counter[str]:
    everywhere = set(_on_every_page(links))

    def may_be_a_story(url: str) -> bool:
        return url not in everywhere and shape_of(url).is_telling

    weights: Counter[str] = Counter()
    for link in links:
        url = story_url(link.url)
        if link.headline:
            weights[url] = _A_HEADLINE
        elif may_be_a_story(url):
            weights.setdefault(url, _MERELY_LISTED)
    weights.update(dict.fromkeys(filter(may_be_a_story, map(story_url, mapped)), _MERELY_LISTED))
    weights.update(dict.fromkeys(map(story_url, announced), _ANNOUNCED))
    return weights


def _on_every_page(links: list[Link]) -> list[str]:
    return [story_url(link.url) for link in links if link.place.is_on_every_page]


def _first_folder(url: str) -> str:
    """Blank if it has none, or only a number."""
    first, _, rest = address_of(url).path.strip("/").partition("/")
    if not rest or first.isdecimal():
        return ""
    return first


def _is_whole(page: Document) -> bool:
    return len(read_article(page).text or "") > _LEAST_TEXT


class Evidence:
    """What a site's lists, feeds and sitemaps say of its URLs, and what reading a few of them has shown."""

    def __init__(self, visitor: Visitor, home: Document, lists: list[ListPage], sources: list[Source]) -> None:
        self._visitor = visitor
        self._links = [link for page in lists for link in page.links]
        self._lists = {story_url(page.document.url) for page in lists}
        self._read: dict[str, Article | None] = {}
        self._announced: list[str] = []  # by feeds and news sitemaps
        self._mapped: list[str] = []  # by plain sitemaps
        self._spellings = [link.url for link in self._links]
        for source in sources:
            own = [url for url in source.links if site_of(url) == site_of(home.url)]
            self._spellings += own
            if source.announces:
                self._announced += own
            else:
                self._mapped += own

    async def articles(self) -> Articles:
        vouched = set(map(story_url, [*self._announced, *self._headlines()]))
        accepted: list[str] = []
        outlines: Counter[Shape] = Counter()
        for shape, group in _candidates(self._links, self._announced, self._mapped).items():
            urls = [url for url in group if url not in self._lists]
            is_vouched = not vouched.isdisjoint(urls)
            # Two sections have shown that the outline is an article's, so a third needs no reading.
            is_familiar = outlines[shape.outline] >= 2 and shape.is_telling and not any(map(is_list_url, urls))
            if (is_vouched and is_familiar) or await self._are_articles(urls, is_vouched=is_vouched):
                outlines[shape.outline] += 1
                accepted += urls
        refused = self._refused()
        return dict.fromkeys(url for url in accepted if url not in refused)

    def others(self, articles: Articles) -> list[str]:
        """The pages that are known to be no articles. One that only failed a reading may yet have siblings that are."""
        everywhere = (url for url in _on_every_page(self._links) if not names_a_story(url))
        lists = (story_url(link.url) for link in self._links if is_list_url(link.url))
        found = dict.fromkeys((*self._lists, *everywhere, *lists, *self._refused()))
        return [url for url in found if url not in articles]

    def list_folders(self, articles: Articles) -> set[str]:
        """Such as a site's own word for /author/: no headline leads there, and what was read there is no article."""
        under_sections = (f"{url}/x" for url in self._lists)
        taken = set(map(_first_folder, (*articles, *self._headlines(), *under_sections)))
        return set(map(_first_folder, self._refused())) - taken - {""}

    async def sample(self, articles: Articles) -> list[Article]:
        """A few articles of as many shapes as may be. Those that were read already come first."""
        in_turns = [url for turn in zip_longest(*by_shape(articles).values()) for url in turn if url]
        sample: dict[str | None, Article] = {}
        for url in sorted(in_turns, key=lambda url: url not in self._read):
            if len(sample) < _SAMPLE and (article := await self._article(url)):
                sample[article.url] = article
        return list(sample.values())

    def _headlines(self) -> list[str]:
        return [link.url for link in self._links if link.headline]

    def _refused(self) -> list[str]:
        return [url for url, page in self._read.items() if page and not page.is_article]

    async def _are_articles(self, urls: list[str], *, is_vouched: bool) -> bool:
        """A page that no headline or feed leads to needs a date as well, or the terms of use would pass."""
        for url in urls[:_TRIES_A_SHAPE]:
            article = await self._article(url)
            if article and (is_vouched or article.published or len(urls) >= _MANY):
                return True
        return False

    async def _article(self, url: str) -> Article | None:
        """None if the page is no article, or was not read."""
        if url not in self._read and len(self._read) < _MOST_READ:
            self._read[url] = await self._open(url)
        page = self._read.get(url)
        if page is None or not page.is_article:
            return None
        return page

    async def _open(self, url: str) -> Article | None:
        # As the site spells it, since it may not answer to the tidied address.
        spelled = min((link for link in self._spellings if story_url(link) == url), key=len, default=url)
        page = await self._visitor.look(spelled, _is_whole)
        if page is None or page.kind != "html":
            return None
        return read_article(page)
