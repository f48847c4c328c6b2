"""Surveys a news site, and shows what was found."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime

from pagemodel.api import local
from pagemodel.cli._loop import until_stopped
from pagemodel.cli._report import say
from pagemodel.page.errors import PageError
from pagemodel.suggest.news.robot_model import model_text
from pagemodel.suggest.news.survey import Findings, survey
from pagemodel.suggest.news.visitor import Visitor

_MOST_NAMED = 10


def news_model(url: str) -> str | None:
    """The model's text, or None once it has said why there is none."""
    with ExitStack() as stack:
        surroundings = local.surroundings(stack)

        async def work() -> tuple[Findings, Visitor]:
            visitor = Visitor(url, surroundings)
            try:
                return await survey(visitor, url, datetime.now(UTC).date()), visitor
            finally:
                await visitor.close()

        say(f"looking for feeds, sitemaps and sections at {url}")
        try:
            result = until_stopped(work())
        except PageError as error:
            say(f"{url} could not be opened: {error}")
            return None
    if result is None:
        return None
    found, visitor = result
    _name("warning: these pages did not answer, and are left out", visitor.unavailable)
    if not (found.sample and (found.sections or found.sources)):
        say(
            f"No articles were found at {url}, in {visitor.pages} requests. Give the address of a page that lists "
            "stories, such as a section. For a list of other things, leave out --news."
        )
        return None
    _report(found)
    return model_text(found)


def _name(what: str, urls: list[str]) -> None:
    if not urls:
        return
    message = f"{what}: {', '.join(urls[:_MOST_NAMED])}"
    if len(urls) > _MOST_NAMED:
        message += f" and {len(urls) - _MOST_NAMED} more"
    say(message)


def _report(found: Findings) -> None:
    for label, text in _findings(found):
        say(f"{label + ':':14}{text}")
    say("\nCheck that these are articles:")
    for article in found.sample:
        length = f"{len(article.text or ''):,} characters"
        say(f"  {article.title or 'no title'}\n    {article.published or 'no date'}, {length}, {article.url}")
    say("")
    _name("warning: there was no time for these links; add those that are sections", found.unopened)
    if not _reaches_older_stories(found):
        say("warning: no way back to older stories was found, so run it before a story can leave the lists above")


def _findings(found: Findings) -> Iterator[tuple[str, str]]:
    """Each source, list and pattern of the robot, with its label."""
    for source in found.sources:
        yield source.kind, source.url
    for section in found.sections:
        label = "paged list" if section.pager else "list"
        yield label, section.url
    for pattern in found.include:
        yield "articles", pattern
    for pattern in found.exclude:
        yield "but not", pattern


def _reaches_older_stories(found: Findings) -> bool:
    has_pager = any(section.pager for section in found.sections)
    has_sitemap = any(source.kind != "feed" for source in found.sources)
    return has_pager or has_sitemap
