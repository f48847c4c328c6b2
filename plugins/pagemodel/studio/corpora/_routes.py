"""The analyses of `pagemodel corpus`, within limits that suit a shared server."""

import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from pagemodel.corpus.corpus import Corpus
from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.settings import settings
from pagemodel.studio._rights import SEEING
from pagemodel.studio._screens import screen

MOST_ROWS = 500
MOST_SECONDS = 120.0
_turns = threading.BoundedSemaphore(2)

Text = Annotated[str, Query(min_length=1, max_length=10_000)]


def _has_extra() -> None:
    require_extra("corpus", "a corpus")


router = APIRouter(tags=["corpora"], dependencies=SEEING)
_WITH_EXTRA = [Depends(_has_extra)]


class Answer(BaseModel):
    """The first rows of an analysis."""

    rows: list[dict[str, Any]]
    has_more: bool
    remarks: list[str] = []


def _answer(corpus: str, question: Callable[[Any], Iterable[dict[str, Any]]]) -> Answer:
    if not _turns.acquire(timeout=10):
        raise HTTPException(429, "Two other questions are being answered. Try again shortly.")
    try:
        with Corpus.named(corpus).connect(confined=True) as connection:
            timer = threading.Timer(MOST_SECONDS, connection.interrupt)
            timer.start()
            try:
                rows = list(islice(question(connection), MOST_ROWS + 1))
            except Exception:
                if not timer.is_alive() or timer.finished.is_set():
                    raise UsageError(f"That took more than {MOST_SECONDS:g} s. Use `pagemodel corpus`.") from None
                raise
            finally:
                timer.cancel()
    finally:
        _turns.release()
    return Answer(rows=rows[:MOST_ROWS], has_more=len(rows) > MOST_ROWS)


@router.get("/corpora", include_in_schema=False)
def corpora_screen(request: Request) -> HTMLResponse:
    return screen(request, "corpora/corpora", "Corpora")


@router.get("/api/corpora", dependencies=_WITH_EXTRA)
def corpora() -> list[str]:
    return Corpus.names()


@router.get("/api/corpora/{corpus}/pages", dependencies=_WITH_EXTRA)
def pages(corpus: str, phrase: Annotated[str, Query(max_length=10_000)] = "") -> Answer:
    from pagemodel.corpus.analysis.pages import pages_with

    return _answer(corpus, lambda connection: pages_with(connection, phrase))


@router.get("/api/corpora/{corpus}/similar", dependencies=_WITH_EXTRA)
def similar(corpus: str, url: Text, by: Literal["page", "domain"] = "page", language: str | None = None) -> Answer:
    from pagemodel.corpus.analysis.similar import similar

    return _answer(corpus, lambda connection: similar(connection, url, by, 25, language))


@router.get("/api/corpora/{corpus}/technologies", dependencies=_WITH_EXTRA)
def technologies(corpus: str, by: Literal["page", "domain", "technology"] = "technology") -> Answer:
    from pagemodel.corpus.technologies.survey import technologies

    remarks: list[str] = []
    answer = _answer(corpus, lambda connection: technologies(connection, by, settings.technologies, remarks.append))
    return answer.model_copy(update={"remarks": remarks})


@router.get("/api/corpora/{corpus}/backlinks", dependencies=_WITH_EXTRA)
def backlinks(corpus: str, target: Text) -> Answer:
    from pagemodel.corpus.analysis.backlinks import backlinks

    return _answer(corpus, lambda connection: backlinks(connection, target))


@router.get("/api/corpora/{corpus}/ranks", dependencies=_WITH_EXTRA)
def ranks(corpus: str, by: Literal["host", "domain"] = "host") -> Answer:
    from pagemodel.corpus.analysis.ranks import ranks

    return _answer(corpus, lambda connection: ranks(connection, by))


@router.get("/api/corpora/{corpus}/sql", dependencies=_WITH_EXTRA)
def sql(corpus: str, query: Text) -> Answer:
    """One query, which can read the corpus and nothing else."""
    from pagemodel.corpus.queries import answer_to

    def ask(connection: Any) -> Iterable[dict[str, Any]]:
        if [statement.type.name for statement in connection.extract_statements(query)] != ["SELECT"]:
            raise UsageError("Give one SELECT, over the tables `pages` and `links`.")
        return answer_to(connection, query)[1]

    return _answer(corpus, ask)
