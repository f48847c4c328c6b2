"""Makes a request of the keys that a model gives. Secrets are filled in only here, as it is about to be sent."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pagemodel.crawl.branches.branch import Sending
from pagemodel.crawl.context import Context
from pagemodel.model import Model
from pagemodel.model.locators import shapes_in
from pagemodel.model.request import RequestKeys, names_in
from pagemodel.model.step import Step
from pagemodel.model.templates import Lookup, as_text, fill_url, fill_value
from pagemodel.page.errors import Hopeless
from pagemodel.page.http.message import Message, may_share_headers
from pagemodel.page.urls import absolute, is_web

_SECRET_PREFIXES = ("secret.", "setup.")
_HOST = r"^\w+://[^/@?#]*(?=[/?#]|$)"
_CONTROL_CHARACTER = re.compile(r"[\0-\x08\n-\x1f\x7f]")


def _is_secret(name: str) -> bool:
    return name.startswith(_SECRET_PREFIXES)


def _stand_in(name: str) -> str:
    return f"${{{name}}}"


def _in_url(value: Any) -> str:
    return quote(as_text(value), safe="")


def reads_only_answers(model: Model) -> bool:
    """Whether every page of its steps is the answer to a request, so that no engine needs a browser for them."""
    steps = [part for part in shapes_in(model.steps) if isinstance(part, Step)]
    first = next((step for step in steps if step.sent_request or step.needs_page), None)
    return first is not None and first.sent_request is not None and not any(map(_may_need_a_browser, steps))


def _may_need_a_browser(step: Step) -> bool:
    if step.sent_request:
        return False
    if step.turns_pages:
        return bool(step.opened_url or step.scrolled_css)
    return step.acts or step.opens_page or step.needs_browser


def sending_of(keys: RequestKeys, node: int, lookup: Lookup, base: str | None) -> Sending:
    """What a branch keeps of a request, to be able to send it. `base` is the URL of the page that it is on."""
    values = {name: lookup(name) for name in keys.names if not _is_secret(name)}
    return Sending(node, json.dumps(values), base)


class Draft:
    """A request of the model's with a branch's values."""

    def __init__(self, sending: Sending, context: Context) -> None:
        keys = context.program.nodes[sending.node].step.sent_request
        assert keys is not None
        self._keys = keys
        self._sending = sending
        self._values = json.loads(sending.values)
        self._context = context
        self._secrets = context.lookup({})

    def _lookup(self, name: str) -> Any:
        if _is_secret(name):
            return self._secrets(name)
        return self._values[name]

    def _without_secrets(self, name: str) -> Any:
        if _is_secret(name):
            return _stand_in(name)
        return self._values[name]

    # The URL

    @property
    def url(self) -> str:
        if self._sending.next_url is None:
            return _with_query(self._own_url, list(_pairs(self._keys.query, self._lookup)))
        url = self._sending.next_url
        if self._leaves_origin:
            return url
        # A key in the query is a credential as one in a header is, and a site need not repeat it in its links.
        has = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
        query = self._keys.query or {}
        lacking = {name: value for name, value in query.items() if name not in has and _holds_secret(value)}
        return _with_query(self._revealed(url), list(_pairs(lacking, self._lookup)))

    @property
    def _own_url(self) -> str:
        reference = fill_url(self._keys.url, self._lookup)
        if not reference.strip():
            raise Hopeless("the URL is empty; use `when` to leave out the branches that have none")
        url = absolute(reference, self._sending.base and self._revealed(self._sending.base))
        if url is None or not is_web(url):
            raise Hopeless(f"`{reference}` is not a URL; does it lack https://?")
        return url

    @property
    def _masks(self) -> dict[str, str]:
        """For each of its secrets as a URL spells it: what a stored URL has in its place. A login sees to its own."""
        names = (name for name in self._keys.names if name.startswith("secret."))
        masks = {_in_url(self._secrets(name)): _in_url(_stand_in(name)) for name in names}
        masks.pop("", None)
        return masks

    def concealed(self, url: str) -> str:
        """A URL as a branch may keep it."""
        masks = self._masks
        # A site that repeats a secret may leave some of its signs as they are.
        spellings = {_any_spelling(text): masks[text] for text in sorted(masks, key=len, reverse=True)}
        pattern = "|".join([_HOST, *(f"({spelling})" for spelling in spellings)])
        in_order = list(spellings.values())
        return re.sub(pattern, lambda match: in_order[match.lastindex - 1] if match.lastindex else match[0], url)

    def _revealed(self, url: str) -> str:
        for text, mask in self._masks.items():
            url = url.replace(mask, text)
        return url

    # The rest

    @property
    def message(self) -> Message:
        keys = self._keys
        if self._sending.next_url is None:
            content_type, body = self._content(self._lookup)
            headers = self._headers(content_type)
            return Message(keys.verb, headers, body, self._name(keys.verb, self._content(self._without_secrets)[1]))
        if self._leaves_origin:
            return Message()
        headers = self._headers(None)
        headers.pop("content-type", None)
        return Message(headers=headers, name=self._name("GET", None))

    def _content(self, lookup: Lookup) -> tuple[str | None, bytes | None]:
        """The type and the bytes of its body."""
        if self._keys.form is not None:
            return "application/x-www-form-urlencoded", urlencode(list(_pairs(self._keys.form, lookup))).encode()
        if self._keys.body is not None:
            return "application/json", json.dumps(_filled(self._keys.body, lookup)).encode()
        return None, None

    def _headers(self, content_type: str | None) -> dict[str, str]:
        headers = {name.lower(): value.strip() for name, value in _pairs(self._keys.headers, self._lookup)}
        for name, value in headers.items():
            if _CONTROL_CHARACTER.search(value):
                raise Hopeless(f"the header `{name}` would hold a line break or a control character")
        if self._keys.auth:
            headers["authorization"] = self._context.secrets.basic(self._keys.auth, self._lookup)
        if content_type:
            headers.setdefault("content-type", content_type)
        return headers

    def _name(self, method: str, body: bytes | None) -> str:
        """A header may say which page is meant, so those without a secret count too."""
        plain = {name.lower(): value for name, value in (self._keys.headers or {}).items() if not _holds_secret(value)}
        headers = sorted(_pairs(plain, self._lookup))
        if method == "GET" and not headers and body is None:
            return ""
        return json.dumps([method, headers, body and body.decode()])

    def guard_secrets(self) -> None:
        """Raises if it would take a secret to a host that the secret is not bound to."""
        if self._leaves_origin:
            return  # it takes none
        texts = " ".join(as_text(self._lookup(name)) for name in self._keys.names)
        for receiver in filter(None, (self.url, self._context.gate.proxy)):
            self._context.secrets.guard(texts, receiver)

    @property
    def _leaves_origin(self) -> bool:
        """Whether it asks for a next page that nothing of the first request may go to."""
        next_url = self._sending.next_url
        return next_url is not None and not may_share_headers(self._own_url, next_url)

    @property
    def identity(self) -> str:
        """What tells it from other requests, in this run and in later ones."""
        spelled = " ".join(filter(None, (self.concealed(self.url), self.message.name)))
        return self._context.secrets.without_tokens(spelled)


def _holds_secret(data: Any) -> bool:
    return any(map(_is_secret, names_in(data)))


def _any_spelling(in_url: str) -> str:
    """A pattern for percent-encoded text, in which a sign of ASCII may also stand as it is."""

    def either(match: re.Match[str]) -> str:
        if not match[1]:
            return re.escape(match[0])
        sign = chr(int(match[1], 16))
        plus = r"|\+" * (sign == " ")
        return f"(?:(?i:{match[0]})|{re.escape(sign)}{plus})"

    return re.sub(r"%([0-9A-F]{2})|[^%]+", either, in_url)


def _filled(data: Any, lookup: Lookup) -> Any:
    if isinstance(data, dict):
        return {key: _filled(inner, lookup) for key, inner in data.items()}
    if isinstance(data, list):
        return [_filled(inner, lookup) for inner in data]
    if isinstance(data, str):
        return fill_value(data, lookup)
    return data


def _pairs(entries: Any, lookup: Lookup) -> Iterator[tuple[str, str]]:
    """A name for each member of its list, and none for a null."""
    for name, value in _filled(entries or {}, lookup).items():
        members = value if isinstance(value, list) else [value]
        yield from ((name, as_text(member)) for member in members if member is not None)


def _with_query(url: str, pairs: list[tuple[str, str]]) -> str:
    """The URL with these entries, in place of those of the same names."""
    if not pairs:
        return url
    page, _, query = url.partition("#")[0].partition("?")
    names = {name for name, _ in pairs}
    kept = [entry for entry in query.split("&") if entry and _name_in(entry) not in names]
    return f"{page}?{'&'.join([*kept, urlencode(pairs, quote_via=quote)])}"


def _name_in(entry: str) -> str:
    return parse_qsl(entry, keep_blank_values=True)[0][0]
