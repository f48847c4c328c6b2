"""`${name}` in a model's text, and how a value is kept as data wherever it lands."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from pagemodel.model.packing import unpacked

Lookup = Callable[[str], Any]

RUN_DATE = re.compile(r"run\.date\s*(?P<shift>[+-]\s*\d{1,5})?(?::(?P<spelling>.+))?")
WATERMARK = re.compile(
    r"run\.(?:since|highest\.(?P<field>[^:]+?))\s*(?:(?P<shift>[+-]\s*\d{1,5})(?P<unit>[smhd]))?(?::(?P<spelling>.+))?"
)
_RUN_NAMES = "${run.date}, ${run.date-1:%d.%m.%Y}, ${run.since}, ${run.since-10m:%s} or ${run.highest.FIELD}"
REFERENCE = re.compile(r"\$\$\{|\$\{([^{}]*)\}|\$\{")
_LITERAL_OR_REFERENCE = re.compile(r"""'[^']*'|"[^"]*"|\$\{[^{}]*\}""")
_LITERAL_OR_MEMBER = re.compile(r"""'[^']*'|"[^"]*"|(\.\.?)(\$\{[^{}]*\})""")
REFERENCE_IN_REGEX = re.compile(r"\\.|\$\{(\s*[^\W\d][^{}]*)\}")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")  # `01234` is a code, not a number


@lru_cache(maxsize=4096)
def references(template: str) -> tuple[str, ...]:
    """The names that a template uses."""
    names = []
    for match in REFERENCE.finditer(template):
        if match[0] == "$${":
            continue
        if not (name := (match[1] or "").strip()):
            raise ValueError(f"`{template}` has a `${{` without a name and a `}}`; write `$${{` for the plain signs")
        if name.startswith("run.") and not (RUN_DATE.fullmatch(name) or WATERMARK.fullmatch(name)):
            raise ValueError(f"`${{{name}}}` is unknown; write it like {_RUN_NAMES}")
        names += _names_behind(name)
    return tuple(names)


def _names_behind(name: str) -> list[str]:
    """The name itself, or for a packed value those that it uses."""
    value = unpacked(name)
    if value is None:
        return [name]
    names: list[str] = []
    with_texts(value, lambda template: names.extend(references(template)))
    return names


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Plain data with each of its texts changed."""
    if isinstance(value, list):
        return [with_texts(inner, change) for inner in value]
    if isinstance(value, dict):
        return {key: with_texts(inner, change) for key, inner in value.items()}
    if isinstance(value, str):
        return change(value)
    return value


def _value_of(name: str, lookup: Lookup) -> Any:
    value = unpacked(name)
    if value is None:
        return lookup(name)
    return with_texts(value, lambda template: fill_value(template, lookup))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _fill(template: str, lookup: Lookup, escape: Callable[[str, re.Match[str]], str]) -> str:
    if "${" not in template:
        return template

    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return "${"
        return escape(as_text(_value_of(match[1].strip(), lookup)), match)

    return REFERENCE.sub(replace, template)


def fill_text(template: str, lookup: Lookup) -> str:
    return _fill(template, lookup, lambda text, _: text)


def fill_value(template: str, lookup: Lookup) -> Any:
    """A template that is one reference gives that value as it is: a list stays a list."""
    match = REFERENCE.fullmatch(template)
    if match and match[1]:
        return _value_of(match[1].strip(), lookup)
    return fill_text(template, lookup)


def fill_url(template: str, lookup: Lookup) -> str:
    def escape(text: str, reference: re.Match[str]) -> str:
        if reference.start() == 0:
            return text  # the URL itself, or its beginning
        if RUN_DATE.fullmatch(reference[1].strip()):
            return quote(text, safe="/")  # the slashes of ${run.date:%Y/%m/%d} are the model's own, not data
        return quote(text, safe="")

    return _fill(template.strip(), lookup, escape)


def fill_css(template: str, lookup: Lookup) -> str:
    def escape(text: str, reference: re.Match[str]) -> str:
        if _NUMBER.fullmatch(text) and re.search(r":nth-[\w-]+\([\dn\s+-]*$", template[: reference.start()]):
            return text
        # A hexadecimal escape means the same inside a string, a class name and an id.
        return re.sub(r"^\d|\W", lambda sign: f"\\{ord(sign[0]):06x} ", text)

    return _fill(template, lookup, escape)


def regex_references(pattern: str) -> list[str]:
    written = [match[1].strip() for match in REFERENCE_IN_REGEX.finditer(pattern) if match[1]]
    return [name for reference in written for name in _names_behind(reference)]


def fill_regex(pattern: str, lookup: Lookup) -> str:
    if "${" not in pattern:
        return pattern

    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return re.escape(as_text(_value_of(match[1].strip(), lookup)))

    return REFERENCE_IN_REGEX.sub(replace, pattern)


def _fill_path(template: str, lookup: Lookup, literal: Callable[[str], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        if "${" not in match[0]:
            return match[0]
        if match[0].startswith("$"):
            text = fill_text(match[0], lookup)
            return text if _NUMBER.fullmatch(text) else literal(text)
        return literal(fill_text(match[0][1:-1], lookup))

    return _LITERAL_OR_REFERENCE.sub(replace, template)


def fill_xpath(template: str, lookup: Lookup) -> str:
    # XPath 1.0 has no escapes, so a text with quotes is glued together from pieces.
    return _fill_path(template, lookup, lambda text: "concat('" + text.replace("'", "', \"'\", '") + "', '')")


def fill_jsonpath(template: str, lookup: Lookup) -> str:
    def bracketed(match: re.Match[str]) -> str:
        """`$.${name}` is `$["${name}"]`."""
        dots, reference = match.groups()
        if not reference:
            return match[0]
        if dots == "..":
            return f'..["{reference}"]'
        return f'["{reference}"]'

    template = _LITERAL_OR_MEMBER.sub(bracketed, template)
    return _fill_path(template, lookup, lambda text: json.dumps(text, ensure_ascii=False))
