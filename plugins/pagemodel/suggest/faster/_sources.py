"""The values that a model of requests can read, and how a text is put together from them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

from pagemodel.model.templates import as_text
from pagemodel.suggest._field_names import snake_case, unused

Path = tuple[str | int, ...]
Spec = dict[str, Any]

EVERY = -2  # in a path: all members of a list
_DEEPEST = 8
_MOST_MEMBERS = 40  # of a list, that are read by their position


class Stage(IntEnum):
    """Where in the model a value is read. Each further detail answer has the next number."""

    INPUT = 0
    ANSWER = 1
    ENTRY = 2
    DETAIL = 3


@dataclass(frozen=True, eq=False)
class Source:
    """Something that can be read, with its value in each example: None where it has none."""

    stage: int
    name: str
    spec: Spec | None  # none where the name is a variable already
    values: Sequence[Any]

    @cached_property
    def texts(self) -> list[str]:
        return [as_text(value) for value in self.values]

    @cached_property
    def tells_apart(self) -> bool:
        """Whether every example has a plain value, and not all the same."""
        is_plain = not any(isinstance(value, list | dict | None) for value in self.values)
        return is_plain and all(self.texts) and len(set(self.texts)) > 1

    @property
    def path(self) -> str:
        return str((self.spec or {}).get("json", self.name))

    def is_rival_of(self, other: "Source") -> bool:
        """Whether the examples cannot tell which of the two is meant."""
        return self.stage == other.stage and self.texts == other.texts


def json_path(path: Path) -> str:
    spelled = "$"
    for part in path:
        if part == EVERY:
            spelled += "[*]"
        elif isinstance(part, str) and re.fullmatch(r"[A-Za-z_]\w*", part):
            spelled += f".{part}"
        else:
            spelled += f"[{json.dumps(part, ensure_ascii=False)}]"
    return spelled


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """All that a value holds, but for the lists and objects that hold something themselves."""
    if not (value and isinstance(value, dict | list)):
        yield path, value
        return
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in members:
        yield from leaves(inner, (*path, key))


def sources_in(examples: Sequence[Any], stage: int, path: Path = ()) -> Iterator[Source]:
    """A source for each place in the examples' JSON."""
    name = next((snake_case(part) for part in reversed(path) if isinstance(part, str)), "") or "item"
    yield Source(stage, name, {"json": json_path(path)}, examples)
    if len(path) >= _DEEPEST:
        return
    objects = [value if isinstance(value, dict) else {} for value in examples]
    for key in _keys_of(objects):
        yield from sources_in([value.get(key) for value in objects], stage, (*path, key))
    if stage == Stage.ANSWER:
        return  # its list is read entry by entry
    lists = [value if isinstance(value, list) else [] for value in examples]
    for place in range(min(max(map(len, lists)), _MOST_MEMBERS)):
        members = [next(iter(value[place:]), None) for value in lists]
        yield from sources_in(members, stage, (*path, place))
    for key in _keys_of(member for value in lists for member in value):
        columns = [[member[key] for member in value if key in _keys_of([member])] for value in lists]
        yield Source(stage, name, {"json": json_path((*path, EVERY, key)), "all": True}, columns)


def _keys_of(values: Iterable[Any]) -> list[str]:
    keys = (key for value in values if isinstance(value, dict) for key in value)
    return [key for key in dict.fromkeys(keys) if "${" not in key]


def literal(text: str) -> str:
    """The site's text, as a template has to spell it."""
    return text.replace("${", "$${")


def parts_of(texts: Sequence[str], sources: Iterable[Source]) -> list[str | Source] | None:
    """The fixed signs and the sources that make up each example's text, if any do."""
    telling = sorted((source for source in sources if source.tells_apart), key=lambda one: -len(one.texts[0]))
    parts: list[str | Source] = []
    while any(texts):
        source = next((one for one in telling if all(map(str.startswith, texts, one.texts))), None)
        if source:
            parts.append(source)
            texts = list(map(str.removeprefix, texts, source.texts))
        elif len({text[:1] for text in texts}) == 1:
            parts.append(texts[0][0])
            texts = [text[1:] for text in texts]
        else:
            return None
    return parts


@dataclass
class Extracts:
    """The `extract` of each stage, as it is being written."""

    taken: set[str]  # the names of the model's own fields
    by_stage: defaultdict[int, dict[str, Spec]] = field(default_factory=lambda: defaultdict(dict))

    def variable(self, source: Source) -> str:
        """The name by which a template reads the source, which is extracted if it is not yet."""
        if source.spec is None:
            return source.name
        specs = self.by_stage[source.stage]
        name = next((name for name, spec in specs.items() if spec == source.spec), None)
        if name is None:
            name = unused(source.name, self.taken)
            self.taken.add(name)
            specs[name] = source.spec
        return name

    def template(self, parts: Sequence[str | Source]) -> str:
        fixed = "".join(part if isinstance(part, str) else "\0" for part in parts)
        variables = (self.variable(part) for part in parts if isinstance(part, Source))
        return re.sub("\0", lambda _: f"${{{next(variables)}}}", literal(fixed))

    def steps_at(self, stage: int) -> list[Spec]:
        if not self.by_stage[stage]:
            return []
        return [{"extract": self.by_stage[stage]}]
