"""Puts the values of `with` into the steps of shared files, wherever those name them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from pagemodel.model.fields import Typed
from pagemodel.model.lines import Inclusion, inclusion_of
from pagemodel.model.packing import packed, unpacked
from pagemodel.model.shape import Holds, Shape, suggestion
from pagemodel.model.source import MAX_BYTES, SourceError, typed
from pagemodel.model.step import Step
from pagemodel.model.templates import REFERENCE, REFERENCE_IN_REGEX, fill_text, references, with_texts
from pagemodel.model.usage import texts_in
from pagemodel.model.use import Use

_KEPT_SECRET = ("secret", "setup", "totp")


@dataclass(frozen=True)
class _Scope:
    """The values of one `use`."""

    inclusion: Inclusion
    values: dict[str, Any]
    names_before: int  # how many names the steps before it had set


@dataclass
class _Way:
    """What has happened on the way to a step."""

    names: list[str] = field(default_factory=list)  # that were set, in order
    scopes: dict[Inclusion, _Scope] = field(default_factory=dict)

    def copy(self) -> "_Way":
        return _Way(list(self.names), dict(self.scopes))

    def set_within(self, scope: _Scope) -> list[str]:
        return self.names[scope.names_before :]


class Binder:
    """Changes the steps of a model that is being loaded, and that nobody else has seen yet."""

    def __init__(self, uses: dict[Inclusion, Use]) -> None:
        self._uses = uses
        self._named: dict[Inclusion, set[str]] = defaultdict(set)  # the variables that each file asks for
        self._characters = 0

    def bind(self, sequence: Sequence[Step]) -> None:
        """Raises `SourceError` for a value that cannot stand where it is asked for."""
        self._bind_steps(sequence, _Way())

    def unused(self) -> Iterator[tuple[int, str]]:
        """A problem for each value that its file has not asked for."""
        for inclusion, use in self._uses.items():
            named = self._named[inclusion]
            for name in use.values.keys() - named:
                lacking = sorted(named - use.values.keys() - {"run", *_KEPT_SECRET})
                advice = f"remove it, or {suggestion(name, lacking)}" if lacking else "remove it"
                yield use.line, f"`with` gives `{name}`, but {use.path} does not use `${{{name}}}`; {advice}"

    def _bind_steps(self, sequence: Sequence[Step], way: _Way) -> None:
        for step in sequence:
            scope = self._scope_at(step.line, way)
            way.names += step.own_variables
            if scope:
                self._bind_step(step, scope, way)
            self._bind_steps(step.inner_steps, way.copy())
            before = way.copy()
            for steps in step.ways:
                after = before.copy()
                self._bind_steps(steps, after)
                way.names += after.names[len(before.names) :]
            way.names += step.sets_fields
            if step.sets_variable:
                way.names.append(step.sets_variable)

    def _scope_at(self, line: int, way: _Way) -> _Scope | None:
        inclusion = inclusion_of(line)
        if inclusion is None:
            return None
        if inclusion not in way.scopes:
            use = self._uses[inclusion]
            values = use.values
            if outer := self._scope_at(use.line, way):
                values = with_texts(values, _Substitution(self, outer, way, use.line).in_value)
            way.scopes[inclusion] = _Scope(inclusion, values, len(way.names))
        return way.scopes[inclusion]

    def _bind_step(self, step: Step, scope: _Scope, way: _Way) -> None:
        substitution = _Substitution(self, scope, way, step.line)
        substitution.in_part(step, step)
        if (script := step.script_source) and "vars" in script:
            step._arguments = substitution.for_script(script)
        timeouts = [self._uses[inclusion].timeout for inclusion in reversed(scope.inclusion.chain)]
        vars(step)["timeout"] = next(filter(None, [step.timeout, *timeouts]), None)

    def note_asked(self, inclusion: Inclusion, name: str) -> None:
        self._named[inclusion].add(name)

    def count(self, value: Any, line: int) -> None:
        """Values that hold other values could double at every level."""
        self._characters += len(json.dumps(value))
        if self._characters > MAX_BYTES:
            raise SourceError(line, "the values of `with` come to more than 1 MB; move long lists to an input file")


@dataclass(frozen=True)
class _Substitution:
    """The values of a scope, as one line of its file sees them."""

    binder: Binder
    scope: _Scope
    way: _Way
    line: int

    def in_part(self, part: Shape, step: Step) -> None:
        keys = vars(part)
        changes: dict[str, Callable[[str], str]] = {}
        for name in part.fields_holding(Holds.TEMPLATES):
            changes[name] = {"url": self._in_url, "body": self._in_body}.get(name, self._in_template)
        for name in part.fields_holding(Holds.PATTERNS):
            if name not in changes:
                changes[name] = self._in_pattern
            elif keys[name]:  # it maps patterns to templates
                keys[name] = {self._in_pattern(pattern): text for pattern, text in keys[name].items()}
        if isinstance(part, Typed):
            changes["default"] = self._in_template
        for cached in keys.keys() - type(part).model_fields.keys():
            del keys[cached]
        for name, value in keys.items():
            keys[name] = self._in_key(value, changes.get(name), step)

    def _in_key(self, value: Any, change: Callable[[str], str] | None, step: Step) -> Any:
        if isinstance(value, str) and change and "${" in value:
            return change(value)
        if isinstance(value, Shape) and not isinstance(value, Step):
            self.in_part(value, step)
        elif type(value) is tuple:
            return tuple(self._in_key(inner, change, step) for inner in value)
        elif isinstance(value, list):
            return [self._in_key(inner, change, step) for inner in value]
        elif isinstance(value, dict):
            return self._in_mapping(value, change, step)
        return value

    def _in_mapping(self, mapping: dict[str, Any], change: Callable[[str], str] | None, step: Step) -> dict[str, Any]:
        changed = {}
        for key, value in mapping.items():
            changed[key] = self._in_key(value, change, step)
            if mapping is step.field_specs:  # a field may use the ones before it
                self.way.names.append(key)
        return changed

    def _in_template(self, template: str) -> str:
        return REFERENCE.sub(self._reference_for, template)

    def _in_pattern(self, pattern: str) -> str:
        return REFERENCE_IN_REGEX.sub(self._reference_for, pattern)

    def _in_body(self, template: str) -> str:
        """A value is text as typed, but for where it is a whole value of JSON."""
        if whole := REFERENCE.fullmatch(template):
            return _as_reference(whole, typed(self._value_for(whole[1])))
        return self._in_template(template)

    def _in_url(self, template: str) -> str:
        """A URL is spelled out as far as it can be, since the sites that a model may open are read from that."""

        def spelled(reference: re.Match[str]) -> str:
            value = self._value_for(reference[1])
            if isinstance(value, str) and value and not value.endswith("$"):
                if reference.start() == 0:
                    return value
                if not references(value):
                    return quote(fill_text(value, str), safe="")
            return _as_reference(reference, value)

        return REFERENCE.sub(spelled, template.strip())

    def in_value(self, template: str) -> Any:
        """For a value that is handed on to a further file. If it is one reference, it keeps its kind."""
        if whole := REFERENCE.fullmatch(template):
            value = self._value_for(whole[1])
            return template if value is None else value
        return self._in_template(template)

    def for_script(self, script: str) -> dict[str, Any]:
        """The values that a script names."""
        values = {}
        for name in sorted(self.scope.values.keys() & set(re.findall(r"\w+", script))):
            value = self._value_for(name)
            if value is not None and _roots_in(value).isdisjoint(_KEPT_SECRET):
                values[name] = value
            elif value is not None and f"vars.{name}" in script:
                raise SourceError(self.line, f"`{name}` holds a secret, and a script gets none; type it with `fill`")
        return values

    def _reference_for(self, reference: re.Match[str]) -> str:
        return _as_reference(reference, self._value_for(reference[1]))

    def _value_for(self, name: str | None) -> Any:
        """None for a variable that `with` does not give, or that the file has since set itself."""
        if not name:
            return None
        root, *members = name.strip().split(".")
        set_since = self.way.set_within(self.scope)
        if root in set_since:
            return None
        self.binder.note_asked(self.scope.inclusion, root)
        if root not in self.scope.values:
            return None
        value = self.scope.values[root]
        for member in members:
            value = self._member(value, member, root)
        self.binder.count(value, self.line)
        if hidden := _roots_in(value).intersection(set_since):
            problem = f"`{root}` is given as `${{{min(hidden)}}}`, which this file has set anew by here"
            raise SourceError(self.line, f"{problem}; rename one of the two")
        return value

    def _member(self, value: Any, member: str, root: str) -> Any:
        if variable := _variable_in(value):
            return f"${{{variable}.{member}}}"
        members = value if isinstance(value, dict) else {}
        if isinstance(value, list):
            members = {str(position): inner for position, inner in enumerate(value)}
        if members.get(member) is None:
            raise SourceError(self.line, f"`with` gives `{root}` no `{member}`; {suggestion(member, members)}")
        return members[member]


def _as_reference(written: re.Match[str], value: Any) -> str:
    if value is None:
        return written[0]
    if _variable_in(value):
        return str(value)
    return packed(written[1].strip().partition(".")[0], value)


def _variable_in(value: Any) -> str | None:
    """The name of the variable that is the whole of a value."""
    whole = REFERENCE.fullmatch(value) if isinstance(value, str) else None
    if whole and whole[1] and unpacked(whole[1]) is None:
        return whole[1].strip()
    return None


def _roots_in(value: Any) -> set[str]:
    return {name.partition(".")[0] for template in texts_in(value) for name in references(template)}
