"""Matches rules with RE2, so the time grows with the text and with neither its tricks nor the number of rules."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import re2

from pagemodel.corpus.technologies._rules import BY_NAME, Pattern, Rules

_SCRIPT = re2.compile(r"(?is)<script\b[^>]*>(.*?)</script")
_WILDCARD = re.compile(r"(?<=[a-z_-])[*]")
_NAME_PATTERN = re.compile(r"[*+?\\^$|]")

_Text = tuple[str, str, str]  # the kind of pattern that reads it, the name that it stands under, and itself


class Found(NamedTuple):
    """What is known of a technology on a page."""

    version: str
    confidence: int


def _for_re2(regex: str) -> str:
    """The regex without the spellings that are JavaScript's own."""
    regex = re.sub(r"\\u([0-9a-fA-F]{4})", r"\\x{\1}", regex).replace("[^]", r"[\s\S]")
    return re.sub(r"\(\?<(?=\w)", "(?P<", regex)


class _Group:
    """Patterns for one kind of text. A filter on their literal parts picks the few that are worth trying."""

    def __init__(self) -> None:
        self._filter = re2.Filter()
        self._patterns: list[Pattern] = []
        self._options = re2.Options()
        self._options.case_sensitive = False
        self._options.log_errors = False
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
    """Finds the technologies of pages by a set of rules."""

    def __init__(self, rules: Rules) -> None:
        self._technologies = rules.technologies
        self._groups: defaultdict[tuple[str, str], _Group] = defaultdict(_Group)
        self._cookie_names = _Group()
        self.unsupported: list[Pattern] = []  # with a look-ahead or a back-reference
        for pattern in rules.patterns:
            try:
                self._groups[pattern.kind, pattern.name].add(pattern, pattern.regex)
                if pattern.kind == "cookies" and _NAME_PATTERN.search(pattern.name):
                    name_regex = _WILDCARD.sub(".*", pattern.name)
                    self._cookie_names.add(pattern, f"^(?:{name_regex})$")
            except re2.error:
                self.unsupported.append(pattern)

    def detect(self, page: Mapping[str, Any]) -> dict[str, Found]:
        """The technologies of a row of `pages`, by name."""
        matched: dict[str, Found] = {}
        for pattern, version in self._matching_patterns(page).items():
            known = matched.get(pattern.technology, Found(version="", confidence=0))
            matched[pattern.technology] = Found(
                version=max(known.version, version, key=len),
                confidence=min(100, known.confidence + pattern.confidence),
            )
        return self._with_relations(matched)

    def _matching_patterns(self, page: Mapping[str, Any]) -> dict[Pattern, str]:
        """Each pattern that matches, with the longest version that it read."""
        versions: dict[Pattern, str] = {}
        for kind, name, text in chain(self._named_texts(page), _unnamed_texts(page)):
            group = self._groups.get((kind, name))
            if group is None:
                continue
            for pattern, regex in group.matches(text):
                version = _version(pattern.version, regex.search(text)) if pattern.version else ""
                versions[pattern] = max(version, versions.get(pattern, ""), key=len)
        return versions

    def _named_texts(self, page: Mapping[str, Any]) -> Iterator[_Text]:
        for kind in BY_NAME:
            for pair in page[kind] or ():
                name = pair["name"].lower()
                names = {name}
                if kind == "cookies":
                    names.update(pattern.name for pattern, _ in self._cookie_names.matches(name))
                for name_in_rules in names:
                    yield kind, name_in_rules, pair["value"]

    def _with_relations(self, matched: dict[str, Found]) -> dict[str, Found]:
        """The technologies that count, once those that require, imply or exclude others have had their say.

        What requires another counts once that is found, which it may be only by what a third implies.
        """
        excluded = {other for name in matched for other in self._technologies[name].excludes}
        found: dict[str, Found] = {}
        candidates = [name for name in matched if name not in excluded]
        while new := self._now_allowed(candidates, found):
            for name in new:
                found[name] = matched[name]
            self._add_implied(new, found, matched, excluded)
        return {name: one for name, one in found.items() if one.confidence}

    def _now_allowed(self, candidates: list[str], found: dict[str, Found]) -> list[str]:
        return [name for name in candidates if name not in found and self._has_what_it_requires(name, found)]

    def _add_implied(
        self, names: list[str], found: dict[str, Found], matched: dict[str, Found], excluded: set[str]
    ) -> None:
        """Add to `found` what these imply, and what that implies in turn."""
        waiting = deque(names)
        while waiting:
            name = waiting.popleft()
            for implied in self._technologies[name].implies:
                other = implied.regex
                if other not in self._technologies or other in found or other in excluded:
                    continue
                version = matched.get(other, implied).version
                found[other] = Found(version, confidence=min(found[name].confidence, implied.confidence))
                waiting.append(other)

    def _has_what_it_requires(self, name: str, found: dict[str, Found]) -> bool:
        rule = self._technologies[name]
        if not (rule.requires or rule.requires_category):
            return True
        categories = {category for other in found for category in self._technologies[other].categories}
        return bool(found.keys() & rule.requires or categories.intersection(rule.requires_category))


def _unnamed_texts(page: Mapping[str, Any]) -> Iterator[_Text]:
    for url in page["scripts"] or ():
        yield "scriptSrc", "", url
    for kind in ("url", "html", "text"):
        if page[kind]:
            yield kind, "", page[kind]
    for code in _SCRIPT.findall(page["html"] or ""):
        if code:
            yield "scripts", "", code


def _version(template: str, match: Any) -> str:
    r"""The version that a template makes of a match: `\1` is a group, and `\1?a:b` chooses by whether it matched."""

    def group(number: str) -> str:
        if not match or int(number) > len(match.groups()):
            return ""
        return match.group(int(number)) or ""

    def choose(choice: re.Match[str]) -> str:
        number, if_matched, otherwise = choice.groups()
        return if_matched if group(number) else otherwise

    chosen = re.sub(r"\\(\d)\?([^:]*):(.*)", choose, template)
    filled = re.sub(r"\\(\d)", lambda reference: group(reference[1]), chosen)
    return filled.strip(" .")[:40]
