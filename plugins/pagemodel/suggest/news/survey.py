"""Finds where a site lists its articles, and which URLs are articles."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from pagemodel.content.articles import Article, read_article, story_url
from pagemodel.page.document import Document
from pagemodel.page.errors import PageError
from pagemodel.page.urls import site_of
from pagemodel.suggest._pagination import Pagination
from pagemodel.suggest.news._evidence import Evidence
from pagemodel.suggest.news._feeds import find_feeds
from pagemodel.suggest.news._links import Link, ListPage, Place, links_of, section_candidates, shows_headlines
from pagemodel.suggest.news._pagers import consent_button, pager_of
from pagemodel.suggest.news._patterns import exclusions, matches, patterns
from pagemodel.suggest.news._sitemaps import find_sitemaps
from pagemodel.suggest.news._sources import Source, SourceKind
from pagemodel.suggest.news.visitor import Visitor

_LISTS_BUDGET = 0.75  # the share of the visitor's after which no more lists are opened


class Section(NamedTuple):
    """A list of articles."""

    url: str
    pager: Pagination | None


@dataclass
class Findings:
    """What a survey found: all that a robot's model is written from."""

    home: Document
    sources: list[Source] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    sample: list[Article] = field(default_factory=list)
    dismiss: str | dict[str, str] | None = None
    unopened: list[str] = field(default_factory=list)  # links of the menu that may be sections

    def keeps(self, url: str) -> bool:
        """Whether the URL is an article's, as `follow` decides it."""
        spellings = (url, story_url(url))
        return any(matches(self.include, s) for s in spellings) and not any(matches(self.exclude, s) for s in spellings)


async def survey(visitor: Visitor, url: str, today: date) -> Findings:
    """Raises `PageError` if that page cannot be opened. Without a `sample`, no articles were found."""
    home = await visitor.open(url, shows_headlines)
    found = Findings(home)
    sources = [*await find_feeds(visitor, home), *await find_sitemaps(visitor, home, today)]
    announced = {story_url(link) for source in sources if source.announces for link in source.links}
    lists = await _open_lists(visitor, found, announced)
    evidence = Evidence(visitor, home, lists, sources)
    articles = await evidence.articles()
    if not articles:
        return found
    listing = [page.document.url for page in lists if not _stories(page.links).isdisjoint(articles)]
    found.include = patterns(articles, listing)
    found.exclude = exclusions(found.include, articles, evidence.others(articles), evidence.list_folders(articles))
    found.sample = await evidence.sample(articles)
    found.sections = _sections(found, lists)
    found.sources = _worth_reading(found, sources)
    found.dismiss = await _banner_in_the_way(visitor, found)
    return found


async def _banner_in_the_way(visitor: Visitor, found: Findings) -> str | dict[str, str] | None:
    """It matters only where a pager is clicked. Scripts add most banners, so it takes a browser to see one."""
    if not any(section.pager and "url" not in section.pager for section in found.sections):
        return None
    if found.home.hidden is None and not visitor.has_used(1):
        with suppress(PageError):
            return consent_button(await visitor.open(found.home.url, lambda _: False))
    return consent_button(found.home)


async def _open_lists(visitor: Visitor, found: Findings, stories: set[str]) -> list[ListPage]:
    """The home page, and as many of its sections as there is time for. The rest go to `found.unopened`."""
    home = ListPage(found.home, links_of(found.home))
    lists = {story_url(found.home.url): home}
    waiting = section_candidates(home.document, home.links, stories)
    while waiting and not visitor.has_used(_LISTS_BUDGET):
        page = await visitor.look(waiting.pop(0), shows_headlines)
        if page and site_of(page.url) == site_of(found.home.url) and story_url(page.url) not in lists:
            lists[story_url(page.url)] = ListPage(page, links_of(page))
    found.unopened = waiting
    return list(lists.values())


def _stories(links: list[Link]) -> set[str]:
    return {story_url(link.url) for link in links}


def _sections(found: Findings, lists: list[ListPage]) -> list[Section]:
    teasers = [_teasers(found, page) for page in lists]
    everywhere: set[str] = set()
    if len(lists) > 2:  # a box of the latest stories stands on the About page too
        everywhere = set.intersection(*map(_stories, teasers))
    sections = []
    for (document, links), own in zip(lists, teasers, strict=True):
        if own and (document is found.home or _lists_its_own(document, _stories(own), everywhere)):
            sections.append(Section(document.url, pager_of(document, own, links)))
    return [_with_a_pager(section, sections, found.home) for section in sections]


def _teasers(found: Findings, page: ListPage) -> list[Link]:
    return [link for link in page.links if link.place is Place.MAIN and found.keeps(link.url)]


def _lists_its_own(document: Document, stories: set[str], everywhere: set[str]) -> bool:
    """Whether it is a list, and no article that links to one or two others."""
    return bool(stories - everywhere) and (len(stories) > 2 or not read_article(document).is_article)


def _with_a_pager(section: Section, sections: list[Section], home: Document) -> Section:
    """A section that fits on one page today gets the usual pager when it grows."""
    if section.pager or section.url == home.url:
        return section
    form = _form(section.url)
    pagers = [pager for url, pager in reversed(sections) if pager and ("url" not in pager or _form(url) == form)]
    return section._replace(pager=max(pagers, key=pagers.count, default=None))


def _form(url: str) -> tuple[bool, bool]:
    """What decides how a page's number is added to it."""
    return "?" in url, url.endswith("/")


def _worth_reading(found: Findings, sources: list[Source]) -> list[Source]:
    """A sitemap is long, and a front page that leads back through every story makes it needless."""
    if any(section.url == found.home.url and section.pager for section in found.sections):
        sources = [source for source in sources if source.announces]
    return [source for source in sources if source.locators and _leads_to_articles(source, found)]


def _leads_to_articles(source: Source, found: Findings) -> bool:
    site = site_of(found.home.url)
    # A feed's links may be redirects on its own host.
    if source.kind is SourceKind.FEED and site != site_of(source.url) == site_of(source.links[0]):
        return True
    return any(site_of(url) == site and found.keeps(url) for url in source.links)
