"""CSS as a model writes it, spelled for the selector engine."""

import re
import threading
from typing import Any

from pagemodel.model.source import CutShort
from pagemodel.model.templates import fill_css

SCOPE_MARK = "data-pagemodel-scope"  # an attribute that the current element has during a search
TEXT_MARK = "data-pagemodel-text"  # one that holds an element's own text, for `:text-is()`

_scratch = threading.local()  # a parser costs more to make than a selector does to check

CSS_LITERAL = r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|.)"  # part of a name, though it may end as a combinator does
_PSEUDO_CLASS = re.compile(rf":text-is\(\s*(?P<text>{CSS_LITERAL})\s*\)|{CSS_LITERAL}|:[\w-]+")
_LEADING_FUNCTION = re.compile(rf"{_ESCAPE}:?|{CSS_LITERAL}|(?<![^\s>+~(,])(?P<function>:(?:is|where|has|not)\()")
_CONTROL = ":is(button, input, select, textarea, optgroup, option, fieldset)"
_DISABLED = ":is([disabled], fieldset[disabled] :not(option, optgroup), optgroup[disabled] > option)"
_UNPICKED = "select:not([multiple]):not(:has(option[selected]))"
# Lexbor lacks these, or judges them otherwise than a browser does.
_PSEUDO_CLASSES = {
    ":scope": f"[{SCOPE_MARK}]",
    ":disabled": _CONTROL + _DISABLED,
    ":enabled": f"{_CONTROL}:not({_DISABLED})",
    ":checked": (
        f":is(input[checked], option[selected], {_UNPICKED} > option:first-child, "
        f"{_UNPICKED} > optgroup:first-child > option:first-child)"
    ),
    ":any-link": ":is(a, area)[href]",
}


def split_css(css: str, at: str) -> list[str]:
    """Split at a separator that stands outside quotes and brackets."""
    parts = []
    start = depth = 0
    for token in re.finditer(rf"{CSS_LITERAL}|[\[\]()]|{at}", css):
        depth += (token[0] in "[(") - (token[0] in "])")
        if token[0] == at and not depth:
            parts.append(css[start : token.start()].strip())
            start = token.end()
    return [*parts, css[start:].strip()]


def chains(css: str) -> list[list[str]]:
    """The parts between `>>>`. A list such as `a >>> b, c >>> d` has a chain for each of its selectors."""
    listed = [split_css(selector, ">>>") for selector in split_css(css, ",")]
    if sum(len(chain) > 1 for chain in listed) <= 1:
        listed = [split_css(css, ">>>")]
    return [[first or ".", *deeper] for first, *deeper in listed]


def _from_the_scope(selector: str) -> str:
    """One that starts with a combinator is relative to the current element."""
    if selector.startswith((">", "+", "~")):
        return f":scope {selector}"
    return selector


def for_engine(css: str) -> str:
    """Lexbor takes `:is(a) b` for `:is(a) > b`, unless something stands before the function."""
    return _LEADING_FUNCTION.sub(_after_any_tag, as_first_spelled(css))


def as_first_spelled(css: str) -> str:
    """As format version 1 gave it to the engine."""
    return _PSEUDO_CLASS.sub(_respelled, ", ".join(map(_from_the_scope, split_css(css, ","))))


def _after_any_tag(token: re.Match[str]) -> str:
    return f"*{token[0]}" if token["function"] else token[0]


def _respelled(token: re.Match[str]) -> str:
    if token["text"]:
        return f"[{TEXT_MARK}={token['text']}]"
    return _PSEUDO_CLASSES.get(token[0], token[0])


def without_prefixes(css: str) -> str:
    r"""For XML, where `dc\:creator` and `dc|creator` are `creator`."""
    return re.sub(
        rf"(?<![\w*-])([\w*-]+(?:\\:|\|(?!=)))|{CSS_LITERAL}", lambda token: "" if token[1] else token[0], css
    )


def whole_selector(given: Any) -> Any:
    if isinstance(given, CutShort):
        raise ValueError(
            f"YAML reads the `#` after `{given}` as a comment; put the selector in quotes, or a space after the `#`"
        )
    return given


def check_css(css: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    if re.search(r"=\s*[“„‘]", css):
        raise ValueError(f"`{css}` has curly quotes; type straight ones")
    if not hasattr(_scratch, "page"):
        _scratch.page = LexborHTMLParser("")
    try:
        for chain in chains(fill_css(css, lambda _: "1")):
            for part in (part for part in chain if part != "."):
                _scratch.page.css(for_engine(without_prefixes(part)))
    except SelectolaxError:
        raise ValueError(f"`{css}` is not a CSS selector that can be used here; {_hint(css)}") from None
    return css


_HINTS = {
    r"^(\.?/|\()": "for XPath write {xpath: …}",
    r"^\$(?!\{)": "for a JSON path write {json: …}",
    r"^[\d.]+ ?m?s?$": "a pause is `wait: {seconds: N}`, and a constant is {value: …}",
    r"::|@\w+$": "a field gives an element's text, or an attribute with `attr`",
    r":(contains|has-text|text)\b": 'match text with :text-is("…"), `link_text`, `label` or `xpath`',
    r":(first|last|eq|visible)(?![\w-])": "that is jQuery; use :first-child or :nth-child(N), or leave it out",
    r"(?<![\w.#\])-])[a-z]+:[a-zA-Z]+$": "a name with an XML prefix is written `media|title`",
    r"=[^'\"\]]+\]": "put the attribute's value in quotes",
}


def _hint(css: str) -> str:
    return next((hint for sign, hint in _HINTS.items() if re.search(sign, css)), "check its brackets and quotes")
