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
from pagemodel.page.urls import absolute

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


def resolved(reference: str, base: str | None) -> str:
    """The absolute URL that a model or a page means."""
    if not reference.strip():
        raise Hopeless("the URL is empty; use `when` to leave out the branches that have none")
    if (url := absolute(reference, base)) is None:
        raise Hopeless(f"`{reference}` is not a URL; does it lack https://?")
    return url


def sending_of(keys: RequestKeys, node: int, lookup: Lookup, base: str | None) -> Sending:
    """What a branch keeps of a request, to be able to send it. `base` is the URL of the page that it is on."""
    values = {name: lookup(name) for name in keys.names if not _is_secret(name)}
    return Sending(node, json.dumps(values), base)


def identity_of(keys: RequestKeys, sending: Sending) -> str:
    """What tells a request from others, in this run and in later ones. That of a plain GET is its URL."""
    lookup = _without_secrets(sending)
    reference = fill_url(keys.url, lookup)
    url = _with_query(absolute(reference, sending.base) or reference, list(_pairs(keys.query, lookup)))
    return url + _name_of(keys, sending)


def _without_secrets(sending: Sending) -> Lookup:
    values = json.loads(sending.values)
    return lambda name: values.get(name, _stand_in(name))


def _name_of(keys: RequestKeys, sending: Sending) -> str:
    """Its method and body, and the headers that hold no secret, since one of them may say which page is meant."""
    lookup = _without_secrets(sending)
    plain = {name.lower(): value for name, value in (keys.headers or {}).items() if not _holds_secret(value)}
    headers = sorted(_pairs(plain, lookup))
    if sending.next_url is None and (keys.verb != "GET" or keys.has_content):
        return json.dumps([keys.verb, headers, _filled(keys.body, lookup), list(_pairs(keys.form, lookup))])
    return json.dumps(headers) if headers else ""


class Draft:
    """A request of the model's, with a branch's values and the secrets as they are now."""

    def __init__(self, sending: Sending, context: Context) -> None:
        keys = context.program.nodes[sending.node].step.sent_request
        assert keys is not None
        self._keys = keys
        self._sending = sending
        self._values = json.loads(sending.values)
        self._context = context

    def _lookup(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        return self._context.lookup({})(name)

    @property
    def identity(self) -> str:
        return identity_of(self._keys, self._sending)

    @property
    def _leaves_origin(self) -> bool:
        """Whether it asks for a next page that nothing of the first request may go to."""
        next_url = self._sending.next_url
        return next_url is not None and not may_share_headers(self._own_url, next_url)

    def guard_secrets(self) -> None:
        """Raises if it would take a secret to a host that the secret is not bound to."""
        if self._leaves_origin:
            return
        texts = " ".join(as_text(self._lookup(name)) for name in self._keys.names)
        for receiver in (self.url, *(proxy.as_site for proxy in self._context.gate.proxies)):
            self._context.secrets.guard(texts, receiver)

    # The URL

    @property
    def url(self) -> str:
        query = self._keys.query or {}
        url = self._sending.next_url
        if url is None:
            return _with_query(self._own_url, list(_pairs(query, self._lookup)))
        if self._leaves_origin:
            return url
        # A key in the query is a credential as one in a header is, and a site need not repeat it in its links.
        has = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
        lacking = {name: value for name, value in query.items() if name not in has and _holds_secret(value)}
        return _with_query(self._revealed(url), list(_pairs(lacking, self._lookup)))

    @property
    def _own_url(self) -> str:
        base = self._sending.base
        return resolved(fill_url(self._keys.url, self._lookup), base and self._revealed(base))

    @property
    def _masks(self) -> dict[str, str]:
        """For each of its secrets as a URL spells it: what a stored URL has in its place. A login sees to its own."""
        names = (name for name in self._keys.names if name.startswith("secret."))
        return {_in_url(value): _in_url(_stand_in(name)) for name in names if (value := self._lookup(name))}

    def concealed(self, url: str) -> str:
        """A URL as a branch may keep it."""
        masks = sorted(self._masks.items(), key=lambda mask: len(mask[0]), reverse=True)
        # A site that repeats a secret may leave some of its signs as they are.
        pattern = "|".join([_HOST, *(f"({_any_spelling(text)})" for text, _ in masks)])

        def masked(match: re.Match[str]) -> str:
            if match.lastindex is None:
                return match[0]
            return masks[match.lastindex - 1][1]

        return re.sub(pattern, masked, url)

    def _revealed(self, url: str) -> str:
        for text, mask in self._masks.items():
            url = url.replace(mask, text)
        return url

    # The rest

    @property
    def message(self) -> Message:
        if self._leaves_origin:
            return Message()
        keys = self._keys
        headers = self._headers()
        name = _name_of(keys, self._sending)
        if self._sending.next_url is not None:
            headers.pop("content-type", None)
            return Message(headers=headers, name=name)
        body = None
        if keys.form is not None:
            headers.setdefault("content-type", "application/x-www-form-urlencoded")
            body = urlencode(list(_pairs(keys.form, self._lookup))).encode()
        elif keys.body is not None:
            headers.setdefault("content-type", "application/json")
            body = json.dumps(_filled(keys.body, self._lookup)).encode()
        return Message(keys.verb, headers, body, name)

    def _headers(self) -> dict[str, str]:
        headers = {name.lower(): value.strip() for name, value in _pairs(self._keys.headers, self._lookup)}
        for name, value in headers.items():
            if _CONTROL_CHARACTER.search(value):
                raise Hopeless(f"the header `{name}` would hold a line break or a control character")
        if self._keys.auth:
            headers["authorization"] = self._context.secrets.basic(self._keys.auth, self._lookup)
        return headers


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
