"""Changes selectors in a model's text, and not one character besides."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path as FilePath

import yaml

from pagemodel.errors import UsageError
from pagemodel.model import Model, parse_model
from pagemodel.model.locators import Selector
from pagemodel.repair.slots import Path, slots_of

_LOCATOR_KEYS = ("css", "xpath", "link_text", "partial_link_text", "label")
_PLAIN = re.compile(r"[A-Za-z.][\w.>= -]*(?<! )")
_PROPERTIES = re.compile(r"([&!]\S*\s+)*")  # an anchor or a tag, which a node's span includes

Edit = tuple[int, int, str]


def rewritten(model: Model, changes: Mapping[Path, Selector]) -> Model:
    text, is_json = model.text, model.file.lower().endswith(".json")
    root = yaml.compose(text.replace("\t", " ") if is_json else text, yaml.BaseLoader)
    edits = {edit for path, new in changes.items() for edit in _edits(text, root, path, new, is_json=is_json)}
    if len({start for start, _, _ in edits}) == len(edits):
        for start, end, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[end:]
    result = parse_model(text, model.file)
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


def _entry(node: yaml.Node, *keys: str) -> tuple[yaml.Node, yaml.Node] | None:
    entries = node.value if isinstance(node, yaml.MappingNode) else []
    if own := next(((key, value) for key, value in entries if key.value in keys), None):
        return own
    for merged in (value for key, value in entries if key.value == "<<"):
        for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
            if found := _entry(source, *keys):
                return found
    return None


def _edits(text: str, root: yaml.Node, path: Path, new: Selector, *, is_json: bool) -> list[Edit]:
    node = outer = root
    for part in path:
        # A step's keys may stand beside its command as well as under it.
        entry = (None, node.value[part]) if isinstance(part, int) else _entry(node, part) or _entry(outer, part)
        assert entry is not None
        outer, node = node, entry[1]
    key = json.dumps(new.kind) if is_json else new.kind
    if isinstance(node, yaml.ScalarNode):
        value = _spelled(new.text, node.style, is_json=is_json)
        return [(*_span(text, node), value if new.kind == "css" else f"{{{key}: {value}}}")]
    located = _entry(node, *_LOCATOR_KEYS) or _entry(outer, *_LOCATOR_KEYS)
    assert located is not None
    edits = [(*_span(text, located[1]), _spelled(new.text, located[1].style, is_json=is_json))]
    return edits if located[0].value == new.kind else [*edits, (*_span(text, located[0]), key)]


def _span(text: str, node: yaml.Node) -> tuple[int, int]:
    start, written = node.start_mark.index, text[node.start_mark.index : node.end_mark.index].rstrip()
    properties = _PROPERTIES.match(written)
    return start + (properties.end() if properties else 0), start + len(written)


def _spelled(value: str, style: str | None, *, is_json: bool) -> str:
    """In the quotes that the old one had, where they can hold it."""
    if is_json or (style == '"' and '"' not in value):
        return json.dumps(value, ensure_ascii=False)
    if style != "'" and _PLAIN.fullmatch(value) and value != "null":
        return value
    return "'" + value.replace("'", "''") + "'"
