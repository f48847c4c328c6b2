"""Keeps what an archive has in a secret's place out of a replay's records."""

import re
from collections.abc import Iterator

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.page.errors import Hopeless

_STAND_IN = re.compile(r"(?:\$|%24)(?:\{|%7B)secret\.([\w-]+)")


def refuse_stand_in(what: str, value: object, cursor: Cursor) -> None:
    if cursor.context.surroundings.replay is None:
        return
    if cursor.context.surroundings.excerpt:
        return  # a test's records are not stored, and are expected to hold the masks
    for text in _texts_in(value):
        if found := _STAND_IN.search(text):
            raise Hopeless(
                f"{what} holds the text of the secret {found[1]}, which an archive leaves out. "
                f"Set PAGEMODEL_SECRET_{found[1]} to the value that the recorded run had"
            )


def _texts_in(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case bytes():
            yield value.decode("latin-1")
        case {"sha256": _, "uri": _}:
            return  # a stored file, whose name is masked in a live run too
        case dict():
            yield from _texts_in([*value, *value.values()])
        case list():
            for inner in value:
                yield from _texts_in(inner)
