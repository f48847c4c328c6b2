"""What makes two pages alike, as far as a script could change what is read from them."""

import json
import re
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.crawl.branches.branch import digest
from pagemodel.page.document import Document, Element
from pagemodel.page.urls import absolute, address_of, is_web

_ACTIVE = "script, iframe, frame, template[shadowrootmode], meta[http-equiv=refresh i], [onload], [onerror], [onclick]"
_CODE_TYPES = ("", "module", "importmap")
_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_NUMBER = re.compile(r"(?<![\w$])-?\d[\w.]*")
_CALL = re.compile(r"(?:querySelector(?:All)?|getElements?By\w+|\$|jQuery|fetch|import|eval|write(?:ln)?)\s*\(\s*$")
_WRITES = re.compile(r"(?:HTML|textContent|innerText)\s*\+?=(?!=)|\.(?:write(?:ln)?|html|text|insertAdjacent\w+)\([^)]")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d]")


def page_kind(document: Document) -> tuple[str, ...]:
    """The page's scripts without their data. Empty where nothing on it can run."""
    if document.kind != "html":
        return ()
    parts = set()
    for node in document.tree.css(_ACTIVE):
        given = node.attributes
        if node.tag != "script":
            handlers = " ".join(value or "" for name, value in given.items() if name.startswith("on"))
            parts.add(f"{node.tag} {_without_data(handlers)}")
        elif source := given.get("src"):
            parts.add(_linked(source, document.base))
        elif _is_code(node):
            parts.add(_without_data(node.text()))
    return tuple(sorted(parts))


def inline_code(document: Document) -> list[str]:
    """The texts of the page's own scripts and handlers."""
    code = []
    for node in document.tree.css(_ACTIVE):
        code += [value for name, value in node.attributes.items() if name.startswith("on") and value]
        if node.tag == "script" and _is_code(node):
            code.append(node.text())
    return code


def _is_code(script: LexborNode) -> bool:
    kind = (script.attrs.get("type") or "").lower()
    return kind in _CODE_TYPES or "script" in kind


def _linked(source: str, base: str) -> str:
    """A script's URL without its version. Most are the same from every page of an origin, and are resolved once."""
    if is_web(base) and (source.startswith("/") or is_web(source)):
        base = address_of(base).origin
    return _without_version(source, base)


@lru_cache(maxsize=1024)
def _without_version(source: str, base: str) -> str:
    address, _, query = (absolute(source, base) or source).partition("?")
    return f"{address}?{_NUMBER.sub('0', query)}"


@lru_cache(maxsize=256)
def _without_data(code: str) -> str:
    if _WRITES.search(code):
        return digest(code)  # its data may be the very text that it puts on the page

    def blank(string: re.Match[str]) -> str:
        # What a script looks up or loads, and the names of its keys, are code.
        is_code = code.startswith(":", string.end()) or _CALL.search(code[max(0, string.start() - 24) : string.start()])
        if is_code:
            return string[0]
        is_empty = len(string[0]) == len('""')
        return "E" if is_empty else "S"

    outline = _NUMBER.sub("0", _STRING.sub(blank, code))
    return digest(re.sub(r"([S0])(?:\s*,\s*\1)+", r"\1", outline).split())


def kind_of_element(element: Element) -> str:
    """An element's attributes and classes, by which a script that all pages share picks what to change."""
    attributes = element.node.attributes
    return f"{' '.join(attributes)} {_without_digits(attributes.get('class') or '')}"


@lru_cache(maxsize=1024)
def _without_digits(classes: str) -> str:
    return _DIGIT.sub("", classes)


def styles_in(cell: Element) -> set[str]:
    """What a style sheet could hide a cell's row or a part of its text by."""
    row = cell.node.parent
    parts = [node for node in cell.node.traverse() if node.mem_id != cell.node.mem_id and node.text(strip=True)]
    names = {f"{node.tag} {node.attrs.get('class')} {' '.join(node.attributes)}" for node in (row, *parts) if node}
    return {_DIGIT.sub("", name) for name in names}


def kind_of_value(value: Any) -> str:
    """Tells a missing value or a placeholder from a real one."""
    if isinstance(value, str):
        return f"{bool(_DIGIT.search(value))} {bool(_LETTER.search(value))} {value.endswith(('…', '...'))}"
    return "some" if value else json.dumps(value)
