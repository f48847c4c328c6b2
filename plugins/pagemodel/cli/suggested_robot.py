"""Surveys a news site, and shows what was found."""

from contextlib import ExitStack
from datetime import UTC, datetime

from pagemodel.cli import local
from pagemodel.cli.report import say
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
            result = local.until_stopped(work())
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
    if urls:
        more = f" and {len(urls) - _MOST_NAMED} more" if len(urls) > _MOST_NAMED else ""
        say(f"{what}: {', '.join(urls[:_MOST_NAMED])}{more}")


def _report(found: Findings) -> None:
    for source in found.sources:
        say(f"{source.kind + ':':14}{source.url}")
    for section in found.sections:
        say(f"{'paged list:' if section.pager else 'list:':14}{section.url}")
    for label, patterns in (("articles:", found.include), ("but not:", found.exclude)):
        for pattern in patterns:
            say(f"{label:14}{pattern}")
    say("\nCheck that these are articles:")
    for article in found.sample:
        length = f"{len(article.text or ''):,} characters"
        say(f"  {article.title or 'no title'}\n    {article.published or 'no date'}, {length}, {article.url}")
    say("")
    _name("warning: there was no time for these links; add those that are sections", found.unopened)
    if not any(section.pager for section in found.sections) and all(s.kind == "feed" for s in found.sources):
        say("warning: no way back to older stories was found, so run it before a story can leave the lists above")
