"""What each part of a selector costs: the more, the likelier the next change of the site is to break it."""

import re

from pagemodel.selectors.names import ClassKind, class_kind, is_telling_tag

# What the authors meant
MEANINGFUL_ATTRIBUTE = 1.0
STABLE_ID = 1.5
MEANINGFUL_CLASS = 2.0
MAIN_HEADING = 2.0
CUSTOM_TAG = 2.5
LABEL = 2.6
MODULE_STEM = 3.0
DESCRIPTIVE_ATTRIBUTE = 3.5
LINK_TEXT = 3.5
BUTTON_TEXT = 4.0
FLAG = 4.0
LINK_FOLDER = 4.5
TELLING_TAG = 5.0
COLUMN_NUMBER = 5.5

# What many other elements have too
PLAIN_TAG = 6.0
LAYOUT_CLASS = 7.0

# What the next build or the next item changes
FRAGILE = 12.0
GENERATED_CLASS = 13.0
GENERATED_ID = 14.0
STATE_CLASS = 15.0
POSITION = 16.0

_OF_CLASS = {
    ClassKind.MEANINGFUL: MEANINGFUL_CLASS,
    ClassKind.LAYOUT: LAYOUT_CLASS,
    ClassKind.GENERATED: GENERATED_CLASS,
    ClassKind.STATE: STATE_CLASS,
}
_RISK_OF_A_FOLDER = 7.0
_RISK_OF_A_FLAG = 2.0


def of_class(name: str) -> float:
    return _OF_CLASS[class_kind(name)]


def of_tag(tag: str) -> float:
    if "-" in tag:
        return CUSTOM_TAG
    if tag == "h1":
        return MAIN_HEADING
    if is_telling_tag(tag):
        return TELLING_TAG
    return PLAIN_TAG


def of_length(css: str) -> float:
    """Just enough to prefer the shorter of two that are otherwise as good."""
    return len(css) / 100


def of_distance(levels: int) -> float:
    """Just enough to prefer the nearer of two ancestors."""
    return levels / 10


def of_coincidence(css: str) -> float:
    """The surcharge where only one page was seen: its links may share a folder, or its items a flag, by chance."""
    if "[href" in css:
        return _RISK_OF_A_FOLDER
    if re.search(r"\[data-[a-z-]+\]", css):
        return _RISK_OF_A_FLAG
    return 0.0
