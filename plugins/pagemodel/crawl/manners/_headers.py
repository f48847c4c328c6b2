"""The headers that a model's `site` adds to each request."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pagemodel.crawl.secrets import Secrets
from pagemodel.model.setup import value_named
from pagemodel.model.site import Site
from pagemodel.model.templates import Lookup, fill_text, references
from pagemodel.model.usage import references_in
from pagemodel.page.errors import Hopeless


class SiteHeaders:
    """`site.headers` and `site.auth`. Those that hold a value of `setup` are filled in anew for each request."""

    def __init__(self, site: Site, secrets: Secrets, lookup: Lookup) -> None:
        self._fixed: dict[str, str] = {}
        self._of_login: dict[str, Callable[[], str]] = {}
        for name, template in site.headers.items():
            self._add(name, references(template), partial(_filled, template, lookup))
        if site.auth:
            self._add("Authorization", tuple(references_in(site.auth)), partial(secrets.basic, site.auth, lookup))

    def _add(self, name: str, variables: tuple[str, ...], fill: Callable[[], str]) -> None:
        if any(map(value_named, variables)):
            self._of_login[name] = fill
        else:
            self._fixed[name] = fill()

    def current(self) -> dict[str, str]:
        headers = dict(self._fixed)
        for name, fill in self._of_login.items():
            with suppress(Hopeless):  # `setup` itself is running, so there is no login yet
                headers[name] = fill()
        return headers


def _filled(template: str, lookup: Lookup) -> str:
    return fill_text(template, lookup).strip()
