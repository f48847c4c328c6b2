"""The answers to a page's own requests for data, without the data."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from pagemodel.page.outlines import is_error, lists_in, outline, stated_total, total_in_headers


class Form(StrEnum):
    """What kind of body an answer has. The values are stored, and shown in messages."""

    JSON = "JSON"
    PAGE = "a whole page"
    FRAGMENT = "a piece of HTML or text"
    BLANK = "a blank"
    NOT_JSON = "something that is not JSON"
    UNREAD = "an answer that the page did not read"


class Answer(NamedTuple):
    """The outline of one answer. It holds none of the data, so it may go into the ledger and into archives."""

    endpoint: str  # the method, and the path without ids
    status: int
    own_site: bool = True
    form: Form = Form.UNREAD
    outline: tuple[str, ...] = ()  # JSON's keys, or the kinds of element in markup
    is_error: bool = False  # JSON that says so, or markup with a login form
    size: int | None = None  # of the longest list in its JSON
    total: int | None = None  # that it states for that list

    @classmethod
    def from_json(cls, row: list[Any]) -> "Answer":
        answer = cls(*row)
        return answer._replace(form=Form(answer.form), outline=tuple(answer.outline))

    @property
    def has_failed(self) -> bool:
        return self.status >= 400 or self.is_error or self.form is Form.NOT_JSON

    def with_headers(self, headers: Mapping[str, str]) -> "Answer":
        answer = self._replace(total=total_in_headers(headers))
        if headers.get("content-length") == "0":
            return answer._replace(form=Form.BLANK)
        return answer

    def with_json(self, value: Any) -> "Answer":
        answer = self._replace(form=Form.JSON, outline=outline(value), is_error=is_error(value))
        if not (lists := lists_in(value)):
            return answer
        path = max(lists, key=lambda path: len(lists[path]))
        size = len(lists[path])
        total = self.total
        if total is None:
            total = stated_total(value, path, size)
        return answer._replace(size=size, total=total)

    def with_body(self, body: dict[str, Any]) -> "Answer":
        """`body` is what answers.js has noted."""
        if "json" in body:
            return self.with_json(_with_whole_lists(body["json"]))
        return self._replace(form=Form[body["form"]], outline=tuple(body["kinds"]), is_error=body["login"])

    def __str__(self) -> str:
        if self.status >= 400:
            return f"HTTP {self.status}"
        if self.form is Form.JSON:
            keys = ", ".join(name for name in self.outline[:8] if "." not in name) or "no keys"
            if self.is_error:
                return f"an error in JSON ({keys})"
            return f"JSON ({keys})"
        if self.is_error:
            return "a login form"
        return self.form.value


def _with_whole_lists(value: Any) -> Any:
    """The page sends each list as its length."""
    if isinstance(value, list):
        return [None] * value[0]
    if isinstance(value, dict):
        return {key: _with_whole_lists(inner) for key, inner in value.items()}
    return value
