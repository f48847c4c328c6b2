"""Finds how a field's values are made of JSON, where the page may spell them differently."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from pagemodel.crawl.fields.cleaning import Lacking, cleaned, default_of, joined, or_null
from pagemodel.crawl.fields.conversion import ABSENT, Raw, Setting, is_numeric
from pagemodel.model.expressions import parse_expression
from pagemodel.model.fields import FieldSpec, Typed
from pagemodel.model.operations import Incomputable
from pagemodel.model.templates import as_text
from pagemodel.page.document import Value
from pagemodel.page.errors import Hopeless
from pagemodel.suggest.faster._sources import Extracts, Source, Spec, literal, parts_of
from pagemodel.values import Unreadable

_KEPT_KEYS = {"type", "optional", "default"}
_RESPELLINGS: tuple[Spec, ...] = (
    {},
    {"replace": {r"\s+": " "}},
    {"replace": {"<[^>]*>": "", r"\s+": " "}},
    {"replace": {"<[^>]*>": " ", r"\s+": " "}},
    {"regex": "(?s).+"},  # the page leaves out what is empty
    {"default": ""},  # or shows nothing for a null
    {"regex": r"^\d{4}-\d\d-\d\d"},
    {"join": ", "},
)
_OF_NUMBERS = ("{} / 100", "{} / 1000", "{} * 100", "round({})", "round({}, 1)", "round({}, 2)")
_OF_TEXTS = ("upper({})", "lower({})")
_MOST_MAPPED = 8


def is_same(one: Any, other: Any) -> bool:
    """As files and the store compare them, where 1 is not true."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def keys_of(spec: Typed) -> Spec:
    return spec.model_dump(exclude_unset=True, by_alias=True)


@dataclass(frozen=True)
class Reading:
    """One way to get a field's values."""

    source: Source
    keys: Spec
    formula: str = ""  # for `compute`, with braces in the source's place
    parts: Sequence[str | Source] = ()  # of a text that is put together. `source` is the last of them to be read

    def written(self, extracts: Extracts) -> Spec:
        if self.parts:
            return {"value": extracts.template(self.parts)} | self.keys
        if self.formula:
            return {"compute": self.formula.format(extracts.variable(self.source))} | self.keys
        return _spec_of(self.source) | self.keys


def _spec_of(source: Source) -> Spec:
    return source.spec or {"value": f"${{{source.name}}}"}


@dataclass
class Wanted:
    """A field, with the value that the page gave in each example."""

    name: str
    spec: Typed
    values: Sequence[Any]
    setting: Setting
    _specs: dict[str, FieldSpec | None] = field(default_factory=dict)

    def readings(self, near: Sequence[Source], sources: Sequence[Source]) -> list[Reading]:
        """All of the plainest kind that gives these values, the likeliest first. Those `near` go before the rest."""
        if not any(as_text(value) and value != [] for value in self.values):
            return []  # whatever is empty would do
        alike = sorted(sources, key=lambda source: -SequenceMatcher(None, self.name, source.name).ratio())
        texts = [as_text(value) for value in self.values]
        alike.sort(key=lambda source: (source not in near, source.texts != texts))
        kinds = (self._respelled, self._computed, self._put_together, self._mapped)
        for candidates in (candidates for kind in kinds for candidates in kind(alike)):
            if found := [reading for reading in candidates if self._is_given_by(reading)]:
                return found
        return []

    @property
    def _kept(self) -> Spec:
        """The keys that any reading has, so that the field keeps its type."""
        own = keys_of(self.spec)
        kept = {key: value for key, value in own.items() if key in _KEPT_KEYS}
        if self.spec.type is None and self.spec.type_after({}) == "json":
            kept["all"] = True
        return kept

    def _respelled(self, sources: Sequence[Source]) -> Iterator[list[Reading]]:
        cleaning = {key: value for key, value in keys_of(self.spec).items() if key in Typed.model_fields}
        for keys in (*(self._kept | more for more in _RESPELLINGS), cleaning):
            yield [Reading(source, self._as_text(source) | keys) for source in sources]

    def _as_text(self, source: Source) -> Spec:
        """What the page shows is text, though JSON has it as a number."""
        wants_text = any(isinstance(value, str) for value in self.values)
        if wants_text and any(isinstance(value, int | float) for value in source.values):
            return {"type": "text"}
        return {}

    def _computed(self, sources: Sequence[Source]) -> Iterator[list[Reading]]:
        for formula in _OF_NUMBERS if is_numeric(self.spec.type) else _OF_TEXTS:
            yield [Reading(source, self._kept, formula) for source in sources if None not in source.values]

    def _put_together(self, sources: Sequence[Source]) -> Iterator[list[Reading]]:
        if not all(isinstance(value, str) for value in self.values):
            return
        parts = parts_of(self.values, sources) or ()
        if used := [part for part in parts if isinstance(part, Source)]:
            yield [Reading(max(used, key=lambda source: source.stage), self._kept, parts=parts)]

    def _mapped(self, sources: Sequence[Source]) -> Iterator[list[Reading]]:
        """A code that no example had then fails the run. In a field that may be absent it would pass in silence."""
        is_plain = all(isinstance(value, str | int | float) for value in self.values)
        if self.spec.may_be_absent or not is_plain or len(set(self.values)) < 2:
            return
        shown = [literal(as_text(value)) for value in self.values]
        readings = []
        for source in sources:
            codes = [as_text(or_null(value)) for value in source.values]
            counts = Counter(codes)
            if len(counts) <= _MOST_MAPPED and min(counts.values()) > 1:
                readings.append(Reading(source, {"map": dict(zip(codes, shown, strict=True))} | self._kept))
        yield readings

    def _is_given_by(self, reading: Reading) -> bool:
        """Asks the crawl's own cleaning."""
        if reading.parts:
            return True
        spec = self._parsed(reading)
        if spec is None:
            return False
        try:
            pairs = zip(reading.source.values, self.values, strict=True)
            return all(is_same(self._read(raw, spec, reading.formula), value) for raw, value in pairs)
        except (Lacking, Unreadable, Hopeless, Incomputable):
            return False

    def _parsed(self, reading: Reading) -> FieldSpec | None:
        own = _spec_of(reading.source)
        if "regex" in own and reading.keys.keys() & {"regex", "replace"}:
            return None
        keys = {"json": "$", "all": own.get("all", False)} | reading.keys
        if (text := json.dumps(keys)) not in self._specs:
            try:
                self._specs[text] = FieldSpec.model_validate(keys)
            except ValueError:
                self._specs[text] = None
        return self._specs[text]

    def _read(self, raw: Any, spec: FieldSpec, formula: str) -> Any:
        if formula:
            raw = parse_expression(formula.format("raw")).value(lambda _: raw)
        if not spec.all:
            value = self._cleaned(raw, spec)
        elif not isinstance(raw, list | None):
            raise Lacking
        else:
            value = [self._cleaned(member, spec) for member in raw or ()]
            if ABSENT in value:
                raise Lacking
            if spec.join is not None:
                value = joined(value, spec)
        if value is not ABSENT:
            return value
        if not spec.may_be_absent:
            raise Lacking
        return default_of(spec, self.setting.lookup, self.setting.timezone)

    def _cleaned(self, raw: Any, spec: FieldSpec) -> Any:
        if raw is None and "null" not in (spec.map or ()):
            is_a_value = not (spec.type or spec.regex or spec.map or spec.may_be_absent)
            return None if is_a_value else ABSENT
        return cleaned(Raw(or_null(raw)), spec, self.setting._replace(item=Value(raw)))
