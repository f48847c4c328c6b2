"""Makes a model's text say other data. What stays keeps its spelling; a comment goes only with what it is in."""

import json
import re
import textwrap
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from pagemodel.errors import UsageError
from pagemodel.model.source import SourceError, parse
from pagemodel.model.yaml_writer import as_yaml, on_one_line

_BY_HAND = "This part of the model shares values through YAML aliases, or is laid out unusually. Edit it as YAML."


def data_of(text: str, *, is_json: bool) -> Any:
    """Raises `SourceError`."""
    data = parse(text, is_json=is_json)
    return json.loads(text.removeprefix("\ufeff")) if is_json else data


def rewritten(text: str, data: dict[str, Any], *, is_json: bool) -> str:
    """Keys that are new to the model go before its steps."""
    old = (text.strip() and data_of(text, is_json=is_json)) or {}
    if "steps" in data and (added := [key for key in data if key not in old and key != "steps"]):
        kept = [key for key in data if key not in added]
        first = next(n for n, key in enumerate(kept) if key in ("setup", "steps"))
        data = {key: data[key] for key in (*kept[:first], *added, *kept[first:])}
    if is_json:
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    if not text.strip():
        return as_yaml(data)
    wanted, plain = parse(as_yaml(data)), re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        result = _Rewriter(plain).whole(wanted)
        if parse(result) != wanted:
            raise UsageError(_BY_HAND)
    except SourceError:
        raise UsageError(_BY_HAND) from None
    return result.replace("\n", "\r\n") if "\r\n" in text else result


class _Entry(NamedTuple):
    """An item of a block list, or a pair of a block mapping."""

    key: Any  # its node; none in a list
    node: Any
    lead: str  # the comments and empty lines above it
    start: int
    end: int  # of its last line


def _is_block(node: Any, value: Any) -> bool:
    kind = yaml.MappingNode if isinstance(value, dict) else yaml.SequenceNode if isinstance(value, list) else None
    return bool(kind and value and isinstance(node, kind) and not node.flow_style)


