"""The refusal that every type shares."""

# A value is a phrase. Longer text means that the selector caught too much, and searching it would stall the crawl.
LONGEST_TEXT = 2000
_LONGEST_QUOTE = 120

PICK_WITH_REGEX = "pick the part to read with `regex`"


class Unreadable(ValueError):
    """The text holds a value that cannot be read with certainty. The message quotes it and names the repair."""


class Refusal(Exception):
    """What is wrong with a part of a text, raised by code that does not hold the whole text."""


def unreadable(text: str, problem: object) -> Unreadable:
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "…"
    return Unreadable(f'"{text}" {problem}')


def too_long(text: str) -> Unreadable:
    return unreadable(text, f"is longer than {LONGEST_TEXT} characters; use a narrower selector, or {PICK_WITH_REGEX}")
