"""Opening a model and saving it with one change alters only that, however its author spelled it."""

import json
import os
import random
from typing import Any, NamedTuple

import pytest
import yaml

from pagemodel.studio.editor._draft import plain_data
from pagemodel.studio.editor._typed_values import unmarked
from pagemodel.studio.editor._yaml_edits import rewritten
from repository import REPOSITORY

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:20").split(":")))
TEXTS = ["h1", "a.next", "#id", "a #b", "10:30", "01234", "NO", "5", "${x}", "a: b", "it's", 'a "b"', "Plzeň", "a, b"]
PLAIN = {"h1", "a.next", "01234", "NO", "5", "Plzeň"}
KEYS = ["css", "title", "price", "type", "attr", "regex", "url", "10", "2"]
SHIPPED = sorted((REPOSITORY / "models").glob("*.yaml"))


class Author:
    """Writes random data in all the ways that people do. No two comments are alike."""

    def __init__(self, rng):
        self._rng = rng
        self._comments = 0

    def value(self, depth):
        rng = self._rng
        kind = rng.choice(["text", "text", "list", "mapping"]) if depth else "text"
        if kind == "list":
            return [self.value(depth - 1) for _ in range(rng.randint(1, 4))]
        if kind == "mapping":
            return {key: self.value(depth - 1) for key in rng.sample(KEYS, rng.randint(1, 4))}
        return rng.choice(TEXTS)

    def model(self):
        steps = [{"goto": "h1"}, {"extract": self.value(3)}, {"goto": "h1"}, {"click": self.value(2)}]
        return {"input": self.value(1), "steps": steps, "site": self.value(2)}

    def as_yaml(self):
        rng = self._rng
        start = rng.choice(["", "---\n", "# ours\n\n", "\ufeff"])
        text = start + self._block(self.model(), "") + rng.choice(["", "\n", "\n\n# the end\n"])
        return text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))

    def as_json(self):
        rng = self._rng
        layout = {"indent": rng.choice([None, 2, 4, "\t"]), "separators": rng.choice([(",", ":"), (", ", " : ")])}
        return json.dumps(self.model() | {"retries": 2}, ensure_ascii=rng.random() < 0.5, **layout)

    def _comment(self, before, after=""):
        self._comments += 1
        return f"{before}# note {self._comments}.{after}" if self._rng.random() < 0.3 else ""

    def _scalar(self, text):
        spellings = [json.dumps(text), "'" + text.replace("'", "''") + "'"]
        return self._rng.choice(spellings + [text] * 2 * (text in PLAIN or text.isalpha()))

    def _block(self, data, indent):
        rng = self._rng
        lines = []
        for key, value in entries_of(data):
            head = f"{self._scalar(key)}:" if isinstance(data, dict) else "-"
            inner = indent + " " * rng.choice([2, 4])
            if isinstance(value, str) or rng.random() < 0.4:
                rest = " " * rng.randint(1, 2) + self._flow(value, inner) + self._comment(" " * rng.randint(1, 4))
            elif head == "-":
                rest = " " + self._block(value, indent + "  ").lstrip()
                rest = f"\n{indent} {rest}" if rest.startswith(" #") else rest
            else:
                is_flush = isinstance(value, list) and rng.random() < 0.5
                rest = self._comment("  ") + "\n" + self._block(value, indent if is_flush else inner)
            lines.append(rng.choice(["", "", "\n"]) + self._comment(indent, "\n") + indent + head + rest)
        return "\n".join(lines)

    def _flow(self, data, indent):
        rng = self._rng
        if isinstance(data, str):
            return self._scalar(data)
        opening, closing = "{}" if isinstance(data, dict) else "[]"
        entries = [
            (f"{self._scalar(key)}: " if isinstance(data, dict) else "") + self._flow(value, indent)
            for key, value in entries_of(data)
        ]
        if rng.random() < 0.3:
            lines = "".join(f"\n{indent}{entry},{self._comment('  ')}" for entry in entries)
            return f"{opening}{lines}\n{indent}{closing}"
        padding = rng.choice(["", " "])
        return opening + padding + rng.choice([", ", ",  "]).join(entries) + padding + closing


def entries_of(data):
    return list(data.items() if isinstance(data, dict) else enumerate(data))


