"""The answers that a page has fetched by itself, with their JSON. They are kept only for a model that reads them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from pagemodel.model.locators import Selector
from pagemodel.page.outlines import lists_in

SELECTOR_KIND = "response"


class Fate(StrEnum):
    """What became of a request. The values are stored in archives."""

    OPEN = "open"
    JSON = "JSON"
    MISSING = "missing"  # a 404 or 410
    FAILED = "failed"
    TOO_LARGE = "too large"


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


class Likeness(NamedTuple):
    """The digests by which an answer is known again, the surest first."""

    content: str
    request: str
    lists: str  # empty where they hold nothing. The rest of an answer may have a timestamp


@dataclass(frozen=True, eq=False)
class Fetched:
    """One request of a page's scripts, and its answer."""

    method: str
    url: str
    load: int  # which document asked, of those that the tab has shown since it opened a URL
    fate: Fate = Fate.OPEN
    sent: str = ""  # tells the request's body from others
    value: Any = None
    problem: str = ""  # what came in place of JSON
    # Of the request. Either may hold a secret, so neither is stored.
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    body: str = field(default="", repr=False)
    cache: dict[Any, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Fetched":
        return replace(cls(**stored), fate=Fate(stored["fate"]))

    @cached_property
    def request(self) -> str:
        return fingerprint([self.method, self.url, self.sent])

    @cached_property
    def entries(self) -> list[Any]:
        """The longest list in its JSON."""
        return max(lists_in(self.value).values(), key=len, default=[])

    @cached_property
    def likeness(self) -> Likeness:
        lists = ""
        if self.entries:
            lists = fingerprint(list(lists_in(self.value).values()))
        return Likeness(content=fingerprint(self.value), request=self.request, lists=lists)


def as_json(answers: Sequence[Fetched]) -> list[dict[str, Any]]:
    """The answers for an archive. A body that was sent may hold a secret, so a number stands for its digest."""
    bodies = list(dict.fromkeys(answer.sent for answer in answers))
    return [
        {
            "method": answer.method,
            "url": answer.url,
            "load": answer.load,
            "fate": answer.fate,
            "sent": str(bodies.index(answer.sent)),
            "value": answer.value,
            "problem": answer.problem,
        }
        for answer in answers
    ]


def selector_of(answer: Fetched, among: Sequence[Fetched]) -> Selector:
    """A selector that finds the answer on a page that was loaded again, by what told it from the others."""
    others = [other.likeness for other in among if other is not answer]
    own = answer.likeness
    if any(other.request == own.request for other in others):
        own = own._replace(request="")
    if any(other.lists == own.lists for other in others):
        own = own._replace(lists="")
    return Selector(SELECTOR_KIND, ",".join(own))


def find_answer(answers: Sequence[Fetched] | None, selector: Selector) -> list[Any]:
    """The JSON of the answer that `selector_of` has named, as a list of one or none."""
    good = [answer for answer in answers or () if answer.fate is Fate.JSON]
    for part, wanted in zip(Likeness._fields, selector.text.split(","), strict=True):
        for answer in good:
            if wanted and getattr(answer.likeness, part) == wanted:
                return [answer.value]
    return []


class AnswersMet(NamedTuple):
    """What a `response` has met on the earlier pages of a list. It travels with the walk."""

    visit: str = ""  # names the document that the last page was read in
    moves: int = 0  # that had been made by then
    answers: int = 0  # that it had
    shown: str = ""  # a digest of its text
