"""A model's newest articles, to read in the studio. They are those of its feed's first page."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter
from pydantic import BaseModel, Field

from pagemodel.model.templates import as_text
from pagemodel.model.usage import texts_in
from pagemodel.store.delivery.feeds import read_page
from pagemodel.store.delivery.topics import Interest
from pagemodel.studio._access import Database, ModelToInspect
from pagemodel.studio.news._feeds import Words

router = APIRouter(tags=["news"])


class Article(BaseModel):
    """A record as an article. A field that it lacks is empty."""

    url: str
    title: str
    text: str
    author: str
    published: str
    sections: list[str] = Field(description="Those of its field `section`.")
    found_at: datetime


class Newest(BaseModel):
    """The records that were found last."""

    articles: list[Article]
    has_more: bool


@router.get("/api/models/{model}/newest")
def newest(
    model: ModelToInspect, database: Database, section: Words = None, keyword: Words = None, match_case: bool = False
) -> Newest:
    """The latest run's come first, and those of one run go by their `published`."""
    with database.connect() as connection:
        page = read_page(connection, model, Interest(section, keyword, match_case))
    articles = sorted(map(_article, page.rows.values()), key=lambda one: (one.found_at, one.published), reverse=True)
    return Newest(articles=articles, has_more=page.following is not None)


def _article(row: sa.Row[Any]) -> Article:
    texts = {name: as_text(row.data.get(name)) for name in ("url", "title", "text", "author", "published")}
    return Article(**texts, sections=list(texts_in(row.data.get("section"))), found_at=row.first_seen)
