"""Undoes the escapes of URLs, forms, HTML, JSON, Python, CSS and XPath, one layer at a time.

No one knows which of them a text is in, so all are undone at once. What that garbles, it garbles in a secret too.
"""

import html
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_MOST_LAYERS = 5
# A byte is that of a URL or of Python's `bytes`. The bytes of one letter in UTF-8 are one escape.
_BYTE = r"(?:%|\\{1,8}x)"
_MORE = rf"(?:{_BYTE}[89ab][0-9a-f])"
_ESCAPE = re.compile(
    rf"""(?=[%\\&+'])(?:
        (?P<bytes>(?i:{_BYTE}(?:[cd][0-9a-f]{_MORE}|e[0-9a-f]{_MORE}{{2}}|f[0-4]{_MORE}{{3}}|[0-9a-f]{{2}})))
        | (?P<entity>&(?:
            \#[0-9]{{1,7}};? | \#[xX][0-9a-fA-F]{{1,6}};? | [A-Za-z][A-Za-z0-9]{{1,31}}; | (?:amp|lt|gt|quot)(?![\w=])
        ))
        | (?P<quote>',\ "'",\ ')
        | (?P<space>\+|\\+[nrt])
        | \\+(?:
            u(?P<units>[dD][89abAB][0-9a-fA-F]{{2}}\\+u[dD][c-fC-F][0-9a-fA-F]{{2}})
            | (?P<code>u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}}|0[0-9a-fA-F]{{5}}\ ?|[0-9a-fA-F]{{2}}\ )
            | (?P<sign>.?)
        )
    )""",
    re.VERBOSE | re.DOTALL,
)
_WHITE_SPACE = re.compile(r"(?P<space>\s{2,}|[^\S ])")


@dataclass
class Reading:
    """A text with some layers of escapes undone, and the way back to the text as it was given."""

    text: str
    outer: "Reading | None" = None
    # For each escape: where its meaning starts and ends here, and where the escape does in the outer reading.
    starts: list[int] = field(default_factory=list)
    escapes: list[tuple[int, int, int]] = field(default_factory=list)

    def as_given(self, start: int, end: int) -> tuple[int, int]:
        """Where this stretch stands in the given text."""
        if self.outer is None:
            return start, end
        return self.outer.as_given(self._source_of(start)[0], self._source_of(end - 1)[1])

    def _source_of(self, position: int) -> tuple[int, int]:
        number = bisect_right(self.starts, position) - 1
        if number < 0:
            return position, position + 1
        end, outer_start, outer_end = self.escapes[number]
        if position < end:
            return outer_start, outer_end
        outer = outer_end + position - end
        return outer, outer + 1

    def without(self, escapes: re.Pattern[str]) -> "Reading":
        inner = Reading("", outer=self)
        parts: list[str] = []
        done = length = 0
        for escape in escapes.finditer(self.text):
            start, end = escape.span()
            kind = escape.lastgroup or ""
            meaning = _meaning_of(kind, escape[kind])
            if meaning == escape[0]:
                continue
            parts += (self.text[done:start], meaning)
            length += start - done
            inner.starts.append(length)
            length += len(meaning)
            inner.escapes.append((length, start, end))
            done = end
        inner.text = "".join(parts) + self.text[done:]
        return inner


def readings_of(text: str, *, collapsing: bool = True) -> Iterator[Reading]:
    """The text as it is, then with one more layer undone each time, and last with its white space collapsed."""
    reading = Reading(text)
    yield reading
    for _ in range(_MOST_LAYERS):
        inner = reading.without(_ESCAPE)
        if not inner.escapes:
            break
        reading = inner
        yield reading
    if not collapsing:
        return
    collapsed = reading.without(_WHITE_SPACE)
    if collapsed.escapes:
        yield collapsed


def plainest(text: str) -> str:
    """The text with all its escapes undone."""
    *_, last = readings_of(text)
    return last.text


def _meaning_of(kind: str, escape: str) -> str:
    match kind:
        case "space":
            return " "
        case "quote":
            return "'"
        case "sign":
            return escape
    return _letter_of(kind, escape)


@lru_cache(maxsize=1024)
def _letter_of(kind: str, escape: str) -> str:
    if kind == "entity":
        return html.unescape(escape)
    digits = re.sub(r"[^0-9a-fA-F]", "", escape)
    if kind == "code":
        return chr(min(int(digits, 16), sys.maxunicode))
    encoded = bytes.fromhex(digits)
    if kind == "units":
        return encoded.decode("utf-16-be")
    try:
        return encoded.decode()
    except UnicodeDecodeError:
        return encoded.decode("latin-1")
