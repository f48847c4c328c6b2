"""Judges the requests for data that a page's scripts made: for a bad one, the page shows only a placeholder."""

from collections.abc import Iterator

from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.specimens import AnswerSpecimen
from pagemodel.page.answers import Form
from pagemodel.page.errors import Unavailable
from pagemodel.page.interface import View

_HINT = "if the page does without it, list it in `site.ignore_requests`"
_TURNED_AWAY = ("HTTP 401", "HTTP 403")


def judge_failed_requests(view: View, context: Context, tries: int) -> Iterator[str]:
    """Raises `Unavailable`, or gives warnings. Only a request that never works can be the site's own noise."""
    for trouble in view.troubles:
        is_known_noise = trouble.endpoint in context.broken_endpoints or trouble.problem in _TURNED_AWAY
        if is_known_noise and not trouble.usually_works:
            continue
        if trouble.usually_works or tries < context.model.retries:
            raise Unavailable(f"the page's request for {trouble.url} failed ({trouble.problem}); {_HINT}", view.url)
        context.broken_endpoints.add(trouble.endpoint)
        yield f"the pages' request {trouble.endpoint} always fails ({trouble.problem})"


def judge_answers(view: View, context: Context, branch: str) -> Iterator[str]:
    """Raises `SecondLook` for an answer unlike its endpoint's others, and `Unavailable` if that stays no data."""
    precedents = context.usual_answers
    troubled = {trouble.endpoint.partition("?")[0] for trouble in view.troubles}
    for answer in view.answers:
        if not answer.own_site or answer.endpoint in troubled:
            continue
        precedents.judge(answer.endpoint, AnswerSpecimen(answer), branch)
        usually_works = not all(usual.has_failed for usual in precedents.usual(answer.endpoint))
        if not (answer.has_failed and answer.status < 400 and usually_works):
            continue
        if answer.form is Form.NOT_JSON:
            raise Unavailable(f"the page's request to {answer.endpoint} gave {answer}; {_HINT}", view.url)
        # An error in JSON may be the site's way to say that an item has no such data.
        yield f"the pages' request {answer.endpoint} sometimes gives {answer}"


def note_unanswered(view: View) -> Iterator[str]:
    """Gives a warning for each path that was still being asked for."""
    for path in {url.partition("?")[0] for url in view.unanswered}:
        yield f"a request for {path} was still open at `timeout`, and was taken for background"
