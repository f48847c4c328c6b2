"""Reads the manual's pages, to hold them to the model's schema."""

import re

from repository import REPOSITORY

DOCS = REPOSITORY / "docs"


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from keys_in(list(schema.values()))
    elif isinstance(schema, list):
        for inner in schema:
            yield from keys_in(inner)


def keys_named(text):
    """The words that stand alone in backticks, and the keys in its examples."""
    code = " ".join(re.findall(r"(?:```|`)([^`]+)(?:```|`)", text))
    return {*re.findall(r"`([\w$]+)`", text), *re.findall(r"(?<![\w.$])(\w+):(?=\s)", code)}


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def section(page, anchor):
    """The text from that heading to the next one. With no anchor, it is the page's opening."""
    text = page.read_text(encoding="utf-8")
    without_comments = re.sub(r"(?ms)^```.*?^```", lambda example: example[0].replace("\n#", "\n #"), text)
    parts = re.findall(r"(?ms)^#+ ([^\n]+)\n(.*?)(?=^#|\Z)", without_comments)
    return next(body for heading, body in parts if anchor in ("", anchor_of(heading)))
