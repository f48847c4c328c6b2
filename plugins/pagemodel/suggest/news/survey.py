"""Finds where a site lists its articles, and which URLs are articles."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from pagemodel.content.articles import Article, read_article, story_url
from pagemodel.page.document import Document
from pagemodel.page.errors import PageError
from pagemodel.page.urls import site_of
from pagemodel.suggest.news.evidence import Evidence
from pagemodel.suggest.news.feeds import Source, find_feeds, find_sitemaps
from pagemodel.suggest.news.links import Link, links_of, section_candidates, shows_headlines
from pagemodel.suggest.news.pagers import consent_button, pager_of
from pagemodel.suggest.news.shapes import exclusions, matches, patterns
from pagemodel.suggest.news.visitor import Visitor


class Section(NamedTuple):
    url: str
    pager: dict[str, Any] | None


@dataclass
class Findings:
    home: Document
    sources: list[Source] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    sample: list[Article] = field(default_factory=list)
    dismiss: str | dict[str, str] | None = None
    unopened: list[str] = field(default_factory=list)  # links of the menu that may be sections

    def keeps(self, url: str) -> bool:
        """As `follow` decides it."""
        spellings = (url, story_url(url))
        return any(matches(self.include, s) for s in spellings) and not any(matches(self.exclude, s) for s in spellings)


async def survey(visitor: Visitor, url: str, today: date) -> Findings:
    """Raises `PageError` if that page cannot be opened. Without a `sample`, no articles were found."""
    home = await visitor.open(url, shows_headlines)
    found = Findings(home)
    sources = [*await find_feeds(visitor, home), *await find_sitemaps(visitor, home, today)]
    announced = {story_url(link) for source in sources if source.kind != "sitemap" for link in source.links}
    lists = await _open_lists(visitor, found, announced)
    evidence = Evidence(visitor, home, lists, sources)
    articles = await evidence.articles()
    if not articles:
        return found
    listing = [page.url for page, links in lists if any(story_url(link.url) in articles for link in links)]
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


async def _open_lists(visitor: Visitor, found: Findings, stories: set[str]) -> list[tuple[Document, list[Link]]]:
    home = found.home
    lists, opened = [(home, links_of(home))], {story_url(home.url)}
    waiting = section_candidates(home, lists[0][1], stories)
    while waiting and not visitor.has_used(0.75):
        page = await visitor.look(waiting.pop(0), shows_headlines)
        if page and site_of(page.url) == site_of(home.url) and story_url(page.url) not in opened:
            opened.add(story_url(page.url))
            lists.append((page, links_of(page)))
    found.unopened = waiting
    return lists


def _sections(found: Findings, lists: list[tuple[Document, list[Link]]]) -> list[Section]:
    stories = [[link for link in links if link.place == "main" and found.keeps(link.url)] for _, links in lists]
    names = [{story_url(link.url) for link in here} for here in stories]
    # A box of the latest stories stands on the About page too.
    everywhere = set.intersection(*names) if len(names) > 2 else set()
    sections = []
    for (page, links), here, own in zip(lists, stories, names, strict=True):
        if here and (page is found.home or (own - everywhere and (len(own) > 2 or not read_article(page).is_article))):
            sections.append(Section(page.url, pager_of(page, here, links)))
    # A section that fits on one page today gets its pager when it grows.
    return [s if s.pager or s.url == found.home.url else s._replace(pager=_usual(sections, s.url)) for s in sections]


def _usual(sections: list[Section], url: str) -> dict[str, Any] | None:
    def form(url: str) -> tuple[bool, bool]:
        return "?" in url, url.endswith("/")

    pagers = [pager for other, pager in sections[::-1] if pager and ("url" not in pager or form(other) == form(url))]
    return max(pagers, key=pagers.count, default=None)


def _worth_reading(found: Findings, sources: list[Source]) -> list[Source]:
    """A sitemap is long, and a front page that leads back through every story makes it needless."""
    site = site_of(found.home.url)
    paged = any(section.url == found.home.url and section.pager for section in found.sections)
    kept = []
    for source in sources:
        # A feed's links may be redirects on its own host.
        redirects = source.kind == "feed" and site != site_of(source.url) == site_of(source.links[0])
        fits = redirects or any(site_of(url) == site and found.keeps(url) for url in source.links)
        if fits and source.locators and not (paged and source.kind == "sitemap"):
            kept.append(source)
    return kept
