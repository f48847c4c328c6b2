"""Tells a login's tokens from its ordinary values, such as a user's id, which pages and records may hold too."""

import re
from collections.abc import Iterator
from typing import Any

_SHORTEST_TOKEN = 6
_SHORTEST_UNNAMED_TOKEN = 16
_CHANGES_OF_RANDOM_TEXT = 4

_NAMES_A_TOKEN = re.compile(
    r"(token|secret|password|jwt|[cx]srf|nonce|cookie|bearer|authorization|signature|(api|access|session)_?key"
    r"|sess(ion)?(_?id)?|(\b|_)(sid|auth))$"
)
_NAMES_SOMETHING_ELSE = re.compile(r"(\b|_)(id|uuid|guid|url|uri|host|name|email|user|account|tenant)$")
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,10}")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{24}")
# A member of JSON, a field of a form, or an XML element or attribute.
_NAME_AND_VALUE = re.compile(r"""(?<![\w-])([\w-]+)["']?\s*[:=>]\s*["']?([^\s"'&<>,;{}\[\]]+)""")


def is_token(name: str, value: str) -> bool:
    """Whether the value is a credential: by its name if that tells, and else by looking random."""
    if value.startswith("${setup."):  # what an archive has in a token's place
        return True
    if len(value) < _SHORTEST_TOKEN or _WORD_OR_NUMBER.fullmatch(value):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    if _NAMES_A_TOKEN.search(words):
        return True
    if _NAMES_SOMETHING_ELSE.search(words) or len(value) < _SHORTEST_UNNAMED_TOKEN:
        return False
    return len(_CHANGE_OF_KIND.findall(value)) >= _CHANGES_OF_RANDOM_TEXT or bool(_LONG_RUN.search(value))


def tokens_in(values: dict[str, Any]) -> dict[str, str]:
    """The tokens among these values, at any depth, each by its dotted path."""
    texts = (found for name, value in values.items() for found in _texts_by_path(name, value))
    return {path: text for path, text in texts if is_token(path, text)}


def _texts_by_path(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts_by_path(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            yield from _texts_by_path(f"{path}.{position}", inner)


def tokens_in_answer(text: str) -> dict[str, str]:
    """The tokens that a login's answer holds, extracted or not, by the names that it gives them."""
    return {name: value for name, value in _NAME_AND_VALUE.findall(text) if is_token(name, value)}


def without_answered_tokens(text: str) -> str:
    """A login's answer as evidence: with an ellipsis in place of each of its tokens."""

    def masked(match: re.Match[str]) -> str:
        name, value = match.groups()
        if not is_token(name, value):
            return match[0]
        return f"{match[0].removesuffix(value)}…"

    return _NAME_AND_VALUE.sub(masked, text)
