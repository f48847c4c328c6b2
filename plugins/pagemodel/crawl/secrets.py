"""A model's secrets: where they may go, and keeping them out of everything else."""

import html
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus

from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.usage import names_under
from pagemodel.page.errors import Hopeless
from pagemodel.page.urls import absolute, address_of, is_web
from pagemodel.settings import settings


class Secret(NamedTuple):
    """A secret's value, and the hosts that it may be sent to."""

    value: str
    hosts: tuple[str, ...] = ()  # patterns; none: any host that the model may open


SecretSource = Callable[[str], Secret | None]


def host_list(text: str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"""[^\s,\[\]"']+""", (text or "").lower()))


def from_environment(name: str) -> Secret | None:
    if value := settings.named("SECRET", name):
        return Secret(value, host_list(settings.named("HOSTS", name)))
    return None


def stand_in(name: str) -> Secret:
    """What an archive has in a secret's place."""
    return Secret(f"${{secret.{name}}}")


def host_matches(url: str, patterns: tuple[str, ...]) -> bool:
    address = address_of(url)
    with_port = f"{address.host}:{address.port}"
    return any(fnmatchcase(address.host, pattern) or fnmatchcase(with_port, pattern) for pattern in patterns)


def _spellings(value: str) -> set[str]:
    """The ways in which a value may be written in a URL or in HTML."""
    in_url = (absolute(f"http://x/?{value}") or "").partition("?")[2]
    lexbor = html.escape(value, quote=False)
    in_html = {lexbor, lexbor.replace('"', "&quot;"), html.escape(value)}
    return {value, quote(value, safe=""), quote_plus(value), in_url or value, *in_html}


class Secrets:
    """The secrets that one model uses. It is false if there are none."""

    def __init__(self, model: Model, source: SecretSource) -> None:
        self._secrets: dict[str, Secret] = {}
        for name in names_under(model, "secret"):
            if (secret := source(name)) is None:
                raise UsageError(
                    f"{model.file}: the secret {name} is not set. Set the environment variable "
                    f"PAGEMODEL_SECRET_{name}, or under Airflow the Variable pagemodel_secret_{name}."
                )
            self._secrets[name] = secret
        self._names = {text: name for name, secret in self._secrets.items() for text in _spellings(secret.value)}
        self.texts = tuple(sorted(self._names, key=len, reverse=True))
        self._pattern = re.compile("|".join(map(re.escape, self.texts)))

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def value(self, name: str) -> str:
        return self._secrets[name].value

    def redact(self, text: str) -> str:
        """Gives the text with `${secret.NAME}` in place of each secret."""
        if not self._secrets:
            return text
        return self._pattern.sub(lambda match: f"${{secret.{self._names[match[0]]}}}", text)

    def redact_all(self, value: Any) -> Any:
        """Gives plain data with each of its texts redacted."""
        if not self._secrets:
            return value
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, dict):
            return {key: self.redact_all(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact_all(inner) for inner in value]
        return value

    def may_send(self, text: str, url: str) -> bool:
        return self._misdirected(text, url) is None

    def guard(self, text: str, url: str) -> None:
        """Refuse to hand a text with a bound secret in it to another host."""
        if name := self._misdirected(text, url):
            raise Hopeless(f"the secret {name} is bound to {', '.join(self._secrets[name].hosts)}, not this host", url)

    def _misdirected(self, text: str, url: str) -> str | None:
        """The name of a secret in the text that may not go to this URL."""
        if not self._secrets:
            return None
        for found in self._pattern.findall(text):
            name = self._names[found]
            hosts = self._secrets[name].hosts
            if hosts and not (is_web(url) and host_matches(url, hosts)):
                return name
        return None
