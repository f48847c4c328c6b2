"""Matches rules with RE2, so the time grows with the text and with neither its tricks nor the number of rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import re2

from pagemodel.corpus.technologies.rules import BY_NAME, Pattern, Rules

_SCRIPT = re2.compile(r"(?is)<script\b[^>]*>(.*?)</script")
_NAME_PATTERN = re.compile(r"[*+?\\^$|]")


class Found(NamedTuple):
    version: str
    confidence: int


def _for_re2(regex: str) -> str:
    """JavaScript's own spellings."""
    regex = re.sub(r"\\u([0-9a-fA-F]{4})", r"\\x{\1}", regex).replace("[^]", r"[\s\S]")
    return re.sub(r"\(\?<(?=\w)", "(?P<", regex)


class _Group:
    """Patterns for one kind of text. A filter on their literal parts picks the few that are worth trying."""

    def __init__(self) -> None:
        self._filter, self._patterns = re2.Filter(), list[Pattern]()
        self._options = re2.Options()
        self._options.case_sensitive = self._options.log_errors = False
        self._is_compiled = False

    def add(self, pattern: Pattern, regex: str) -> None:
        """Raises `re2.error`."""
        self._filter.Add(_for_re2(regex), self._options)
        self._patterns.append(pattern)

    def matches(self, text: str) -> Iterator[tuple[Pattern, Any]]:
        if not self._patterns:
            return
        if not self._is_compiled:
            self._filter.Compile()
            self._is_compiled = True
        for number in self._filter.Match(text) or ():
            yield self._patterns[number], self._filter.re(number)


class Matcher:
    def __init__(self, rules: Rules) -> None:
        self._technologies = rules.technologies
        self._groups: defaultdict[tuple[str, str], _Group] = defaultdict(_Group)
        self._cookie_names = _Group()
        self.unsupported: list[Pattern] = []  # with a look-ahead or a back-reference
        for pattern in rules.patterns:
            try:
                self._groups[pattern.kind, pattern.name].add(pattern, pattern.regex)
                if pattern.kind == "cookies" and _NAME_PATTERN.search(pattern.name):
                    self._cookie_names.add(pattern, f"^(?:{re.sub(r'(?<=[a-z_-])[*]', '.*', pattern.name)})$")
            except re2.error:
                self.unsupported.append(pattern)

    def _texts(self, page: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
        for kind in BY_NAME:
            for pair in page[kind] or ():
                names = {name := pair["name"].lower()}
                names |= (
                    {pattern.name for pattern, _ in self._cookie_names.matches(name)} if kind == "cookies" else set()
                )
                yield from ((kind, one, pair["value"]) for one in names)
        yield from (("scriptSrc", "", url) for url in page["scripts"] or ())
        yield from ((kind, "", page[kind]) for kind in ("url", "html", "text") if page[kind])
        yield from (("scripts", "", code) for code in _SCRIPT.findall(page["html"] or "") if code)

    def detect(self, page: Mapping[str, Any]) -> dict[str, Found]:
        versions: dict[Pattern, str] = {}
        for kind, name, text in self._texts(page):
            for pattern, regex in group.matches(text) if (group := self._groups.get((kind, name))) else ():
                version = _version(pattern.version, regex.search(text)) if pattern.version else ""
                versions[pattern] = max(version, versions.get(pattern, ""), key=len)
        matched: dict[str, Found] = {}
        for pattern, version in versions.items():
            known = matched.get(pattern.technology, Found("", 0))
            confidence = min(100, known.confidence + pattern.confidence)
            matched[pattern.technology] = Found(max(known.version, version, key=len), confidence)
        return self._related(matched)

    def _related(self, matched: dict[str, Found]) -> dict[str, Found]:
        """What requires another counts once that is found, which it may be only by what a third implies."""
        excluded = {other for name in matched for other in self._technologies[name].excludes}
        found: dict[str, Found] = {}
        while new := {
            name: one
            for name, one in matched.items()
            if name not in found.keys() | excluded and self._is_met(name, found)
        }:
            found |= new
            waiting = list(new)
            for name in waiting:
                for implied in self._technologies[name].implies:
                    other = implied.regex
                    if other in self._technologies and other not in found.keys() | excluded:
                        version = matched[other].version if other in matched else implied.version
                        found[other] = Found(version, min(found[name].confidence, implied.confidence))
                        waiting.append(other)
        return {name: one for name, one in found.items() if one.confidence}

    def _is_met(self, name: str, found: dict[str, Found]) -> bool:
        rule = self._technologies[name]
        categories = {category for other in found for category in self._technologies[other].categories}
        needs = bool(rule.requires or rule.requires_category)
        return not needs or bool(found.keys() & rule.requires or categories.intersection(rule.requires_category))


def _version(template: str, match: Any) -> str:
    def group(number: str) -> str:
        return (match.group(int(number)) or "") if match and int(number) <= len(match.groups()) else ""

    chosen = re.sub(r"\\(\d)\?([^:]*):(.*)", lambda choice: choice[2] if group(choice[1]) else choice[3], template)
    return re.sub(r"\\(\d)", lambda reference: group(reference[1]), chosen).strip(" .")[:40]
