"""Cookies and storage: what a browser remembers from one page to the next."""

import hashlib
import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from email.utils import parsedate
from functools import cached_property
from typing import Any, NamedTuple

from pagemodel.page.urls import Address, address_of, is_ip, registrable_domain

_LONGEST_COOKIE = 4096


class Cookie(NamedTuple):
    """One cookie, which lasts for the run."""

    domain: str  # with a leading dot where subdomains get it too
    path: str
    name: str
    value: str
    secure: bool = False
    http_only: bool = False
    same_site: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        """What a cookie that replaces this one has in common with it."""
        return self.domain, self.path, self.name

    def applies_to(self, address: Address) -> bool:
        host = address.host
        path = address.path
        fits_host = host == self.domain or (self.domain[0] == "." and f".{host}".endswith(self.domain))
        return fits_host and (path == self.path or path.startswith(self.path.rstrip("/") + "/"))

    @property
    def as_sent(self) -> str:
        if not self.name:
            return self.value
        return f"{self.name}={self.value}"


class Stored(NamedTuple):
    """One entry of a site's storage."""

    origin: str
    area: str  # localStorage, sessionStorage, or indexedDB for the name of a database
    name: str
    value: str

    @property
    def key(self) -> tuple[str, str, str]:
        """What an entry that replaces this one has in common with it."""
        return self.origin, self.area, self.name


@dataclass(frozen=True)
class State:
    """All that a browser remembers at one moment."""

    cookies: frozenset[Cookie] = frozenset()
    storage: frozenset[Stored] = frozenset()
    lineage: str = ""  # only where an archive is written or read: what stands for the cookies there
    proxy: int = 0  # the number of the one that the site knows this session by, or 0

    def to_json(self) -> list[Any]:
        if self.proxy:
            return [sorted(self.cookies), sorted(self.storage), self.lineage, self.proxy]
        return [sorted(self.cookies), sorted(self.storage), *filter(None, [self.lineage])]

    @classmethod
    def from_json(cls, data: list[Any]) -> "State":
        cookies, storage, *rest = data
        return cls(frozenset(Cookie(*row) for row in cookies), frozenset(Stored(*row) for row in storage), *rest)

    @cached_property
    def digest(self) -> str:
        if not (self.cookies or self.storage or self.lineage or self.proxy):
            return ""
        return hashlib.blake2b(json.dumps(self.to_json()).encode(), digest_size=12).hexdigest()

    def changes_from(self, base: "State") -> "State":
        if not base.digest:
            return self
        lineage = self.lineage
        if lineage == base.lineage:
            lineage = ""
        return State(self.cookies - base.cookies, self.storage - base.storage, lineage, self.proxy)

    def over(self, base: "State") -> "State":
        """Both states; where both name the same cookie or entry, this one's. The proxy is the base's."""
        if not base.digest:
            return self
        cookies = {cookie.key: cookie for cookie in (*base.cookies, *self.cookies)}
        storage = {entry.key: entry for entry in (*base.storage, *self.storage)}
        return State(
            cookies=frozenset(cookies.values()),
            storage=frozenset(storage.values()),
            lineage=self.lineage or base.lineage,
            proxy=base.proxy or self.proxy,
        )

    def without_names_of(self, other: "State") -> "State":
        taken = {cookie.key for cookie in other.cookies} | {entry.key for entry in other.storage}
        return State(
            cookies=frozenset(cookie for cookie in self.cookies if cookie.key not in taken),
            storage=frozenset(entry for entry in self.storage if entry.key not in taken),
            lineage=self.lineage,
            proxy=self.proxy,
        )

    def stored_at(self, origin: str) -> frozenset[Stored]:
        return frozenset(entry for entry in self.storage if entry.origin == origin)

    def cookie_header(self, url: str) -> str:
        if not self.cookies:
            return ""
        address = address_of(url)
        secure = _is_secure(url)
        sent = [cookie for cookie in self.cookies if cookie.applies_to(address) and (secure or not cookie.secure)]
        sent.sort(key=lambda cookie: (-len(cookie.path), cookie.name))
        return "; ".join(cookie.as_sent for cookie in sent)

    def after_response(self, url: str, set_cookie: Iterable[str]) -> "State":
        """Apply Set-Cookie headers as a browser does. A cookie lasts for the run, unless the site expires it."""
        headers = list(set_cookie)
        if not headers:
            return self
        jar = {cookie.key: cookie for cookie in self.cookies}
        for header in headers:
            pair, *attributes = header.split(";")
            given = _by_name(attributes)
            cookie = _cookie(pair, given, address_of(url))
            if not _is_accepted(cookie, given, url):
                continue
            if _expired(given):
                jar.pop(cookie.key, None)
            else:
                jar[cookie.key] = cookie
        return replace(self, cookies=frozenset(jar.values()))


def _is_secure(url: str) -> bool:
    """Whether browsers count the URL as secure, as they do loopback."""
    host = address_of(url).host
    return url.startswith("https:") or host in ("localhost", "::1") or (host.startswith("127.") and is_ip(host))


def _by_name(attributes: list[str]) -> dict[str, str]:
    given = {}
    for attribute in attributes:
        name, _, value = attribute.partition("=")
        given[name.strip().lower()] = value.strip()
    return given


def _named_domain(given: dict[str, str]) -> str:
    return given.get("domain", "").removeprefix(".").lower()


def _cookie(pair: str, given: dict[str, str], sender: Address) -> Cookie:
    """The cookie that a header describes, with a browser's defaults."""
    if "=" not in pair:
        pair = f"={pair}"  # a value without a name
    name, _, value = pair.partition("=")
    domain = sender.host
    if "." in (named := _named_domain(given)) and not is_ip(sender.host):
        domain = f".{named}"
    path = given.get("path", "")
    if not path.startswith("/"):
        path = sender.path.rpartition("/")[0] or "/"
    same_site = given.get("samesite", "").lower()
    if same_site not in ("strict", "lax", "none"):
        same_site = ""
    return Cookie(
        domain=domain,
        path=path,
        name=name.strip(),
        value=value.strip(),
        secure="secure" in given,
        http_only="httponly" in given,
        same_site=same_site,
    )


def _is_accepted(cookie: Cookie, given: dict[str, str], url: str) -> bool:
    host = address_of(url).host
    content = cookie.name + cookie.value
    if not 0 < len(content) <= _LONGEST_COOKIE or re.search(r"[\0-\x1f\x7f]", content):
        return False
    if not _may_name(host, _named_domain(given)):
        return False
    name = cookie.name.lower()
    if name.startswith("__host-") and (cookie.domain != host or given.get("path") != "/"):
        return False
    if cookie.secure:
        return _is_secure(url)
    must_be_secure = cookie.same_site == "none" or name.startswith(("__secure-", "__host-"))
    return not must_be_secure


def _may_name(host: str, domain: str) -> bool:
    """Whether a host may set cookies for a domain: its own or one above it, but no public suffix."""
    if not domain:
        return True
    return f".{host}".endswith(f".{domain}") and len(domain) >= len(registrable_domain(host))


def _expired(given: dict[str, str]) -> bool:
    if re.fullmatch(r"-?[0-9]+", max_age := given.get("max-age", "")):
        return max_age.startswith("-") or not max_age.strip("0")
    expires = parsedate(given.get("expires", ""))
    return expires is not None and expires[:6] <= time.gmtime()[:6]
