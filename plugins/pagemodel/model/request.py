"""An HTTP request as a model writes it."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, WithJsonSchema, field_validator, model_validator

from pagemodel.model.auth import BasicAuth
from pagemodel.model.shape import Holds, Shape, Template, mistake
from pagemodel.model.source import typed
from pagemodel.model.templates import references

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_ONE_REFERENCE = re.compile(r"\$\{[^{}]*\}")
_SET_FOR_US = ("content-length", "transfer-encoding")
_OTHER_TOOLS_KEYS = {"params": "query", "json": "body", "data": "form", "path": "url"}


def _upper(given: Any) -> Any:
    return given.upper() if isinstance(given, str) else given


def _json(given: Any) -> Any:
    body = typed(given)
    if isinstance(body, str) and not _ONE_REFERENCE.fullmatch(body):
        raise ValueError("`body` is sent as JSON, so write it as a mapping or a list, with no quotes around it")
    return body


def check_header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError(f"`{name}` is not the name of a header; write it like X-Total-Count")
    return name


Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"], BeforeValidator(_upper)]
Entries = dict[str, Template | list[Template] | None]
Body = Annotated[Any, BeforeValidator(_json), WithJsonSchema({"type": ["object", "array", "string"]}), Holds.TEMPLATES]


class RequestKeys(Shape):
    """A URL, or a mapping with `url` and any of method, query, headers, auth, body and form."""

    short = "url"
    takes_secrets: ClassVar[bool] = True

    url: Template
    method: Method | None = None
    query: Entries | None = None
    headers: dict[str, Template] | None = None
    auth: BasicAuth | None = None
    body: Body = None
    form: Entries | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_key_from_elsewhere(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name in _OTHER_TOOLS_KEYS:
                raise mistake(name, f"unknown key `{name}`; here it is called `{_OTHER_TOOLS_KEYS[name]}`")
            if name in ("cursor", "while"):
                raise mistake(name, f"`{name}` is a key of `paginate`; put it there, beside `request`")
        return given

    @field_validator("query", "form", mode="before")
    @classmethod
    def _flat(cls, given: Any) -> Any:
        for name, value in given.items() if isinstance(given, dict) else ():
            if isinstance(value, dict):
                key = next(iter(value), "key")
                raise mistake(name, f'`{name}` takes a text or a list; write it like "{name}[{key}]": VALUE')
        return given

    @model_validator(mode="after")
    def _is_one_request(self) -> Self:
        self.one_of("body", "form", required=False)
        if self.method == "HEAD" and self.has_content:
            raise mistake("method", "a HEAD request takes no `body` or `form`; use `query`")
        if self.method == "GET" and self.form is not None:
            raise mistake("form", "a GET request takes no `form`; use `query`")
        for name in self.headers or ():
            check_header_name(name)
            if name.lower() in _SET_FOR_US:
                raise mistake("headers", f"`{name}` is set by itself; remove it")
            if name.lower() == "authorization" and self.auth:
                raise mistake("auth", "`auth` and the header `Authorization` exclude each other; keep one")
        return self

    @property
    def has_content(self) -> bool:
        return self.body is not None or self.form is not None

    @property
    def verb(self) -> str:
        """The method that it is sent with."""
        if self.method:
            return self.method
        return "POST" if self.has_content else "GET"

    @property
    def names(self) -> list[str]:
        """The `${names}` in it."""
        auth = self.auth and [self.auth.user, self.auth.password]
        return names_in([self.url, self.query, self.headers, auth, self.body, self.form])


def names_in(data: Any) -> list[str]:
    """The `${names}` in the texts of plain data, each once."""
    if isinstance(data, str):
        return list(references(data))
    if isinstance(data, dict):
        return names_in(list(data.values()))
    if isinstance(data, list):
        return list(dict.fromkeys(name for inner in data for name in names_in(inner)))
    return []
