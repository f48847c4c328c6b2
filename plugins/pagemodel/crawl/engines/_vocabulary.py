"""The names by which a page's scripts can reach its elements and data, and what they may compare those with."""

import re
from functools import lru_cache
from typing import NamedTuple

DATUM = re.compile(r"""["']?\b([a-zA-Z_]\w*+)["']?\s*[:=]\s*("[^"\n]*"|'[^'\n]*'|-?\d[\d.]*|true|false|null|\[\s*\])""")
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d][\w-]*")

_NEAR = 300  # characters around a name, in which a script is taken to say what it does with that
_SHORT_SCRIPT = 3000  # characters, all of which are near
_MOST_MENTIONS = 20

_STRING = re.compile(r"""(?=(["'`/])([^"'`/\n]{1,40})\1)""")
_COMMENT = re.compile(r"^[ \t]*(?://.*|/\*(?s:.*?)\*/)", re.MULTILINE)
_SELECTOR = re.compile(
    r"""(?=(?<![\w)\]"'])(["'`])([\w\s>,*:(-]{0,80}[.#\[](?:(?!\1)[\w\s>,*:().#\[\]=^$~+"'-]){1,200})\1)"""
)
_CLASS_IN_SELECTOR = re.compile(r"\.([^\W\d][\w-]*)")
_ID_IN_SELECTOR = re.compile(r"#([^\W\d][\w-]*)")
_ATTRIBUTE_IN_SELECTOR = re.compile(r"""\[([a-z][\w-]*)(?:=["']?([\w-]+)["']?)?\]""")
_CLASS_ASKED_FOR = re.compile(r"""(?:ByClassName|contains|hasClass|className\W{1,5}(?:\w+\()?)\(?\s*["'`/]([\w-]+)""")
_ID_ASKED_FOR = re.compile(r"""ById\(\s*["'`]([\w-]+)""")
_ID_AS_GLOBAL = re.compile(r"\b(?<![.$])(\w{4,})\.(?:textContent|innerText|classList)")
_NAME_IN_A_CONSTANT = re.compile(r"""["'`]([a-z][a-z\d]*(?:-|__)[\w-]+)["'`]""")
_TAG_ASKED_FOR = re.compile(
    r"""(?:Selector(?:All)?|TagName|\$|jQuery|find|define)\(\s*["'`](?:[^"'`\n]*[ >])?([a-z][a-z\d-]*)["'`]"""
)
_READS_TEXT = re.compile(r"\.(?:text|html)\(\)|\.(?:textContent|innerText|innerHTML)\b(?!\s*\+?=[^=])")
_COUNTS = re.compile(r"\.length\s*[<>=!]+\s*([1-9]\d*)")


@lru_cache(maxsize=4096)
def stem_of(name: str) -> str:
    """What `data-in-stock`, `inStock` and `in_stock-3` have in common."""
    return re.sub(r"[\d_-]", "", name.lower().removeprefix("data-"))


class Use(NamedTuple):
    """What the code near a name does."""

    numbers: list[float]  # sorted, which a value may be compared with
    texts: list[str]  # likewise
    counts: list[int]  # sorted, which a number of elements may be compared with
    reads_text: bool


class _Script:
    """The names in one script."""

    def __init__(self, source: str, *, is_inline: bool) -> None:
        if is_inline:
            self.source = source
            code = DATUM.sub(lambda datum: " " * len(datum[0]), source)  # blanks keep the other names in place
        else:
            self.source = code = _COMMENT.sub("", source)
        constants = _NAME_IN_A_CONSTANT.findall(code)
        selectors = " ".join(selector for _, selector in _SELECTOR.findall(code))
        self.tags = {*constants, *_TAG_ASKED_FOR.findall(code)}
        self.classes = {*constants, *_CLASS_ASKED_FOR.findall(code), *_CLASS_IN_SELECTOR.findall(selectors)}
        self.ids = {*constants, *_ID_ASKED_FOR.findall(code), *_ID_IN_SELECTOR.findall(selectors)}
        self.ids.update(_ID_AS_GLOBAL.findall(code))
        self.attributes = set(_ATTRIBUTE_IN_SELECTOR.findall(selectors))
        places: dict[str, list[int]] = {}
        for word in _WORD.finditer(code):
            places.setdefault(word[0], []).append(word.start())
        self.mentions: dict[str, list[int]] = {}  # by stem
        for name, starts in places.items():
            self.mentions.setdefault(stem_of(name), []).extend(starts[:_MOST_MENTIONS])

    def passages_about(self, stem: str) -> set[str]:
        starts = self.mentions.get(stem, ())
        if len(self.source) <= _SHORT_SCRIPT:
            return {self.source for _ in starts}
        return {self.source[max(0, start - _NEAR) : start + _NEAR] for start in starts}


_read_script = lru_cache(maxsize=128)(_Script)  # many kinds of page share a library


class Vocabulary:
    """The names in a page's scripts. With `is_partial`, some could not be read, and every name of data counts."""

    def __init__(self, linked: list[str], inline: list[str], *, is_partial: bool = False) -> None:
        scripts = [_read_script(source, is_inline=False) for source in linked]
        scripts += [_read_script(source, is_inline=True) for source in inline]
        self.tags: set[str] = set()
        self.classes: set[str] = set()
        self.ids: set[str] = set()
        self.attributes: set[tuple[str, str]] = set()  # that their selectors test, each with its value or none
        for script in scripts:
            self.tags |= script.tags
            self.classes |= script.classes
            self.ids |= script.ids
            self.attributes |= script.attributes
        self.use_of = lru_cache(maxsize=None)(self._read_use)
        self._scripts = scripts
        self._is_partial = is_partial

    def mentions(self, stem: str) -> bool:
        return any(stem in script.mentions for script in self._scripts)

    def may_read(self, stem: str) -> bool:
        """Whether they may read a `data-` attribute or a key of inline data."""
        return self._is_partial or self.mentions(stem)

    def _read_use(self, stem: str) -> Use:
        passages = {passage for script in self._scripts for passage in script.passages_about(stem)}
        code = "\n".join(passages)
        strings = {string.lower() for _, string in _STRING.findall(code) if string.strip()}
        return Use(
            numbers=sorted({0.0, *map(float, NUMBER.findall(code))}),
            texts=sorted(strings),
            counts=sorted(set(map(int, _COUNTS.findall(code)))),
            reads_text=bool(_READS_TEXT.search(code)),
        )
