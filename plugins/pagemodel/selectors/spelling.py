"""Spells the parts of selectors, and tells them apart again.

Nothing is escaped, since people read and edit these selectors. A name or a text that would need it is not used.
"""

import re
from collections.abc import Iterable

from pagemodel.model.css import CSS_LITERAL
from pagemodel.model.locators import Selector

ANY_TAG = "*"
SCOPE = ":scope"

_IDENTIFIER = re.compile(r"-?[A-Za-z_][A-Za-z0-9_-]*")
_POSITION = re.compile(r":(nth|first|last)-|\[\d+\]")


def is_identifier(name: str) -> bool:
    """Whether a tag, class or id can stand in CSS as it is."""
    return bool(_IDENTIFIER.fullmatch(name))


def is_literal(text: str) -> bool:
    """Whether a model can hold the text without taking a part of it for a variable."""
    return "${" not in text


def is_quotable(text: str) -> bool:
    """Whether a text can stand in CSS between double quotes as it is."""
    return is_literal(text) and text.isprintable() and not {'"', "\\"}.intersection(text)


def css_selector(css: str) -> Selector:
    return Selector("css", css)


def with_classes(*names: str) -> str:
    return "".join(f".{name}" for name in names)


def with_value(attribute: str, value: str) -> str:
    return f'[{attribute}="{value}"]'


def containing(attribute: str, part: str) -> str:
    return f'[{attribute}*="{part}"]'


def with_text(text: str) -> str:
    return f':text-is("{text}")'


def at_position(number: int) -> str:
    """Among the siblings of the same tag, counted from one."""
    return f":nth-of-type({number})"


def through(host: str, inner: str) -> str:
    """CSS that enters a frame or a shadow root."""
    return f"{host} >>> {inner}"


def saying(tag: str, text: str) -> Selector:
    """The elements of a tag with just this text. Only a link's may have an apostrophe."""
    if tag == "a":
        return Selector("link_text", text)
    return Selector("xpath", f"//{tag}[normalize-space()='{text}']")


def mentioning(tag: str, text: str) -> Selector:
    """The elements of a tag that have this in their text. It must have no apostrophe."""
    return Selector("xpath", f"//{tag}[contains(normalize-space(), '{text}')]")


def with_own_words(tag: str, text: str) -> Selector:
    """The same, but not the elements around them, which may be shown while they are hidden."""
    return Selector("xpath", f"//{tag}[text()[contains(normalize-space(), '{text}')]]")


def with_text_above(selector: Selector, levels: int, text: str) -> Selector:
    """An XPath's matches, where the element so many levels up has the text. Its ends count as spaces."""
    above = "/".join([".."] * levels) or "."
    spaced = f"concat(' ', normalize-space(translate({above}, '\xa0', ' ')), ' ')"
    return Selector("xpath", f"{selector.text}[contains({spaced}, '{text}')]")


def is_tag(part: str) -> bool:
    return part[0].isalpha()


def is_class(part: str) -> bool:
    return part[0] == "."


def is_id(part: str) -> bool:
    return part[0] == "#"


def is_pseudo_class(part: str) -> bool:
    return part[0] == ":"


def is_name(part: str) -> bool:
    """Whether it is a class, an id or an attribute."""
    return part[0] in ".#["


def is_positional(selector: Selector) -> bool:
    return bool(_POSITION.search(re.sub(CSS_LITERAL, "", selector.text)))


def leaves_out_a_position(selector: Selector) -> bool:
    return bool(re.search(r":not\([^()]*:nth-", selector.text))


def in_order(parts: Iterable[str]) -> list[str]:
    """The parts that describe one element as CSS wants them: the tag, then names, then pseudo-classes."""
    return sorted(parts, key=lambda part: (not is_tag(part) and part != ANY_TAG, is_pseudo_class(part)))
