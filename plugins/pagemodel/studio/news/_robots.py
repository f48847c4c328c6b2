"""Suggests a news robot for an address. Nothing here writes a model."""

import re
from itertools import count
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from pagemodel.errors import UsageError
from pagemodel.page.errors import PageError
from pagemodel.page.urls import address_of
from pagemodel.studio._access import Database, TheHost
from pagemodel.studio._addresses import typed_address, unopened
from pagemodel.studio._rights import EDITING
from pagemodel.studio._screens import screen
from pagemodel.studio.editor.stage import studio_surroundings
from pagemodel.studio.host import Host
from pagemodel.studio.jobs import Job, JobKind, run_job
from pagemodel.studio.operations.folder import Folder

if TYPE_CHECKING:
    from pagemodel.suggest.news.robot import Robot

SURVEY = JobKind(
    name="survey",
    most_at_once=2,
    most_minutes=5,
    busy="Two other sites are being looked at. Try again in a minute.",
    too_long="The site was too slow to be looked at in 5 minutes. Try again later.",
)
_LONGEST_BEGINNING = 280
_LONGEST_NAME = 60


router = APIRouter(tags=["News"], dependencies=EDITING)


class Site(BaseModel):
    """A news site to make a robot for."""

    url: str = Field(max_length=8_000, description="Of its front page or of a section.")


class Place(BaseModel):
    """Where the robot looks for new articles."""

    kind: str = Field(description="`feed`, `sitemap`, `news sitemap`, `list` or `paged list`.")
    url: str


class SampleArticle(BaseModel):
    """An article as it was read during the survey."""

    url: str | None
    title: str | None
    published: str | None
    section: str | None
    characters: int
    beginning: str


class SuggestedRobot(BaseModel):
    """A robot that is not yet saved, with what it was made from."""

    name: str = Field(description="One that no model has.")
    text: str = Field(description="To save with `PUT /api/models/{model}`.")
    places: list[Place]
    sample: list[SampleArticle]
    unavailable: list[str] = Field(description="Pages that did not answer, and are left out.")
    unopened: list[str] = Field(description="Links of the menu that there was no time for.")
    reaches_older_stories: bool = Field(description="If not, a story can leave every list between two runs.")


@router.get("/robots/new", include_in_schema=False)
def robot_screen(request: Request) -> Response:
    return screen(request, "news/robot", "New news robot")


@router.post("/api/robots", response_model=SuggestedRobot)
async def propose_robot(request: Request, site: Site, host: TheHost, database: Database) -> Response:
    """Looks for the site's feeds, sitemaps and sections, and reads some articles. This takes up to a minute."""
    url = typed_address(site.url)
    return await run_job(request, database, SURVEY, lambda job: _surveyed(job, host, url))


def _surveyed(job: Job, host: Host, url: str) -> SuggestedRobot:
    from pagemodel.suggest.news.robot import suggest_robot
    from pagemodel.suggest.news.visitor import Visit

    def report(visit: Visit) -> None:
        job.report(f"Reading page {visit.number}: {visit.url}", done=round(100 * visit.spent), total=100)

    try:
        robot = job.wait_for(suggest_robot(url, studio_surroundings(host), report))
    except PageError as error:
        raise unopened(url, error) from None
    if not robot.has_articles:
        raise UsageError(
            f"No articles were found at {url}. Give the address of a page that lists stories, such as a section. "
            "For a list of other things, choose New model."
        )
    return _described(robot, _free_name(url, Folder.of(host)))


def _free_name(url: str, folder: Folder) -> str:
    host = address_of(url).host.removeprefix("www.")
    stem = re.sub(r"\W+", "_", host)[:_LONGEST_NAME].strip("_")
    if stem not in folder.files:
        return stem
    numbered = (f"{stem}_{number}" for number in count(2))
    return next(name for name in numbered if name not in folder.files)


def _described(robot: "Robot", name: str) -> SuggestedRobot:
    found = robot.found
    sample = [
        SampleArticle(
            url=article.url,
            title=article.title,
            published=article.published,
            section=article.section,
            characters=len(article.text),
            beginning=article.text[:_LONGEST_BEGINNING],
        )
        for article in found.sample
    ]
    return SuggestedRobot(
        name=name,
        text=robot.text,
        places=[Place(kind=kind, url=url) for kind, url in robot.places],
        sample=sample,
        unavailable=robot.unavailable,
        unopened=found.unopened,
        reaches_older_stories=robot.reaches_older_stories,
    )
