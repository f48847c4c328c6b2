"""The labelling screens and their API."""

from datetime import datetime
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Path, Request, Response
from pydantic import BaseModel, Field, StrictBool

from pagemodel.errors import UsageError
from pagemodel.store import labels as stored
from pagemodel.studio._access import Database, TheHost, TheUser
from pagemodel.studio._rights import EDITING, SEEING
from pagemodel.studio._screens import screen
from pagemodel.studio.operations.folder import CLASSIFIER_NAME, Folder

router = APIRouter(tags=["Labelling"], dependencies=SEEING)
PageId = Annotated[str, Path(pattern=r"^\w{1,32}$")]


class NewPage(BaseModel):
    """A page to open for labelling."""

    url: str = Field(max_length=8_000)
    classifier: str | None = Field(None, pattern=CLASSIFIER_NAME, description="That guesses; else the default.")


class Opened(BaseModel):
    """The id of a page that was opened."""

    id: str


class ListedPage(BaseModel):
    """A page, with how far its labelling has come."""

    id: str
    url: str
    site: str
    title: str
    opened_by: str
    opened_at: datetime
    blocks: int
    labelled: int
    content: int = Field(description="How many of its blocks are labelled as content.")


class ListedPages(BaseModel):
    """All pages that were opened for labelling."""

    pages: list[ListedPage]
    classifiers: list[str] = Field(description="The names of those in the models folder.")
    may_edit: bool


class ShownBlock(BaseModel):
    """One block of a page, with the classifier's guess and its label."""

    title: str | None
    text: str = Field(description="Its beginning.")
    rect: tuple[int, int, int, int] = Field(description="x, y, width and height in the picture.")
    pictured: bool = Field(True, description="Whether the picture shows it; if not, `rect` is its place on the page.")
    guess: bool = Field(description="Whether the classifier took it for content when the page was opened.")
    label: bool | None


class ShownPage(BaseModel):
    """A page with its blocks."""

    url: str
    title: str
    blocks: list[ShownBlock]
    may_edit: bool


class Labels(BaseModel):
    """Labels to set on a page's blocks."""

    labels: dict[int, StrictBool | None] = Field(description="By a block's position: content or not; null clears.")


def _found(database: sa.Engine, page: str, *columns: str) -> sa.Row[Any]:
    if (row := stored.read_page(database, page, *columns)) is None:
        raise HTTPException(404, "There is no such page. It may have been deleted.")
    return row


@router.get("/labelling", include_in_schema=False)
def pages_screen(request: Request) -> Response:
    return screen(request, "labelling/pages", "Labelling")


@router.get("/labelling/{page}", include_in_schema=False)
def page_screen(request: Request, page: PageId) -> Response:
    return screen(request, "labelling/page", "Labelling", id=page)


@router.get("/api/labelling")
def list_pages(database: Database, host: TheHost, user: TheUser) -> ListedPages:
    return ListedPages(
        pages=[ListedPage(**row._mapping) for row in stored.list_pages(database)],
        classifiers=Folder.of(host).classifiers(),
        may_edit=user.may("edit", None),
    )


@router.post("/api/labelling", dependencies=EDITING, status_code=201)
def open_page(asked: NewPage, database: Database, host: TheHost, user: TheUser) -> Opened:
    from pagemodel.studio.labelling._captures import capture

    return Opened(id=stored.add_page(database, opened_by=user.name, **capture(host, asked.url, asked.classifier)))


@router.get("/api/labelling/{page}")
def show_page(page: PageId, database: Database, user: TheUser) -> ShownPage:
    row = _found(database, page, "url", "title", "blocks")
    labels = stored.read_labels(database, page)
    blocks = [ShownBlock.model_validate(block | {"label": labels.get(n)}) for n, block in enumerate(row.blocks)]
    return ShownPage(url=row.url, title=row.title, blocks=blocks, may_edit=user.may("edit", None))


@router.get("/api/labelling/{page}/picture", response_class=Response)
def picture(page: PageId, database: Database) -> Response:
    return Response(_found(database, page, "picture").picture, media_type="image/png")


@router.patch("/api/labelling/{page}", dependencies=EDITING, status_code=204)
def label_blocks(page: PageId, asked: Labels, database: Database) -> None:
    count = len(_found(database, page, "blocks").blocks)
    if not all(0 <= n < count for n in asked.labels):
        raise UsageError(f"The page's blocks are numbered from 0 to {count - 1}.")
    stored.set_labels(database, page, asked.labels)


@router.delete("/api/labelling/{page}", dependencies=EDITING, status_code=204)
def delete_page(page: PageId, database: Database) -> None:
    _found(database, page, "id")
    stored.delete_page(database, page)
