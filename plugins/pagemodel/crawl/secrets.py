"""A model's secrets: where they may go, and keeping them out of everything else."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.auth import BasicAuth
from pagemodel.model.setup import SetupTraits
from pagemodel.model.templates import Lookup, fill_text
from pagemodel.model.usage import names_under
from pagemodel.page.errors import Hopeless
from pagemodel.page.spellings import rarer_spellings, usual_spellings
from pagemodel.page.urls import absolute, address_of, is_web
from pagemodel.settings import settings

_MOST_DERIVED = 500  # spellings of tokens; a login that is used again adds its own again
_HEAD = 12  # characters by which the beginning of a secret is known, where a quote has cut it off
_ENDS_OF_QUOTES = ("”", "…")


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


def _spellings_of_token(value: str) -> set[str]:
    """Those of any secret, and that in a URL's path."""
    in_path = (absolute(f"http://x/{value}") or "").removeprefix("http://x/")
    return usual_spellings(value) | {in_path if len(in_path) > len(value) else value}


class _Hidden(NamedTuple):
    """What a text that must not be shown stands for."""

    name: str  # as a model writes it, such as `secret.KEY` or `setup.token`
    bound_by: tuple[str, ...]  # the secrets to whose hosts it is kept

    @property
    def mask(self) -> str:
        return f"${{{self.name}}}"


class Secrets:
    """The secrets that one model uses, and what is got with them while it runs. It is false if there are none."""

    def __init__(self, model: Model, source: SecretSource) -> None:
        setup = SetupTraits.of(model)
        self.expects_tokens = bool(setup.values)
        self._secrets: dict[str, Secret] = {}
        for name in (*names_under(model, "secret"), *setup.seeds):
            if (secret := source(name)) is None:
                raise UsageError(
                    f"{model.file}: the secret {name} is not set. Set the environment variable "
                    f"PAGEMODEL_SECRET_{name}, or under Airflow the Variable pagemodel_secret_{name}."
                )
            self._secrets[name] = secret
        self._given = {
            text: _Hidden(f"secret.{name}", bound_by=(name,))
            for name, secret in self._secrets.items()
            for text in usual_spellings(secret.value)
        }
        self._derived: dict[str, _Hidden] = {}  # the oldest first
        self._codes: dict[str, _Hidden] = {}
        self._compile()

    def _compile(self) -> None:
        usual = self._derived | self._given
        rarer = {spelling: hidden for text, hidden in usual.items() for spelling in rarer_spellings([text])}
        self.texts = tuple(sorted(usual, key=len, reverse=True))
        self._hidden = rarer | usual
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._hidden, key=len, reverse=True))))
        heads = {re.escape(text[:_HEAD]) for text in self._hidden if len(text) > _HEAD}
        self._heads = re.compile("|".join(heads)) if heads else None

    def __bool__(self) -> bool:
        return bool(self._secrets) or self.expects_tokens

    def value(self, name: str) -> str:
        return self._secrets[name].value

    # What is got with them

    def add_tokens(self, tokens: Mapping[str, str], got_with: tuple[str, ...]) -> None:
        """Keep each from now on like a secret named `setup.NAME`, and to the hosts of the secrets `got_with`."""
        for name, token in tokens.items():
            self._derive(token, _Hidden(f"setup.{name}", got_with))

    def basic(self, auth: BasicAuth, lookup: Lookup) -> str:
        """The value of the header `Authorization`. It is kept like the secrets that are in it."""
        pair = f"{fill_text(auth.user, lookup)}:{fill_text(auth.password, lookup)}"
        encoded = base64.b64encode(pair.encode()).decode()
        if inside := self._hidden_in(pair):
            bound_by = tuple(name for hidden in inside for name in hidden.bound_by)
            self._derive(encoded, _Hidden(f"{inside[-1].name}.base64", bound_by))
        return f"Basic {encoded}"

    def _derive(self, value: str, hidden: _Hidden) -> None:
        if self._derived.get(value) == hidden:
            return
        self._derived |= dict.fromkeys(_spellings_of_token(value), hidden)
        for oldest in list(self._derived)[:-_MOST_DERIVED]:
            del self._derived[oldest]
        self._compile()

    @contextmanager
    def guarding_code(self, code: str, seed: str) -> Iterator[None]:
        """Keep a one-time code to its secret's hosts. It is not masked: it is soon worthless, and is just a number."""
        self._codes[code] = _Hidden(f"totp.{seed}", bound_by=(seed,))
        try:
            yield
        finally:
            self._codes.pop(code, None)

    # Keeping them out

    def redact(self, text: str) -> str:
        """Gives the text with `${secret.NAME}` in place of each secret, and `${setup.NAME}` of each token."""
        if not self._hidden:
            return text
        return self._without_beginnings(self._pattern.sub(lambda match: self._hidden[match[0]].mask, text))

    def redact_shortened(self, text: str) -> str:
        """The same for a text whose end may have been cut off, in the middle of a secret."""
        return self.redact(f"{text}…").removesuffix("…")

    def _without_beginnings(self, text: str) -> str:
        """Messages quote only the start of a long value, and a token is often longer than that."""
        pieces = []
        done = 0
        for head in self._heads.finditer(text) if self._heads else ():
            if head.start() >= done and (cut := self._cut_at(text, head.start())):
                shown, hidden = cut
                pieces += [text[done : head.start()], hidden.mask]
                done = head.start() + len(shown)
        return "".join(pieces) + text[done:]

    def _cut_at(self, text: str, start: int) -> tuple[str, _Hidden] | None:
        """The part of a secret that begins there and is followed by the end of a quote."""
        for whole, hidden in self._hidden.items():
            if text.startswith(whole[:_HEAD], start):
                shown = os.path.commonprefix([whole, text[start : start + len(whole)]])  # noqa: RUF071
                if text.startswith(_ENDS_OF_QUOTES, start + len(shown)):
                    return shown, hidden
        return None

    def redact_all(self, value: Any) -> Any:
        """Gives plain data with each of its texts redacted."""
        if not self._hidden:
            return value
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, dict):
            return {key: self.redact_all(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact_all(inner) for inner in value]
        return value

    def without_tokens(self, text: str, mask: str = "${{setup.{}}}") -> str:
        """Gives the text with a mask, which is formatted with the name, in place of each token. Secrets stay."""
        if not self._derived:
            return text

        def masked(match: re.Match[str]) -> str:
            root, _, name = self._hidden[match[0]].name.partition(".")
            return mask.format(name) if root == "setup" else match[0]

        return self._pattern.sub(masked, text)

    # Where they may go

    def may_send(self, text: str, url: str) -> bool:
        return self._misdirected(text, url) is None

    def guard(self, text: str, url: str) -> None:
        """Refuse to hand a text with a bound secret in it to another host."""
        if refusal := self._misdirected(text, url):
            raise Hopeless(refusal, url)

    def _hidden_in(self, text: str) -> list[_Hidden]:
        if not self._hidden:
            return []
        return [self._hidden[found] for found in self._pattern.findall(text)]

    def _misdirected(self, text: str, url: str) -> str | None:
        """Why something in the text may not go to this URL."""
        codes = [hidden for code, hidden in self._codes.items() if code in text]
        for hidden in self._hidden_in(text) + codes:
            for name in hidden.bound_by:
                hosts = self._secrets[name].hosts
                if not hosts or (is_web(url) and host_matches(url, hosts)):
                    continue
                refusal = f"the secret {name} is bound to {', '.join(hosts)}, not this host"
                if hidden.name.startswith("secret."):
                    return refusal
                return f"{hidden.mask} goes only where its secrets may, and {refusal}"
        return None
