"""The requests that a page draws its list from, and whether a later answer to them is like the earlier ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pagemodel.crawl.lists.looks import is_same_outline
from pagemodel.page.answers import Answer, Form

_MARKUP = (Form.PAGE, Form.FRAGMENT)
_NOTHING_THERE = (204, 404, 410)


def _may_hold_items(answer: Answer) -> bool:
    return answer.own_site and (bool(answer.size) or answer.form in _MARKUP)


@dataclass
class Feeds:
    """What is known of a list's endpoints."""

    answers: dict[str, Answer] = field(default_factory=dict)  # by endpoint: the last that came with items
    noisy: list[str] = field(default_factory=list)  # endpoints that failed though items came

    def learn(self, answers: Sequence[Answer], new_items: Collection[int]) -> list[Answer]:
        """Takes the answers that came with items, and gives those that are sure to have held them."""
        good = [answer for answer in answers if not answer.has_failed]
        likely = list(filter(_may_hold_items, good))
        certain = [answer for answer in good if self._holds_items(answer, new_items)]
        if not certain and len(likely) == 1 and likely[0].form in _MARKUP:
            certain = likely
        self.answers |= {answer.endpoint: answer for answer in certain or likely}
        self._note_noise(answers)
        return certain

    def _holds_items(self, answer: Answer, new_items: Collection[int]) -> bool:
        return bool(answer.size) and (answer.size in new_items or self._is_known(answer))

    def _note_noise(self, answers: Sequence[Answer]) -> None:
        failed = {answer.endpoint for answer in answers if answer.has_failed}
        self.noisy = sorted(failed.union(self.noisy).difference(self.answers))

    def among(self, answers: Sequence[Answer]) -> list[Answer]:
        """Those of the answers that come from the list's endpoints."""
        return [answer for answer in answers if answer.endpoint in self.answers]

    def _is_known(self, answer: Answer) -> bool:
        earlier = self.answers.get(answer.endpoint)
        return earlier is not None and earlier.total is not None and earlier.total == answer.total

    def failed(self, answers: Sequence[Answer]) -> Answer | None:
        """The first of the list's own requests that plainly failed."""
        return next((answer for answer in answers if answer.endpoint in self.answers and answer.has_failed), None)

    def foreign(self, answers: Sequence[Answer]) -> Answer | None:
        """Of answers that brought no item: one that is not the list's way to say that it has no more."""
        asked = self.among(answers)
        if not asked:  # there is nothing to compare with before the first batch
            return self._error_in([one for one in answers if one.own_site and one.endpoint not in self.noisy])
        if any(map(self._is_own, asked)) and not self._error_in(asked):
            return None
        return asked[-1]

    def _error_in(self, answers: Sequence[Answer]) -> Answer | None:
        errors = (answer for answer in answers if answer.status not in _NOTHING_THERE)
        return next((one for one in errors if one.has_failed and not self._fails_alike(one)), None)

    def _fails_alike(self, answer: Answer) -> bool:
        """Every page of a site may hold a login form."""
        earlier = self.answers.get(answer.endpoint)
        return earlier is not None and earlier.is_error and answer.status < 400

    def _is_own(self, answer: Answer) -> bool:
        earlier = self.answers[answer.endpoint]
        if answer.status in _NOTHING_THERE:
            return True
        if earlier.form is Form.JSON:
            return answer.form is Form.JSON and is_same_outline(earlier.outline, answer.outline)
        if answer.form is Form.BLANK:
            return earlier.form is Form.FRAGMENT
        shared = len(set(answer.outline).intersection(earlier.outline))
        return answer.form is earlier.form and 2 * shared > len(answer.outline)
