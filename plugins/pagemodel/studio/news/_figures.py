"""A model's articles per day, and its keywords."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from pagemodel.errors import UsageError
from pagemodel.model.input_sources import KeywordsSource
from pagemodel.store.history.days import articles_per_day
from pagemodel.store.history.keywords import model_keywords
from pagemodel.store.history.published import newest_run
from pagemodel.store.ledger.runs import plan_of
from pagemodel.studio._access import Database, ModelToInspect, TheUser
from pagemodel.studio._screens import screen

router = APIRouter(tags=["news"])


class Day(BaseModel):
    """The articles that were published on one day."""

    day: date
    articles: int
    mean_words: int | None


class Keyword(BaseModel):
    """A phrase that stands out in the recent records."""

    phrase: str
    score: float
    recent: int
    earlier: int


@router.get("/models/{model}/articles", include_in_schema=False)
def articles_screen(request: Request, model: ModelToInspect, user: TheUser) -> HTMLResponse:
    return screen(request, "news/articles", f"Articles of {model}", model=model, mayShare=user.may("edit", model))


@router.get("/api/models/{model}/days")
def days(
    model: ModelToInspect,
    database: Database,
    count: Annotated[int, Query(ge=1, le=366)] = 30,
    zone: Annotated[str | None, Query(description="Such as Europe/Prague; by default the model's.")] = None,
) -> list[Day]:
    """The records that have a `text`, by the day of their `published` in one time zone."""
    with database.connect() as connection:
        now = _now_in(zone or plan_of(newest_run(connection, model)).model.timezone)
        return [Day(**day._asdict()) for day in articles_per_day(connection, model, now, count)]


def _now_in(zone: str) -> datetime:
    try:
        return datetime.now(ZoneInfo(zone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError("There is no such time zone. Give a name such as Europe/Prague.") from None


@router.get("/api/models/{model}/keywords")
def keywords(
    model: ModelToInspect,
    database: Database,
    field: Annotated[str, Query(pattern=r"^[^\x00]+$")] = "text",
    top: Annotated[int, Query(ge=1, le=100)] = 10,
) -> list[Keyword]:
    """The phrases that stand out in the recent records against the earlier ones."""
    return [
        Keyword(**found._asdict())
        for found in model_keywords(database, KeywordsSource(keywords=model, field=field, top=top))
    ]
