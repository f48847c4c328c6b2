"""Tells the names that a page's authors chose for their meaning from those that a tool or a layout gave."""

import re
from enum import Enum, auto
from functools import lru_cache

# Their values say what an element is.
MEANINGFUL_ATTRIBUTES = frozenset(
    ("itemprop", "property", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "name", "rel")
)
# Their values say what it is like, or are worded for a reader.
DESCRIPTIVE_ATTRIBUTES = frozenset(("itemtype", "role", "aria-label", "data-label", "data-role", "placeholder", "type"))

_TELLING_TAG = re.compile(r"h[1-6]|article|main|nav|time|address|img|table|tbody|tr|li|dl|a|button|select|textarea")
_STABLE_VALUE = re.compile(r"(?!.*\d{2})[\w :/.\[\]-]{1,50}")
_FLAG = re.compile(r"data-(?!v-)[a-z-]+")  # Vue generates `data-v-...`
_FOLDER = re.compile(r"(?:https?://[^/]+)?(/[A-Za-z_-]+/)")
_MODULE = re.compile(r"([A-Za-z][\w-]*?[A-Za-z]__)(?=[\w-]*(?:\d|[a-z][A-Z]))[\w-]{5,8}|([A-Z]\w*_[a-z]\w*__)[\w-]{5}")
_MODULE_MEMBER = re.compile(r"[A-Za-z]+_([a-z][A-Za-z]*)__[\w-]{5}")
_GENERATED = re.compile(
    r"^(css|sc|jsx|jss|svelte|emotion|astro|ng|ember|radix|mui)-|^_|\d{3}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]{2}"
    r"|^(?=[a-zA-Z]{5,8}$)(.*[A-Z]){3}|[b-df-hj-np-tv-xz]{6}|^e[a-z\d]{7,8}\d$|[a-z][A-Z]{2}[a-z]?[A-Z]{2}"
    r"|^(?=.*[a-z])(?:.*?[a-z][A-Z](?![a-z]{2})){3}"
)
_LAYOUT = re.compile(
    r"(-?[mp][trblxyse]?|[whz]|gap|space|col|row|text|font|bg|border|rounded|shadow|flex|grid|items|justify|leading|"
    r"tracking|d|align|float|pull|m(in|ax)-[wh])-(\d.*|[a-z]+-\d+|[sx]*[sml]|xs|sm|md|lg|base|auto|full|bold|semibold|"
    r"medium|center|left|right|start|end|between|col|row|wrap|flex|block|none|white|black|muted)"
    r"|flex|grid|block|inline|relative|absolute|rounded|border|shadow|clearfix|truncate|container|row|col|wrap|inner|.|group"
    r"|(border|rounded)-[trblxy](-\w+)?|-?[mp]-[trblxya](\d|x?[sml]|md|lg|xl)|col-(xs|sm|md|lg|xl|span)(-.*)?|grid-cols-.*|[wh]-(screen|fit)"
    r"|(overflow|cursor|object|transition|duration|ease|opacity|whitespace|aspect|line-clamp|divide|shrink|grow)-[\w-]+"
    r"|(bg|font|shadow|rounded|justify|leading|tracking|inline|flex)-[a-z\d-]+|text-(primary|secondary|dark|light)"
    r"|underline|uppercase|italic|transition|sticky|fixed|antialiased"
)
_STATE = re.compile(
    r"(is|has)-.*|active|current|first|last|open|loaded|disabled|hidden|alt|sorting_\d"
    r"|(.*[-_])?(odd|even|selected|hover|hovered|focus|focused|editing|(first|last)Visible)|.*[a-z](Odd|Even)"
    # Elsewhere these may say what a value is, as in `price-current` and `name-first`.
    r"|(.*[-_])?(row|col|column|cell|item)[-_]+(first|last|active|current|alt)"
)
_COLUMN = re.compile(r"([a-z]+-)+(field|col|column)(-?(id|key|name))?|col-?id")


class ClassKind(Enum):
    """What a class is there for."""

    MEANINGFUL = auto()  # `price`
    LAYOUT = auto()  # `mt-2`
    GENERATED = auto()  # `css-1q2w3e`
    STATE = auto()  # `active`


@lru_cache(maxsize=8192)
def class_kind(name: str) -> ClassKind:
    if _LAYOUT.fullmatch(name):
        return ClassKind.LAYOUT
    if _STATE.fullmatch(name):
        return ClassKind.STATE
    if _MODULE.fullmatch(name) or _GENERATED.search(name):
        return ClassKind.GENERATED
    return ClassKind.MEANINGFUL


def is_meaningful(name: str) -> bool:
    return class_kind(name) is ClassKind.MEANINGFUL


def is_state(name: str) -> bool:
    return class_kind(name) is ClassKind.STATE


def module_stem(name: str) -> str | None:
    """The start of a CSS module's class, which outlasts a build: `Card_price__` of `Card_price__x7Yq2`."""
    if module := _MODULE.fullmatch(name):
        return module[1] or module[2]
    return None


def authored_part(name: str) -> str:
    """What the author wrote of a class: `price` of `Card_price__x7Yq2`, and all of any other."""
    if member := _MODULE_MEMBER.fullmatch(name):
        return member[1]
    return name


def is_stable_id(name: str) -> bool:
    return not (_GENERATED.search(name) or re.search(r"\d", name))


def is_stable_value(value: str) -> bool:
    """Whether an attribute's value is short, holds no number, and can stand in quotes as it is."""
    return bool(_STABLE_VALUE.fullmatch(value))


def names_a_column(attribute: str) -> bool:
    """Whether a grid says by this attribute which column a cell is in: `col-id`, `data-field`."""
    return bool(_COLUMN.fullmatch(attribute))


def is_flag(attribute: str) -> bool:
    """Whether having the attribute says something, whatever its value."""
    return bool(_FLAG.fullmatch(attribute))


def is_telling_tag(tag: str) -> bool:
    return bool(_TELLING_TAG.fullmatch(tag))


def first_folder(href: str) -> str | None:
    """The part of a link that other items' links may share: `/products/`."""
    if folder := _FOLDER.match(href):
        return folder[1]
    return None
