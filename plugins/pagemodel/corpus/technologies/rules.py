"""Reads rules in the Wappalyzer format."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pagemodel.errors import UsageError

STARTER = Path(__file__).with_name("starter.json")
BY_NAME, OF_TEXT = ("headers", "cookies", "meta"), ("scriptSrc", "url", "html", "text", "scripts")
MAX_BYTES = 64_000_000


class Pattern(NamedTuple):
    technology: str
    kind: str
    name: str  # of the header, cookie or meta tag
    regex: str
    version: str
    confidence: int


@dataclass
class Technology:
    categories: list[str]
    implies: list[Pattern]  # each with the other's name as its regex
    requires: list[str]
    requires_category: list[str]
    excludes: list[str]


@dataclass
class Rules:
    technologies: dict[str, Technology] = field(default_factory=dict)
    patterns: list[Pattern] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)  # known only by what takes a browser or DNS


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def _pattern(technology: str, kind: str, name: str, text: Any) -> Pattern:
    regex, *tags = str(text).split("\\;")
    given = dict(tag.partition(":")[::2] for tag in tags)
    confidence = given.get("confidence", "100").strip()
    return Pattern(technology, kind, name.lower(), regex, given.get("version", ""), int(confidence or 100))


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
    """One file, or a folder of them. Categories are named by a `categories.json` in that folder or beside it."""
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    beside = path.parent.glob("categories.json")
    named = next((file for file in (*files, *beside) if file.name == "categories.json"), None)
    categories = _read(named) if named else {}
    given: dict[str, Any] = {}
    for content in (_read(file) for file in files if file.name not in ("categories.json", "groups.json")):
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


def _add(rules: Rules, name: str, rule: dict[str, Any], categories: dict[str, Any]) -> None:
    def named(key: str) -> list[str]:
        return [categories.get(str(one), {}).get("name", str(one)) for one in _listed(rule.get(key))]

    def others(key: str) -> list[Pattern]:
        return [_pattern(name, key, "", text) for text in _listed(rule.get(key))]

    requires, excludes = ([other.regex for other in others(key)] for key in ("requires", "excludes"))
    rules.technologies[name] = Technology(
        named("cats"), others("implies"), requires, named("requiresCategory"), excludes
    )
    patterns = [pattern for kind in OF_TEXT for pattern in others(kind)]
    for kind in BY_NAME:
        patterns += [
            _pattern(name, kind, key, text) for key, texts in rule.get(kind, {}).items() for text in _listed(texts)
        ]
    rules.patterns += patterns
    if not patterns and rule.keys() & {"js", "dom", "dns", "xhr", "css", "robots", "certIssuer", "probe"}:
        rules.unreachable.append(name)
