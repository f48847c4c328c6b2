"""Reads rules in the Wappalyzer format."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pagemodel.errors import UsageError

STARTER = Path(__file__).with_name("starter.json")
# The kinds of pattern: for the value under a name, for a text, and for what no archive holds.
BY_NAME = ("headers", "cookies", "meta")
OF_TEXT = ("scriptSrc", "url", "html", "text", "scripts")
_UNREACHABLE = {"js", "dom", "dns", "xhr", "css", "robots", "certIssuer", "probe"}
MAX_BYTES = 64_000_000


class Pattern(NamedTuple):
    """One sign of a technology."""

    technology: str
    kind: str
    name: str  # of the header, cookie or meta tag
    regex: str
    version: str
    confidence: int


@dataclass
class Technology:
    """The categories of a technology, and how it bears on others."""

    categories: list[str]
    implies: list[Pattern]  # each with the other's name as its regex
    requires: list[str]
    requires_category: list[str]
    excludes: list[str]


@dataclass
class Rules:
    """All that some files of rules say."""

    technologies: dict[str, Technology] = field(default_factory=dict)
    patterns: list[Pattern] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)  # known only by what takes a browser or DNS


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, list):
        return value
    return [value]


def _pattern(technology: str, kind: str, name: str, text: Any) -> Pattern:
    """The pattern in a text: a regex, perhaps with tags for a version and a confidence after it."""
    regex, *tag_texts = str(text).split("\\;")
    tags = {}
    for tag_text in tag_texts:
        tag, _, value = tag_text.partition(":")
        tags[tag] = value
    return Pattern(
        technology=technology,
        kind=kind,
        name=name.lower(),
        regex=regex,
        version=tags.get("version", ""),
        confidence=int(tags.get("confidence", "").strip() or 100),
    )


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise UsageError(f"{file}: a file of rules may have {MAX_BYTES // 10**6} MB")
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise UsageError(f'{file} must map names to rules, as in {{"Nginx": {{"headers": {{"Server": "nginx"}}}}}}')
    return content


def read_rules(path: Path) -> Rules:
    """The rules in a file, or a folder of them. Categories are named by a `categories.json` in it or beside it."""
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    categories = _read_categories([*files, *path.parent.glob("categories.json")])
    given: dict[str, Any] = {}
    for file in files:
        if file.name not in ("categories.json", "groups.json"):
            content = _read(file)
            categories |= content.get("categories", {})
            given |= content.get("technologies") or content.get("apps") or content
    rules = Rules()
    for name, rule in given.items():
        try:
            _add(rules, name, rule, categories)
        except (AttributeError, TypeError, ValueError, KeyError) as error:
            raise UsageError(f"{path}: the rule of {name} is not in the Wappalyzer format ({error})") from None
    if not rules.patterns:
        raise UsageError(f"{path} has no rule that reads headers, cookies, meta tags, scripts or markup")
    return rules


def _read_categories(files: list[Path]) -> dict[str, Any]:
    for file in files:
        if file.name == "categories.json":
            return _read(file)
    return {}


def _add(rules: Rules, name: str, rule: dict[str, Any], categories: dict[str, Any]) -> None:
    rules.technologies[name] = Technology(
        categories=_category_names(rule.get("cats"), categories),
        implies=_patterns_under(name, rule, "implies"),
        requires=[other.regex for other in _patterns_under(name, rule, "requires")],
        requires_category=_category_names(rule.get("requiresCategory"), categories),
        excludes=[other.regex for other in _patterns_under(name, rule, "excludes")],
    )
    patterns = _signs_of(name, rule)
    rules.patterns += patterns
    if not patterns and rule.keys() & _UNREACHABLE:
        rules.unreachable.append(name)


def _category_names(numbers: Any, categories: dict[str, Any]) -> list[str]:
    return [categories.get(str(number), {}).get("name", str(number)) for number in _listed(numbers)]


def _patterns_under(technology: str, rule: dict[str, Any], key: str) -> list[Pattern]:
    return [_pattern(technology, key, "", text) for text in _listed(rule.get(key))]


def _signs_of(technology: str, rule: dict[str, Any]) -> list[Pattern]:
    patterns = []
    for kind in OF_TEXT:
        patterns += _patterns_under(technology, rule, kind)
    for kind in BY_NAME:
        for name, texts in rule.get(kind, {}).items():
            patterns += [_pattern(technology, kind, name, text) for text in _listed(texts)]
    return patterns