class _Rewriter:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [token for token in yaml.scan(text, yaml.BaseLoader) if _has_text(token)]

    def whole(self, new: dict[str, Any]) -> str:
        root = yaml.compose(self._text, yaml.BaseLoader)
        if not _is_block(root, new):
            return "".join(f"{comment}\n" for comment in self._comments(0, len(self._text))) + as_yaml(new)
        start, end, middle = self._collection(root, parse(self._text), new, 0, is_root=True)
        return self._text[:start] + middle + self._text[end:]

    def _column(self, position: int) -> int:
        return position - self._text.rfind("\n", 0, position) - 1

    def _end_of_line(self, position: int) -> int:
        return found if (found := self._text.find("\n", position)) >= 0 else len(self._text)

    def _comments(self, start: int, end: int) -> list[str]:
        spans = [(t.start_mark.index, t.end_mark.index) for t in self._tokens if start <= t.start_mark.index < end]
        gaps = (self._text[a[1] : b[0]] for a, b in pairwise([(start, start), *spans, (end, end)]))
        return [comment for gap in gaps for comment in re.findall(r"#.*", gap)]

    def _entries(self, node: Any, floor: int, *, is_root: bool) -> list[_Entry]:
        """`floor` is where the parent's own text ends."""
        text = self._text
        stop = node.end_mark.index
        inside = [token for token in self._tokens if node.start_mark.index <= token.start_mark.index < stop]
        if isinstance(node, yaml.MappingNode):
            pairs, starts = node.value, [key.start_mark.index for key, _ in node.value]
        else:
            dashes = [token.start_mark for token in inside if isinstance(token, yaml.BlockEntryToken)]
            column = dashes[0].column
            pairs, starts = [(None, item) for item in node.value], [d.index for d in dashes if d.column == column]
        entries: list[_Entry] = []
        for (key, value), start, limit in zip(pairs, starts, [*starts[1:], stop], strict=True):
            last = max((t.end_mark.index for t in inside if start <= t.start_mark.index < limit), default=start)
            end = self._end_of_line(len(text[:last].rstrip()))
            lead = "" if is_root and not entries else text[self._end_of_line(floor) + 1 : start - self._column(start)]
            entries.append(_Entry(key, value, lead, start, end))
            floor = end
        return entries

    def _collection(self, node: Any, old: Any, new: Any, floor: int, *, is_root: bool = False) -> tuple[int, int, str]:
        """The span of a block list or mapping, and its new text."""
        entries = self._entries(node, floor, is_root=is_root)
        if len(entries) != len(old):
            raise UsageError(_BY_HAND)
        first = entries[0]
        indent = " " * self._column(first.start)
        before, after = (
            list(data.items() if isinstance(data, dict) else ((None, v) for v in data)) for data in (old, new)
        )
        sources = _matched(before, after)
        leads, orphaned = {}, ""
        for position, entry in enumerate(entries):  # the comments above a removed entry go to the next
            orphaned += entry.lead if position in sources or "#" in entry.lead else ""
            if position in sources:
                leads[position], orphaned = orphaned, ""
        pieces = [
            _fresh(*pair, indent)
            if source is None
            else leads[source] + indent + self._entry(entries[source], before[source][1], *pair)
            for source, pair in zip(sources, after, strict=True)
        ]
        joined = "\n".join([*pieces, *([orphaned.rstrip()] if orphaned else [])])
        line_start = first.start - len(indent)
        if self._text[line_start : first.start].strip():  # it begins after a dash
            return first.start, entries[-1].end, joined.lstrip()
        return line_start - len(first.lead), entries[-1].end, joined

    def _entry(self, entry: _Entry, old: Any, key: str | None, new: Any) -> str:
        text, start = self._text, entry.start
        own_end = entry.key.end_mark.index if entry.key else start + 1
        head = text[start:own_end] if entry.key is None or entry.key.value == key else on_one_line(key)
        if old == new:
            return head + text[own_end : entry.end]
        if entry.node.start_mark.index >= start and _is_block(entry.node, new):
            inner_start, inner_end, inner = self._collection(entry.node, old, new, own_end)
            return head + text[own_end:inner_start] + inner + text[inner_end : entry.end]
        indent = " " * self._column(start)
        first_line, newline, rest = _fresh(key, new, indent).lstrip().partition("\n")
        comments = self._comments(start, entry.end)
        trailing = f"  {comments.pop()}" if comments else ""
        return "".join(f"{comment}\n{indent}" for comment in comments) + first_line + trailing + newline + rest


def _has_text(token: Any) -> bool:
    return bool(token.end_mark.index > token.start_mark.index)


def _fresh(key: str | None, value: Any, indent: str) -> str:
    return textwrap.indent(as_yaml([value] if key is None else {key: value}), indent).removesuffix("\n")


def _matched(before: list[tuple[Any, Any]], after: list[tuple[Any, Any]]) -> list[int | None]:
    """For each new entry, the old one that it is: the same, or else changed, or else renamed."""

    def name(pair: tuple[Any, Any]) -> Any:
        key, value = pair
        return key if key is not None else next(iter(value), None) if isinstance(value, dict) else type(value)

    sources: list[int | None] = [None] * len(after)
    unused = list(range(len(before)))
    likenesses: tuple[Callable[[int, int], bool], ...] = (
        lambda old, new: before[old] == after[new],
        lambda old, new: name(before[old]) == name(after[new]),
        lambda old, new: old == new and len(before) == len(after) and before[old][0] is not None,
    )
    for alike in likenesses:
        for new in (new for new, source in enumerate(sources) if source is None):
            if (found := next((old for old in unused if alike(old, new)), None)) is not None:
                sources[new] = found
                unused.remove(found)
    return sources
