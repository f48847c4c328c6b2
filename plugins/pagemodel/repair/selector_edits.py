"""Changes selectors in a model's text, and not one character besides."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path as FilePath
from typing import NamedTuple

import yaml

from pagemodel.errors import UsageError
from pagemodel.model import Model, parse_model
from pagemodel.model.locators import Selector
from pagemodel.repair.slots import Path, slots_of

_LOCATOR_KEYS = ("css", "xpath", "link_text", "partial_link_text", "label")
_PLAIN = re.compile(r"[A-Za-z.][\w.>= -]*(?<! )")
_PROPERTIES = re.compile(r"^([&!]\S*\s+)+")  # an anchor or a tag, which a node's span includes


class _Edit(NamedTuple):
    """A replacement of a part of the text."""

    start: int
    end: int
    text: str


class _Entry(NamedTuple):
    """A key of a YAML mapping, with its value."""

    key: yaml.Node
    value: yaml.Node


def rewritten(model: Model, changes: Mapping[Path, Selector]) -> Model:
    source = _Source(model)
    edits = {edit for path, new in changes.items() for edit in source.edits(path, new)}
    result = parse_model(_edited(model.text, edits), model.file)
    for before, after in zip(slots_of(model), slots_of(result), strict=True):
        if after.selector != changes.get(before.path, before.selector):
            raise UsageError(
                f"{model.file}:{before.step.line}: {before} shares its selector through a YAML alias with a locator "
                "that needs another. Spell it out in each place, and repair again."
            )
    return result


def write_model(original: Model, repaired: Model) -> None:
    file = FilePath(original.file).resolve()
    try:
        raw = file.read_bytes()
        encoding = json.detect_encoding(raw)
        if raw.decode(encoding, errors="replace") != original.text:
            raise UsageError(f"{original.file} has changed since it was read, and is left as it is; repair it again")
        # A scheduler may read the file at any moment, so it is replaced whole.
        with tempfile.TemporaryDirectory(prefix=".repair", dir=file.parent) as folder:
            draft = FilePath(folder, "draft")
            draft.write_bytes(repaired.text.encode(encoding))
            shutil.copymode(file, draft)
            draft.replace(file)
    except OSError as error:
        raise UsageError(f"{original.file}: cannot be written: {error.strerror}; copy the diff by hand") from None


def _edited(text: str, edits: set[_Edit]) -> str:
    """The text as it is if two edits want one place, as they may through an alias."""
    if len({edit.start for edit in edits}) < len(edits):
        return text
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


class _Source:
    """A model's text, with the place of each thing in it."""

    def __init__(self, model: Model) -> None:
        self._text = model.text
        self._is_json = model.file.lower().endswith(".json")
        if self._is_json:  # which is YAML, but for its tabs
            self._text = self._text.replace("\t", " ")
        self._root = yaml.compose(self._text, yaml.BaseLoader)

    def edits(self, path: Path, new: Selector) -> list[_Edit]:
        node, outer = self._find(path)
        kind = json.dumps(new.kind) if self._is_json else new.kind
        if isinstance(node, yaml.ScalarNode):
            value = self._spelled(new.text, node.style)
            if new.kind != "css":
                value = f"{{{kind}: {value}}}"
            return [self._replacing(node, value)]
        located = _entry_near(node, outer, *_LOCATOR_KEYS)
        edits = [self._replacing(located.value, self._spelled(new.text, located.value.style))]
        if located.key.value != new.kind:
            edits.append(self._replacing(located.key, kind))
        return edits

    def _find(self, path: Path) -> tuple[yaml.Node, yaml.Node]:
        """The node at a path, and the one before it on the way there."""
        node = outer = self._root
        for part in path:
            inner = node.value[part] if isinstance(part, int) else _entry_near(node, outer, part).value
            outer = node
            node = inner
        return node, outer

    def _replacing(self, node: yaml.Node, text: str) -> _Edit:
        start = node.start_mark.index
        written = self._text[start : node.end_mark.index].rstrip()
        value = _PROPERTIES.sub("", written)
        end = start + len(written)
        return _Edit(end - len(value), end, text)

    def _spelled(self, value: str, style: str | None) -> str:
        """In the quotes that the old one had, where they can hold it."""
        if self._is_json or (style == '"' and '"' not in value):
            return json.dumps(value, ensure_ascii=False)
        if style != "'" and _PLAIN.fullmatch(value) and value != "null":
            return value
        return "'" + value.replace("'", "''") + "'"


def _entry_near(node: yaml.Node, outer: yaml.Node, *keys: str) -> _Entry:
    """A step's keys may stand beside its command as well as under it."""
    entry = _entry(node, keys) or _entry(outer, keys)
    assert entry is not None
    return entry


def _entry(node: yaml.Node, keys: tuple[str, ...]) -> _Entry | None:
    """The mapping's first entry with one of the keys, else the first in what it merges in."""
    if not isinstance(node, yaml.MappingNode):
        return None
    for key, value in node.value:
        if key.value in keys:
            return _Entry(key, value)
    return next(filter(None, (_entry(source, keys) for source in _merged(node))), None)


def _merged(mapping: yaml.MappingNode) -> Iterator[yaml.Node]:
    for key, value in mapping.value:
        if key.value == "<<" and isinstance(value, yaml.SequenceNode):
            yield from value.value
        elif key.value == "<<":
            yield value
