"""Cookies and storage: what a browser remembers from one page to the next."""

import hashlib
import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from email.utils import parsedate
from functools import cached_property
from typing import Any, NamedTuple

from pagemodel.page.urls import address_of, is_ip, registrable_domain

_LONGEST_COOKIE = 4096


class Cookie(NamedTuple):
    domain: str  # with a leading dot where subdomains get it too
    path: str
    name: str
    value: str
    secure: bool = False
    http_only: bool = False
    same_site: str = ""


class Stored(NamedTuple):
    origin: str
    area: str  # localStorage, sessionStorage, or indexedDB for the name of a database
    name: str
    value: str


@dataclass(frozen=True)
class State:
    cookies: frozenset[Cookie] = frozenset()
    storage: frozenset[Stored] = frozenset()
    lineage: str = ""  # only where an archive is written or read: what stands for the cookies there

    def to_json(self) -> list[Any]:
        return [sorted(self.cookies), sorted(self.storage), *filter(None, [self.lineage])]

    @classmethod
    def from_json(cls, data: list[Any]) -> "State":
        return cls(frozenset(Cookie(*row) for row in data[0]), frozenset(Stored(*row) for row in data[1]), *data[2:])

    @cached_property
    def digest(self) -> str:
        empty = not (self.cookies or self.storage or self.lineage)
        return "" if empty else hashlib.blake2b(json.dumps(self.to_json()).encode(), digest_size=12).hexdigest()

    def changes_from(self, base: "State") -> "State":
        if not base.digest:
            return self
        lineage = "" if self.lineage == base.lineage else self.lineage
        return State(self.cookies - base.cookies, self.storage - base.storage, lineage)

    def over(self, base: "State") -> "State":
        """Both states; where both name the same cookie or entry, this one's."""
        if not base.digest:
            return self
        cookies = {cookie[:3]: cookie for cookie in (*base.cookies, *self.cookies)}
        storage = {entry[:3]: entry for entry in (*base.storage, *self.storage)}
        return State(frozenset(cookies.values()), frozenset(storage.values()), self.lineage or base.lineage)

    def without_names_of(self, other: "State") -> "State":
        taken = {entry[:3] for entry in (*other.cookies, *other.storage)}
        return State(
            frozenset(cookie for cookie in self.cookies if cookie[:3] not in taken),
            frozenset(entry for entry in self.storage if entry[:3] not in taken),
            self.lineage,
        )

    def stored_at(self, origin: str) -> frozenset[Stored]:
        return frozenset(entry for entry in self.storage if entry.origin == origin)

    def cookie_header(self, url: str) -> str:
        if not self.cookies:
            return ""
        _, host, _, path = address_of(url)
        secure = _is_secure(url)
        sent = [
            cookie
            for cookie in self.cookies
            if (host == cookie.domain or (cookie.domain[0] == "." and f".{host}".endswith(cookie.domain)))
            and (path == cookie.path or path.startswith(cookie.path.rstrip("/") + "/"))
            and (secure or not cookie.secure)
        ]
        sent.sort(key=lambda cookie: (-len(cookie.path), cookie.name))
        return "; ".join(f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in sent)

    def after_response(self, url: str, set_cookie: Iterable[str]) -> "State":
        """Apply Set-Cookie headers as a browser does. A cookie lasts for the run, unless the site expires it."""
        headers = list(set_cookie)
        if not headers:
            return self
        jar = {cookie[:3]: cookie for cookie in self.cookies}
        for header in headers:
            pair, *attributes = header.split(";")
            given = {key.strip().lower(): text.strip() for key, _, text in (a.partition("=") for a in attributes)}
            if cookie := _accepted(pair, given, url):
                jar[cookie[:3]] = cookie
                if _expired(given):
                    del jar[cookie[:3]]
        return State(frozenset(jar.values()), self.storage, self.lineage)


def _is_secure(url: str) -> bool:
    """Browsers count loopback as secure."""
    host = address_of(url).host
    return url.startswith("https:") or host in ("localhost", "::1") or (host.startswith("127.") and is_ip(host))


def _accepted(pair: str, given: dict[str, str], url: str) -> Cookie | None:
    _, host, _, page_path = address_of(url)
    name, value = (part.strip() for part in (pair.split("=", 1) if "=" in pair else ("", pair)))
    domain, path = given.get("domain", "").removeprefix(".").lower(), given.get("path", "")
    same_site = given.get("samesite", "").lower()
    cookie = Cookie(
        f".{domain}" if "." in domain and not is_ip(host) else host,
        path if path.startswith("/") else page_path.rpartition("/")[0] or "/",
        name,
        value,
        secure="secure" in given,
        http_only="httponly" in given,
        same_site=same_site if same_site in ("strict", "lax", "none") else "",
    )
    refusals = (
        not 0 < len(name) + len(value) <= _LONGEST_COOKIE or re.search(r"[\0-\x1f\x7f]", name + value),
        domain and not (f".{host}".endswith(f".{domain}") and len(domain) >= len(registrable_domain(host))),
        cookie.secure and not _is_secure(url),
        not cookie.secure and (same_site == "none" or name.lower().startswith(("__secure-", "__host-"))),
        name.lower().startswith("__host-") and (cookie.domain != host or path != "/"),
    )
    return None if any(refusals) else cookie


def _expired(given: dict[str, str]) -> bool:
    if re.fullmatch(r"-?[0-9]+", max_age := given.get("max-age", "")):
        return max_age.startswith("-") or not max_age.strip("0")
    expires = parsedate(given.get("expires", ""))
    return expires is not None and expires[:6] <= time.gmtime()[:6]