class Place(NamedTuple):
    """An entry of the data, and where it stands in the text."""

    holder: Any
    key: str | int
    key_node: Any
    node: Any


def places_in(data, node):
    if isinstance(node, yaml.ScalarNode) or (isinstance(data, dict) and "$yaml" in data):
        return
    nodes = node.value if isinstance(data, dict) else [(None, item) for item in node.value]
    for (key, value), (key_node, inner) in zip(entries_of(data), nodes, strict=True):
        yield Place(data, key, key_node, inner)
        yield from places_in(value, inner)


def through_javascript(data):
    """An object's keys of digits come first there."""
    if isinstance(data, list):
        return [through_javascript(item) for item in data]
    if not isinstance(data, dict):
        return data
    keys = sorted(data, key=lambda key: int(key) if key.isdecimal() else 1e9)
    return {key: through_javascript(data[key]) for key in keys}


class Opened:
    """A text in the editor."""

    def __init__(self, text, file):
        self.text = text
        self._file = file
        self.data = plain_data(text, file)
        self.places = list(places_in(self.data, yaml.compose(text.replace("\t", " "), yaml.BaseLoader)))

    def saved(self):
        text = rewritten(self.text, unmarked(through_javascript(self.data)), is_json=self._file.endswith(".json"))
        assert plain_data(text, self._file) == self.data
        return text

    def differs_only_in(self, node):
        text = self.saved()
        return text.startswith(self.text[: node.start_mark.index]) and text.endswith(self.text[node.end_mark.index :])


def is_within(shorter, longer):
    """Whether the longer text is the shorter one with characters put in."""
    rest = iter(longer)
    return all(character in rest for character in shorter)


def change_a_value(model, rng):
    scalars = [place for place in model.places if isinstance(place.node, yaml.ScalarNode) and place.node.value]
    place = rng.choice(scalars)
    place.holder[place.key] = rng.choice([*TEXTS, {"css": "b"}, {"css": "b", "type": "int"}, ["a", "b"]])
    assert model.differs_only_in(place.node)


def rename_a_key(model, rng):
    place = rng.choice([place for place in model.places if place.key_node and place.holder is not model.data])
    entries = [("renamed" if key == place.key else key, value) for key, value in place.holder.items()]
    place.holder.clear()
    place.holder.update(entries)
    assert model.differs_only_in(place.key_node)


def add_an_entry(model, rng):
    place = rng.choice(model.places)
    if isinstance(place.holder, dict):
        place.holder["added"] = "new"
    else:
        place.holder.insert(place.key + rng.randint(0, 1), "new")
    text = model.saved()
    assert is_within(model.text, text)
    assert len("".join(text.split())) - len("".join(model.text.split())) <= len(',"added":"new"')


def remove_an_entry(model, rng):
    def is_like_no_other(place):
        return [value for _, value in entries_of(place.holder)].count(place.holder[place.key]) == 1

    place = rng.choice([place for place in model.places if len(place.holder) > 1 and is_like_no_other(place)])
    del place.holder[place.key]
    text = model.saved()
    assert is_within("".join(text.split()), "".join(model.text.split()))
    lines = model.text.splitlines()
    first = (place.key_node or place.node).start_mark.line
    others = lines[: max(first - 1, 0)] + lines[place.node.end_mark.line + 1 :]
    neighbours = 1  # which may get the dash, or lose its comma
    assert len({line for line in others if line.strip()} - set(text.splitlines())) <= neighbours


def change_nothing(model, _):
    assert model.saved() == model.text


CHANGES = [change_nothing, change_a_value, rename_a_key, add_an_entry, remove_an_entry]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("seed", SEEDS)
def test_in_any_spelling(seed, change):
    rng = random.Random(seed)
    change(Opened(Author(rng).as_yaml(), "model.yaml"), rng)
    change(Opened(Author(rng).as_json(), "model.json"), rng)


def test_an_item_that_gains_keys_stays_on_the_line_of_its_comment():
    text = "dismiss:\n  -  .close    # cookies\n  - .no\n"
    data = {"dismiss": [{"css": ".close", "in": "page"}, ".no"]}
    assert rewritten(text, data, is_json=False) == text.replace(".close", "{css: .close, in: page}")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_in_a_shipped_model(file, change):
    change(Opened(file.read_text(), file.name), random.Random(file.name))
