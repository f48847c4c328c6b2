"""Keeps the JSON that a page fetches from the URLs that the model names."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import regex
from w3lib.encoding import http_content_type_encoding

from pagemodel.page.browser._wire import BodyReader, Rejected, Request
from pagemodel.page.fetched import Fate, Fetched, fingerprint
from pagemodel.page.json import parse_json
from pagemodel.page.parser import MAX_FILE_BYTES, MAX_PAGE_BYTES

_NO_CONTENT = (204, 205)
_NOT_THERE = (404, 410)
# A byte order mark, and the guards against being loaded as a script.
_PREAMBLE = re.compile(r"\ufeff?(\)\]\}',?|while ?\(1\);|for ?\(;;\);)?")


class _TooLarge(Exception):
    """An answer is past a limit, which the message names."""


class KeptAnswers:
    """The matching requests of the document that a tab shows, in the order in which they were made."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [regex.compile(pattern) for pattern in patterns]
        self.start_over()

    def start_over(self) -> None:
        self._answers: dict[str, Fetched] = {}  # by request
        self._sizes: dict[str, int] = {}
        self._ranks: dict[str, tuple[float, ...]] = {}
        self._load = 0

    @property
    def answers(self) -> tuple[Fetched, ...] | None:
        """None where the model reads no answers."""
        if not self._patterns:
            return None
        return tuple(self._answers[key] for key in sorted(self._answers, key=self._ranks.__getitem__))

    def page_asked_for(self) -> None:
        self._load += 1

    def page_replaced(self) -> None:
        self._answers = {key: answer for key, answer in self._answers.items() if answer.load == self._load}
        self._sizes = {key: size for key, size in self._sizes.items() if key in self._answers}

    def __contains__(self, request_id: str) -> bool:
        return request_id in self._answers

    def asked(self, request: Request) -> None:
        """A request is heard of more than once, and keeps its first URL through redirects."""
        if request.kind != "data" or request.method == "OPTIONS" or request.id in self:
            return
        url = request.url.partition("#")[0]
        if any(pattern.search(url, timeout=1) for pattern in self._patterns):
            self._answers[request.id] = Fetched(method=request.method, url=url, load=self._load)
            self._ranks[request.id] = request.rank

    def sent(self, request_id: str, body: object) -> None:
        if body and request_id in self:
            self._update(request_id, sent=fingerprint(body))

    def spelled(self, request_id: str, headers: dict[str, str], body: str) -> None:
        """Notes what it takes to send the request again."""
        if request_id in self:
            self._update(request_id, headers={name.lower(): value for name, value in headers.items()}, body=body)

    async def answered(self, request_id: str, status: int, headers: dict[str, str], read: BodyReader) -> None:
        if status in _NO_CONTENT:
            self._answers.pop(request_id, None)
        elif status in _NOT_THERE:
            self._update(request_id, fate=Fate.MISSING, problem=f"HTTP {status}")
        elif status >= 400:
            self._update(request_id, fate=Fate.FAILED, problem=f"HTTP {status}")
        else:
            await self._take(request_id, headers, read)

    async def _take(self, request_id: str, headers: dict[str, str], read: BodyReader) -> None:
        try:
            if (length := headers.get("content-length", "")).isdecimal():
                self._check_size(int(length))
            body = await read()
            self._check_size(len(body))
            value = _json_in(body, headers)
        except _TooLarge as error:
            self._update(request_id, fate=Fate.TOO_LARGE, problem=str(error))
        except Rejected as error:
            self._update(request_id, fate=Fate.FAILED, problem=f"an answer that cannot be read ({error})")
        except ValueError:
            self._update(request_id, fate=Fate.FAILED, problem="something that is not JSON")
        else:
            self._sizes[request_id] = len(body)
            self._update(request_id, fate=Fate.JSON, value=value)

    def _check_size(self, size: int) -> None:
        if size > MAX_PAGE_BYTES:
            raise _TooLarge(f"more than the {MAX_PAGE_BYTES / 1e6:.0f} MB that an answer may have")
        if size + sum(self._sizes.values()) > MAX_FILE_BYTES:
            raise _TooLarge(f"more than the {MAX_FILE_BYTES / 1e6:.0f} MB that one page's answers may have in all")

    def ended(self, request_id: str, error: str | None) -> None:
        """A request that ends unanswered and without an error was called off, as a search box does at every key."""
        if request_id not in self or self._answers[request_id].fate is not Fate.OPEN:
            return
        if error:
            self._update(request_id, fate=Fate.FAILED, problem=f"no answer ({error})")
        else:
            del self._answers[request_id]

    def _update(self, request_id: str, **changes: Any) -> None:
        if earlier := self._answers.get(request_id):
            self._answers[request_id] = replace(earlier, **changes)


def _json_in(body: bytes | str, headers: dict[str, str]) -> Any:
    if isinstance(body, bytes):
        body = body.decode(http_content_type_encoding(headers.get("content-type")) or "utf-8")
    return parse_json(_PREAMBLE.sub("", body, count=1))
