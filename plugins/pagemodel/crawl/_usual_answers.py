"""What a site's endpoints usually answer. A page shows a placeholder for any other answer, and no error."""

from collections import defaultdict

from pagemodel.crawl.lists.looks import is_same_outline
from pagemodel.page._answers import Answer, Form

_MOST_KINDS = 5  # of answer from one endpoint, after which it is taken to answer anything


class UsualAnswers:
    def __init__(self) -> None:
        self._kinds: defaultdict[str, list[Answer]] = defaultdict(list)

    def is_new_and_odd(self, answer: Answer) -> bool:
        """True once for each kind of odd answer: one that comes again is the site's own way."""
        kinds = self._kinds[answer.endpoint]
        if not answer.own_site or len(kinds) >= _MOST_KINDS or any(_are_alike(known, answer) for known in kinds):
            return False
        kinds.append(answer)
        return answer.has_failed or len(kinds) > 1


def _are_alike(known: Answer, answer: Answer) -> bool:
    if (known.status, known.form, known.is_error) != (answer.status, answer.form, answer.is_error):
        return False
    return (
        answer.form is not Form.JSON
        or known.outline == answer.outline
        or is_same_outline(known.outline, answer.outline)
    )
