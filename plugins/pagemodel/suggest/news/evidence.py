"""Decides which of a site's URLs are articles, by reading a few of each shape."""

from collections import Counter, defaultdict
from itertools import zip_longest

from pagemodel.content.articles import Article, read_article, story_url
from pagemodel.page.document import Document
from pagemodel.page.urls import address_of, site_of
from pagemodel.suggest.news.feeds import Source
from pagemodel.suggest.news.links import Link
from pagemodel.suggest.news.shapes import Shape, is_list_url, names_a_story, shape_of
from pagemodel.suggest.news.visitor import Visitor

_SAMPLE = 5
_MOST_READ = 18
_TRIES_A_SHAPE = 3


def candidates(links: list[Link], announced: list[str], mapped: list[str]) -> dict[Shape, list[str]]:
    """The shapes that may be articles, the likeliest first, each with its URLs in that order."""
    standing = {story_url(link.url) for link in links if link.place in ("menu", "footer")}
    weights: Counter[str] = Counter()
    for link in links:
        name = story_url(link.url)
        if link.headline or (name not in standing and shape_of(name).is_telling):
            weights[name] = max(weights[name], 4 if link.headline else 1)
    weights.update({name: 1 for name in map(story_url, mapped) if name not in standing and shape_of(name).is_telling})
    weights.update(dict.fromkeys(map(story_url, announced), 8))
    groups: defaultdict[Shape, list[str]] = defaultdict(list)
    for url, weight in weights.most_common():
        if weight >= 4 or not is_list_url(url):
            groups[shape_of(url)].append(url)
    return dict(sorted(groups.items(), key=lambda group: -sum(weights[url] for url in group[1])))


def _first_folder(url: str) -> str:
    first, _, rest = address_of(url).path.strip("/").partition("/")
    return first if rest and not first.isdecimal() else ""


class Evidence:
    def __init__(
        self, visitor: Visitor, home: Document, lists: list[tuple[Document, list[Link]]], sources: list[Source]
    ) -> None:
        self._visitor, self._site, self._sources = visitor, site_of(home.url), sources
        self._links = [link for _, links in lists for link in links]
        self._lists = {story_url(page.url) for page, _ in lists}
        self._read: dict[str, Article | None] = {}

    def _listed(self, *kinds: str) -> list[str]:
        urls = (url for source in self._sources if source.kind in kinds for url in source.links)
        return [url for url in urls if site_of(url) == self._site]

    async def _article(self, url: str) -> Article | None:
        """None if the page was not read."""
        if url not in self._read and len(self._read) < _MOST_READ:
            # As the site spells it, since it may not answer to the tidied address.
            given = (*(link.url for link in self._links), *self._listed("feed", "news sitemap", "sitemap"))
            spelled = min((link for link in given if story_url(link) == url), key=len, default=url)
            page = await self._visitor.look(spelled, lambda page: len(read_article(page).text or "") > 300)
            self._read[url] = read_article(page) if page and page.kind == "html" else None
        return self._read.get(url)

    async def articles(self) -> dict[str, None]:
        """In order, as a set."""
        announced = self._listed("feed", "news sitemap")
        vouched = {*map(story_url, announced), *(story_url(link.url) for link in self._links if link.headline)}
        accepted: dict[str, None] = {}
        outlines: Counter[Shape] = Counter()
        for shape, group in candidates(self._links, announced, self._listed("sitemap")).items():
            urls = [url for url in group if url not in self._lists]
            # Two sections have shown that the outline is an article's, so a third needs no reading.
            trusted = outlines[shape.outline] >= 2 and shape.is_telling and bool(vouched.intersection(urls))
            if (trusted and not any(map(is_list_url, urls))) or await self._are_articles(
                urls, dated=not vouched.intersection(urls)
            ):
                outlines[shape.outline] += 1
                accepted |= dict.fromkeys(url for url in urls if (a := self._read.get(url)) is None or a.is_article)
        return accepted

    async def _are_articles(self, urls: list[str], *, dated: bool) -> bool:
        """A page that no headline or feed leads to needs a date as well, or the terms of use would pass."""
        for url in urls[:_TRIES_A_SHAPE]:
            article = await self._article(url)
            if article and article.is_article and (article.published or not dated or len(urls) >= 5):
                return True
        return False

    def others(self, articles: dict[str, None]) -> list[str]:
        """The pages that are known to be no articles. One that only failed a reading may yet have siblings that are."""
        around = (story_url(link.url) for link in self._links if link.place in ("menu", "footer"))
        standing = (url for url in around if not names_a_story(url))
        lists = (story_url(link.url) for link in self._links if is_list_url(link.url))
        refused = (url for url, article in self._read.items() if article and not article.is_article)
        return [url for url in dict.fromkeys((*self._lists, *standing, *lists, *refused)) if url not in articles]

    def list_folders(self, articles: dict[str, None]) -> set[str]:
        """Such as a site's own word for /author/: no headline leads there, and what was read there is no article."""
        headlines = (link.url for link in self._links if link.headline)
        taken = {_first_folder(url) for url in (*articles, *headlines)} | {_first_folder(f"{u}/x") for u in self._lists}
        return {_first_folder(url) for url, read in self._read.items() if read and not read.is_article} - {*taken, ""}

    async def sample(self, articles: dict[str, None]) -> list[Article]:
        groups: defaultdict[Shape, list[str]] = defaultdict(list)
        for url in articles:
            groups[shape_of(url)].append(url)
        in_turns = [url for turn in zip_longest(*groups.values()) for url in turn if url]
        sample: dict[str | None, Article] = {}
        for url in sorted(in_turns, key=lambda url: url not in self._read):
            if len(sample) < _SAMPLE and (article := await self._article(url)) and article.is_article:
                sample[article.url] = article
        return list(sample.values())
